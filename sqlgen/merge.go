package sqlgen

import (
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
)

// An engine without transactions applies a batch in this order: one statement changes the table of rows, one logs
// the batch, and then the trap and the quarantine follow. All but the first can be repeated. The scratch tables
// outlive a kill, so the next load can see whether the first went through, and if so take the other steps.

// autocommitter is a dialect that commits each statement by itself.
type autocommitter interface {
	// scratchesOf is a query for the names of the scratch tables that a target has.
	scratchesOf(target compiler.Table) string
}

// Autocommits reports whether a load that stops can leave work behind: see Leftovers.
func (t *Target) Autocommits() bool {
	_, is := t.d.(autocommitter)
	return is
}

const changeColumn = "_gate_change"

// merge writes a MERGE from the rows of a query, as c, into a table, as t.
func merge(table, rows string, on []string, clauses ...string) string {
	return "MERGE INTO " + table + " AS t\nUSING " + block(rows) + " AS c\nON " + indent(allOf(on...)) + "\n" + strings.Join(clauses, "\n")
}

func whenMatchedUpdate(condition string, columns []string) string {
	return "WHEN MATCHED AND " + indent(condition) + " THEN UPDATE SET" + indent("\n"+commas(each(columns, func(name string) string { return name + " = c." + name })))
}

func whenMatchedDelete(condition string) string {
	return "WHEN MATCHED AND " + condition + " THEN DELETE"
}

func whenNewInsert(condition string, columns []string) string {
	return "WHEN NOT MATCHED AND " + condition + " THEN INSERT " + parens(commas(columns)) + "\n  VALUES " + indent(parens(commas(of("c", columns))))
}

// united gives the rows of several changes, with null for each column that a change does not write.
func united(changes []change, columns []string, where string) string {
	var queries []string
	for i, c := range changes {
		c.rows.where = append(slices.Clone(c.rows.where), where)
		c.set = each(columns, func(name string) assignment {
			if place := slices.Index(assigned(c.set), name); place >= 0 {
				return c.set[place]
			} else if name == changeColumn {
				return assignment{name, number(i + 1)}
			}
			return assignment{name, "NULL"}
		})
		queries = append(queries, comment(c.purpose)+"\n"+c.query())
	}
	return strings.Join(queries, "\nUNION ALL\n")
}

func (l *Load) applyByMerge() []Step {
	changes, columns := l.changes(), join(l.columns, []string{BatchColumn, flagsColumn, deletedAtColumn})
	isFirst, isLater := l.fact("usual")+" = "+plainText(inserted), l.fact("usual")+" <> "+plainText(inserted)
	later := changes[1:]
	var clauses []string
	for i, c := range later {
		switch isSuch := "c." + changeColumn + " = " + number(i+1); c.kind {
		case inserts:
			clauses = append(clauses, whenNewInsert(isSuch, assigned(c.set)))
		case updates:
			clauses = append(clauses, whenMatchedUpdate(isSuch, filter(assigned(c.set), func(name string) bool { return !slices.Contains(l.key, name) })))
		default:
			clauses = append(clauses, whenMatchedDelete(isSuch))
		}
	}
	steps := []Step{
		{
			Purpose: "The first batch only inserts, which needs no join.", OnlyIf: isFirst,
			Statements: []string{insertInto(l.all, columns, united(filter(changes, func(c change) bool { return c.kind == inserts }), columns, isFirst))},
		},
		{
			Purpose: "A later batch changes the target here, all at once.", OnlyIf: and(isLater, or(each(later, func(c change) string { return exists(anyRow(c.rows.from, c.rows.where...)) })...)),
			Statements: []string{merge(l.all, united(later, append(columns, changeColumn), isLater), matching("t", "c", l.key), clauses...)},
		},
	}
	steps = append(steps, l.follow(always, always)...)
	if l.Managed {
		return steps
	}
	empty := []string{deleteFrom(l.stage)}
	if l.feed.Incremental {
		empty = append(empty, deleteFrom(l.keys))
	}
	return append(steps, step("Leave nothing for the next batch to find.", empty...))
}

// follow brings the other tables into line with the table of rows. The conditions are about the summary, as s.
func (l *Load) follow(isApplied, isLogged string) []Step {
	summary := l.scratch(summaryScratch) + " AS s"
	entry := l.logEntry()
	logged := query{columns: aliased(entry), from: summary, where: []string{isApplied}}
	held := func(table, count string) string { return or(exists(anyRow(table)), l.summarised(count)+" > 0") }
	return []Step{
		step("Log the batch.", merge(l.log, logged.String(), matching("t", "c", []string{"target", "batch"}),
			whenMatchedUpdate("t.status <> "+plainText(OK), assigned(entry)), whenNewInsert(always, assigned(entry)))),
		{
			Purpose: "Make the trap hold what the batch trapped.", OnlyIf: held(l.trap, "in_trap"),
			Statements: []string{l.mergeMirror(l.trap, workScratch, hasOutcome("w", trapped), isLogged, l.key, l.others())},
		},
		{
			Purpose: "Make the quarantine hold what the batch quarantined.", OnlyIf: held(l.quarantine, "in_quarantine"),
			Statements: []string{l.mergeMirror(l.quarantine, rejectsScratch, always, isLogged, rejectIdentity, join(l.columns, []string{rulesColumn, escapedColumn}))},
		},
		{
			Purpose: "Use up the overrides.", OnlyIf: exists(anyRow(l.overrides, l.thisTarget)),
			Statements: []string{deleteFrom(l.overrides, l.thisTarget, exists(anyRow(summary, isLogged)))},
		},
	}
}

