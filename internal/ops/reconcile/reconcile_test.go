package reconcile_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"gatec/internal/ops/reconcile"
)

const (
	plainColumns = `source a: src
		columns { id int  kind Kind  amount decimal(12, 2)  op string?  at timestamp }
		key id  modified at
		rule positive: amount > 0 else quarantine `
	plainGates = `exclude { when kind == "out" } include { when kind in ["in", "also"] } `
	plainTable = "CREATE TABLE src (id bigint, kind varchar(9), amount numeric(12, 2), op varchar(9), at timestamp)"
)

func (f *fixture) loadPlain(options string) {
	f.compile(plainColumns + plainGates + options)
	var rows []string
	for id, kind := range []string{"out", "in", "in", "in", "in", "also", "new", "new"} {
		rows = append(rows, fmt.Sprintf("(%d, '%s', 1.50, NULL, '2024-01-01 10:00:00')", id, kind))
	}
	f.exec("a", plainTable, "INSERT INTO src VALUES "+strings.Join(rows, ", ")+", (8, 'in', -2, NULL, '2024-01-01 10:00:00')")
	f.run()
}

func TestAccountsForEachRow(t *testing.T) {
	eachPair(t, func(f *fixture) {
		f.loadPlain("")
		report := f.wantClean()
		if want := (reconcile.SourceCounts{Rows: 9, Excluded: 1, Live: 5, Trapped: 2, Quarantined: 1}); report.Source != want {
			f.Errorf("got %+v, want %+v", report.Source, want)
		}
		// The checksum is pinned, because it must not depend on the engines.
		if got, want := fmt.Sprint(report.Measures), "[{rows  8 8} {checksum  bcbcb73d653be7f2 bcbcb73d653be7f2} {total amount 8.50 8.50}]"; got != want {
			f.Errorf("got %s, want %s", got, want)
		}
	})
}

func TestNamesWhatDiffers(t *testing.T) {
	eachPair(t, func(f *fixture) {
		f.loadPlain("incremental")
		f.exec("a", "UPDATE src SET amount = 1.51, op = '' WHERE id = 1", "UPDATE src SET kind = 'out' WHERE id = 2", "UPDATE src SET amount = -3 WHERE id = 8")
		f.exec("b", "DELETE FROM dst__all WHERE id = 3", "UPDATE dst__all SET at = '2025-01-01 00:00:00' WHERE id = 4",
			"UPDATE dst__trap SET op = 'x' WHERE id = 6", "INSERT INTO dst__all (id, kind, amount, at) VALUES (10, 'in', 1, '2024-01-01 10:00:00')")
		f.wantDifferences("id = 1: changed amount,op", "id = 2: excluded", "id = 3: missing", "id = 4: older at", "id = 6: changed op", "id = 8: changed amount", "id = 10: extra")
		if report := f.reconcile(2); report.Differing != 7 || len(report.Differences) != 2 || !report.Truncated {
			f.Errorf("with a limit: %+v", report)
		}
	})
}

func TestFindsRowsOnTheWrongSideOfAGate(t *testing.T) {
	eachPair(t, func(f *fixture) {
		f.compile(plainColumns + `exclude { when kind == "out" } include { when kind == "in" } deletes ignore`)
		f.exec("a", plainTable, "INSERT INTO src VALUES (1, 'in', 1, NULL, '2024-01-01'), (2, 'also', 1, NULL, '2024-01-01'), (3, 'in', 1, NULL, '2024-01-01')")
		f.run()
		f.exec("a", "UPDATE src SET kind = 'out' WHERE id = 3")
		f.wantDifferences("id = 3: excluded")
		f.compile(plainColumns + `exclude { when kind == "out" } include { when kind == "also" } deletes ignore`)
		f.wantDifferences("id = 1: not-included", "id = 2: unreleased", "id = 3: excluded")
	})
}

func TestSetsAsideWhatStaysOnPurpose(t *testing.T) {
	eachPair(t, func(f *fixture) {
		f.loadPlain("deletes soft within 30 days of at")
		f.exec("a", "DELETE FROM src WHERE id IN (1, 6)", "UPDATE src SET kind = 'new' WHERE id = 2", "UPDATE src SET at = '2023-01-01 00:00:00' WHERE id = 3",
			"UPDATE src SET at = '"+time.Now().UTC().Format(time.DateTime)+"' WHERE id = 4")
		f.run()
		report := f.wantClean()
		if want := (reconcile.TargetCounts{Live: 5, Trapped: 3, Quarantined: 1, Kept: 2, Held: 1, Newer: 1}); report.Target != want || report.Source.Stale != 1 {
			f.Errorf("got %+v, want %+v", report, want)
		}
		f.exec("a", "DELETE FROM src WHERE id = 4")
		f.wantDifferences("id = 4: extra")
	})
}

func TestFollowsAJournal(t *testing.T) {
	eachPair(t, func(f *fixture) {
		f.loadPlain(`journal deleted when op == "D"`)
		f.exec("a", "INSERT INTO src VALUES (1, 'in', 2, NULL, '2024-02-01'), (1, 'in', 2, NULL, '2024-02-01'), (2, NULL, NULL, 'D', '2024-02-01')")
		f.wantDifferences("id = 1: changed amount,at", "id = 2: deleted")
		f.run()
		if got, want := f.wantClean().Source, (reconcile.SourceCounts{Rows: 12, Excluded: 1, Live: 4, Trapped: 2, Quarantined: 1, Superseded: 3, Markers: 1}); got != want {
			f.Errorf("got %+v, want %+v", got, want)
		}
	})
}

