package sqlgen

import (
	"cmp"
	"strconv"

	"gatec/compiler"
	"gatec/compiler/value"
)

// smallRetirement is how many rows a batch may retire whatever share of the target they are.
const smallRetirement = 10

func (l *Load) ruleNames() []string {
	return append([]string{TypeRule, RequiredRule, DuplicateRule}, each(l.feed.Rules, func(r *compiler.Rule) string { return r.Name })...)
}

// counts sums up the work table. A carried row was not extracted, so it counts only if it is released or stale.
func (l *Load) counts() query {
	isNew := isNull("w." + carriedColumn)
	count := func(conditions ...string) string { return countOf(allOf(conditions...)) }
	wasHeld := or(notNull("p."+l.key[0]), notNull("q."+keyTextColumn))
	set := []assignment{
		{"judged", count(isNew)},
		{inserted, count(isNew, hasOutcome("w", inserted))},
		{updated, count(isNew, hasOutcome("w", updated))},
		{unchanged, count(isNew, hasOutcome("w", unchanged, idle))},
		{stale, count(hasOutcome("w", stale))},
		{trapped, count(isNew, hasOutcome("w", trapped))},
		{quarantined, count(isNew, hasOutcome("w", quarantined))},
		{"flagged", count(isNew, isAccepted("w"), notNull("w."+rulesColumn))},
		{"released", count(wasHeld, isAccepted("w"), or(hasOutcome("w", inserted, updated), l.lists("w."+oldFlagsColumn, HeldFlag)))},
		{"in_trap", count(hasOutcome("w", trapped))},
		{"in_quarantine", count(hasOutcome("w", quarantined))},
		{failed, count(hasOutcome("w", failed))},
		{"failed_key", "MIN(" + when(hasOutcome("w", failed), l.keyText("w")) + ")"},
		{"earliest_modified", l.earliestChange(allOf(isNew, not(wasHeld), or(hasOutcome("w", updated), and(hasOutcome("w", inserted), "NOT w."+storedColumn))))},
	}
	for i, name := range l.ruleNames() {
		set = append(set, assignment{"broke_" + number(i+1), noted("How often rule "+name+" was broken.", count(isNew, l.lists("w."+rulesColumn, name)))})
	}
	quarantinedKeys := query{distinct: true, columns: []string{keyTextColumn}, from: l.quarantine}
	return query{columns: aliased(set), from: l.scratch(workScratch) + " AS w", joins: []string{
		leftJoin(l.trap+" AS p", matching("p", "w", l.key)...),
		leftJoin(quarantinedKeys.nested()+" AS q", "q."+keyTextColumn+" = "+l.keyText("w")),
	}}
}

// earliestChange is null unless `modified` is a time.
func (l *Load) earliestChange(where string) string {
	if len(l.feed.Modified) > 0 {
		c := l.feed.Modified[0]
		earliest := "MIN(" + when(where, "w."+l.d.quote(c.Name)) + ")"
		switch c.Type.Kind {
		case value.Timestamp:
			return earliest
		case value.Date:
			return l.d.midnight(earliest)
		}
	}
	return l.d.null(l.typeOf(value.Timestamp))
}

func (l *Load) countExtracted() string {
	return scalar("COUNT(*)", l.scratch(rowsScratch), isNull(carriedColumn))
}

