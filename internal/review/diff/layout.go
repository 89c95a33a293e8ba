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
	report := func(change Change) {
		if change.Effect == Narrows {
			f.note(change)
		} else {
			f.noteForBoth(change)
		}
		f.mustDeploy(sqlgen.TargetSide)
	}
	alone := map[string]bool{}
	for _, field := range slices.Concat(old.Row, old.Frame(), updated.Row, updated.Frame()) {
		switch fact := factOf(field); {
		case alone[fact] || before[fact] == after[fact]:
		case after[fact]:
			alone[fact] = true
			report(Change{Subject: "file " + field.Name(), Effect: Widens, New: fieldText(field)})
		default:
			alone[fact] = true
			report(Change{Subject: "file " + field.Name(), Effect: Narrows, Old: fieldText(field)})
		}
	}
	oldParts, newParts := layoutParts(old, alone), layoutParts(updated, alone)
	for i, subject := range []string{"file format", "file header", "file record", "file trailer"} {
		if oldParts[i] != newParts[i] {
			report(Change{Subject: subject, Effect: Neutral, Old: oldParts[i], New: newParts[i]})
		}
	}
}

// factOf names what a field gives away of the source, whatever the spec calls it. It is empty if that is nothing.
func factOf(field compiler.Field) string {
	if field.Column == nil {
		return textIf(field.Kind == compiler.OperationField, string(field.Kind))
	}
	return string(field.Kind) + " " + field.Column.From
}

func shownBy(layout *compiler.Layout) map[string]bool {
	shown := map[string]bool{"": true}
	for _, field := range slices.Concat(layout.Row, layout.Frame()) {
		shown[factOf(field)] = true
	}
	return shown
}

// layoutParts spells the options, headers, record and trailers, without the fields whose facts are to be left out.
func layoutParts(layout *compiler.Layout, leftOut map[string]bool) [4]string {
	options := "format csv delimiter " + lang.QuoteString(layout.Delimiter) + textIf(!layout.Headings, " headings off")
	if layout.Fixed {
		options = "format fixed"
	}
	options += textIf(layout.NullMarker != "", " null "+lang.QuoteString(layout.NullMarker)) + " newline " + textIf(layout.LineEnd != "\n", "cr") + "lf"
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
	return [...]string{options, spell(layout.Headers...), spell(layout.Row), spell(layout.Trailers...)}
}

func fieldText(field compiler.Field) string {
	text, usualHeading := string(field.Kind), string(field.Kind)
	if field.Column != nil {
		text, usualHeading = text+" "+lang.QuoteName(field.Column.Name), field.Column.Name
	}
	text += textIf(field.Kind == compiler.TextField, " "+lang.QuoteString(field.Text))
	if field.Width > 0 {
		isNumber := field.Type.Kind.IsNumber()
		text += fmt.Sprint(" width ", field.Width, textIf(field.AlignsRight && !isNumber, " right"), textIf(!field.AlignsRight && isNumber, " left"))
	}
	text += textIf(field.Pad != ' ', " pad "+lang.QuoteString(string(field.Pad))) + textIf(field.Implied, " implied") + textIf(field.Signed, " signed")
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
