package export_test

import (
	"os/exec"
	"strings"
	"testing"

	"gatec/internal/test/testdb"
)

func TestDuckDBsParquetIsASource(t *testing.T) {
	const feed = `connection lake parquet "data"  domain Kind string { "a", "b" }
	feed f { source lake: t { timezone "Europe/Paris" }  target db: file "out/f.csv" { headings off }
	  columns { id int  kind Kind  amount decimal(20, 2)?  local timestamp  instant timestamp  whole int  raw bytes  city string from "address.city" }
	  key id  exclude { when kind == "b" }  include { when kind == "a" } }`
	const rows = `SELECT id AS ID, kind, amount::DECIMAL(20, 2) AS amount, local::TIMESTAMP_NS AS local, '2026-01-01 10:00:00Z'::TIMESTAMPTZ AS instant,
		whole::DOUBLE AS whole, '\x00\xFF'::BLOB AS raw, {'city': 'Leeds'} AS address, [1] AS tags FROM (VALUES
		(1, 'a', '-123456789012345678.01', '2026-01-01 10:00:00.5', '1e6'), (2, 'b', '1', '2026-01-01', '1'), (3, 'new', '1', '2026-01-01', '1'),
		(4, 'a', NULL, '2026-01-01 00:00:00.000000001', '1'), (5, 'a', NULL, '2026-01-01', '1.5')) AS v(id, kind, amount, local, whole)`
	eachQuickEngine(t, func(t *testing.T, engine string) {
		p := newProject(t, engine, feed)
		p.write("data/T.parquet", "")
		if output, err := exec.Command(testdb.Program(t, "duckdb"), "-c", "COPY ("+rows+") TO '"+p.path("data/T.parquet")+"'").CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		if batch := p.run(nil, "ok")[0].Batch; batch.Extracted != 4 || batch.Trapped != 1 || batch.Quarantined != 2 {
			t.Errorf("the batch is %+v", batch)
		}
		const want = `1,a,-123456789012345678.01,2026-01-01 09:00:00.500000,2026-01-01 10:00:00,1000000,\x00ff,Leeds`
		if got := p.text("out/f.csv"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		expectFailure := func(want string) {
			if cause := p.run(nil, "failed")[0].Error; !strings.Contains(cause, want) {
				t.Errorf("the cause is %q, want %q", cause, want)
			}
		}
		for name, want := range map[string]string{"tags": `column "tags" has the type LIST`, "town": `has no column "town"`} {
			p.setSpec(strings.Replace(feed, "address.city", name, 1))
			expectFailure(want)
		}
		p.setSpec(feed)
		sound := p.read("data/T.parquet")
		p.write("data/T.parquet", sound[:len(sound)/2])
		expectFailure("T.parquet: the file has no footer")
		p.write("data/T.parquet", "PAR1\xff\xff\xff\xff"+sound[8:])
		expectFailure(`T.parquet: column "ID", row 1: the file is damaged`)
		if live := p.sql("SELECT id FROM f"); len(live) != 1 {
			t.Errorf("the pool has %v", live)
		}
	})
}
