package compiler

import (
	"slices"
	"strings"
	"time"

	"gatec/compiler/finding"
	"gatec/compiler/value"
	"gatec/lang"
)

const defaultGuardPercent = 50

// unitLengths are those of lang.TimeUnits.
var unitLengths = []time.Duration{time.Second, time.Minute, time.Hour, 24 * time.Hour, 7 * 24 * time.Hour}

// warningCodes are what `allow "CODE"` can accept.
func warningCodes() (codes []string) {
	for _, kind := range finding.Kinds {
		if kind.Severity == finding.Warning {
			codes = append(codes, string(kind.Code))
		}
	}
	return codes
}

// option checks one of a feed's short statements.
func (f *feedCompiler) option(statement lang.Statement) {
	feed := f.feed
	switch s := statement.(type) {
	case *lang.Key:
		if f.once(s, "key") {
			f.key(s)
		}
	case *lang.Index:
		f.index(s)
	case *lang.Modified:
		if f.once(s, "modified") {
			f.modified(s.Columns.Items)
		}
	case *lang.Deletes:
		if f.once(s, "deletes") {
			f.deletes(s)
		}
	case *lang.Incremental:
		f.once(s, "incremental")
		feed.Incremental, feed.FromLog = true, s.FromLog
	case *lang.Full:
		f.once(s, "full")
		feed.FullEvery = f.duration(s.Every)
	case *lang.Journal:
		f.once(s, "journal")
		if feed.Journal = true; s.Deleted != nil {
			feed.DeletedWhen = checker{f, inGate}.predicate(s.Deleted)
		}
	case *lang.SLA:
		f.once(s, "sla")
		feed.SLA = f.duration(s.Limit)
	case *lang.Guard:
		f.guard(s)
	case *lang.Follows:
		if f.once(s, "follows") {
			f.follows(s)
		}
	case *lang.DualKey:
		f.once(s, "dual")
		feed.DualKey = new(f.file.Range(s))
	case *lang.Allow:
		f.allow(s)
	}
}

func (f *feedCompiler) guard(s *lang.Guard) {
	percent, _ := f.whole(s.Percent, "a guard's percentage", 0, 100)
	if s.Held {
		f.once(s, "guard held")
		f.feed.HeldGuardPercent = &percent
		return
	}
	f.once(s, "guard")
	f.feed.GuardPercent = percent
}

func (f *feedCompiler) modified(names []lang.Name) {
	unordered := []value.Kind{value.Float, value.Bytes, value.Bool}
	f.feed.Modified = f.columnList(names, "`modified`", unordered...)
	if columns := f.feed.Modified; len(columns) > 0 && columns[0].Name == names[0].Text && !slices.Contains(unordered, columns[0].Type.Kind) {
		f.requireTime(names[0], columns[0], "`modified` starts with")
	}
}

func (f *feedCompiler) requireTime(name lang.Name, column *Column, use string) {
	if !column.Type.Kind.IsTime() {
		f.errorf(name, finding.Type, "%s, but %s a timestamp or a date", describe(column), use).see(column.Range, "it is declared here")
	}
}

func (f *feedCompiler) deletes(s *lang.Deletes) {
	deletes := &f.feed.Deletes
	for deletes.Mode.String() != s.Mode {
		deletes.Mode++
	}
	if s.Within == nil {
		return
	}
	if deletes.Mode == IgnoreDeletes {
		f.errorf(s, finding.Type, "`deletes ignore` checks no rows, so it has no window").write("deletes ignore")
	}
	if deletes.Within, deletes.Of = f.duration(*s.Within), f.column(s.Of); deletes.Of != nil {
		f.requireTime(s.Of, deletes.Of, "a window is measured on")
	}
}

func (f *feedCompiler) duration(s lang.Duration) time.Duration {
	unit := slices.Index(lang.TimeUnits, strings.TrimSuffix(s.Unit.Text, "s")+"s")
	if unit < 0 {
		f.errorf(s.Unit, finding.Undefined, "%s is not a unit of time", quote(s.Unit.Text)).
			help("write %s", lang.Alternatives(lang.TimeUnits)).suggest(s.Unit.Text, slices.Values(lang.TimeUnits), lang.QuoteName)
		return 0
	}
	const longest = 36500 * 24 * time.Hour
	count, _ := f.whole(s.Count, "a count of "+lang.TimeUnits[unit], 1, int(min(longest/unitLengths[unit], 1<<31-1)))
	return time.Duration(count) * unitLengths[unit]
}

func (f *feedCompiler) allow(s *lang.Allow) {
	if strings.TrimSpace(s.Because.Value) == "" {
		f.errorf(s.Because, finding.Type, "a waiver needs a reason").help("say why, for whoever reads this next")
	}
	if s.Code == nil {
		f.feed.AllowedGaps = append(f.feed.AllowedGaps, f.clause(s, s.Gap, &s.Because))
		return
	}
	code, warnings := s.Code.Value, warningCodes()
	if slices.Contains(warnings, code) {
		f.feed.AllowedWarnings = append(f.feed.AllowedWarnings, Waiver{f.file.Range(s), code, s.Because.Value})
		return
	}
	p := f.errorf(s.Code, finding.Undefined, "%s is not the code of a warning, and only warnings can be accepted", excerpt(lang.QuoteString(code)))
	if finding.Code(code) == finding.Gap {
		p.help("name the rows that wait: `allow gap when … because \"…\"`")
		return
	}
	p.help("the warnings are %s", strings.Join(warnings, ", ")).suggest(code, slices.Values(warnings), lang.QuoteString)
}
