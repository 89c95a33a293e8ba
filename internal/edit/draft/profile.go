package draft

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/sqlgen"
)

// mostTracked is how many values of a column are told apart. That shows a gate, and rules out most keys.
const mostTracked = 2000

// profile is what a column's values have in common.
type profile struct {
	// likely is the type that the catalog's suggests. misses counts the values that do not fit it, such as firstMiss.
	catalogType string
	likely      value.Type
	hasLikely   bool
	misses      int
	firstMiss   string
	test        func(text string) bool

	values, nulls, shortest, longest int
	distinct                         map[uint64]bool
	repeats                          bool
	// unfit marks the kinds that some value is not of.
	unfit [value.Bytes]bool
	// isCode is set by a leading zero or plus, which a number would lose, and isWord by a value with no digit.
	isCode, isWord bool
	// isBinary is set by a value that is not UTF-8.
	isBinary                        bool
	hasExponent, hasColon, hasSpace bool
	whole, scale                    int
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
	if p.values == 0 {
		p.distinct, p.shortest = map[uint64]bool{}, len(text)
	}
	p.values, p.shortest, p.longest = p.values+1, min(p.shortest, len(text)), max(p.longest, len(text))
	if hash := xxhash.Sum64String(text); p.distinct[hash] {
		p.repeats = true
	} else if len(p.distinct) < mostTracked {
		p.distinct[hash] = true
	}
	p.isBinary = p.isBinary || !utf8.ValidString(text)
	p.hasColon = p.hasColon || strings.Contains(text, ":")
	if p.hasLikely && p.likely.TakesAnyText() {
		return
	}
	if !p.fits(text) {
		p.misses++
		if p.misses == 1 {
			p.firstMiss = excerpt(text)
		}
	}
	if !p.hasLikely || p.likely.Kind != value.String {
		p.addSpelling(text)
	}
}

// fits asks what the strictest engine would, as the draft may be loaded into any.
func (p *profile) fits(text string) bool {
	if p.test == nil {
		p.test = sqlgen.TextTest(sqlgen.MustLookup("postgres"), p.likely)
	}
	return p.test(text)
}

func (p *profile) addSpelling(text string) {
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(text), "-"), ".")
	p.whole, p.scale = max(p.whole, len(whole)), max(p.scale, len(fraction))
	p.isCode = p.isCode || len(whole) > 1 && (whole[0] == '+' || whole[0] == '0' && whole[1] >= '0' && whole[1] <= '9')
	p.isWord = p.isWord || !strings.ContainsAny(text, "0123456789")
	p.hasSpace = p.hasSpace || strings.Contains(text, " ")
	// 5.0 and midnight convert exactly, but the column was not meant for ints or dates. Nor are Y and 1 sure to be bools.
	if fraction != "" {
		p.fractions, p.unfit[value.Int] = p.fractions+1, true
	}
	p.unfit[value.Date] = p.unfit[value.Date] || len(text) > len("YYYY-MM-DD")
	p.unfit[value.Bool] = p.unfit[value.Bool] || len(text) < len("no")
	for kind := value.Int; kind < value.Bytes; kind++ {
		if !p.unfit[kind] {
			roomy := value.Type{Kind: kind, Precision: 2 * compiler.MaxPrecision, Scale: compiler.MaxPrecision}
			canonical, fits := roomy.Canonical(text)
			p.unfit[kind] = !fits || kind == value.Float && significantDigits(canonical) != significantDigits(text)
		}
	}
	// A code such as 12E4 has neither a point nor a signed exponent.
	p.hasExponent = p.hasExponent || !p.unfit[value.Float] && strings.ContainsAny(text, "eE") &&
		strings.ContainsAny(text[1:], ".+-")
	fits := func(kind value.Kind) bool {
		if !p.unfit[kind] {
			return true
		}
		_, fits := value.Type{Kind: kind}.Canonical(text)
		return fits
	}
	if !fits(value.Float) && !fits(value.Timestamp) {
		p.strays++
		if p.strays == 1 {
			p.firstStray = excerpt(text)
		}
	}
}

func significantDigits(number string) string {
	if at := strings.IndexAny(number, "eE"); at >= 0 {
		number = number[:at]
	}
	return strings.Trim(strings.Replace(number, ".", "", 1), "+-0")
}

// bestType is one that every value fits exactly: the catalog's, or else the narrowest.
func (p *profile) bestType() value.Type {
	switch {
	case p.isBinary:
		return value.Type{Kind: value.Bytes}
	case p.hasLikely && p.misses == 0:
		return p.likely
	case p.hasLikely && p.likely.Kind == value.String:
		return p.likely.Unrefined()
	}
	for _, kind := range []value.Kind{value.Int, value.Decimal, value.Float, value.Bool, value.Date, value.Timestamp} {
		switch {
		case p.values == 0 || p.unfit[kind] || kind.IsNumber() && p.isCode:
		case kind == value.Float && !p.hasExponent: // It is too long for a decimal, and the next value might be rounded.
		case kind == value.Int && p.likely.Kind == value.Decimal:
		case kind != value.Decimal:
			return value.Type{Kind: kind}
		case p.whole+p.scale <= compiler.MaxPrecision:
			return p.roomyDecimal()
		}
	}
	return value.Type{Kind: value.String}
}

// roomyDecimal leaves room for larger values than those seen.
func (p *profile) roomyDecimal() value.Type {
	const usualDigits, spareDigits = 12, 3
	precision := max(usualDigits, p.whole+p.scale+spareDigits)
	return value.Type{Kind: value.Decimal, Precision: min(precision, compiler.MaxPrecision), Scale: p.scale}
}

// remarkOn explains a type that the reader would not expect.
func (p *profile) remarkOn(drafted value.Type) string {
	const choice = "; with a type, such rows are quarantined"
	switch {
	case drafted.Kind == value.Bytes && p.likely.Kind != value.Bytes:
		return "some values are not UTF-8 text; as a string, such rows are quarantined"
	case p.hasLikely && drafted != p.likely:
		return fmt.Sprintf("%s at the source, but %s is no %s; with that type, such rows are quarantined",
			p.catalogType, p.firstMiss, p.likely)
	case !p.hasLikely && p.likely.Kind == value.Decimal && drafted.Kind == value.Decimal:
		return p.catalogType + " at the source; this size fits today's values, and a longer one is quarantined"
	case !p.hasLikely && p.likely.Kind == value.Decimal && drafted.Kind == value.String:
		return p.catalogType + " at the source, which no decimal is sure to hold"
	case drafted.Kind == value.String && p.strays > 0 && p.strays <= p.values/10 && !p.isCode:
		return "most values are numbers or dates, but not " + p.firstStray + choice
	default:
		return ""
	}
}
