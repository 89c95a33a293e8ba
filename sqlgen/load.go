package sqlgen

import (
	"slices"

	"gatec/compiler"
	"gatec/compiler/value"
)

// Load writes the statements of one batch, in three parts. Open makes scratch tables for the rows to
// arrive in. Judge decides what becomes of each row, and writes only to scratch tables. Apply then
// changes the stored tables, and decides nothing.
//
// load.sql is these parts in order, with the rows taken from the stage. The runner executes the same
// parts, but puts the rows straight into the scratch tables.
type Load struct {
	*Target
	Options
	// scratches lists the scratch tables made so far.
	scratches []string
	// scratchNames has, by suffix, those that have been spelled.
	scratchNames map[string]string
	// avoidsSchema is set by AvoidSchema.
	avoidsSchema bool
	// readsChanges is set once Since has been asked.
	readsChanges bool
	// knowsUnmatched is set when some source rows were left out: see settled.go.
	knowsUnmatched bool
	// compared is the table of stored rows that the batch is judged against: all of them, or a copy of those that matter.
	compared string
	isSparse bool
	// isSortedOut is set when a first load went into the table of rows, and only the settled rows have stayed there.
	isSortedOut bool
	// extracted and live are SQL for those counts, where there is something quicker than counting.
	extracted, live string
	// waiting, if not empty, counts the extracted rows that the trap has, but the batch does not: see waiting.go.
	// The trap keeps those rows, as mayLeaveTrap does not hold for them.
	waiting, mayLeaveTrap string
}

// Options are what the runner knows and load.sql cannot. The zero Options give load.sql.
type Options struct {
	// Batch is the number that the log already holds as running.
	Batch int64
	// Managed is set when the runner, not load.sql, executes the load.
	Managed                   bool
	AllowDeletes, AcceptStale bool
	// SourceFingerprint is recorded, and makes the batch a back-fill if it differs from the last one.
	SourceFingerprint string
	// UniqueKeys is set when a constraint at the source has proved that no key comes twice.
	UniqueKeys bool
	// KeyLater and TrapKeyLater are set when the table of rows, or the trap, was made by Create with keyLater.
	KeyLater, TrapKeyLater bool
}

// NewLoad starts a batch. Its methods must be called in the order in which their statements run.
func (t *Target) NewLoad(options Options) *Load {
	return &Load{Target: t, Options: options, compared: t.all, mayLeaveTrap: always, scratchNames: map[string]string{}}
}

// The suffixes of the scratch tables.
const (
	batchScratch     = "__batch"
	rowsScratch      = "__rows"
	versionsScratch  = "__versions"
	presentScratch   = "__present"
	rawScratch       = "__raw"
	heldScratch      = "__held"
	excludedScratch  = "__excluded"
	twinsScratch     = "__twins"
	workScratch      = "__work"
	retiredScratch   = "__retired"
	reflaggedScratch = "__reflagged"
	rejectsScratch   = "__rejects"
	summaryScratch   = "__summary"
)

func (l *Load) scratchTable(suffix string) compiler.Table {
	table := l.table(suffix)
	if l.avoidsSchema {
		table = table[len(table)-1:]
	}
	return l.d.scratchName(table, l.View())
}

func (l *Load) scratch(suffix string) string {
	name, known := l.scratchNames[suffix]
	if !known {
		name = tableName(l.d, l.scratchTable(suffix))
		l.scratchNames[suffix] = name
	}
	return name
}

func (l *Load) declare(suffix string, definitions []string) []string {
	l.scratches = append(l.scratches, l.scratch(suffix))
	return l.d.createScratch(l.scratch(suffix), definitions)
}

// compute makes a scratch table from a query, ready for joins on the key columns if any are given.
func (l *Load) compute(suffix, query string, key []string) []string {
	l.scratches = append(l.scratches, l.scratch(suffix))
	return l.d.createScratchAs(l.scratch(suffix), query, key)
}

// fact is a column of the batch's one-row table.
func (l *Load) fact(name string) string { return scalar(name, l.scratch(batchScratch)) }

// hasKey holds when a scratch table has a row, under the alias x, with the key of another row.
func (l *Load) hasKey(suffix, alias string, where ...string) string {
	return exists(anyRow(l.scratch(suffix)+" AS x", append(matching("x", alias, l.key), where...)...))
}

// arrivals is where the rows first have their types.
func (l *Load) arrivals() string {
	if l.feed.Journal {
		return versionsScratch
	}
	return rowsScratch
}

// typedLayout is the quoted columns of a scratch table that holds the given ones: see converter.rows.
func (l *Load) typedLayout(columns []*compiler.Column) []string {
	return join(columnNames(l.d, columns), each(l.withRaw(columns), func(c *compiler.Column) string { return derived(l.d, "raw", c) }),
		[]string{escapedColumn})
}

func (l *Load) withRaw(columns []*compiler.Column) []*compiler.Column {
	return filter(columns, func(c *compiler.Column) bool { return hasRaw(l.d, l.feed, c) })
}

func (l *Load) typedDefinitions(columns []*compiler.Column, extras ...string) []string {
	raws := each(l.withRaw(columns), func(c *compiler.Column) string { return spaced(derived(l.d, "raw", c), l.d.rawType(c.Type)) })
	return join(each(columns, l.typedDefinition), raws, []string{l.define(escapedColumn, value.String)}, extras)
}

