package export_test

import (
	"compress/gzip"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gatec/internal/ops/reconcile"
	"gatec/internal/run/store"
	"gatec/internal/test/testdb"
)

// text gives a file's rows as its receiver would read them, with spaces between them.
func (p *project) text(name string) string {
	p.t.Helper()
	var text []byte
	var err error
	switch filepath.Ext(name) {
	case ".parquet":
		text, err = exec.Command(testdb.Program(p.t, "duckdb"), "-csv", "-noheader", "-c", "FROM '"+p.path(name)+"'").Output()
	case ".gz":
		in, openErr := gzip.NewReader(strings.NewReader(p.read(name)))
		must(p.t, openErr)
		text, err = io.ReadAll(in)
	default:
		text = []byte(p.read(name))
	}
	must(p.t, err)
	return strings.Join(strings.Fields(string(text)), " ")
}

func (p *project) newestFile() store.FileCheck {
	p.t.Helper()
	feeds, err := p.feeds()
	must(p.t, err)
	report, err := reconcile.Feed(p.t.Context(), feeds[0], p.book, 1)
	must(p.t, err)
	return report.Files[0]
}

func TestChangesRecoveryAndChecksInEachFormat(t *testing.T) {
	const record = "record { operation field id field amount }"
	for extension, layout := range map[string]string{
		"parquet": record,
		"csv.gz":  "headings off " + record,
		"txt.gz":  `format fixed record { operation text "," field id width 1 text "," field amount width 4 }`,
	} {
		t.Run(extension, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, "sqlite", `feed f { source src: f  target db: file "out/f-{batch}.`+extension+`" { `+layout+` }
				columns { id int  amount decimal(3, 2)  at date }  key id  modified at  incremental  include { when true } }`)
			p.write("data/f.csv", "id,amount,at\n1,1.50,2026-01-01\n2,2,2026-01-01\n")
			p.run(stuckDisk{}, "pending")
			p.write("data/f.csv", "id,amount,at\n1,1.75,2026-01-02\n3,3,2026-01-02\n")
			if p.run(nil, "ok")[0].Recovered == nil {
				t.Error("the pending file was not recovered")
			}
			p.run(nil, "ok")
			for batch, want := range map[string]string{"1": "I,1,1.50 I,2,2.00", "2": "U,1,1.75 D,2,2.00 I,3,3.00", "3": ""} {
				if got := p.text("out/f-" + batch + "." + extension); got != want {
					t.Errorf("file %s: got %q, want %q", batch, got, want)
				}
			}
			if check := p.newestFile(); check.State != store.FileIntact {
				t.Errorf("an untouched file gives %+v", check)
			}
			for contents, want := range map[string]string{p.read("out/f-2." + extension): "count of rows is 3", "junk": "SHA-256"} {
				p.write("out/f-3."+extension, contents)
				if check := p.newestFile(); check.State != store.FileChanged || !strings.Contains(check.Difference, want) {
					t.Errorf("a changed file gives %+v, want %q", check, want)
				}
			}
		})
	}
}

func TestParquetIsTheSameFromEveryEngine(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine string) {
		p := newProject(t, engine, `feed f { source src: f  target db: file "out/f.parquet"  key id  include { when true }
			columns { id int  s string?  d decimal(24, 6)?  b bool?  day date?  at timestamp?  f float? } }`)
		const rows = "1,=1+1,-123456789012345678.000001,true,0001-01-01,2026-01-31 10:00:00.0006,1e-08 2,NULL,NULL,NULL,NULL,NULL,NULL"
		p.write("data/f.csv", "id,s,d,b,day,at,f\n"+strings.NewReplacer(" 2,", "\n2,", "NULL", "").Replace(rows)+"\n")
		p.run(nil, "ok")
		if got := p.text("out/f.parquet"); got != rows {
			t.Errorf("got %q, want %q", got, rows)
		}
	})
}

func TestAPoolThatWasRestoredSendsNothingTwice(t *testing.T) {
	t.Parallel()
	l, disk := newLedger(t, "sqlite", "other"), &faultyDisk{ships: true}
	l.change()
	l.settle(disk)
	backup := l.read("other.db")
	l.change()
	l.settle(disk)
	l.write("other.db", backup)
	cause := l.run(disk, "failed failed")[1].Error
	_, receipt, found := strings.Cut(cause, "delete ")
	if !found || !strings.Contains(cause, "file number 2 of this feed was published, and the pool knows only of 1") || len(l.unread("b")) > 0 {
		t.Fatalf("the cause is %s", cause)
	}
	must(t, os.Remove(receipt))
	l.run(disk, "ok ok")
}
