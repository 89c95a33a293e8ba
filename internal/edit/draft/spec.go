package draft

import (
	"fmt"
	"path/filepath"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/edit/scaffold"
	"gatec/internal/render"
	"gatec/lang"
)

// Files returns the draft as a project in dir. The spec is formatted, and compiles.
func (d *Draft) Files(dir string) ([]scaffold.File, error) {
	project, err := d.projectText(dir)
	if err != nil {
		return nil, err
	}
	feed := d.feedText()
	if _, findings := compiler.CompileText("draft", project+feed); len(findings) > 0 {
		return nil, fmt.Errorf("no spec could be drafted: %s; --key and --gate choose other columns", findings[0].Message)
	}
	var files []scaffold.File
	for _, spec := range [][2]string{{"project.gate", project}, {d.Feed + ".gate", feed}} {
		text, err := lang.Format(lang.Parse(lang.NewSource(spec[0], []byte(spec[1]))))
		if err != nil {
			return nil, err
		}
		files = append(files, scaffold.File{Path: spec[0], Content: []byte(text)})
	}
	return append(files, scaffold.File{Path: ".gitignore", Content: []byte("build/\n")}), nil
}

// keepsURL reports whether the draft says where the source is. It does not if the URL may hold a secret.
func (d *Draft) keepsURL() bool {
	if d.From.Path != "" {
		return true
	}
	_, isShareable := d.From.Shareable()
	return isShareable
}

func (d *Draft) projectText(dir string) (string, error) {
	source := "connection " + SourceName + " " + d.From.Scheme
	switch {
	case d.From.Path != "":
		path, err := pathFrom(dir, d.From.Path)
		if err != nil {
			return "", err
		}
		source += " " + lang.QuoteString(path)
	case d.keepsURL():
		location, _ := d.From.Shareable()
		source += " " + lang.QuoteString(location)
	default:
		source = "# The URL may hold a secret, so it comes from " + variable(SourceName) + ".\n" + source
	}
	return "# This file marks the project's root. To load another database, set " + variable(TargetName) + " to its URL.\n\n" +
		source + "\nconnection " + TargetName + " sqlite \"build/dwh.db\"\n", nil
}

// pathFrom respells a path that starts at the working folder so that it starts at dir.
func pathFrom(dir, path string) (string, error) {
	if filepath.IsAbs(path) {
		return filepath.ToSlash(path), nil
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if path, err = filepath.Abs(path); err != nil {
		return "", err
	}
	path, err = filepath.Rel(dir, path)
	return filepath.ToSlash(path), err
}

func (d *Draft) feedText() string {
	var text strings.Builder
	taken := map[string]bool{SourceName: true, TargetName: true, strings.ToLower(d.Feed): true}
	types := map[*column]string{}
	for _, c := range d.gates {
		types[c] = domainName(c.Name, taken)
		fmt.Fprintf(&text, "# A row with any other value of %s is trapped.\ndomain %s %s {\n%s}\n\n", render.Safe(c.Name), types[c], c.drafted, c.valueLines())
	}
	from := d.Table.Spell()
	if d.totals != nil {
		from += fmt.Sprintf(" {\n# Line %d looks like totals. If it is a row like the others, write %q.\ntotals %q\n}", d.totals.Line, compiler.TotalsAreData, compiler.SkipTotals)
	}
	fmt.Fprintf(&text, "feed %s {\nsource %s: %s\ntarget %s: %[1]s\n\n# Only these columns leave the source. Take out those that the target should not have.\ncolumns {\n",
		d.Feed, SourceName, from, TargetName)
	for _, c := range d.columns {
		text.WriteString(d.columnLine(c, types[c]))
	}
	fmt.Fprintf(&text, "}\nkey %s%s\n", namesOf(d.key), remark(d.keyOrigin))
	if d.modified != nil {
		fmt.Fprintf(&text, "modified %s\n", lang.QuoteName(d.modified.Name))
	}
	if len(d.gates) == 0 {
		text.WriteString("\n# No column has few values, so there is no domain. To load every row, write `when true` in the include half.\n")
	} else {
		text.WriteString("\n# gatec lint lists the values that are in neither half, and gatec decide puts them in one.\n")
	}
	if len(d.otherGates) > 0 {
		fmt.Fprintf(&text, "# Other columns with few values: %s\n", namesOf(d.otherGates[:min(len(d.otherGates), 8)]))
	}
	return text.String() + "exclude {}\ninclude {}\n}\n"
}

func (d *Draft) columnLine(c *column, domain string) string {
	line := lang.QuoteName(c.Name) + " " + domain
	if domain == "" {
		line += c.drafted.String()
	}
	if d.allowsNull(c) {
		line += "?"
	}
	if c.From != c.Name {
		line += " from " + lang.QuoteString(c.From)
	}
	return line + remark(c.remark) + "\n"
}

func (c *column) valueLines() string {
	const lineWidth = 90
	var text strings.Builder
	width := 0
	for i, v := range c.values {
		item := render.Value(c.drafted, value.Of(v)) + ", "
		text.WriteString(item)
		if width += len(item); width > lineWidth || i == len(c.values)-1 {
			text.WriteString("\n")
			width = 0
		}
	}
	return text.String()
}

func remark(text string) string {
	if text == "" {
		return ""
	}
	return " # " + render.Safe(text)
}

func namesOf(columns []*column) string {
	var names []string
	for _, c := range columns {
		names = append(names, lang.QuoteName(c.Name))
	}
	return strings.Join(names, ", ")
}
