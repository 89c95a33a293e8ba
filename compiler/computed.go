package compiler

import (
	"slices"

	"gatec/compiler/finding"
	"gatec/compiler/value"
	"gatec/lang"
)

const whyHashIsLate = "gatec computes a hash itself, after the source's query"

// IsHashed reports whether the column is `= hash(…)`. A Hash stands nowhere else.
func (c *Column) IsHashed() bool {
	call, isCall := c.Computed.(*Call)
	return isCall && call.Function == Hash
}

// Inputs returns the columns that a computed column's expression names, each once.
func (c *Column) Inputs() (columns []*Column) {
	seen := map[*Column]bool{}
	for _, input := range inputs(c.Computed) {
		if !seen[input] {
			seen[input], columns = true, append(columns, input)
		}
	}
	return columns
}

// ReadsClock reports whether a column of the feed changes with `today` or `now`.
func (f *Feed) ReadsClock() (found bool) {
	for _, column := range f.Computed {
		WalkOperand(column.Computed, func(operand Operand) {
			_, isClock := operand.(*Clock)
			found = found || isClock
		})
	}
	return found
}

// Declared returns the feed's columns and then its private ones, so that each stands at its Index.
func (f *Feed) Declared() []*Column { return slices.Concat(f.Columns, f.Private) }

// computedColumn is a column whose expression waits until every column has its type.
type computedColumn struct {
	*Column
	syntax *lang.Column
}

func (f *feedCompiler) computeColumns(pending []computedColumn) {
	if len(pending) == 0 {
		return
	}
	var columns []*Column
	for _, column := range pending {
		f.computing = column.Column
		column.Computed = checker{f, inColumn}.columnValue(column.syntax.Computed)
		if column.Computed == nil {
			f.feed.Broken = true
			continue
		}
		f.checkComputedType(column)
		columns = append(columns, column.Column)
	}
	for _, column := range columns {
		f.refuseHashed(column.Inputs(), column.Computed.Span(), "read by another computed column",
			"compute this column from what the hash reads")
	}
	computedInputs := func(column *Column) []*Column {
		return slices.DeleteFunc(column.Inputs(), func(input *Column) bool { return input.Computed == nil })
	}
	f.feed.Computed = inOrder(columns, computedInputs, f.columnCycle)
	f.checkExpandedSize()
}

// checkExpandedSize bounds what a column's SQL becomes with the expressions of its inputs written out,
// which would otherwise double with each column that reads another twice.
func (f *feedCompiler) checkExpandedSize() {
	const mostBorrowed = 2000
	sizes := make(map[*Column]int, len(f.feed.Computed))
	for _, column := range f.feed.Computed {
		borrowed := 0
		for _, input := range inputs(column.Computed) {
			borrowed += sizes[input]
		}
		if borrowed > mostBorrowed {
			f.errorAt(column.Range, finding.Type, "column %s takes more than %d steps from other computed columns",
				quote(column.Name), mostBorrowed).help("compute it more directly from the source's columns")
			return
		}
		sizes[column] = borrowed
		WalkOperand(column.Computed, func(Operand) { sizes[column]++ })
	}
}

// columnValue types the whole expression of a column, which alone may be a hash or a condition.
func (c checker) columnValue(expr lang.Expr) Operand {
	at := c.file.Range(expr)
	if call, isCall := ungrouped(expr).(*lang.Call); isCall && Function(call.Function.Text) == Hash {
		return c.stringCall(call, at, 1)
	}
	if isTest(ungrouped(expr)) {
		return &Truth{at, c.predicate(expr)}
	}
	return c.operand(expr, c.computing.Type.Kind)
}

func isTest(expr lang.Expr) bool {
	switch e := expr.(type) {
	case *lang.Logic, *lang.Negation, *lang.Membership, *lang.Between, *lang.Is, *lang.Exists:
		return true
	case *lang.Call:
		return e.Function.Text == "unique"
	case *lang.Binary:
		return !isArithmetic(e.Operator)
	}
	return false
}

// checkComputedType lets an exact number go into any kind of number. One that does not fit quarantines its row.
func (f *feedCompiler) checkComputedType(column computedColumn) {
	kind := KindOf(column.Computed)
	if kind == column.Type.Kind || kind.IsExactNumber() && column.Type.Kind.IsNumber() {
		return
	}
	f.errorAt(column.Computed.Span(), finding.Type, "%s, and this is %s",
		describe(column.Column), aType(value.Type{Kind: kind})).
		see(f.file.Range(column.syntax.Type), "the type is declared here").
		help("change the column's type, or the expression")
}

func (f *feedCompiler) columnCycle(cycle []*Column) {
	first := cycle[0]
	path := describeCycle(cycle, " reads ", func(column *Column) string { return column.Name })
	p := f.errorAt(first.Range, finding.RuleCycle, "column %s is computed from itself: %s", quote(first.Name), path).
		help("to read the source's column of this name, declare that too, like `%s %s private from %s`",
			lang.QuoteName("raw_"+first.Name), first.Type, lang.QuoteString(first.Name))
	for _, column := range cycle[1:min(len(cycle), maxPerList)] {
		p.see(column.Range, "this column is part of the cycle")
	}
}

