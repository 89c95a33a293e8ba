package draft

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/render"
	"gatec/internal/run/connector"
	"gatec/internal/run/csvfile"
)

// csvProbe reads a file as a run would, to find the options and types that the spec should declare.
type csvProbe struct {
	*table
	ctx    context.Context
	file   csvfile.File
	policy csvfile.Policy
	// readings has how each column of numbers was read.
	readings map[*column]csvfile.ColumnReading
}

func (t *table) readCSV(ctx context.Context) error {
	request := t.draft.request
	t.source.CSV, t.source.Totals = request.CSV, compiler.Totals(request.Totals)
	file, err := connector.CSVFile(t.draft.from, t.source)
	if err != nil {
		return err
	}
	probe := &csvProbe{
		table: t, ctx: ctx, file: file, readings: map[*column]csvfile.ColumnReading{},
		policy: csvfile.Policy{Totals: cmp.Or(csvfile.Totals(request.Totals), csvfile.SkipTotals), AllowsCut: true},
	}
	err = probe.run()
	if problem, ok := errors.AsType[*csvfile.Error](err); ok && problem.Cause == csvfile.WrongEncoding {
		problem.Remedy = "name its encoding, as in --encoding windows-1252, or save the file as UTF-8"
	}
	return err
}

func (p *csvProbe) run() error {
	for _, stage := range []func() error{p.readHeader, p.readCells, p.takeFormats} {
		if err := stage(); err != nil {
			return err
		}
	}
	for _, c := range p.columns {
		if err := p.trySpellings(c); err != nil {
			return err
		}
	}
	p.chooseDecimalMark()
	return nil
}

func (p *csvProbe) readHeader() error {
	outline, err := csvfile.ReadOutline(p.file, nil)
	if err != nil {
		return err
	}
	if outline.Delimiter != "," {
		p.source.CSV.Delimiter = outline.Delimiter
	}
	p.file.Options.Delimiter = outline.Delimiter
	taken := map[string]bool{}
	for i, name := range outline.Names {
		p.addColumn(cmp.Or(outline.Headings[i], "column_"+strconv.Itoa(i+1)), name, taken)
	}
	return nil
}

// readCells profiles every column as text.
func (p *csvProbe) readCells() error {
	wanted := make([]csvfile.Column, len(p.columns))
	for i, c := range p.columns {
		wanted[i].Name = c.From
	}
	shortRows := 0
	summary, err := csvfile.ReadSource(p.file, wanted, p.policy, func(row []csvfile.Cell, isShort bool) error {
		if isShort {
			shortRows++
			return nil
		}
		p.rows++
		for i, cell := range row {
			p.columns[i].profile.add(valueOf(cell))
		}
		return p.ctx.Err()
	})
	if err != nil {
		return err
	}
	p.noteSkipped(summary, shortRows)
	p.columns = p.columnsWhere(func(c *column) bool {
		isFiller := c.From[0] == '#' && c.From != c.Name && c.profile.values == 0
		if isFiller {
			p.leftOut = append(p.leftOut, "column "+c.From[1:]+", which has no heading and no values")
		}
		return !isFiller
	})
	for _, c := range p.columns {
		c.drafted = c.profile.bestType()
		c.remark = c.profile.remarkOn(c.drafted)
	}
	return nil
}

func valueOf(cell csvfile.Cell) value.Value {
	if cell.Null {
		return value.Value{}
	}
	return value.Of(cell.Text)
}

func (p *csvProbe) noteSkipped(summary csvfile.Summary, shortRows int) {
	note := func(count int, noun, rest string) {
		if count > 0 {
			p.leftOut = append(p.leftOut, render.Count(count, noun)+" "+rest)
		}
	}
	const consent = "; the first run stops there unless it is given --allow-deletes"
	skipped := summary.Skipped
	note(skipped.Titles-summary.Reading.RowsAbove, "line", "above the header")
	note(summary.Reading.RowsAbove, "line", "above the header that may be data"+consent)
	note(min(skipped.Units, 1), "row", fmt.Sprintf("of units, on line %d", skipped.Units))
	note(skipped.Headers, "repeat", "of the header")
	note(skipped.Totals, "row", fmt.Sprintf("of totals, from line %d", skipped.FirstTotals))
	note(shortRows, "row", "with too few fields, which a run quarantines")
	if summary.Reading.Ending == csvfile.InShortRow {
		p.leftOut = append(p.leftOut, "the end of the last row, which seems to be cut off"+consent)
	}
	if skipped.Totals > 0 {
		p.source.Totals, p.totalsLine = compiler.SkipTotals, skipped.FirstTotals
	}
}