// mergeMirror is mirror in one statement.
func (l *Load) mergeMirror(table, suffix, isWanted, where string, identity, contents []string) string {
	wanted := query{columns: of("w", join(identity, contents)), from: l.scratch(suffix) + " AS w", where: []string{isWanted}}
	arrival := slices.Concat(
		each(identity, func(name string) assignment { return assignment{name, "COALESCE(w." + name + ", h." + name + ")"} }),
		copied("w", contents), []assignment{{BatchColumn, "s.batch"}, {sinceColumn, "s.started_at"}})
	rows := query{
		columns: append(aliased(arrival), isNull("w."+identity[0])+" AS _gate_gone"), from: wanted.nested() + " AS w", where: []string{where},
		joins: []string{"FULL " + innerJoin(table+" AS h", matching("h", "w", identity)...), "CROSS JOIN " + l.scratch(summaryScratch) + " AS s"},
	}
	clauses := []string{whenMatchedDelete("c._gate_gone"), whenNewInsert(always, assigned(arrival))}
	if len(contents) > 0 {
		clauses = append(clauses, whenMatchedUpdate(l.differ("t", "c", contents), append(slices.Clone(contents), BatchColumn)))
	}
	return merge(table, rows.String(), matching("t", "c", identity), clauses...)
}

// finish takes the remaining steps of the batch in the scratch tables, if it changed the table of rows or was logged.
func (l *Load) finish() []Step {
	wroteRow := exists(anyRow(l.all+" AS t", "t."+BatchColumn+" = "+l.summarised("batch")))
	stored := func(suffix, where string) string {
		return exists(anyRow(l.scratch(suffix)+" AS x\n"+leftJoin(l.all+" AS t", matching("t", "x", l.key)...), where))
	}
	deletedRow, changedFlags := stored(retiredScratch, isNull("t."+l.key[0])), stored(reflaggedScratch, l.d.same("t."+flagsColumn, "x."+flagsColumn))
	isLogged := exists(anyRow(l.log+" AS b", "b."+l.thisTarget, "b.batch = s.batch", "b.started_at = s.started_at", "b.status = "+plainText(OK)))
	return l.follow(and(isNull("s.error"), or(wroteRow, deletedRow, changedFlags)), isLogged)
}

// evidence is the scratch tables that finish reads, in the order in which a load makes them.
var evidence = []string{workScratch, retiredScratch, reflaggedScratch, rejectsScratch, summaryScratch}

// finishScript is how load.sql, which cannot look first, deals with what an earlier load left.
func (l *Load) finishScript() []Step {
	if !l.Autocommits() {
		return nil
	}
	definitions := [][]string{
		append(each(l.feed.Columns, l.typedDefinition), l.define(outcomeColumn, value.String)),
		each(l.feed.Key, l.typedDefinition),
		append(each(l.feed.Key, l.typedDefinition), l.define(flagsColumn, value.String)),
		append(each(l.feed.Columns, l.rawDefinition), l.Stored()[2].extras...),
		append(each(logColumns, func(c logColumn) string { return l.define(c.name, c.kind) }), l.define("batch", value.Int)),
	}
	var creates []string
	for i, suffix := range evidence {
		creates = append(creates, l.d.createTable(l.scratch(suffix), definitions[i], nil)...)
	}
	return slices.Concat(
		[]Step{step("If the last load was stopped after it had changed the target, these tables are still there, and the next steps finish it.", creates...)},
		l.finish(), []Step{step("That is all about the last load.", l.d.dropScratch(each(evidence, l.scratch))...)})
}

// growLeftovers lets finishScript read tables that were left under an earlier spec.
func (t *Target) growLeftovers() []string {
	if !t.Autocommits() {
		return nil
	}
	l, columns := t.NewLoad(Options{}), filter(t.feed.Columns, func(c *compiler.Column) bool { return !slices.Contains(t.feed.Key, c) })
	return join(t.d.addMissingColumns(l.scratch(workScratch), each(columns, t.typedDefinition)),
		t.d.addMissingColumns(l.scratch(rejectsScratch), each(columns, t.rawDefinition)))
}

// Leftovers is a query for the names of the scratch tables that a load has left, on an engine that Autocommits.
func (t *Target) Leftovers() string { return t.d.(autocommitter).scratchesOf(t.View()) }

// Judged returns the table of the rows that such a load had judged, if it got as far as its summary.
func (t *Target) Judged(leftovers []string) (compiler.Table, bool) {
	l := t.NewLoad(Options{})
	return l.scratchTable(workScratch), !slices.ContainsFunc(evidence, func(suffix string) bool {
		table := l.scratchTable(suffix)
		return !slices.Contains(leftovers, strings.ToLower(table[len(table)-1]))
	})
}

// Finish completes that load if it changed the target. Its spec may have had only some of the columns.
func (t *Target) Finish(hasColumn func(*compiler.Column) bool) []Step {
	earlier := *t
	earlier.columns = columnNames(t.d, filter(t.feed.Columns, hasColumn))
	return earlier.NewLoad(Options{}).finish()
}

// DropLeftovers drops the summary first, as it vouches for the others.
func (t *Target) DropLeftovers(leftovers []string) Step {
	names := each(leftovers, func(name string) string { return tableName(t.d, beside(t.View(), name)) })
	return step("", t.d.dropScratch(append(names, t.NewLoad(Options{}).scratch(summaryScratch)))...)
}

// Needed is a query for one row that says of each step whether it has anything to do. It is empty if no step can tell.
func Needed(steps []Step) string {
	if !slices.ContainsFunc(steps, func(s Step) bool { return s.OnlyIf != "" }) {
		return ""
	}
	return query{columns: each(steps, func(s Step) string {
		if s.OnlyIf == "" {
			return always
		}
		return definite(s.OnlyIf)
	})}.String()
}