func (l *Load) summary() query {
	totals := []assignment{
		{"extracted", cmp.Or(l.extracted, l.countExtracted())},
		{"deleted", scalar("COUNT(*)", l.scratch(retiredScratch))},
		{"live", cmp.Or(l.live, cases("0", branch{exists(anyRow(l.scratch(retiredScratch))), scalar("COUNT(*)", l.all+" AS t", l.isLive("t"))}))},
	}
	unjudged, inTrap := "n.extracted - c.judged", copied("c", []string{trapped, "in_trap"})
	if l.waiting != "" {
		totals, unjudged = append(totals, assignment{"waiting", l.waiting}), unjudged+" - n.waiting"
		inTrap = each(inTrap, func(a assignment) assignment { return assignment{a.column, a.value + " + n.waiting"} })
	}
	withUsual := func(outcome string) string {
		return "c." + outcome + " + " + cases("0", branch{"b.usual = " + plainText(outcome), unjudged})
	}
	mode := plainText(FullMode)
	if l.feed.Incremental {
		mode = cases(mode, branch{or(boolean(l.readsChanges), exists(anyRow(l.scratch(presentScratch)))), plainText(IncrementalMode)})
	}
	var violations []string
	for i, name := range l.ruleNames() {
		opening := ", "
		if i == 0 {
			opening = "{"
		}
		violations = append(violations, l.d.text(opening+strconv.Quote(name)+": "), l.intText("c.broke_"+number(i+1)))
	}
	text := func(s string) string { return l.d.cast(s, l.typeOf(value.String)) }
	source := l.d.null(l.typeOf(value.String))
	if l.SourceFingerprint != "" {
		source = text(plainText(l.SourceFingerprint))
	}
	set := append(copied("b", []string{"batch", "backfill", "started_at"}),
		assignment{"status", text(plainText(l.loadedStatus()))}, assignment{"mode", text(mode)}, assignment{"finished_at", l.d.now()},
		assignment{inserted, withUsual(inserted)}, assignment{unchanged, withUsual(unchanged)}, assignment{"discarded", "0"})
	set = append(set, copied("n", []string{"extracted", "deleted"})...)
	set = append(set, copied("c", []string{updated, stale, quarantined, "flagged", "released", "in_quarantine", "earliest_modified"})...)
	set = append(set, inTrap...)
	set = append(set, assignment{"violations", l.d.concat(append(violations, "'}'")...)},
		assignment{"fingerprint", text(plainText(l.Fingerprint()))}, assignment{"source_fingerprint", source}, assignment{"error", l.reasonToStop()})
	return query{columns: aliased(set), from: l.scratch(batchScratch) + " AS b", joins: []string{
		"CROSS JOIN " + block(l.d.fence(query{columns: aliased(totals)}.String())) + " AS n",
		"CROSS JOIN " + l.counts().block() + " AS c",
	}}
}

func (l *Load) intText(n string) string { return l.d.show(intType, l.d.spell(intType, n)) }

// GuardError starts the error of a batch that would retire too much.
const GuardError = "the batch would retire "

func (l *Load) reasonToStop() string {
	isOurs := exists(anyRow(l.registry, l.thisTarget, "feed = "+l.d.text(l.feed.Name),
		"key_columns = "+l.d.text(l.KeyNames()), "format_version = "+number(FormatVersion)))
	reasons := []branch{{not(isOurs), plainText("the target was set up for another feed, key or format version; see " + registryTable)}, l.awaitsFile()}
	for _, rule := range filter(l.feed.Rules, func(r *compiler.Rule) bool { return r.Else == compiler.Fail }) {
		broke := exists(anyRow(l.scratch(workScratch)+" AS w", hasOutcome("w", failed), l.lists("w."+rulesColumn, rule.Name), l.keyText("w")+" = c.failed_key"))
		reasons = append(reasons, branch{broke, l.d.concat(l.d.text("rule "+rule.Name+" fails for the row with key "+l.KeyNames()+" = "), "c.failed_key",
			cases("''", branch{"c.failed > 1", l.d.concat("'; in all, '", l.intText("c.failed"), "' rows stop the batch'")}))})
	}
	override := "run with --allow-deletes"
	if !l.Managed {
		override = "add a row (" + plainText(l.name()) + ", 'allow-deletes') to " + overridesTable + " and load again"
	}
	isWipe := and("n.deleted > 0", "NOT b.allow_deletes",
		or("n.deleted = n.live", and("n.deleted > "+number(smallRetirement), "n.deleted * 100 > n.live * "+number(l.feed.GuardPercent))))
	return cases("", append(reasons, branch{isWipe, l.d.concat(plainText(GuardError), l.intText("n.deleted"), "' of '", l.intText("n.live"),
		l.d.text(" live rows, which the guard refuses; if that is meant, "+override))})...)
}
