package sqlgen_test

import (
	"strings"
	"testing"

	"gatec/sqlgen"
)

const fingerprinted = `
connection db postgres
domain Land string { "A", "B", "C", "D" }
feed f {
  source db: s
  target db: t
  columns { id int  land Land  amount decimal(8, 2)  note string?  day date  at timestamp }
  key id
  modified at
  deletes soft within 30 days of day
  exclude { when land == "B" }
  include { when land in ["A", "C"] }
  rule enough: amount > 0 else quarantine
}`

func fingerprints(t *testing.T, spec, engine string) (target, source string) {
	feed, d := compileFeed(t, spec), sqlgen.MustLookup(engine)
	return sqlgen.NewTarget(feed, d).Fingerprint(), sqlgen.NewSource(feed, d).Fingerprint()
}

// Targets store these, and new ones cost every incremental feed a full run.
func TestFingerprintsStayAsTheyAre(t *testing.T) {
	for _, engine := range sqlgen.Names() {
		if _, err := sqlgen.Lookup(engine); err != nil {
			continue // It has no load.
		}
		target, source := fingerprints(t, fingerprinted, engine)
		if target != "4f2e291b45c96a1b" || source != "6d97872aa68011b1" {
			t.Errorf("on %s the fingerprints are %s and %s", engine, target, source)
		}
	}
}

func TestFingerprintsFollowMeaning(t *testing.T) {
	oldTarget, oldSource := fingerprints(t, fingerprinted, "postgres")
	for _, c := range []struct{ old, now, changes string }{
		{`["A", "C"]`, `["C", "A"]`, ""},
		{`when land == "B"`, `when land == "B" because "asked"`, ""},
		{"id int  land Land", "land Land # moved\n id int", ""},
		{"feed f", "feed g", ""},
		{"key id", "key id  guard 10 percent", ""},

		{`["A", "C"]`, `["A", "D"]`, "target"},
		{"amount > 0", "amount >= 0", "target"},
		{"amount > 0", "amount > 1", "target"},
		{"else quarantine", "else flag", "target"},
		{"rule enough", "rule plenty", "target"},
		{"rule enough", "rule one: unique(note) else flag  rule enough", "target"},
		{"decimal(8, 2)", "decimal(9, 2)", "target"},
		{"note string?", "note string", "target"},
		{"day date", `day date format "DD/MM/YYYY"`, "target"},
		{"key id", "key id, day", "target"},
		{"modified at", "modified at, amount", "target"},
		{"modified at", "modified at  journal", "target"},
		{"deletes soft", "deletes hard", "target"},
		{"30 days", "31 days", "target"},
		{"of day", "of at", "target"},
		{"db: s", `db: s { timezone "Asia/Tokyo" }`, "target"},

		{`land == "B"`, `land in ["B", "D"]`, "source"},
		{"db: s", "db: other", "source"},
		{"note string?", `note string? from "remark"`, "source"},
		{"note string?", "", "target source"},
	} {
		target, source := fingerprints(t, strings.Replace(fingerprinted, c.old, c.now, 1), "postgres")
		var changed []string
		if target != oldTarget {
			changed = append(changed, "target")
		}
		if source != oldSource {
			changed = append(changed, "source")
		}
		if got := strings.Join(changed, " "); got != c.changes {
			t.Errorf("%q for %q changes the fingerprints %q; want %q", c.now, c.old, got, c.changes)
		}
	}
}
