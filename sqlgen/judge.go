package sqlgen

import (
	"slices"

	"gatec/compiler"
	"gatec/compiler/prove"
)

// The values of _gate_outcome.
const (
	quarantined = "quarantined"
	trapped     = "trapped"
	failed      = "failed"
	stale       = "stale"
	inserted    = "inserted"
	updated     = "updated"
	unchanged   = "unchanged"
	// A delete marker is deleting if it finds a live row, and otherwise idle.
	deleting = "deleting"
	idle     = "idle"
)

// What the work table knows of the stored row with the same key.
const (
	storedColumn   = "_gate_stored"
	oldFlagsColumn = "_gate_old_flags"
	behindColumn   = "_gate_behind"
)

func hasOutcome(alias string, outcomes ...string) string {
	if len(outcomes) == 1 {
		return alias + "." + outcomeColumn + " = " + plainText(outcomes[0])
	}
	return in(alias+"."+outcomeColumn, each(outcomes, plainText))
}

func isAccepted(alias string) string { return hasOutcome(alias, inserted, updated, unchanged) }

// admits holds for a row that the include half matches and that is known.
func (t *Target) admits(r row) string {
	clauses := each(t.targetGate().Clauses, func(c compiler.Clause) string { return explained(r.holds(c.When), c.Because) })
	return and(append([]string{or(clauses...)}, each(t.targetGate().Known, r.holds)...)...)
}

// isAbsent holds for a null, and not for a misfit.
func (t *Target) isAbsent(alias string, c *compiler.Column) string {
	if hasRaw(t.d, t.feed, c) {
		return and(isNull(alias+"."+t.d.quote(c.Name)), isNull(alias+"."+derived(t.d, "raw", c)))
	}
	return "(" + isNull(alias+"."+t.d.quote(c.Name)) + ")"
}

// IsRequired reports whether a null in the column quarantines its row. In a domain column it traps the row instead.
func IsRequired(feed *compiler.Feed, c *compiler.Column) bool {
	return slices.Contains(feed.Key, c) || slices.Contains(feed.Modified, c) || !c.Nullable && c.Domain == nil
}

func ruleColumn(index int) string { return "_gate_keeps_" + number(index+1) }

// checks gives each row the answer to each question about it, so that every predicate is written once.
func (l *Load) checks(withClashes bool) query {
	q := query{from: l.scratch(rowsScratch) + " AS r"}
	r := l.typedRow("r")
	r.lookup = l.joinLookups(&q, withClashes)
	isMarker, isNoMarker := never, always
	if l.feed.DeletedWhen != nil {
		isMarker, isNoMarker = r.holds(l.feed.DeletedWhen), r.fails(l.feed.DeletedWhen)
	}
	// A delete marker needs only its key and its time.
	needed := union(l.feed, l.feed.Key, l.feed.Modified)
	anyColumn := func(columns []*compiler.Column, faulty func(*compiler.Column) string, otherFaults ...string) string {
		var faults []string
		for _, c := range columns {
			if slices.Contains(needed, c) {
				faults = append(faults, faulty(c))
			} else {
				otherFaults = append(otherFaults, faulty(c))
			}
		}
		if isNoMarker == always {
			return or(join(faults, otherFaults)...)
		}
		return or(append(faults, and(definite(isNoMarker), or(otherFaults...)))...)
	}
	isCrowded, isTwin := never, never
	if l.mayHaveTwins() {
		q.joins = append(q.joins, leftJoin(l.scratch(twinsScratch)+" AS d", matching("d", "r", l.key)...))
		isCrowded = notNull("d." + l.key[0])
		if isTwin = isCrowded; l.feed.Journal {
			isTwin = and(isCrowded, "d._gate_timed > 1", l.hasTime("r"))
		}
	}
	set := []assignment{
		{"_gate_misfit", anyColumn(l.withRaw(l.feed.Columns), func(c *compiler.Column) string { return notNull("r." + derived(l.d, "raw", c)) }, notNull("r."+escapedColumn))},
		{"_gate_lacking", anyColumn(filter(l.feed.Columns, func(c *compiler.Column) bool { return IsRequired(l.feed, c) }), func(c *compiler.Column) string { return l.isAbsent("r", c) })},
		{twinColumn, isTwin},
		{"_gate_included", noted("The include half.", definite(l.admits(r)))},
	}
	if l.feed.Journal {
		set = append(set, assignment{"_gate_crowded", isCrowded}, assignment{"_gate_marker", definite(isMarker)})
	}
	q.columns = append([]string{"r.*"}, aliased(set)...)
	for i, rule := range l.feed.Rules {
		q.columns = append(q.columns, noted(describeRule(rule), definite(r.holds(rule.Check)))+" AS "+ruleColumn(i))
	}
	return q
}

// describeRule quotes a short check, as exact arithmetic makes its SQL hard to read.
func describeRule(rule *compiler.Rule) string {
	check := prove.Format(rule.Check)
	if len(check) > 2*lineWidth {
		check = "..."
	}
	return "rule " + rule.Name + ": " + check + " else " + rule.Else.String()
}

