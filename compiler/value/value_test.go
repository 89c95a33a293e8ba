package value_test

import (
	"math/big"
	"testing"
	"time"

	"gatec/compiler/value"
)

const misfit = "!"

func TestCanonical(t *testing.T) {
	for typ, cases := range map[value.Type]map[string]string{
		{Kind: value.String}: {"": "", "A ": "A ", "\xff": misfit}, //nolint:gocritic // The space is what is tested.
		{Kind: value.Bytes}:  {"\xff": "\xff"},
		{Kind: value.Int}: {
			"007": "7", "+7": "7", "-0": "0", "7.00": "7", "9007199254740993": "9007199254740993", "-9223372036854775808": "-9223372036854775808",
			"9223372036854775808": misfit, "7.5": misfit, "": misfit, "-": misfit, " 7": misfit, "1e3": misfit, "--7": misfit, "٧": misfit, //nolint:gocritic // The space is what is tested.
		},
		{Kind: value.Decimal, Precision: 4, Scale: 2}: {
			"5": "5.00", ".5": "0.50", "5.": "5.00", "-0.00": "0.00", "099.990": "99.99", "-1.25": "-1.25", "1.005": misfit, "100": misfit, ".": misfit, "1,5": misfit,
		},
		{Kind: value.Decimal, Precision: 2, Scale: 2}:  {"0.99": "0.99", "1": misfit},
		{Kind: value.Decimal, Precision: 24, Scale: 6}: {"123456789012345678.000001": "123456789012345678.000001"},
		{Kind: value.Bool}: {"TRUE": "true", "y": "true", "0": "false", "No": "false", "2": misfit, "yeſ": misfit, "": misfit},
		{Kind: value.Float}: {
			"1.50": "1.5", "-0": "0", "1E21": "1e+21", "NaN": misfit, "Inf": misfit, "0x1p2": misfit, "1_0": misfit, "1e999": misfit, "1e-999": misfit, "": misfit,
		},
		{Kind: value.Date}: {
			"2024-02-29": "2024-02-29", "2024-02-29T00:00:00Z": "2024-02-29", "2023-02-29": misfit, "0000-00-00": misfit, "2024-2-9": misfit,
			"2024-02-29 00:00:01": misfit, "2024-02-29 00:00+01": misfit,
		},
		{Kind: value.Timestamp}: {
			"2024-01-31": "2024-01-31 00:00:00", "2024-01-31T10:00Z": "2024-01-31 10:00:00", "2024-01-31 23:30:00-01:00": "2024-02-01 00:30:00",
			"2024-01-31 10:00+01": "2024-01-31 09:00:00", "2024-01-31 10:00:00.5": "2024-01-31 10:00:00.500000", "2024-01-31 10:00:00.000000000": "2024-01-31 10:00:00",
			"2024-01-31 10:00:00.0000001": misfit, "2024-01-31 24:00": misfit, "2024-01-31 10:00:60": misfit, "9999-12-31 23:00-02": misfit, "2024-01-31 10": misfit,
		},
	} {
		for raw, want := range cases {
			expected := value.Of(want)
			if want == misfit {
				expected = value.Value{State: value.Misfit, Text: raw}
			}
			if got := typ.Read(raw); got != expected {
				t.Errorf("%s %q: got %v, want %v", typ, raw, got, expected)
			}
		}
	}
}

func FuzzCanonical(f *testing.F) {
	for _, seed := range []string{"-012.50", "2024-01-31T10:00:00.25+01:00", "yes", "1e3"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		for kind := value.String; kind <= value.Bytes; kind++ {
			typ := value.Type{Kind: kind, Precision: 6, Scale: 2}
			text, fits := typ.Canonical(raw)
			if !fits {
				continue
			}
			if again, _ := typ.Canonical(text); again != text {
				t.Errorf("%s: %q gives %q and then %q", typ, raw, text, again)
			}
			if kind == value.Int || kind == value.Decimal {
				before, _ := new(big.Rat).SetString(raw)
				if after, _ := new(big.Rat).SetString(text); before.Cmp(after) != 0 {
					t.Errorf("%s: %q became %q", typ, raw, text)
				}
			}
		}
	})
}

func TestLayout(t *testing.T) {
	moment := time.Date(2024, 3, 9, 21, 5, 7, 0, time.UTC)
	for _, c := range []struct {
		format string
		kind   value.Kind
		want   string
	}{
		{"DD/MM/YYYY", value.Date, "09/03/2024"},
		{"dd-mon-yyyy", value.Date, "09-Mar-2024"},
		{"YYYYMMDD HH24:MI:SS", value.Timestamp, "20240309 21:05:07"},
		{"dd.MM.yyyy HH:mm", value.Timestamp, "09.03.2024 21:05"},
		{"DD/MM/YY", value.Date, misfit},
		{"DD/MM", value.Date, misfit},
		{"DD/DD/MM/YYYY", value.Date, misfit},
		{"DD/MM/YYYY HH", value.Date, misfit},
		{"YYYY-DD-MM", value.Date, misfit},
		{"DD/MM/YYYY é", value.Date, misfit},
	} {
		got := misfit
		if layout, err := value.ParseLayout(c.format, c.kind); err == nil {
			got = layout.Format(moment)
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", c.format, got, c.want)
		}
	}
}