// checkHashedUses finds hashed columns in what the source's query has to decide.
func (f *feedCompiler) checkHashedUses() {
	if !slices.ContainsFunc(f.feed.Computed, (*Column).IsHashed) {
		return
	}
	const wayOut = "test a computed bool column that reads what the hash reads"
	for _, clause := range f.feed.Exclude.Clauses {
		f.refuseHashed(ColumnsRead(clause.When), clause.When.Span(), "tested in the exclude half", wayOut)
	}
	if when := f.feed.DeletedWhen; when != nil {
		f.refuseHashed(ColumnsRead(when), when.Span(), "tested in `deleted when`", wayOut)
	}
	f.refuseHashed(f.feed.Modified, f.stated["modified"], "part of `modified`", "use another column")
}

func (f *feedCompiler) refuseHashed(columns []*Column, at lang.Range, use, wayOut string) {
	if i := slices.IndexFunc(columns, (*Column).IsHashed); i >= 0 {
		f.errorAt(at, finding.Type, "column %s is hashed, so it cannot be %s", quote(columns[i].Name), use).
			see(columns[i].Range, "it is declared here").help("%s; %s", whyHashIsLate, wayOut)
	}
}

// clock returns `today` or `now`, unless another column has that name. Otherwise it returns nil.
func (c checker) clock(name *lang.Name) *Clock {
	kind := value.Date
	if name.Text == "now" {
		kind = value.Timestamp
	} else if name.Text != "today" {
		return nil
	}
	column := c.columns[name.Text]
	if column != nil && column.Name == name.Text && (c.setting != inColumn || column != c.computing) {
		return nil
	}
	return &Clock{c.file.Range(name), kind}
}

// named resolves a name that stands for a value.
func (c checker) named(name *lang.Name) Operand {
	clock := c.clock(name)
	if clock != nil && c.setting == inColumn {
		return clock
	}
	if clock != nil {
		c.errorf(name, finding.Type, "%s can stand only in a computed column", quote(name.Text)).
			help("declare one, like `recent bool = sold_on >= today - 90 days`, and test that")
		return nil
	}
	if column := c.column(*name); column != nil {
		return &ColumnValue{c.file.Range(name), column}
	}
	return nil
}

// column resolves a name, which only a computed column may take from among the private ones.
func (c checker) column(name lang.Name) *Column {
	if c.setting == inColumn {
		return c.declaredIn(c.feedCompiler, name)
	}
	return c.feedCompiler.column(name)
}

// shift types a time plus or minus a duration.
func (c checker) shift(at lang.Range, time lang.Expr, operator string, by *lang.Period, meets value.Kind) Operand {
	operand, length := c.operand(time, meets), c.duration(by.Duration)
	if operand == nil || length == 0 {
		return nil
	}
	kind := KindOf(operand)
	if !c.requireKind(operand, "a duration", "a date or a timestamp", kind.IsTime()) {
		return nil
	}
	seconds := int64(length.Seconds())
	if kind == value.Date && seconds%SecondsPerDay != 0 {
		c.errorf(by, finding.Type, "a date moves only by whole days").
			help("write days or weeks, or start from a timestamp, such as `now`")
		return nil
	}
	if operator == "-" {
		seconds = -seconds
	}
	return &Shift{at, operand, seconds}
}

// stringCall types a function whose arguments are a string and then constant counts.
func (c checker) stringCall(e *lang.Call, at lang.Range, arguments int) Operand {
	function := Function(e.Function.Text)
	if len(e.Arguments) != arguments {
		usage := map[Function]string{Left: "sku, 3", Right: "card_no, 4", Substring: "sku, 2, 3", Hash: "email"}
		c.errorAt(at, finding.Type, "%s takes %s", quote(e.Function.Text),
			[]string{"one argument", "two arguments", "three arguments"}[arguments-1]).
			help("write it like `%s(%s)`", function, usage[function])
		return nil
	}
	text := c.stringArgument(function, e.Arguments[0])
	if text == nil {
		return nil
	}
	call := &Call{at, value.String, function, []Operand{text}}
	for i, expr := range e.Arguments[1:] {
		what, least := "a count of characters", 0
		if function == Substring && i == 0 {
			what, least = "the place where a substring starts", 1
		}
		count := lang.Number{Extent: expr.Bounds()}
		if literal := asLiteral(expr); literal != nil && literal.Kind == lang.NumberLiteral {
			count.Text = literal.Text
		}
		const mostCharacters = 1_000_000_000 // The sum of two still fits the 32 bits that engines take.
		if _, ok := c.whole(count, what, least, mostCharacters); !ok {
			return nil
		}
		call.Arguments = append(call.Arguments, c.operand(expr, value.Int))
	}
	return call
}

func (c checker) stringArgument(function Function, expr lang.Expr) Operand {
	argument := c.operand(expr, value.String)
	if argument == nil || !c.requireKind(argument, quote(string(function)), "a string", KindOf(argument) == value.String) {
		return nil
	}
	return argument
}

func (c checker) concat(e *lang.Call, at lang.Range) Operand {
	if len(e.Arguments) < 2 {
		c.errorAt(at, finding.Type, "`concat` takes two arguments or more")
		return nil
	}
	call := &Call{Range: at, Kind: value.String, Function: Concat}
	for _, expr := range e.Arguments {
		argument := c.stringArgument(Concat, expr)
		if argument == nil {
			return nil
		}
		call.Arguments = append(call.Arguments, argument)
	}
	return call
}
