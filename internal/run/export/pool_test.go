package export_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// The first feed changes more than SQLite's cache holds, which locks the file against any other session until the commit.
func TestTwoLargeFeedsShareOneSQLitePool(t *testing.T) {
	t.Parallel()
	const feed = `feed NAME { source src: NAME  target db: file "out/NAME.csv"  columns { id int  s string }  key id  include { when true } }`
	p := newProject(t, "sqlite", strings.ReplaceAll(feed, "NAME", "a")+strings.ReplaceAll(feed, "NAME", "b"))
	for run, letter := range []string{"x", "y"} {
		var a, b strings.Builder
		for id := range 1000 {
			fmt.Fprintf(&a, "%d,%s\r\n", id, strings.Repeat(letter, 10_000))
			fmt.Fprintf(&b, "%d,same\r\n", id+run)
		}
		p.write("data/a.csv", "id,s\r\n"+a.String())
		p.write("data/b.csv", "id,s\r\n"+b.String())
		start := time.Now()
		if got := p.run(nil, "ok ok")[1]; run == 1 && (got.Unchanged != 999 || got.Inserted != 1 || got.Deleted != 1) {
			t.Errorf("the second run of b gives %+v", got.Batch)
		}
		if time.Since(start) >= time.Minute {
			t.Errorf("run %d waited for its own lock until SQLite gave up", run+1)
		}
		if p.read("out/a.csv") != p.read("data/a.csv") || p.read("out/b.csv") != p.read("data/b.csv") {
			t.Errorf("run %d: the files differ from their sources", run+1)
		}
	}
}
