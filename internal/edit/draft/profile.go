package draft

import (
	"errors"
	"strings"

	"github.com/cespare/xxhash/v2"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/render"
	"gatec/internal/run/connector"
	"gatec/internal/run/csvfile"
)

// mostTracked is how many values of a column are told apart. That shows a gate, and rules out most keys.
const mostTracked = 2000

// profile is what a column's values have in common.
type profile struct {
	// likely is the type that the catalog suggests.
	likely       value.Type
	hasLikely    bool
	likelyMisses int

	values, nulls, longest int
	distinct               map[uint64]bool
	repeats                bool
	// unfit marks the kinds that some value is not of.
	unfit [value.Bytes]bool
	// isCode is set by a leading zero or plus, which a number would lose, and isWord by a value with no digit.
	isCode, isWord bool
	whole, scale   int
	// fractions counts the values with digits after a point.
	fractions int
	// strays counts the values that are neither numbers nor ISO dates, and firstStray is one of them.
	strays     int
	firstStray string
}

func (p *profile) add(cell value.Value) {
	if cell.State == value.Null {
		p.nulls++
		return
	}
	text := cell.Text
	p.values, p.longest = p.values+1, max(p.longest, len(text))
	if p.distinct == nil {
		p.distinct = map[uint64]bool{}
	}
	if hash := xxhash.Sum64String(text); p.distinct[hash] {
		p.repeats = true
	} else if len(p.distinct) < mostTracked {
		p.distinct[hash] = true
	}
	if p.hasLikely && p.likely.Kind == value.String {
		return
	}
	if _, fits := p.likely.Canonical(text); !fits {
		p.likelyMisses++
	}
	p.addSpelling(text)
}

func (p *profile) addSpelling(text string) {
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(text), "-"), ".")
	p.whole, p.scale = max(p.whole, len(whole)), max(p.scale, len(fraction))
	p.isCode = p.isCode || len(whole) > 1 && (whole[0] == '+' || whole[0] == '0' && whole[1] >= '0' && whole[1] <= '9')
	p.isWord = p.isWord || !strings.ContainsAny(text, "0123456789")
	// 5.0 and midnight convert exactly, but the column was not meant for ints or dates. Nor are Y and 1 sure to be bools.
	if fraction != "" {
		p.fractions, p.unfit[value.Int] = p.fractions+1, true
	}
	p.unfit[value.Date] = p.unfit[value.Date] || len(text) > len("YYYY-MM-DD")
	p.unfit[value.Bool] = p.unfit[value.Bool] || len(text) < len("no")
	for kind := value.Int; kind < value.Bytes; kind++ {
		if !p.unfit[kind] {
			_, fits := value.Type{Kind: kind, Precision: 2 * compiler.MaxPrecision, Scale: compiler.MaxPrecision}.Canonical(text)
			p.unfit[kind] = !fits
		}
	}
	fits := func(kind value.Kind) bool {
		if !p.unfit[kind] {
			return true
		}
		_, fits := value.Type{Kind: kind}.Canonical(text)
		return fits
	}
	if !fits(value.Float) && !fits(value.Timestamp) {
		if p.strays++; p.strays == 1 {
			p.firstStray = strings.Clone(text)
		}
	}
}

// strayRemark tells of a column that only a few values, such as n/a or a row of units, keep from having a type.
func (p *profile) strayRemark() string {
	const longest = 40
	if p.strays == 0 || p.strays > p.values/10 || p.isCode {
		return ""
	}
	return "most values are numbers or dates, but not " + render.Quote(render.Shorten(p.firstStray, longest)) + "; with a type, such rows are quarantined"
}

// bestType takes the catalog's word unless many values belie it. A few that do not fit are for the quarantine.
func (p *profile) bestType() value.Type {
	tolerated := p.values / 10
	if p.likely.Kind == value.Bool || p.likely.Kind == value.Int && !p.unfit[value.Decimal] {
		tolerated = 0
	}
	if p.hasLikely && p.likelyMisses <= tolerated {
		return p.likely
	}
	// Room is left for larger values than those seen.
	const usualDigits, spareDigits = 12, 3
	for _, kind := range []value.Kind{value.Int, value.Decimal, value.Float, value.Bool, value.Date, value.Timestamp} {
		switch {
		case p.values == 0 || p.unfit[kind] || kind.IsNumber() && p.isCode:
		case kind == value.Float && !p.unfit[value.Decimal]: // It would lose digits.
		case kind != value.Decimal:
			return value.Type{Kind: kind}
		case p.whole+p.scale <= compiler.MaxPrecision:
			return value.Type{Kind: kind, Precision: min(max(usualDigits, p.whole+p.scale+spareDigits), compiler.MaxPrecision), Scale: p.scale}
		}
	}
	return value.Type{Kind: value.String}
}

// trySpellings reads a CSV column again as each type, as a run would, for numbers and dates that are spelled as people do.
func (d *Draft) trySpellings(c *column) error {
	const longestSpelling = 50
	if c.profile.isWord || c.profile.values == 0 || c.profile.longest > longestSpelling {
		return nil
	}
	file, err := connector.CSVFile(d.From, compiler.Source{Table: d.Table})
	if err != nil {
		return err
	}
	for _, t := range []value.Type{{Kind: value.Date}, {Kind: value.Timestamp}, {Kind: value.Decimal, Precision: compiler.MaxPrecision, Scale: compiler.MaxPrecision / 2}} {
		if t.Kind == value.Decimal && c.profile.isCode {
			break
		}
		respelled, err := profileAs(file, csvfile.Column{Name: c.From, Type: t})
		if ambiguity, ok := errors.AsType[*csvfile.Error](err); ok {
			c.remark = "kept as a string, because " + ambiguity.Problem
			return nil
		} else if err != nil {
			return err
		}
		// A few commas among whole numbers, as in 2,3, are more likely lists than decimals.
		if t.Kind == value.Decimal && c.profile.fractions == 0 && respelled.fractions > 0 && 4*respelled.fractions < respelled.values {
			return nil
		}
		if c.drafted = respelled.bestType(); c.drafted.Kind != value.String {
			c.profile.nulls = respelled.nulls
			return nil
		}
	}
	return nil
}

// profileAs gives an empty profile if a value does not fit.
func profileAs(file csvfile.File, wanted csvfile.Column) (p profile, err error) {
	reader, err := csvfile.Open(file, []csvfile.Column{wanted})
	if err != nil {
		return p, err
	}
	defer func() { err = errors.Join(err, reader.Close()) }()
	for reader.Next() {
		cell := reader.Row()[0]
		if cell.Null {
			p.add(value.Value{})
		} else if _, fits := wanted.Type.Canonical(cell.Text); fits {
			p.add(value.Of(cell.Text))
		} else {
			return profile{}, nil
		}
	}
	return p, reader.Err()
}
