package draft

import (
	"errors"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/run/csvfile"
)

// attempt is the outcome of reading a CSV column as a type.
type attempt struct {
	profile profile
	reading csvfile.ColumnReading
	// isMisfit is set if a value does not fit, and doubt if the column has two readings.
	isMisfit bool
	doubt    *csvfile.Error
}

// trySpellings reads the file again for each type, to find numbers and dates that are spelled as people do.
func (p *csvProbe) trySpellings() error {
	const longestSpelling = 50
	pending := p.columnsWhere(func(c *column) bool {
		isOpen := c.drafted.Kind == value.String || c.drafted.Kind == value.Decimal || c.drafted.Kind == value.Float
		return isOpen && c.profile.values > 0 && c.profile.longest <= longestSpelling
	})
	number := value.Type{Kind: value.Decimal, Precision: compiler.MaxPrecision, Scale: compiler.MaxPrecision / 2}
	// With room for only two decimals, "1,250" between commas has a thousands mark.
	amount := value.Type{Kind: value.Decimal, Precision: compiler.MaxPrecision, Scale: 2}
	doubts := map[*column]*csvfile.Error{}
	for _, t := range []value.Type{{Kind: value.Date}, {Kind: value.Timestamp}, number, amount} {
		types := map[*column]value.Type{}
		for _, c := range pending {
			switch {
			case t == number && c.drafted.Kind.IsNumber():
				types[c] = c.drafted // 1.250 may be more than a thousand.
			case c.drafted.Kind != value.String || t.Kind.IsNumber() && c.profile.isCode:
			case (t == amount) == (doubts[c] != nil):
				types[c] = t
			}
		}
		attempts, err := p.readAs(types)
		if err != nil {
			return err
		}
		for c, a := range attempts {
			switch {
			case a.isMisfit:
			case a.doubt != nil && doubts[c] == nil:
				doubts[c] = a.doubt
				c.keepAsString(a.doubt.Problem + "; " + settlingFlag(t) + " settles that")
			case a.doubt == nil:
				p.adopt(c, a, t == amount)
			}
		}
	}
	return nil
}

func settlingFlag(t value.Type) string {
	if t.Kind.IsTime() {
		return formatFlag
	}
	return "--decimal"
}

// errNoneFits ends a pass over the file.
var errNoneFits = errors.New("each column has a value that does not fit")

// readAs reads the columns together, as a run does. One in doubt stops the reader, which then starts again without it.
func (p *csvProbe) readAs(types map[*column]value.Type) (map[*column]*attempt, error) {
	attempts := map[*column]*attempt{}
	for len(types) > 0 {
		for c := range types {
			attempts[c] = &attempt{}
		}
		summary, err := p.scan(types, func(row []csvfile.Cell) error { return p.addRow(row, types, attempts) })
		doubt, isInDoubt := errors.AsType[*csvfile.Error](err)
		isInDoubt = isInDoubt && doubt.Cause == csvfile.UnsettledReading
		if err != nil && !isInDoubt && !errors.Is(err, errNoneFits) {
			return nil, err
		}
		for c := range types {
			attempts[c].reading = summary.Reading.Columns[c.From]
		}
		if !isInDoubt {
			break
		}
		c := p.find(doubt.Column)
		attempts[c].doubt = doubt
		delete(types, c)
	}
	return attempts, nil
}

// addRow takes a column out of types at its first value that does not fit.
func (p *csvProbe) addRow(row []csvfile.Cell, types map[*column]value.Type, attempts map[*column]*attempt) error {
	for i, c := range p.columns {
		t, isTried := types[c]
		if !isTried {
			continue
		}
		if _, fits := t.Canonical(row[i].Text); fits || row[i].Null {
			attempts[c].profile.add(valueOf(row[i]))
		} else {
			attempts[c].isMisfit = true
			delete(types, c)
		}
	}
	if len(types) == 0 {
		return errNoneFits
	}
	return nil
}

func (c *column) keepAsString(reason string) {
	c.drafted, c.remark = value.Type{Kind: value.String}, "kept as a string, because "+reason
}

// adopt gives a column the type of its respelled values, unless they only happen to look like numbers.
func (p *csvProbe) adopt(c *column, a *attempt, assumesThousands bool) {
	respelled, reading := &a.profile, a.reading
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
	c.remark = ""
	if assumesThousands {
		c.remark = "a comma is read as a thousands mark; if it is the decimal mark, draft again with --decimal ,"
	}
	if reading.Currency != "" {
		c.remark = "amounts in " + reading.Currency + ", without that sign"
	}
	p.readings[c] = reading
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
