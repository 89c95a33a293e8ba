package draft

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/edit/scaffold"
	"gatec/internal/render"
	"gatec/lang"
)

// Files returns the draft's files. The specs are formatted, and compile with those that the project has.
func (d *Draft) Files() ([]scaffold.File, error) {
	specs, err := d.specs()
	if err != nil {
		return nil, err
	}
	root := d.request.Dir
	var parsed []*lang.File
	if existing := d.project.existing; existing != nil {
		root, parsed = existing.Root, slices.Clone(existing.Syntax)
	}
	for _, spec := range specs {
		parsed = append(parsed, compiler.Parse(filepath.Join(d.request.Dir, spec.Path), spec.Content))
	}
	_, findings := compiler.Compile(compiler.Disk{}, root, parsed)
	if problem, found := firstError(findings); found {
		return nil, fmt.Errorf("%s could not be drafted, so nothing was written: %s",
			problem.Range.Source.Path, problem.Message)
	}
	for i, file := range parsed[len(parsed)-len(specs):] {
		text, err := lang.Format(file)
		if err != nil {
			return nil, err
		}
		specs[i].Content = []byte(text)
	}
	if d.project.isNewTarget {
		specs = append(specs, scaffold.File{Path: ".gitignore", Content: []byte("build/\n")})
	}
	return specs, nil
}

// specs puts what is not about one feed in project.gate or, as no file that exists is changed, in a new one.
func (d *Draft) specs() (specs []scaffold.File, err error) {
	shared, err := d.sharedText()
	if err != nil {
		return nil, err
	}
	if d.project.existing == nil {
		specs = append(specs, scaffold.File{Path: compiler.ProjectFile, Content: []byte(shared)})
	} else if shared != "" {
		specs = append(specs, scaffold.File{Path: d.freeFileName(d.project.source), Content: []byte(shared)})
	}
	for _, t := range d.tables {
		specs = append(specs, scaffold.File{Path: t.feed + compiler.Extension, Content: []byte(t.text())})
	}
	return specs, nil
}

func (d *Draft) freeFileName(name string) string {
	taken := map[string]bool{}
	for _, t := range d.tables {
		taken[strings.ToLower(t.feed)] = true
	}
	for {
		file := unused(plainName(name), taken) + compiler.Extension
		if _, err := os.Lstat(filepath.Join(d.request.Dir, file)); err != nil {
			return file
		}
	}
}

// variable names the environment variable that holds a connection's URL.
func variable(name string) string { return (&compiler.Connection{Name: name}).Variable() }

// keepsURL reports whether the draft says where the source is. It does not if the URL may hold a secret.
func (d *Draft) keepsURL() bool {
	if d.from.Path != "" {
		return true
	}
	_, isShareable := d.from.Shareable()
	return isShareable
}

func (d *Draft) sharedText() (string, error) {
	var text strings.Builder
	p := d.project
	if p.existing == nil {
		fmt.Fprintf(&text, "# This file marks the project's root. To load another database, set %s to its URL.\n\n", variable(p.target))
	}
	if p.isNewSource {
		source, err := d.sourceConnection()
		if err != nil {
			return "", err
		}
		text.WriteString(source + "\n")
	}
	if p.isNewTarget {
		fmt.Fprintf(&text, "connection %s sqlite \"build/dwh.db\"\n", p.target)
	}
	for _, shared := range d.domains {
		if !shared.exists && len(shared.tables) > 1 {
			text.WriteString("\n" + shared.text())
		}
	}
	if p.existing == nil || text.Len() > 0 {
		text.WriteString(leftOutComment(d.leftOut))
	}
	return text.String(), nil
}