func TestAwkwardValues(t *testing.T) {
	eachPair(t, func(f *fixture) {
		f.compile(`source a: src { timezone "Europe/London" }
			columns { id string  due date? format "DD/MM/YYYY"  kind Kind  wide decimal(24, 6)?  x float?  ok bool?  raw bytes?  at timestamp? }
			key id, due ` + plainGates)
		f.exec("a", "CREATE TABLE src (id text, due text, kind text, wide text, x text, ok text, raw text, at text)", `INSERT INTO src VALUES
			('k', '01/02/2024', 'in', '123456789012345678.000001', '0.1', 'Y', 'é', '2024-07-01 10:00:00.000600'),
			('K', '2024-02-01', 'in', '-.5', '1e300', '0', '', '2024-07-01T10:00:00+02:00'),
			('k ', '01/02/2024', 'new', '0', '-0', 'no', NULL, '2024-10-27 01:30:00'),
			('', '30/02/2024', 'in', '1.0000001', 'NaN', 'maybe', NULL, '2024-03-31 01:30:00'),
			(NULL, '01/02/2024', 'in', NULL, NULL, NULL, NULL, '2024-07-01 10:00:00'), (NULL, '01/02/2024', 'in', NULL, NULL, NULL, NULL, '2024-07-01 10:00:00'),
			('twin', '01/02/2024', 'in', '1', NULL, NULL, NULL, NULL), ('twin', '2024-02-01', 'in', '2', NULL, NULL, NULL, NULL), ('twin', '2024-02-01', 'out', '2', NULL, NULL, NULL, NULL),
			('`+strings.Repeat("long", 600)+`', '01/02/2024', 'in', '1', NULL, NULL, NULL, NULL)`)
		if strings.HasPrefix(f.book["a"], "sqlite") {
			f.exec("a", "INSERT INTO src (id, due, kind, wide) VALUES (CAST(x'610062' AS text), '01/02/2024', 'in', '1'), (CAST(x'ff' AS text), '01/02/2024', 'in', CAST(x'ff' AS text))")
		}
		f.run()
		f.wantClean()
		f.exec("a", "UPDATE src SET wide = '123456789012345678.000002', at = '2024-07-01 10:00:00.000700' WHERE ok = 'Y'", "UPDATE src SET wide = '3' WHERE id LIKE 'long%'")
		f.wantDifferences(`id = "`+strings.Repeat("long", 30)+`…", due = "2024-02-01": changed wide`, `id = "k", due = "2024-02-01": changed wide,at`)
	})
}

func TestIsCleanAfterEachRunOfARandomHistory(t *testing.T) {
	modes := []string{
		"", "deletes hard", "deletes ignore", "deletes soft within 30 days of at", "journal", "journal deletes ignore",
		`journal deleted when op == "D"`, `journal deleted when op == "D" deletes hard`,
	}
	for i, mode := range modes {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			f, random := newFixture(t, "sqlite", "sqlite"), rand.New(rand.NewPCG(uint64(i), 1))
			pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
			f.compile(plainColumns + plainGates + mode)
			f.exec("a", plainTable)
			const keys = 150
			for range 12 {
				statements := []string{"BEGIN"}
				for range keys / 2 {
					id := fmt.Sprint(random.IntN(keys))
					if random.IntN(3) > 0 {
						statements = append(statements, "DELETE FROM src WHERE id = "+id)
					}
					for range random.IntN(5) / 2 {
						statements = append(statements, fmt.Sprintf("INSERT INTO src VALUES (%s, %s, %s, %s, %s)",
							pick(id, id, id, id, id, id, id, id, "NULL", "'x'"), pick("'in'", "'in'", "'in'", "'out'", "'new'"), pick("1", "1", "2.5", "3", "-1", "'abc'"),
							pick("NULL", "NULL", "'U'", "'D'"), pick("'2020-01-01'", "'2020-01-02'", "'2020-01-03'", "'2990-01-01'", "'2990-01-02'", "NULL")))
					}
				}
				f.exec("a", append(statements, "COMMIT")...)
				f.run()
				f.wantClean()
			}
		})
	}
}

func TestCountsEveryKeyWhenAllDiffer(t *testing.T) {
	const rows = 150_000 // Enough to reach the temporary file.
	f := newFixture(t, "postgres", "postgres")
	f.compile(plainColumns + plainGates)
	f.exec("a", plainTable, fmt.Sprintf("INSERT INTO src SELECT g, 'in', 1, NULL, '2024-01-01' FROM generate_series(1, %d) AS g", rows))
	f.run()
	f.exec("a", "UPDATE src SET amount = 2")
	report := f.reconcile(3)
	if report.Kinds[reconcile.Changed] != rows || report.Source.Unaccounted != rows || report.Differences[2].Key.String() != "id = 3" {
		t.Errorf("got %+v", report)
	}
}
