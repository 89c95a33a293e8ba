package diff

import (
	"fmt"
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/lang"
	"gatec/sqlgen"
)

// compareLayouts tells what a file shows, which lets more or less out, from how it spells that.
func (f *Feed) compareLayouts() {
	if f.old.Target.File == nil || f.updated.Target.File == nil {
		return // If only one is a file, the target has changed.
	}
	old, updated := &f.old.Target.File.Layout, &f.updated.Target.File.Layout
	before, after := shownBy(old), shownBy(updated)
	report := func(change Change, needsBoth bool) {
		f.noteShown(change)
		f.needsBoth = f.needsBoth || needsBoth
		f.mustDeploy(sqlgen.TargetSide)
	}
	alone := map[string]bool{}
	for _, field := range slices.Concat(old.Row, old.Frame(), updated.Row, updated.Frame()) {
		fact := factOf(field)
		if alone[fact] || before[fact] == after[fact] {
			continue
		}
		alone[fact] = true
		change := Change{Subject: "file " + field.Name(), Effect: Narrows, Old: fieldText(field)}
		if after[fact] {
			change.Effect, change.Old, change.New = Widens, "", change.Old
		} else if heldRowsFor(old, field) {
			change.Note = "any rows that were quarantined for this field will load"
		}
		report(change, change.Effect == Widens || change.Note != "")
	}
	oldParts, newParts := layoutParts(old, alone), layoutParts(updated, alone)
	for i, subject := range layoutSubjects {
		if oldParts[i] != newParts[i] {
			report(Change{Subject: subject, Effect: Neutral, Old: oldParts[i], New: newParts[i]}, true)
		}
	}
	// The order of the rows gives away something of a column that they are grouped by.
	if was, is := names(old.GroupBy), names(updated.GroupBy); was != is {
		change := Change{Subject: "file group by", Effect: Neutral, Old: was, New: is}
		if !all(updated.GroupBy, func(c *compiler.Column) bool { return slices.Contains(updated.Shown(), c) }) {
			change.Effect = Widens
		}
		report(change, true)
	}
	f.compareSafeguards("file formulas", formulasOf(old), formulasOf(updated), "quarantine", "escape", "keep")
	f.compareSafeguards("file updates", updatesOf(old), updatesOf(updated), "hold", "resend")
}

// heldRowsFor reports whether a built-in rule of the layout may quarantine a row on account of a field.
func heldRowsFor(layout *compiler.Layout, field compiler.Field) bool {
	return layout.HoldsUpdates || layout.HoldsFormulas && field.Kind == compiler.ColumnField && field.Column.Type.Kind.IsText()
}

// compareSafeguards takes the settings from the strictest to the laxest. The strictest quarantines rows.
func (f *Feed) compareSafeguards(subject, old, updated string, settings ...string) {
	if old == updated {
		return
	}
	change := Change{Subject: subject, Effect: Widens, Old: old, New: updated}
	if slices.Index(settings, updated) < slices.Index(settings, old) {
		change.Effect = Narrows
	}
	f.note(change)
	f.mustDeploy(sqlgen.TargetSide)
}

func formulasOf(layout *compiler.Layout) string {
	switch {
	case layout.HoldsFormulas:
		return "quarantine"
	case layout.EscapesFormulas:
		return "escape"
	default:
		return "keep"
	}
}

func updatesOf(layout *compiler.Layout) string {
	if layout.HoldsUpdates {
		return "hold"
	}
	return "resend"
}

// factOf names what a field gives away of the source, whatever the spec calls it. It is empty if that is nothing.
func factOf(field compiler.Field) string {
	if field.Column == nil {
		return textIf(field.Kind == compiler.OperationField, string(field.Kind))
	}
	if field.Column.Computed != nil || field.Column.Lookup != nil {
		return fmt.Sprint(field.Kind, " ", field.Column.Origin())
	}
	return fmt.Sprintf("%s %q", field.Kind, field.Column.From)
}

func shownBy(layout *compiler.Layout) map[string]bool {
	shown := map[string]bool{"": true}
	for _, field := range slices.Concat(layout.Row, layout.Frame()) {
		shown[factOf(field)] = true
	}
	return shown
}

var layoutSubjects = [...]string{"file format", "file header", "file group header", "file record", "file group trailer", "file trailer"}

// layoutParts spells each of layoutSubjects, without the fields whose facts are to be left out.
func layoutParts(layout *compiler.Layout, leftOut map[string]bool) [len(layoutSubjects)]string {
	options := "format " + string(layout.Format)
	if layout.Format == compiler.CSVFormat {
		options += " delimiter " + lang.QuoteString(layout.Delimiter) + textIf(!layout.Headings, " headings off")
	}
	if layout.Format != compiler.ParquetFormat {
		options += textIf(layout.NullMarker != "", " null "+lang.QuoteString(layout.NullMarker))
		options += " newline " + textIf(layout.LineEnd != "\n", "cr") + "lf"
	}
	spell := func(records ...compiler.Record) string {
		var blocks []string
		for _, record := range records {
			var fields []string
			for _, field := range record {
				if !leftOut[factOf(field)] {
					fields = append(fields, fieldText(field))
				}
			}
			blocks = append(blocks, "{ "+strings.Join(fields, "  ")+" }")
		}
		return strings.Join(blocks, " ")
	}
	return [...]string{
		options, spell(layout.Headers...), spell(layout.GroupHeaders...),
		spell(layout.Row), spell(layout.GroupTrailers...), spell(layout.Trailers...),
	}
}

func fieldText(field compiler.Field) string {
	text, usualHeading := string(field.Kind), string(field.Kind)
	if field.Column != nil {
		text, usualHeading = text+" "+lang.QuoteName(field.Column.Name), field.Column.Name
	}
	text += textIf(field.Kind == compiler.TextField, " "+lang.QuoteString(field.Text))
	if field.Width > 0 {
		isNumber := field.Type.Kind.IsNumber()
		text += fmt.Sprint(" width ", field.Width,
			textIf(field.AlignsRight && !isNumber, " right"), textIf(!field.AlignsRight && isNumber, " left"))
	}
	text += textIf(field.Pad != ' ', " pad "+lang.QuoteString(string(field.Pad)))
	text += textIf(field.Implied, " implied") + textIf(field.Signed, " signed")
	if field.Format != nil {
		text += " format " + lang.QuoteString(field.Format.Text)
	}
	if field.Words != nil {
		words := make([]string, len(field.Words))
		for i, word := range field.Words {
			words[i] = lang.QuoteString(word)
		}
		text += " values [" + strings.Join(words, ", ") + "]"
	}
	return text + textIf(field.Heading != usualHeading, " as "+lang.QuoteString(field.Heading))
}
