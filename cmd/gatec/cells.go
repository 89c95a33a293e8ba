package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gatec/compiler"
	"gatec/sqlgen"
	"gatec/value"
)

// parseCells reads COL=VALUE arguments. The value null is a null, and a value in double quotes has Go's escapes.
func parseCells(feed *compiler.Feed, arguments []string) (cells []sqlgen.ColumnValue, err error) {
	var names []string
	for _, c := range feed.Columns {
		names = append(names, c.Name)
	}
	for _, argument := range arguments {
		name, text, ok := strings.Cut(argument, "=")
		if !ok {
			return nil, fmt.Errorf("%q is not of the form COL=VALUE", argument)
		}
		if err := requireNames("column", []string{name}, names); err != nil {
			return nil, err
		}
		cell := sqlgen.ColumnValue{Column: feed.Columns[slices.Index(names, name)]}
		if unquoted, err := strconv.Unquote(text); err == nil && text[0] == '"' {
			cell.Value = cell.Column.Type.Read(unquoted)
		} else if cell.Value = cell.Column.Type.Read(text); text == "null" {
			cell.Value = value.Value{}
		}
		cells = append(cells, cell)
	}
	return cells, nil
}
