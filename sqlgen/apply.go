package sqlgen

import (
	"slices"

	"gatec/compiler"
	"gatec/compiler/value"
)

// change is one kind of write to the table of rows. No key is in two changes of a batch.
type change struct {
	purpose string
	kind    changeKind
	// set gives the key, and the columns that are written, for each row of rows.
	set  []assignment
	rows query
}

type changeKind uint8

const (
	inserts changeKind = iota
	updates
	deletes
)

func (c change) query() string {
	c.rows.columns = aliased(c.set)
	return c.rows.String()
}

func (l *Load) summarised(column string) string { return scalar(column, l.scratch(summaryScratch)) }

func (l *Load) changes() []change {
	batch, work := assignment{BatchColumn, l.summarised("batch")}, l.scratch(workScratch)+" AS w"
	version := append(copied("w", l.columns), batch, assignment{flagsColumn, "w." + rulesColumn})
	retirement := change{"Delete the retired rows.", deletes, copied("x", l.key), query{from: l.scratch(retiredScratch) + " AS x"}}
	if l.feed.Deletes.Mode != compiler.HardDeletes {
		retirement.purpose, retirement.kind = "Mark the retired rows.", updates
		retirement.set = append(copied("x", columnNames(l.d, l.retiredColumns())), batch, assignment{deletedAtColumn, l.summarised("started_at")})
	}
	return []change{
		{"Load the rows that the work table left out, if this is the first batch.", inserts, append(copied("r", l.columns), batch), query{
			from:  l.scratch(rowsScratch) + " AS r",
			where: append([]string{l.fact("usual") + " = " + plainText(inserted), not(l.hasKey(workScratch, "r"))}, l.hasWholeKey("r")...),
		}},
		{"Load the other new rows.", inserts, version, query{from: work, where: []string{hasOutcome("w", inserted), "NOT w." + storedColumn}}},
		{"Write the changed rows, and revive those that have come back.", updates,
			append(slices.Clone(version), assignment{deletedAtColumn, l.d.null(l.typeOf(value.Timestamp))}),
			query{from: work, where: []string{hasOutcome("w", inserted, updated), "w." + storedColumn}}},
		{"Change flags.", updates, copied("x", append(slices.Clone(l.key), flagsColumn)), query{from: l.scratch(reflaggedScratch) + " AS x"}},
		retirement,
	}
}

func (l *Load) write(c change) string {
	switch c.kind {
	case inserts:
		return insertAssigned(l.all, c.set, c.rows)
	case updates:
		written := filter(assigned(c.set), func(name string) bool { return !slices.Contains(l.key, name) })
		return l.d.updateFrom(l.all, c.query(), allOf(matching("t", "c", l.key)...), copied("c", written))
	default:
		return deleteFrom(l.all, parens(commas(l.key))+" IN "+block(c.query()))
	}
}

// Apply changes the stored tables and logs the batch.
func (l *Load) Apply() []Step {
	if l.Autocommits() {
		return l.withClearAliases(l.applyByMerge())
	}
	var steps []Step
	for _, c := range l.changes() {
		steps = append(steps, step(c.purpose, l.write(c)))
		if add := l.d.addPrimaryKey(l.all, l.key); l.KeyLater && len(steps) == 2 && add != "" {
			steps = append(steps, step("", add))
		}
	}
	summary := l.scratch(summaryScratch)
	steps = append(steps, l.inBulk(
		step("Make the trap hold what this batch trapped.", l.mirror(l.trap, workScratch, hasOutcome("w", trapped), l.mayLeaveTrap, l.key, l.others())...),
		step("Make the quarantine hold what this batch quarantined.",
			l.mirror(l.quarantine, rejectsScratch, always, always, rejectIdentity, join(l.columns, []string{rulesColumn, escapedColumn}))...))...)
	if add := l.d.addPrimaryKey(l.trap, l.key); l.TrapKeyLater && add != "" {
		steps = append(steps, step("", add))
	}
	tidy := []string{deleteFrom(l.overrides, l.thisTarget, exists(anyRow(summary)))}
	if l.Managed {
		tidy = append(tidy, deleteFrom(l.log, l.thisTarget, "batch = "+number(l.Batch)))
	} else if tidy = append(tidy, l.d.empty(l.stage, summary)); l.feed.Incremental {
		tidy = append(tidy, l.d.empty(l.keys, summary))
	}
	return append(steps, step("Leave nothing for the next batch to find.", tidy...),
		step("Log the batch.", insertAssigned(l.log, l.logEntry(), query{from: summary + " AS s"})))
}

// logEntry is the log's row for the summary, as s.
func (l *Load) logEntry() []assignment {
	entry := each(logColumns, func(c logColumn) assignment {
		if c.name == "finished_at" {
			return assignment{c.name, l.d.now()}
		}
		return assignment{c.name, "s." + c.name}
	})
	return l.logRow("s.batch", entry...)
}

// mirror makes a table of held rows equal to some rows, as w, of a scratch table. A row that stays keeps its age.
func (l *Load) mirror(table, suffix, isWanted, mayLeave string, identity, contents []string) []string {
	wanted := l.scratch(suffix) + " AS w"
	batch := assignment{BatchColumn, l.summarised("batch")}
	statements := []string{deleteFrom(table, mayLeave, not(exists(anyRow(wanted, append(matching("w", table, identity), isWanted)...))))}
	if len(contents) > 0 {
		rows := query{columns: aliased(append(copied("w", join(identity, contents)), batch)), from: wanted, where: []string{isWanted}}
		differs := allOf(append(matching("t", "c", identity), l.differ("t", "c", contents))...)
		statements = append(statements, l.d.updateFrom(table, rows.String(), differs, copied("c", append(slices.Clone(contents), BatchColumn))))
	}
	arrival := append(copied("w", join(identity, contents)), batch, assignment{sinceColumn, l.summarised("started_at")})
	return append(statements, insertAssigned(table, arrival, query{
		from: wanted, joins: []string{leftJoin(table+" AS t", matching("t", "w", identity)...)}, where: []string{isWanted, isNull("t." + identity[0])},
	}))
}