// breaks holds when a rule was checked, because all those that it is after held, and did not hold.
func (l *Load) breaks(rule *compiler.Rule) string {
	return breaksWhere(rule, func(rule *compiler.Rule) string { return "c." + ruleColumn(slices.Index(l.feed.Rules, rule)) })
}

func breaksWhere(rule *compiler.Rule, keeps func(*compiler.Rule) string) string {
	earlier := slices.Clone(rule.After)
	for i := 0; i < len(earlier); i++ {
		earlier = append(earlier, filter(earlier[i].After, func(r *compiler.Rule) bool { return !slices.Contains(earlier, r) })...)
	}
	return and(append(each(earlier, keeps), not(keeps(rule)))...)
}

func (l *Load) breaksAny(action compiler.Action) string {
	return or(each(filter(l.feed.Rules, func(r *compiler.Rule) bool { return r.Else == action }), l.breaks)...)
}

// listed joins with commas the names, given as each branch's then, whose condition holds. It is null if none does.
func (l *Load) listed(names []branch) string {
	if len(names) == 0 {
		return l.d.null(l.typeOf(stringType.Kind))
	}
	parts := each(names, func(b branch) string { return cases("''", branch{b.when, l.d.text("," + b.then)}) })
	return "NULLIF(substr(" + l.d.concat(parts...) + ", 2), '')"
}

// verdicts gives the rows of the work table.
func (l *Load) verdicts(withClashes bool) query {
	builtIn := []branch{{"c._gate_misfit", TypeRule}, {"c._gate_lacking", RequiredRule}, {"c." + twinColumn, DuplicateRule}}
	isFaulty := or(each(builtIn, func(b branch) string { return b.when })...)
	isMarker, isCrowded := never, never
	if l.feed.Journal {
		isCrowded = "c._gate_crowded"
	}
	isStored, isLive := notNull("t."+l.key[0]), and(notNull("t."+l.key[0]), l.isLive("t"))
	// A retired row yields to any version that the source has, unless a marker said when it was deleted.
	isBehind := and(l.isLive("t"), l.isNewer("t", "c"), not(l.fact("accept_stale")))
	if l.feed.DeletedWhen != nil {
		isMarker, isBehind = "c._gate_marker", and(l.isNewer("t", "c"), not(l.fact("accept_stale")))
	}
	// A live row that the spec no longer includes is about to be retired, and so yields as well.
	isStale := isBehind
	if l.feed.DeletedWhen == nil && isBehind != never {
		isStale = and(isBehind, l.admits(l.storedRow("t")))
	}
	outcome := cases(plainText(updated), each([]branch{
		{isFaulty, quarantined},
		{and(isMarker, not(isLive)), idle},
		{and(isMarker, isBehind), stale},
		{isMarker, deleting},
		{"NOT c._gate_included", trapped},
		{l.breaksAny(compiler.Fail), failed},
		{l.breaksAny(compiler.Quarantine), quarantined},
		{isStale, stale},
		{not(isLive), inserted},
		{l.areSame("t", "c", l.others()), unchanged},
	}, func(b branch) branch { return branch{b.when, plainText(b.then)} })...)
	broken := l.listed(each(l.feed.Rules, func(r *compiler.Rule) branch { return branch{l.breaks(r), r.Name} }))
	kept := append(l.typedLayout(l.feed.Columns), carriedColumn)
	facts := []assignment{
		{outcomeColumn, outcome},
		{rulesColumn, cases("", branch{isFaulty, l.listed(builtIn)}, branch{and("c._gate_included", not(isMarker)), broken})},
		{storedColumn, isStored},
		{behindColumn, definite(isBehind)},
		{oldFlagsColumn, "t." + flagsColumn},
	}
	judged := query{
		columns: join([]string{commas(of("c", kept))}, aliased(append(facts, assignment{"_gate_notable", or(l.breaksAny(compiler.Flag), isCrowded)}))),
		from:    l.checks(withClashes).block() + " AS c",
		joins:   []string{leftJoin(l.compared+" AS t", matching("t", "c", l.key)...)},
	}
	return query{
		columns: of("j", join(kept, assigned(facts))),
		from:    judged.block() + " AS j",
		where:   []string{or("j."+outcomeColumn+" <> "+l.fact("usual"), "j._gate_notable", notNull("j."+oldFlagsColumn))},
	}
}

var rejectIdentity = []string{keyTextColumn, copyColumn}

// rejects numbers the copies of a key in a fixed order, so that a row which has not changed is not rewritten.
func (l *Load) rejects() query {
	set := each(l.feed.Columns, func(c *compiler.Column) assignment { return assignment{l.d.quote(c.Name), l.spelled("w", c)} })
	set = append(append(set, copied("w", []string{rulesColumn, escapedColumn})...), assignment{keyTextColumn, l.keyText("w")})
	spelled := query{columns: aliased(set), from: l.scratch(workScratch) + " AS w", where: []string{hasOutcome("w", quarantined)}}
	order := "PARTITION BY q." + keyTextColumn + " ORDER BY " + commas(of("q", l.columns))
	return query{columns: []string{"q.*", "ROW_NUMBER() OVER " + parens(order) + " AS " + copyColumn}, from: spelled.block() + " AS q"}
}
