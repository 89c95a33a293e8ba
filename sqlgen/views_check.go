package sqlgen

import (
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/sqlgen/dialect"
)

// CheckLoad reports a feed whose target, on this engine, can only be views.
func CheckLoad(feed *compiler.Feed, engine string) []finding.Finding {
	_, err := Lookup(engine)
	if err == nil {
		return nil
	}
	return report(feed, []dialect.Limit{limit(feed.Target.Range, err.Error(),
		"land the rows with another tool, and use gatec build --format views or --format dbt")})
}

// CheckViews reports what of a feed its views cannot do. It takes all of the project's feeds.
func CheckViews(feed *compiler.Feed, d Queries, all []*compiler.Feed) []finding.Finding {
	limits := slices.Concat(statefulLimits(feed), landingLimits(feed, d, all))
	for _, c := range filter(feed.Computed, (*compiler.Column).IsHashed) {
		limits = append(limits, limit(c.Range, "a view cannot compute hash, as all who can read its definition would see the key",
			"have the tool that lands the rows hash the column, or load the feed with gatec run"))
	}
	return append(report(feed, limits), CheckFor(feed, d, d)...)
}

func statefulLimits(feed *compiler.Feed) (limits []dialect.Limit) {
	const orRun = ", or load the feed with gatec run"
	refuse := func(applies bool, option, need string) {
		if applies {
			limits = append(limits, limit(feed.Range, "views keep no state, and `"+option+"` needs "+need, "remove it"+orRun))
		}
	}
	refuse(feed.Incremental, "incremental", "a watermark")
	refuse(feed.Deletes.Mode == compiler.IgnoreDeletes, "deletes ignore", "the rows that have left the source")
	refuse(feed.Deletes.Of != nil, "within", "the rows that have left the source")
	refuse(feed.HeldGuardPercent != nil, "guard held", "a batch to refuse")
	refuse(feed.SLA != 0, "sla", "the time of the last batch")
	for _, rule := range filter(feed.Rules, func(rule *compiler.Rule) bool { return rule.Else == compiler.Fail }) {
		limits = append(limits, limit(rule.Range, "views keep no state, and `else fail` needs a batch to refuse", "write `else quarantine`"+orRun))
	}
	return limits
}

func landingLimits(feed *compiler.Feed, d Queries, all []*compiler.Feed) (limits []dialect.Limit) {
	if feed.Target.File != nil {
		return []dialect.Limit{limit(feed.Target.Range, "a view cannot write a file", "write the file with gatec run")}
	}
	if compiler.IsFolder(feed.Source.Connection.Engine) {
		return []dialect.Limit{limit(feed.Source.Range, "a view cannot read a file", "land the file in a table, and make that the source")}
	}
	for _, table := range LandedTables(feed) {
		maker := MakerOf(table, feed.Target.Connection, d, all)
		if maker == nil || maker != feed && feed.Source.Connection == feed.Target.Connection {
			continue
		}
		limits = append(limits, limit(feed.Source.Range,
			"views read "+table.Spell()+" in the target's database, where that is also the name of a view of feed "+maker.Name,
			"name the table in which the rows land as the source, or give the target another name or schema"))
	}
	return limits
}

// LandedTables are those that a feed's views expect in the target's database: its source and its lookups.
func LandedTables(feed *compiler.Feed) []compiler.Table {
	return append([]compiler.Table{feed.Source.Table}, each(feed.Lookups, func(l *compiler.Lookup) compiler.Table { return l.Table })...)
}

// MakerOf finds the feed whose view of live rows has a table's name on a connection, or gives nil.
func MakerOf(table compiler.Table, connection *compiler.Connection, d Queries, feeds []*compiler.Feed) *compiler.Feed {
	folds := d.Capabilities().FoldsNames
	isSame := func(a, b string) bool { return a == b || folds && strings.EqualFold(a, b) }
	table = d.Qualify(table)
	for _, feed := range feeds {
		view := feed.Target.Table
		mayBe := !feed.Broken && feed.Target.Connection == connection && feed.Target.File == nil &&
			isSame(view[len(view)-1], table[len(table)-1])
		if mayBe && slices.EqualFunc(d.Qualify(view), table, isSame) {
			return feed
		}
	}
	return nil
}
