package lint

import (
	"fmt"
	"slices"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/compiler/value"
	"gatec/lang"
	"gatec/sqlgen"
)

// These checks set a feed against sources.lock, and find nothing in a project that has none.

func checkUnpinned(p *pass) {
	if !p.feed.Source.HasLock {
		return
	}
	report := func(at lang.Range, table compiler.Table) {
		p.report(finding.Finding{
			Range:   at,
			Message: fmt.Sprintf("%s has no table %s", compiler.LockFile, compiler.TableOn(p.feed.Source.Connection, table)),
			Help:    "run `gatec pin`; until then its columns are not checked, and `build` writes general SQL",
		})
	}
	if p.feed.Source.Pinned == nil {
		report(p.feed.Source.Range, p.feed.Source.Table)
	}
	for _, lookup := range p.feed.Lookups {
		if lookup.Pinned == nil {
			report(lookup.Range, lookup.Table)
		}
	}
}

// pinnedReads returns the feed's SourceColumns, or none if no table of its source is pinned.
func (p *pass) pinnedReads() []compiler.SourceColumn {
	isPinned := func(lookup *compiler.Lookup) bool { return lookup.Pinned != nil }
	if p.feed.Source.Pinned == nil && !slices.ContainsFunc(p.feed.Lookups, isPinned) {
		return nil
	}
	return p.feed.SourceColumns()
}

func checkMissingColumns(p *pass) {
	for _, read := range p.pinnedReads() {
		if read.Pinned == nil || len(p.findings) >= mostFindings {
			continue
		}
		if _, found := read.Pinned.Find(read.Name); found {
			continue
		}
		names := make([]string, len(read.Pinned.Columns))
		for i, column := range read.Pinned.Columns {
			names[i] = column.Name
		}
		help := "correct the name"
		if nearest, ok := lang.Nearest(read.Name, slices.Values(names)); ok {
			help = fmt.Sprintf("the table has %s", lang.QuoteString(nearest))
		}
		p.report(finding.Finding{
			Range: read.Range,
			Message: fmt.Sprintf("table %s has no column %s in %s",
				read.Table.Spell(), lang.QuoteString(read.Name), compiler.LockFile),
			Help: help + "; if the source has gained the column, run `gatec pin`",
		})
	}
}

// fit is how the values of a source's type go into a declared one.
type fit uint8

const (
	// fits includes what only the values can tell, such as text that is read as a date.
	fits fit = iota
	partlyFits
	neverFits
)

func checkSourceTypes(p *pass) {
	p.reportFit(neverFits, "no value of %s fits %s", "declare the type that it has, or give a `format` if it spells a time")
}

func checkNarrowTypes(p *pass) {
	p.reportFit(partlyFits, "%s may hold values that do not fit %s, which would quarantine their rows",
		"declare a type that holds them all, or waive this if the source has none")
}

func (p *pass) reportFit(wanted fit, message, help string) {
	for _, read := range p.pinnedReads() {
		if read.Pinned == nil || read.Declared == nil {
			continue
		}
		pinned, found := read.Pinned.Find(read.Name)
		if found && fitOf(read.Declared, pinned, read.Pinned.Engine) == wanted {
			source := fmt.Sprintf("the source's column %s (%s)", lang.QuoteString(pinned.Name), pinned.Type)
			p.report(finding.Finding{
				Range:   read.Range,
				Message: fmt.Sprintf(message, source, read.Declared.Type),
				Help:    help + "; if the source has changed, run `gatec pin`",
			})
		}
	}
}

func fitOf(declared *compiler.Column, pinned compiler.CatalogColumn, engine string) fit {
	dialect, err := sqlgen.Lookup(engine)
	if err != nil || pinned.Type == "" {
		return fits
	}
	stored, isSized := sqlgen.LikelyType(dialect, pinned.Type)
	from, to := stored.Kind, declared.Type.Kind
	timeAsOther := from.IsTime() && (to.IsNumber() || to == value.Bool)
	otherAsTime := to.IsTime() && (from.IsNumber() && declared.Format == nil || from == value.Bool)
	// In SQLite a column's type is only advice, and a time is often a number.
	isAdvice := dialect.Name() == "sqlite"
	switch {
	case (timeAsOther || otherAsTime) && !isAdvice:
		return neverFits
	case otherAsTime:
		return partlyFits
	case from != value.Decimal || !isSized:
		return fits
	case to == value.Decimal && !sqlgen.Holds(declared.Type, stored), to == value.Int && stored.Scale > 0:
		return partlyFits
	default:
		return fits
	}
}
