package main

import (
	"fmt"
	"strconv"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/sqlgen"
)

// parseCells reads COL=VALUE arguments. The value null is a null, and a value in double quotes has Go's escapes.
func parseCells(feed *compiler.Feed, arguments []string) (cells []sqlgen.ColumnValue, err error) {
	for _, argument := range arguments {
		name, text, ok := strings.Cut(argument, "=")
		if !ok {
			return nil, fmt.Errorf("%q is not of the form COL=VALUE", argument)
		}
		var cell sqlgen.ColumnValue
		if cell.Column, err = findColumn(feed, name); err != nil {
			return nil, err
		}
		if unquoted, err := strconv.Unquote(text); err == nil && text[0] == '"' {
			cell.Value = cell.Column.Type.Read(unquoted)
		} else if cell.Value = cell.Column.Type.Read(text); text == "null" {
			cell.Value = value.Value{}
		}
		cells = append(cells, cell)
	}
	return cells, nil
}

func findColumn(feed *compiler.Feed, name string) (*compiler.Column, error) {
	var names []string
	for _, c := range feed.Visible() {
		names = append(names, c.Name)
	}
	return feed.Column(name), requireNames("column", []string{name}, names)
}
