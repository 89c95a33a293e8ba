package conformance

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gatec/internal/run/runner"
	"gatec/internal/run/store"
	"gatec/sqlgen"
	"gatec/sqlgen/session"
)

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

// lastLedgerCounts are those of the last batch in the dumps of each version.
var lastLedgerCounts = map[int]string{1: "1 extracted, 1 trapped, 1 deleted", 2: "2 extracted, 1 unchanged, 1 trapped, 1 deleted"}

// onEachDump runs a test on each engine's dump in a folder of each format version, with the spec beside it.
func onEachDump(t *testing.T, folder string, routes []route, test func(r *rig, spec string, version int)) {
	t.Parallel()
	for version := 1; version <= sqlgen.FormatVersion; version++ {
		dir := filepath.Join(fmt.Sprintf("../../../testdata/format%d", version), folder)
		spec := readFile(t, filepath.Join(dir, "feed.gate"))
		for _, e := range engines {
			for _, dump := range glob(t, dir, e.name+".sql") {
				for _, by := range routes {
					t.Run(fmt.Sprintf("%s/%d/%s", e.name, version, by), func(t *testing.T) {
						t.Parallel()
						test(restored(t, e, dump, by), spec, version)
					})
				}
			}
		}
	}
}

func restored(t *testing.T, e *engine, dump string, by route) *rig {
	if e.name == "trino" && by == byFiles && os.Getenv("GATEC_TRINO") != "all" {
		t.Skip("the engine is slow, and runs a subset")
	}
	r := &rig{t: t, source: newDatabase(t, embeddedEngine(t)), target: newDatabase(t, e), route: by}
	_, err := r.target.script(t, readFile(t, dump))
	must(t, err)
	return r
}

func TestEachFormatOpensWhole(t *testing.T) {
	onEachDump(t, "", []route{byRun, byFiles}, func(r *rig, spec string, version int) {
		if r.target.dialect == "postgres" {
			// A table without a replica identity then takes no update or delete.
			r.does("SET client_min_messages = error", "CREATE PUBLICATION everything FOR ALL TABLES")
		}
		r.continuesLedger(spec, version)
		found, err := r.stored().Inspect(r.t.Context())
		must(r.t, err)
		if found.Version != sqlgen.FormatVersion {
			r.t.Errorf("the tables have version %d", found.Version)
		}
		if r.target.sql().Capabilities().NumbersRows {
			// Version 1 gave these no primary key, without which a server that requires one will not alter them.
			r.shows("SELECT DISTINCT TABLE_NAME FROM information_schema.STATISTICS WHERE TABLE_SCHEMA = DATABASE() AND INDEX_NAME = 'PRIMARY' "+
				"AND (TABLE_NAME LIKE '%overrides' OR TABLE_NAME LIKE '%quarantine')", "gatec_overrides", "ledger__quarantine")
		}
	})
}

func TestAStoredPoolSendsNoRowAgain(t *testing.T) {
	onEachDump(t, "pool", []route{byRun}, func(r *rig, spec string, _ int) {
		r.declare(strings.Replace(spec, `"out/`, `"`+filepath.ToSlash(r.t.TempDir())+"/", 1)).createSource(asText)
		r.has("1|1.00|2024-03-01 10:00:00", "2|2.50|2024-03-01 11:00:00", "3|3.00|2024-03-01 12:00:00").publishes(3, 1)
	})
}

func TestAHalfAppliedLoadOfFormat1IsRefused(t *testing.T) {
	const format1Dir = "../../../testdata/format1"
	t.Parallel()
	trino := engines[slices.IndexFunc(engines, func(e *engine) bool { return e.name == "trino" })]
	r := restored(t, trino, format1Dir+"/trino.sql", byRun)
	r.declare(readFile(t, format1Dir+"/feed.gate")).createSource(asText)
	summary := session.Trino{}.ScratchPrefix(r.feed.Target.Table) + "ledger__summary"
	r.does("CREATE TABLE " + summary + " AS SELECT 5 AS batch").fails("let that gatec")
	if _, err := r.target.script(t, textOf(r.files(), "setup.sql")); err == nil || !strings.Contains(err.Error(), "let that gatec") {
		t.Errorf("setup.sql gives %v", err)
	}
	r.shows("SELECT batch FROM "+summary, "5").shows("SELECT format_version FROM gatec_feeds", "1")
}

func (r *rig) continuesLedger(spec string, version int) {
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
		"4 ok incremental: " + lastLedgerCounts[version] + " map[] 0 ",
	})
}
