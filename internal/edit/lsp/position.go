package lsp

import (
	"unicode/utf16"

	"go.lsp.dev/protocol"

	"gatec/lang"
)

// The protocol counts lines from 0, and columns in UTF-16 units.

func positionOf(source *lang.Source, offset int) protocol.Position {
	line := source.Position(offset).Line
	position := protocol.Position{Line: uint32(line - 1)}
	for _, r := range source.Text[source.Line(line).Start:offset] {
		position.Character += uint32(utf16.RuneLen(r))
	}
	return position
}

func rangeOf(r lang.Range) protocol.Range {
	return protocol.Range{Start: positionOf(r.Source, r.Start), End: positionOf(r.Source, r.End)}
}

func locationOf(r lang.Range) protocol.Location {
	return protocol.Location{URI: uriOf(r.Source.Path), Range: rangeOf(r)}
}

// offsetOf takes a position past the end of its line, or of the text, for that end.
func offsetOf(source *lang.Source, position protocol.Position) int {
	if int(position.Line) >= source.Position(len(source.Text)).Line {
		return len(source.Text)
	}
	line, units := source.Line(int(position.Line)+1), 0
	for i, r := range line.Text() {
		if units >= int(position.Character) {
			return line.Start + i
		}
		units += utf16.RuneLen(r)
	}
	return line.End
}
