package sqlgen

import (
	"fmt"

	"gatec/compiler"
)

// Side is where a file runs.
type Side string

// The sides.
const (
	SourceSide Side = "source"
	TargetSide Side = "target"
)

// File is one generated script.
type File struct {
	Name string
	Side Side
	Text string
}

// Marker starts every generated file.
const Marker = "-- Written by gatec build"

const loadGuide = `

Where to look: the spec's gate and rules are under "Judge each row". Until "Stop if there is a reason to",
only scratch tables are written. What follows that applies their verdicts, and decides nothing.
Aliases: s is a staged row, r one with its types, w one that has been judged, and t a stored one.`

// Dialects finds the dialects that a feed's connections declare.
func Dialects(feed *compiler.Feed) (source, target Dialect, err error) {
	if source, err = Lookup(feed.Source.Connection.Engine); err == nil {
		target, err = Lookup(feed.Target.Connection.Engine)
	}
	return source, target, err
}

// Files writes a feed's scripts. They depend on nothing but the feed and the dialects.
func Files(feed *compiler.Feed, sourceDialect, targetDialect Dialect) []File {
	source, target := NewSource(feed, sourceDialect), NewTarget(feed, targetDialect)
	file := func(name string, side Side, about string, steps ...Step) File {
		d := targetDialect
		if side == SourceSide {
			d = sourceDialect
		}
		header := fmt.Sprintf("%s for feed %s, to run on its %s (%s). Change the spec, not this file.\n%s", Marker[len("-- "):], feed.Name, side, d.Name(), about)
		if len(steps) == 1 {
			steps = []Step{step(sessionPurpose, d.querySession()...), steps[0]}
		}
		return File{name, side, Script(header, steps...)}
	}
	files := []File{
		file("setup.sql", TargetSide, "Makes the target's tables. It is safe to run again.", target.setup()...),
		file("extract.sql", SourceSide, "The rows that are not excluded. Copy them into "+target.name()+stageSuffix+" by column name, then run load.sql.", step("", source.All().Query())),
		file("load.sql", TargetSide, "Judges the staged rows, changes the target and empties the stage, or else changes nothing.\n"+
			"To let one load past the guard on deletes, first run:\n  INSERT INTO "+target.overrides+" VALUES ("+targetDialect.text(target.name())+", 'allow-deletes');"+loadGuide,
			target.NewLoad(Options{}).script()...),
		file("trap.sql", TargetSide, "What waits in the trap, and since when.", step("", target.TrapSummary(target.GateColumns(), Choice{}))),
	}
	if !feed.Incremental {
		return files
	}
	changes := source.All()
	changes.since = ":since"
	return append(files,
		file("keys.sql", SourceSide, "For an incremental load, copy these rows into "+target.name()+keysSuffix+", then run since.sql.", step("", source.Keys().Query())),
		file("since.sql", TargetSide, "Gives the time for changes.sql, or no row, which stands for null.", target.NewLoad(Options{}).sinceScript()...),
		file("changes.sql", SourceSide, "Stands in for extract.sql. Put the time from since.sql, as a literal, for :since.\n"+
			"After a change to the spec, load extract.sql once, with no keys.", step("", changes.Query())))
}
