package compiler_test

import (
	"strings"
	"testing"

	"gatec/compiler"
)

func TestKeylessFeedsAndRefinedTypes(t *testing.T) {
	const head = "connection db sqlite\nfeed f { source db: s  target db: t  include { when true }\n"
	for body, want := range map[string]string{
		"columns { a int  at timestamp } key none modified at }":                                                     "",
		"columns { none int  at timestamp } key none modified at incremental }":                                      "",
		"columns { a json } key a } domain json string { \"x\" }":                                                    "",
		"columns { a int  at timestamp } key none modified at incremental }":                                         "`incremental` needs a key",
		"columns { a int  at timestamp } key none modified at journal }":                                             "`journal` needs a key",
		"columns { a int } key none deletes ignore }":                                                                "`deletes ignore` needs a key",
		"columns { at date } key none deletes soft within 3 days of at }":                                            "`within` needs a key",
		"columns { a json } key a }":                                                                                 "cannot be part of a key",
		"columns { a int  b int[] } key a exclude { when b == \"{}\" } }":                                            "only a rule can test it",
		"columns { a int  b bytes[] } key a }":                                                                       "no array of `bytes`",
		"columns { a int  b string(0) } key a }":                                                                     "a string's length",
		"columns { a string  b uuid = lower(a) } key a }":                                                            "is computed, so it cannot be a uuid",
		"columns { a int } key none } feed g { source db: c  target db: c  columns { a int } key a follows f on a }": "has `key none`",
	} {
		_, findings := compiler.CompileText("test.gate", head+body)
		got := ""
		if len(findings) > 0 {
			got = findings[0].Message
		}
		if (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}
