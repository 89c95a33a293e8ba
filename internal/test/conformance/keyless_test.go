package conformance

import (
	"slices"
	"testing"

	"gatec/sqlgen"
)

// withoutIdentity shows a table's declared columns.
func (r *rig) withoutIdentity(role sqlgen.Role) []string {
	r.t.Helper()
	visible := *r.feed
	visible.Columns = r.feed.Visible()
	reader := *r
	reader.feed = &visible
	return each(reader.read(r.storedTable(role)), show)
}

func (r *rig) declareKeyless(options string, types typing) *rig {
	r.declare(project(`domain Country string { "UK", "IE" }`, `columns { country Country  n int?  at timestamp?  note string? }
		key none  guard 100 percent  `+options+`  exclude { when country == "IE" }  include { when country == "UK" }`))
	keyed := r.feed
	visible := *keyed
	visible.Columns = keyed.Visible()
	r.feed = &visible
	r.createSource(types).feed = keyed
	return r
}

func TestKeylessFeedKeepsEqualRows(t *testing.T) {
	const a, b, trapped, excluded = "UK|1|2024-03-01 23:30:00.500000|a", "UK|1|2024-03-01 23:30:00.500000|A", "FR|1|2024-01-01 00:00:00|", "IE|1|2024-01-01 00:00:00|"
	const misfit = "UK|x|2024-01-01 00:00:00|"
	onEachEngine(t, func(t *testing.T, s site) {
		s.onEachRoute(t, func(r *rig) {
			r.declareKeyless("", asText).has(a, a, b, trapped, trapped, excluded, misfit, misfit).
				loads("7 extracted, 3 inserted, 2 trapped, 2 quarantined").reconciles(8)
			r.has(misfit, b, trapped, a, b, b).loads("6 extracted, 2 inserted, 2 unchanged, 1 trapped, 1 quarantined, 1 deleted").reconciles(6)
			expectRows(r.t, "the target", r.withoutIdentity(sqlgen.ViewRole), []string{a, b, b, b})
			expectRows(r.t, "the trap", r.withoutIdentity(sqlgen.TrapRole), []string{trapped})
			expectRows(r.t, "the quarantine", r.withoutIdentity(sqlgen.QuarantineRole), []string{misfit})
			if got := r.target.query(r.t, "SELECT * FROM "+r.target.table(r.stored().SQL.View())); len(got[0]) != 4+3 {
				r.t.Errorf("the view shows %s", show(got[0]))
			}
		})
	})
}

func TestKeylessRowsKeepTheirIdentityOnEveryRoute(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s site) {
		rows := slices.Repeat([]string{"UK|1|2024-03-01 23:30:00.500000|é"}, 2)
		r := s.rig(t, byEngine).declareKeyless("deletes hard", asNative).has(rows...)
		if s.canRun() {
			r.source = s.source
			r.declareKeyless("deletes hard", asText).has(rows...)
		}
		want := "2 extracted, 2 inserted"
		for _, by := range s.routes() {
			if r.route, r.source = by, s.target; by == byRun {
				r.source = s.source
			}
			r.loads(want)
			want = "2 extracted, 2 unchanged"
		}
	})
}
