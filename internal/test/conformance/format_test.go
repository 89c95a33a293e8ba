package conformance

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gatec/internal/run/runner"
	"gatec/internal/run/store"
	"gatec/sqlgen"
)

const format1Dir = "../../../testdata/format1"

// ledgerRow has nulls in all of its optional columns but the date.
func ledgerRow(id int, country, amount, clock string) string {
	return fmt.Sprintf("a|%d|%s|%s|∅|∅|∅|2024-04-01|∅|2024-03-01 %s", id, country, amount, clock)
}

// The rows that the dumps hold.
var (
	ledgerFull    = "é'\\|9007199254740993|England|9999999999.99|123456789012345678.000001|0.1|true|2024-02-29|\x00\xff|2024-03-01 10:00:00.000001"
	ledgerFlagged = "A|1|England|0.01|∅|∅|false|∅||2024-03-01 10:00:00"
	ledgerDeleted = ledgerRow(2, "England", "2.00", "10:00:00")
	ledgerHeld    = ledgerRow(3, "England", "3.00", "10:00:00")
	ledgerTrapped = []string{ledgerRow(3, "Wales", "3.00", "11:00:00"), ledgerRow(4, "Wales", "4.00", "10:00:00")}
	ledgerFaulty  = []string{ledgerRow(5, "England", "-5.00", "10:00:00"), ledgerRow(6, "England", "6.005", "10:00:00")}
	ledgerSource  = slices.Concat([]string{ledgerFull, ledgerFlagged}, ledgerTrapped, ledgerFaulty)
)

func TestFormat1OpensWhole(t *testing.T) {
	t.Parallel()
	for _, e := range engines {
		for _, dump := range glob(t, format1Dir, e.name+".sql") {
			for _, by := range []route{byRun, byFiles} {
				t.Run(e.name+"/"+string(by), func(t *testing.T) {
					t.Parallel()
					r := &rig{t: t, source: newDatabase(t, embeddedEngine(t)), target: newDatabase(t, e), route: by}
					_, err := r.target.script(t, readFile(t, dump))
					must(t, err)
					r.continuesLedger(readFile(t, filepath.Join(format1Dir, "feed.gate")))
				})
			}
		}
	}
}

func (r *rig) continuesLedger(spec string) {
	t := r.t
	r.declare(spec).createSource(asText).has(ledgerSource...)
	stored, err := store.OpenTarget(t.Context(), r.feed, r.book())
	must(t, err)
	for _, place := range []sqlgen.Place{sqlgen.Trap, sqlgen.Quarantine} {
		if rows := heldRows(t, stored, place); len(rows) != 2 || rows[0].Since.IsZero() {
			t.Errorf("the %s has %+v", place, rows)
		}
	}
	must(t, stored.DB.Close())
	r.reconciles(6).keeps(func() {
		r.loadsWith(runner.Options{Full: true}, "6 extracted, 2 unchanged, 2 trapped, 2 quarantined, 1 flagged")
	})
	r.hasLive(ledgerFull, ledgerFlagged+" [dated]", ledgerHeld+" [held]").hasTrapped(ledgerTrapped...).
		hasQuarantined(ledgerFaulty[0]+" [positive]", ledgerFaulty[1]+" [type]")
	expectRows(t, "the table of all rows", each(r.read(r.storedTable(sqlgen.RowsRole)), show), []string{ledgerFull, ledgerFlagged, ledgerHeld, ledgerDeleted})

	// With the source's copies gone, only what was stored can be released.
	r.declare(strings.NewReplacer(`"England", "Scotland"`, `"England", "Scotland", "Wales"`,
		`== "England"`, `in ["England", "Wales"]`, "amount > 0", "amount != 0", "incremental", "deletes ignore").Replace(spec))
	r.has(ledgerDeleted).loads("1 extracted, 1 inserted, 3 released").hasTrapped().hasQuarantined(ledgerFaulty[1]+" [type]").
		hasLive(ledgerFull, ledgerFlagged+" [dated]", ledgerDeleted, ledgerTrapped[0], ledgerTrapped[1], ledgerFaulty[0])
	expectRows(t, "the log", each(r.history(9)[2:], func(b store.Batch) string {
		return fmt.Sprintf("%d %s %s: %s %v %d %.20s", b.Number, b.Status, b.Mode, counts(b), b.Violations, b.Discarded, b.Error)
	}), []string{
		"1 ok full: 8 extracted, 4 inserted, 2 trapped, 2 quarantined, 1 flagged map[dated:1 positive:1 type:1] 0 ",
		"2 failed :  map[] 0 the batch would reti",
		"3 ok discard:  map[] 1 ",
		"4 ok incremental: 1 extracted, 1 trapped, 1 deleted map[] 0 ",
	})
}
