package sqlimport

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/internal/render"
	"gatec/internal/review/sqlread"
	"gatec/lang"
)

func (d *draft) projectText() string {
	variable := func(name string) string { return (&compiler.Connection{Name: name}).Variable() }
	return fmt.Sprintf(
		"# This file marks the project's root. The connections' URLs come from %s and %s.\n\nconnection %s %s\nconnection %s %s\n",
		variable(sourceName), variable(targetName), sourceName, d.Extract.Engine, targetName, d.Load.Engine)
}

func (d *draft) feedText() (string, error) {
	var text strings.Builder
	feed := d.feed
	if d.database == nil {
		text.WriteString(
			"# The types and the domains come from the queries' constants. Check them, or import again with --from.\n\n")
	}
	for _, column := range feed.DomainColumns() {
		fmt.Fprintf(&text, "domain %s %s {%s}\n\n", column.Domain.Name, column.Type, valueList(column.Domain))
	}
	fmt.Fprintf(&text, "feed %s {\nsource %s: %s\n", feed.Name, sourceName, feed.Source.Table.Spell())
	for _, lookup := range feed.Lookups {
		text.WriteString(lookupLine(lookup))
	}
	fmt.Fprintf(&text, "target %s: %s\n\ncolumns {\n", targetName, feed.Target.Table.Spell())
	for _, column := range feed.Columns {
		text.WriteString(d.columnLine(column))
	}
	for _, output := range d.leftOut {
		text.WriteString(comment(d.describeLeftOut(output)))
	}
	var key []string
	for _, column := range feed.Key {
		key = append(key, lang.QuoteName(column.Name))
	}
	fmt.Fprintf(&text, "}\nkey %s%s\n\n", strings.Join(key, ", "), remark(d.keyRemark))
	for i, h := range []*half{d.extract, d.load} {
		body, err := h.text(d.Dir)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&text, "%s {\n%s}\n", []string{"exclude", "include"}[i], body)
	}
	return text.String() + "}\n", nil
}

func valueList(domain *compiler.Domain) string {
	const lineWidth = 90
	var lines []string
	line := ""
	for _, literal := range domain.Values {
		if len(line) > lineWidth {
			lines, line = append(lines, line), ""
		}
		line += compiler.Spell(domain.Type, literal.Text) + ", "
	}
	if lines == nil {
		return strings.TrimSuffix(line, ", ")
	}
	return "\n" + strings.Join(append(lines, line), "\n") + "\n"
}

func lookupLine(lookup *compiler.Lookup) string {
	name := lang.QuoteName(lookup.Name)
	var equalities []string
	for _, join := range lookup.On {
		from := lang.QuoteName(join.FromColumn)
		if join.From != nil {
			from = lang.QuoteName(join.From.Name) + "." + from
		}
		equalities = append(equalities, from+" == "+name+"."+lang.QuoteName(join.Column))
	}
	note := ""
	if lookup.Pinned == nil {
		note = "taken to be many to one, from its column's name"
	}
	return fmt.Sprintf("lookup %s: %s on %s%s\n", name, lookup.Table.Spell(), strings.Join(equalities, " and "), remark(note))
}

func (d *draft) columnLine(column *compiler.Column) string {
	parts := []string{lang.QuoteName(column.Name), column.TypeText()}
	if column.Private {
		parts = append(parts, "private")
	}
	var notes []string
	if guessed, hinted := d.model.TypeIsGuessed(column); guessed && !hinted {
		notes = append(notes, "type not known")
	} else if guessed && d.database != nil {
		notes = append(notes, "type guessed")
	}
	if column.Lookup == nil && slices.Contains(d.extract.query.Guessed, column.From) {
		notes = append(notes, "table guessed")
	}
	if !column.Private && !d.isSent(column) {
		notes = append(notes, "the extract does not select it")
	}
	return strings.Join(append(parts, column.Origin()), " ") + remark(strings.Join(notes, "; ")) + "\n"
}

func (d *draft) describeLeftOut(output sqlread.Output) string {
	switch {
	case output.All != nil:
		return "The extract also selects the other columns of " + compiler.Table(output.All.Name).
			Spell() +
			". --from would list them."
	case output.Name != "":
		return "Left out: " + output.Name + ", as the language cannot say how the extract works it out."
	}
	return "Left out: " + excerpt(d.extract.query.Term(output.Value.Range))
}

func (h *half) text(dir string) (string, error) {
	var text strings.Builder
	for _, c := range h.clauses {
		text.WriteString("when " + compiler.Format(c.when))
		if c.because != "" {
			text.WriteString(" because " + lang.QuoteString(c.because))
		}
		text.WriteString("\n")
	}
	var unread []string
	for _, term := range h.filter.Keeps().Unread() {
		unread = append(unread, fmt.Sprintf("Not modelled: %s, in %s", term.What, excerpt(h.query.Term(term.Range))))
	}
	for _, obstacle := range h.filter.Obstacles {
		unread = append(unread, fmt.Sprintf("Not modelled: %s, on line %d", obstacle.What, obstacle.Position().Line))
	}
	for _, line := range slices.Compact(unread) {
		text.WriteString(comment(line))
	}
	path, err := pathFrom(dir, h.Path)
	return text.String() + "deployed " + lang.QuoteString(path) + "\n", err
}

// pathFrom respells a path so that it starts at dir.
func pathFrom(dir, path string) (string, error) {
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

func excerpt(at lang.Range) string {
	const longest = 80
	return render.Shorten(strings.Join(strings.Fields(at.Text()), " "), longest)
}

func comment(text string) string { return "# " + render.Safe(text) + "\n" }

func remark(text string) string {
	if text == "" {
		return ""
	}
	return " # " + text
}
