package export_test

import (
	"strings"
	"testing"
)

func TestWhatCountsAsAChange(t *testing.T) {
	const feed = `domain Kind string { "a", "b" }
	feed f { source src: f  target db: file "out/f-{batch}.csv" { headings off  newline lf  record { operation field id field amount } }
	  columns { id int  kind Kind  amount int  at date }  key id  modified at  incremental
	  exclude { when kind == "b" }  include { when kind == "a" } }`
	eachEngine(t, func(t *testing.T, engine string) {
		p := newProject(t, engine, feed)
		for _, step := range []struct {
			name, rows, want string
			edits            []string
		}{
			{"the first file", "1,a,10,2026-01-01 2,a,20,2026-01-01 3,b,30,2026-01-01", "I,1,10 I,2,20", nil},
			{"nothing", "1,a,10,2026-01-01 2,a,20,2026-01-01", "", nil},
			{"a full read that changes a flag", "1,a,10,2026-01-01 2,a,20,2026-01-01", "", []string{"key id", "key id rule small: amount < 15 else flag"}},
			{"a column that the file does not show", "1,a,10,2026-01-02 2,a,20,2026-01-01", "", nil},
			{"a version that is trapped", "1,a,11,2026-01-03 2,new,21,2026-01-03", "U,1,11", nil},
			{"a delete", "1,a,11,2026-01-03", "D,2,20", nil},
			{"a revival", "1,a,11,2026-01-03 2,a,20,2026-01-01", "I,2,20", nil},
			{"a row that becomes excluded", "1,a,11,2026-01-03 2,b,99,2026-01-04", "D,2,20", nil},
			{"a new field", "1,a,11,2026-01-03 4,a,40,2026-01-05", "I,4,40,2026-01-05", []string{"field amount", "field amount field at"}},
			{"a delete with no operation", "1,a,11,2026-01-03", "", []string{"record { operation", "updates resend record {"}},
			{"its revival", "1,a,11,2026-01-03 4,a,40,2026-01-05", "4,40", []string{"record { operation", "updates resend record {"}},
		} {
			p.setSpec(strings.NewReplacer(step.edits...).Replace(feed))
			p.write("data/f.csv", "id,kind,amount,at\n"+strings.ReplaceAll(step.rows, " ", "\n"))
			file := strings.TrimPrefix(p.run(nil, "ok")[0].File.Path, p.dir)
			if got := strings.Join(strings.Fields(p.read(file)), " "); got != step.want {
				t.Errorf("%s: got %q, want %q", step.name, got, step.want)
			}
		}
	})
}

// If the row became live, it would stay as the last accepted version, and stop every file.
func TestARuleCanHoldBackARowThatDidNotFit(t *testing.T) {
	const feed = `feed f { source src: f  target db: file "out/f.txt" { format fixed  record { field name width 3 } }
	  columns { id int  name string }  key id  include { when true } }`
	eachEngine(t, func(t *testing.T, engine string) {
		p := newProject(t, engine, feed)
		p.write("data/f.csv", "id,name\n1,one\n3,three\n")
		p.run(nil, "failed")
		p.setSpec(strings.Replace(feed, "key id", "key id  rule fits: length(name) <= 3 else quarantine", 1))
		if p.run(nil, "ok"); p.read("out/f.txt") != "one\n" || len(p.names("out")) != 1 {
			t.Errorf("got %q among %v", p.read("out/f.txt"), p.names("out"))
		}
	})
}

func TestTablesAndFilesThatNeedEachOther(t *testing.T) {
	feed := func(name, target, parent string) string {
		rule := " rule known: exists(id in " + parent + ".id) else quarantine"
		if parent == "" {
			rule = ""
		}
		return "feed " + name + " { source src: " + name + " target db: " + target + " columns { id int } key id include { when true }" + rule + " }\n"
	}
	eachEngine(t, func(t *testing.T, engine string) {
		p := newProject(t, engine, feed("e", "e", "d")+feed("d", `file "out/d.csv"`, "c")+feed("c", "c", "b")+feed("b", `file "out/b.csv"`, "a")+feed("a", "a", ""))
		for _, name := range []string{"b", "c", "d", "e"} {
			p.write("data/"+name+".csv", "id\n1\n2\n")
		}
		p.run(nil, "failed failed failed failed failed")
		p.write("data/a.csv", "id\n1\n")
		if last := p.run(nil, "ok ok ok ok ok")[4]; p.read("out/d.csv") != "id\r\n1\r\n" || last.Inserted != 1 {
			t.Errorf("got %q and %+v", p.read("out/d.csv"), last)
		}
	})
}
