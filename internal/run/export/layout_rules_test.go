package export_test

import (
	"strings"
	"testing"
)

// step is a source's rows, the file that they must give, and how many rows are then in the quarantine.
type step struct {
	name, rows, want string
	held             int
}

func (p *project) expectFiles(headings string, steps ...step) {
	p.t.Helper()
	for _, s := range steps {
		p.write("data/f.csv", headings+"\n"+strings.ReplaceAll(s.rows, " ", "\n")+"\n")
		got := p.text(strings.TrimPrefix(p.run(nil, "ok")[0].File.Path, p.dir))
		if held := len(p.sql("SELECT 1 FROM f__quarantine")); got != s.want || held != s.held {
			p.t.Errorf("%s: got %q with %d held, want %q with %d", s.name, got, held, s.want, s.held)
		}
	}
}

func TestAHeldUpdateNeverSendsAKeyTwice(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine string) {
		for _, mode := range []string{"soft", "hard"} {
			p := newProject(t, engine, `feed f { source src: f
				target db: file "out/f-{batch}.csv" { headings off  updates hold  record { field id field amount } }
				columns { id int  amount int  at date }  key id  modified at  incremental  deletes `+mode+`  include { when true } }`)
			p.expectFiles("id,amount,at",
				step{"the first file", "1,10,2026-01-01 2,20,2026-01-01 3,30,2026-01-01", "1,10 2,20 3,30", 0},
				step{"a change that is not shown", "1,10,2026-01-02 2,20,2026-01-01 3,30,2026-01-01", "", 0},
				step{"a change", "1,11,2026-01-03 2,20,2026-01-01 3,30,2026-01-01 4,40,2026-01-03", "4,40", 1},
				step{"it is undone, and two rows go", "1,10,2026-01-04 4,40,2026-01-03", "", 0},
				step{"they come back, one changed", "1,10,2026-01-04 2,20,2026-01-05 3,31,2026-01-05 4,40,2026-01-03", "", 1})
		}
	})
}

func TestAFormulaQuarantinesItsRow(t *testing.T) {
	const feed = `feed f { source src: f  target db: file "out/f.csv" { headings off  formulas keep  record { field id field s } }
		columns { id int  s string  unshown string }  key id  include { when true } }`
	const rows = "1,-5,=1 2,=1+1,x 4,@SUM(A1),x 8,+СУММ(1),x 9,@ann,x"
	eachEngine(t, func(t *testing.T, engine string) {
		p := newProject(t, engine, feed)
		p.expectFiles("id,s,unshown", step{"kept", rows, "1,-5 2,=1+1 4,@SUM(A1) 8,+СУММ(1) 9,@ann", 0})
		p.setSpec(strings.Replace(feed, "formulas keep", "", 1))
		p.expectFiles("id,s,unshown", step{"rows that were live", rows, "1,-5 9,@ann", 3})
		p.setSpec(strings.Replace(feed, "keep", "escape", 1))
		p.expectFiles("id,s,unshown", step{"escaped", rows, "1,-5 2,'=1+1 4,'@SUM(A1) 8,'+СУММ(1) 9,@ann", 0})
	})
}

func TestGroupsOfChangesOnEveryEngine(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine string) {
		p := newProject(t, engine, `feed f { source src: f
			target db: file "out/f-{batch}.csv" { headings off  record { operation field id }  trailer { groups }
				group by shop, price { header { field shop count } } }
			columns { id int  shop string  price decimal(4, 1)  at date }  key id  modified at  incremental  include { when true } }`)
		p.expectFiles("id,shop,price,at",
			step{"bytes and numbers in order", "1,a,10,2026-01-01 2,B,1,2026-01-01 3,a,9,2026-01-01 4,a,10,2026-01-01",
				"B,1 I,2 a,1 I,3 a,2 I,1 I,4 3", 0},
			step{"a row that moves, and a delete", "1,a,10,2026-01-01 3,B,1,2026-01-02 4,a,10,2026-01-01", "B,2 D,2 U,3 1", 0})
	})
}