// trySpellings reads a column again as each type, for numbers and dates that are spelled as people do.
func (p *csvProbe) trySpellings(c *column) error {
	const longestSpelling = 50
	number := value.Type{Kind: value.Decimal, Precision: compiler.MaxPrecision, Scale: compiler.MaxPrecision / 2}
	var types []value.Type
	switch {
	case c.format != "" || c.profile.values == 0 || c.profile.longest > longestSpelling:
	case c.drafted.Kind == value.Decimal || c.drafted.Kind == value.Float:
		types = []value.Type{c.drafted} // 1.250 may be more than a thousand.
	case c.drafted.Kind == value.String && c.profile.isCode:
		types = []value.Type{{Kind: value.Date}, {Kind: value.Timestamp}}
	case c.drafted.Kind == value.String:
		types = []value.Type{{Kind: value.Date}, {Kind: value.Timestamp}, number}
	}
	for _, t := range types {
		respelled, reading, err := p.profileAs(c, t)
		doubt, isInDoubt := errors.AsType[*csvfile.Error](err)
		if isInDoubt && t == number {
			// With room for only two decimals, "1,250" between commas has a thousands mark.
			t.Scale = 2
			respelled, reading, err = p.profileAs(c, t)
			c.remark = "a comma is read as a thousands mark; if it is the decimal mark, draft again with --decimal ,"
		}
		switch {
		case isInDoubt && (err != nil || respelled.values == 0):
			flag := "--decimal"
			if t.Kind.IsTime() {
				flag = formatFlag
			}
			c.keepAsString(doubt.Problem + "; " + flag + " settles that")
			return nil
		case err != nil:
			return err
		case respelled.values > 0:
			p.adopt(c, respelled, reading, isInDoubt)
			return nil
		}
	}
	return nil
}

func (c *column) keepAsString(reason string) {
	c.drafted, c.remark = value.Type{Kind: value.String}, "kept as a string, because "+reason
}

// adopt gives a column the type of its respelled values, unless they only happen to look like numbers.
func (p *csvProbe) adopt(c *column, respelled profile, reading csvfile.ColumnReading, keepsRemark bool) {
	drafted, raw := respelled.bestType(), &c.profile
	if drafted.Kind.IsNumber() && c.drafted.Kind == value.String && reading.Currency == "" && p.file.Options.DecimalMark == "" {
		isWhole, isUsualMark := respelled.fractions == 0, (reading.Decimal == ",") == (p.file.Options.Delimiter == ";")
		isList := !isUsualMark && raw.fractions == 0 && !isWhole && 4*respelled.fractions < respelled.values // 2,3
		isAddress := isWhole && reading.Decimal == "," && !isUsualMark                                       // 10.100.100.100
		isPhone := isWhole && raw.hasSpace && raw.shortest == raw.longest && !reading.IsRespelled            // 123 456 789
		if isList || isAddress || isPhone {
			return
		}
	}
	if drafted.Kind == value.String {
		return
	}
	c.drafted, c.format, raw.nulls = drafted, reading.Format, respelled.nulls
	if !keepsRemark {
		c.remark = ""
	}
	if reading.Currency != "" {
		c.remark = "amounts in " + reading.Currency + ", without that sign"
	}
	p.readings[c] = reading
}

// errMisfit ends a pass over the file.
var errMisfit = errors.New("a value does not fit")

// profileAs gives an empty profile if a value does not fit.
func (p *csvProbe) profileAs(c *column, t value.Type) (found profile, reading csvfile.ColumnReading, err error) {
	// The other columns are wanted too, as they tell the header from the lines above it.
	wanted := []csvfile.Column{{Name: c.From, Type: t}}
	for _, other := range p.columnsWhere(func(other *column) bool { return other != c }) {
		wanted = append(wanted, csvfile.Column{Name: other.From})
	}
	summary, err := csvfile.ReadSource(p.file, wanted, p.policy, func(row []csvfile.Cell, isShort bool) error {
		if isShort {
			return nil
		}
		if _, fits := t.Canonical(row[0].Text); !fits && !row[0].Null {
			return errMisfit
		}
		found.add(valueOf(row[0]))
		return p.ctx.Err()
	})
	if errors.Is(err, errMisfit) {
		return profile{}, reading, nil
	}
	return found, summary.Reading.Columns[c.From], err
}

// chooseDecimalMark declares the mark if it decided how a cell was read. Where the columns differ no one mark will do,
// and each is left to show its own.
func (p *csvProbe) chooseDecimalMark() {
	marks, matters := map[string]bool{}, ""
	for _, reading := range p.readings {
		marks[reading.Decimal] = true
		if reading.IsRespelled {
			matters = reading.Decimal
		}
	}
	switch {
	case p.source.CSV.DecimalMark != "":
	case !marks["."] || !marks[","]:
		p.source.CSV.DecimalMark = matters
	default:
		for c, reading := range p.readings {
			if reading.IsRespelled && reading.Decimal == "." {
				c.keepAsString("other columns have a decimal comma, and this one may not; --decimal settles that")
			}
		}
	}
}