// Open makes the tables that the rows arrive in.
func (l *Load) Open() []Step {
	steps := []Step{
		step("What holds for the whole batch. Its usual outcome is the one that most rows will have.", l.compute(batchScratch, l.batchFacts().String(), nil)...),
		step("The rows with their types. A value that does not convert exactly is null, with its text in a _gate_raw column.",
			l.declare(l.arrivals(), l.typedDefinitions(l.feed.Columns, l.define(carriedColumn, value.Bool)))...),
	}
	if l.feed.Incremental {
		steps = append(steps, step("The keys that the source has, when the batch holds only its recent rows.",
			l.declare(presentScratch, l.typedDefinitions(NarrowColumns(l.feed)))...))
	}
	if l.feed.Incremental || l.KeepsAbsent() {
		steps = append(steps, l.copyHeld())
	}
	if l.SeesExcluded() {
		steps = append(steps, step("", l.declare(excludedScratch, each(l.feed.Key, l.typedDefinition))...))
	}
	return steps
}

func (l *Load) batchFacts() query {
	batch := l.nextBatch()
	if l.Batch > 0 {
		batch = number(l.Batch)
	}
	override := func(given bool, name string) string {
		return or(boolean(given), exists(anyRow(l.overrides, l.thisTarget, "override = "+plainText(name))))
	}
	isFirst := and(each([]string{l.all, l.trap, l.quarantine}, func(table string) string { return not(exists(anyRow(table))) })...)
	routine := cases(plainText(unchanged), branch{isFirst, plainText(inserted)})
	if len(l.uniques()) > 0 {
		routine = plainText(unchanged)
	}
	sameSpec := []string{l.thisTarget, "batch = " + scalar("MAX(batch)", l.log, append([]string{l.thisTarget}, l.committedLoad()...)...),
		"fingerprint = " + plainText(l.Fingerprint())}
	if l.SourceFingerprint != "" {
		sameSpec = append(sameSpec, "source_fingerprint = "+plainText(l.SourceFingerprint))
	}
	return query{columns: aliased([]assignment{
		{"batch", l.d.cast(batch, l.typeOf(value.Int))},
		{"started_at", l.d.now()},
		{"backfill", or(not(exists(anyRow(l.all))), not(exists(anyRow(l.log, sameSpec...))))},
		{"usual", l.d.cast(routine, l.typeOf(value.String))},
		{"allow_deletes", override(l.AllowDeletes, "allow-deletes")},
		{"accept_stale", override(l.AcceptStale, "accept-stale")},
	})}
}

// Judge decides what becomes of each row and counts the outcomes. It changes no stored table.
func (l *Load) Judge() []Step {
	return l.inBulk(l.withClearAliases(append(l.judgeRows(),
		step("The live rows to retire.", l.compute(retiredScratch, l.retirements(workScratch), l.key)...),
		step("The live rows whose flags alone change.", l.compute(reflaggedScratch, l.reflaggings(), l.key)...),
		step("The quarantine as it will be.", l.compute(rejectsScratch, l.rejects().String(), rejectIdentity)...),
		step("Count the outcomes, and find any reason to stop.", l.compute(summaryScratch, l.summary().String(), nil)...)))...)
}

// inBulk is for steps that join scratch tables, whose sizes a planner can only guess.
func (l *Load) inBulk(steps ...Step) []Step {
	before := step("The scratch tables have no index, so keep a wrong estimate from joining them row by row.", l.d.joinInBulk(true)...)
	return slices.Concat([]Step{before}, steps, []Step{step("", l.d.joinInBulk(false)...)})
}

func (l *Load) judgeRows() []Step {
	steps := slices.Concat(l.carry(), l.settleRows(), l.copyCompared(rowsScratch), l.findParents())
	if len(l.uniques()) > 0 {
		steps = append(steps, l.findClashes()...)
	}
	return append(steps, step("Judge each row. Those with the usual outcome, and no flag now or before, need nothing more and are left out.",
		l.compute(workScratch, l.verdicts(true).String(), l.key)...))
}

// Summary is a query for the batch as the log will have it. If it has an error, the batch must not be applied.
func (l *Load) Summary() string { return l.logged(l.scratch(summaryScratch)).String() }

// Close drops the scratch tables.
func (l *Load) Close() Step { return step("Drop the scratch tables.", l.d.dropScratch(l.scratches)...) }

func (l *Load) lock() Step {
	return step("Wait for any other load of this target.", l.d.lock(l.View())...)
}

func (l *Load) unlock() Step { return step("", l.d.unlock(l.View())...) }

func (l *Load) script() []Step {
	begin := []Step{Begin(l.d)}
	lock := l.lock()
	judge := append(l.finishScript(), l.Open()...)
	if l.feed.Incremental {
		judge = append(judge, l.Keys().fromStage(l.keys))
	}
	judge = append(append(judge, l.Rows().fromStage(l.stage)), l.Judge()...)
	judge = append(judge, step("Stop if there is a reason to.", l.d.stopIf(l.scratch(summaryScratch), l.scratches)...))
	if l.d.Traits().CommitsDDL {
		return slices.Concat([]Step{Session(l.d), lock}, judge, begin, l.Apply(), []Step{Commit(l.d), l.Close(), l.unlock()})
	}
	return slices.Concat([]Step{Session(l.d)}, begin, []Step{lock}, judge, l.Apply(), []Step{l.Close(), Commit(l.d)})
}