func (d *Draft) sourceConnection() (string, error) {
	line := "connection " + d.project.source + " " + d.from.Scheme
	switch {
	case d.from.Path != "":
		path, err := pathFrom(d.request.Dir, d.from.Path)
		return line + " " + lang.QuoteString(path), err
	case d.keepsURL():
		location, _ := d.from.Shareable()
		return line + " " + lang.QuoteString(location), nil
	default:
		return "# The URL may hold a secret, so it comes from " + variable(d.project.source) + ".\n" + line, nil
	}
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

func (t *table) text() string {
	var text strings.Builder
	for _, shared := range t.draft.domains {
		if !shared.exists && len(shared.tables) == 1 && shared.tables[0] == t {
			text.WriteString(shared.text())
		}
	}
	p := t.draft.project
	fmt.Fprintf(&text, "feed %s {\nsource %s: %s%s\ntarget %s: %[1]s\n",
		t.feed, lang.QuoteName(p.source), t.source.Table.Spell(), t.sourceOptions(), lang.QuoteName(p.target))
	text.WriteString(leftOutComment(t.leftOut))
	text.WriteString("\n# Only these columns leave the source. Take out those that the target should not have.\n")
	if t.isSampled {
		text.WriteString("# Their types fit the first million rows.\n")
	}
	text.WriteString("columns {\n")
	for _, c := range t.columns {
		text.WriteString(t.columnLine(c))
	}
	fmt.Fprintf(&text, "}\nkey %s%s\n", cmp.Or(namesOf(t.key), compiler.NoKey), remark(t.keyOrigin))
	if t.modified != nil {
		fmt.Fprintf(&text, "modified %s\n", lang.QuoteName(t.modified.Name))
	}
	if t.offers != nil {
		text.WriteString("\n# A foreign key leads to a gated table. To give each row the outcome of its parent, add one line:\n")
	}
	for _, offer := range t.offers {
		text.WriteString("# " + render.Safe(offer) + "\n")
	}
	return text.String() + t.halves() + "}\n"
}

func (t *table) sourceOptions() string {
	var lines []string
	csv := t.source.CSV
	for _, option := range [][2]string{
		{"delimiter", csv.Delimiter}, {"null", csv.NullMarker}, {"decimal", csv.DecimalMark}, {"encoding", csv.Encoding},
		{"timezone", t.draft.request.Timezone}, {"totals", string(t.source.Totals)},
	} {
		if option[0] == "totals" && t.totalsLine > 0 {
			lines = append(lines, fmt.Sprintf("# Line %d looks like totals. If it is a row like the others, write %q.",
				t.totalsLine, compiler.TotalsAreData))
		}
		if option[1] != "" {
			lines = append(lines, option[0]+" "+lang.QuoteString(option[1]))
		}
	}
	if lines == nil {
		return ""
	}
	return " {\n" + strings.Join(lines, "\n") + "\n}"
}

func (t *table) halves() string {
	const mostNamed = 8
	comment := "gatec lint lists the values that are in neither half, and gatec decide puts them in one."
	halves := "exclude {}\ninclude {}\n"
	if len(t.gates) == 0 {
		comment, halves = "No column has a domain, so every row is included.", "include { when true }\n"
	}
	if len(t.otherGates) > 0 {
		comment += "\n# Other columns with few values: " + namesOf(t.otherGates[:min(len(t.otherGates), mostNamed)])
	}
	return "\n# " + comment + "\n" + halves
}

func (t *table) columnLine(c *column) string {
	line := lang.QuoteName(c.Name) + " " + c.drafted.String()
	if c.domain != nil {
		line = lang.QuoteName(c.Name) + " " + lang.QuoteName(c.domain.name)
	}
	if t.allowsNull(c) {
		line += "?"
	}
	if c.From != c.Name {
		line += " from " + lang.QuoteString(c.From)
	}
	if c.format != "" {
		line += " format " + lang.QuoteString(c.format)
	}
	return line + remark(c.remark) + "\n"
}

func (shared *domain) text() string {
	var items []string
	for _, v := range sortValues(shared.of, slices.Collect(maps.Keys(shared.values))) {
		items = append(items, render.Value(shared.of, value.Of(v))+",")
	}
	columns := slices.Compact(slices.Sorted(slices.Values(shared.columns)))
	return fmt.Sprintf("# A row with any other value of %s is trapped.\ndomain %s %s {\n%s}\n\n",
		render.Safe(strings.Join(columns, " or ")), shared.name, shared.of, wrap("", "", items))
}

// sortValues puts canonical texts in their type's order, and drops repeats.
func sortValues(t value.Type, values []string) []string {
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(t.Compare(a, b), strings.Compare(a, b)) })
	return slices.Compact(values)
}

// wrap fills lines with items. The first line starts with first, and the others with rest.
func wrap(first, rest string, items []string) string {
	const lineWidth = 90
	var text strings.Builder
	line := first
	for i, item := range items {
		line += item + " "
		if len(line) > lineWidth || i == len(items)-1 {
			text.WriteString(strings.TrimSuffix(line, " ") + "\n")
			line = rest
		}
	}
	return text.String()
}

func leftOutComment(sentences []string) string {
	if len(sentences) == 0 {
		return ""
	}
	text := "\n# Left out:\n"
	for _, sentence := range sentences {
		text += wrap("# - ", "#   ", strings.Split(render.Safe(sentence), " "))
	}
	return text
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
