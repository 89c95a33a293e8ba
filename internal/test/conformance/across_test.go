package conformance

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"testing"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/run/connector"
	"gatec/internal/run/runner"
	"gatec/sqlgen"
)

// sourceTable is one of several that a spec reads.
type sourceTable struct {
	rig    *rig
	name   compiler.Table
	fields []field
}

// declareAcross is declare for a spec with lookups.
func (r *rig) declareAcross(spec string) *rig {
	r.t.Helper()
	for _, feed := range r.declare(spec).project.Feeds {
		for _, lookup := range feed.Lookups {
			lookup.Table = compiler.Table{r.prefix + lookup.Table[0]}
		}
	}
	return r
}

// pinAll pins each table that the project reads, if the rig's route wants that.
func (r *rig) pinAll() *rig {
	r.t.Helper()
	pin := func(table compiler.Table) *compiler.Catalog {
		if r.route != byPinned {
			return nil
		}
		catalog, err := connector.Describe(r.t.Context(), r.source.session, table)
		must(r.t, err)
		return &catalog
	}
	for _, feed := range r.project.Feeds {
		feed.Source.Pinned = pin(feed.Source.Table)
		for _, lookup := range feed.Lookups {
			lookup.Pinned = pin(lookup.Table)
		}
	}
	r.keepsPin = true
	return r
}

// table makes one with columns such as "id int, name string", and a primary key if the engine has those.
func (r *rig) table(name, columns, primaryKey string) *sourceTable {
	r.t.Helper()
	kinds := map[string]value.Kind{"int": value.Int, "string": value.String, "date": value.Date, "timestamp": value.Timestamp}
	table := &sourceTable{rig: r, name: compiler.Table{r.prefix + name}}
	for column := range strings.SplitSeq(columns, ", ") {
		name, kind, _ := strings.Cut(column, " ")
		table.fields = append(table.fields, field{name, value.Type{Kind: kinds[kind]}})
	}
	var constraints []string
	if primaryKey != "" && r.source.enforcesKeys {
		constraints = []string{"PRIMARY KEY (" + primaryKey + ")"}
	}
	r.source.createTable(r.t, table.name, table.fields, constraints...)
	return table
}

func (s *sourceTable) has(lines ...string) *sourceTable {
	s.rig.t.Helper()
	s.rig.source.exec(s.rig.t, "DELETE FROM "+s.rig.source.table(s.name))
	s.rig.source.insert(s.rig.t, s.name, s.fields, each(lines, parseRow))
	return s
}

const territories = `connection src sqlite  connection dst sqlite  domain T string { "E", "I" }` + "\n"

// salesFeed takes a sale's territory from its store.
func salesFeed(options string) string {
	return `feed sales { source src: sales  lookup store: stores on store_id == store.id  target dst: sold
		columns { id int  territory T from store.territory  at timestamp }  key id  modified at
		exclude { when territory == "I" }  include { when territory == "E" } ` + options + "}\n"
}

const day1, day2 = "2020-01-01 00:00:00", "2020-01-02 00:00:00"

func TestLookups(t *testing.T) {
	runCases(t, map[string]func(*rig){
		"chain": func(r *rig) {
			r.declareAcross(territories + `feed f { source src: sales  target dst: t
				lookup region: regions on store.region == region.code and store.year == region.year
				lookup store: stores on store_id == store.id
				columns { id int  territory T from region.territory  year int? from store.year }  key id
				exclude { when territory == "I" }  include { when territory == "E" } }`)
			r.table("regions", "code string, year int, territory string", "").has("n|1|E", "n|2|I", "N|1|W", "n |1|I")
			r.table("stores", "id int, region string, year int", "id").has("1|n|1", "2|n|2", "3|N|1", "4|n |1", "5|ñ|1", "6|∅|1")
			r.table("sales", "id int, store_id int", "id").has("1|1", "2|2", "3|3", "4|4", "5|5", "6|6", "7|7", "8|∅")
			r.pinAll().loads("6 extracted, 1 inserted, 5 trapped").hasLive("1|E|1").
				hasTrapped("3|W|1", "5|∅|1", "6|∅|1", "7|∅|∅", "8|∅|∅").reconciles(8).settles()
		},
		"several": func(r *rig) {
			r.declareAcross(territories + salesFeed("incremental"))
			stores := r.table("stores", "id int, territory string", "").has("1|E", "2|I", "2|E", "3|I", "3|I", "4|E", "4|E")
			r.table("sales", "id int, store_id int, at timestamp", "").
				has("1|1|"+day1, "2|2|"+day1, "3|3|"+day1, "4|4|"+day1, "4|4|"+day1, "5|1|"+day2)
			twice := "4|E|" + day1 + " [duplicate-key,lookup]"
			r.pinAll().loads("5 extracted, 2 inserted, 3 quarantined").hasQuarantined("2|E|"+day1+" [lookup]", twice, twice).
				reconciles(6).settles()
			stores.has("1|E", "1|E", "2|E", "3|I", "4|I")
			r.runs().hasLive("1|E|"+day1+" [held]", "2|E|"+day1, "5|E|"+day2+" [held]").
				hasQuarantined("1|E|"+day1+" [lookup]", "5|E|"+day2+" [lookup]").reconciles(6)
		},
		"journal": func(r *rig) {
			r.declareAcross(territories + salesFeed("journal") + `feed lines { source src: lines  target dst: l
				columns { id int  sale int }  key id  follows sales on sale }
				feed notes { source src: notes  target dst: n  columns { id int  line int }  key id  follows lines on line }`)
			r.table("stores", "id int, territory string", "").has("1|E", "2|I", "3|E", "3|I")
			r.table("sales", "id int, store_id int, at timestamp", "").
				has("1|2|"+day1, "1|1|"+day2, "2|1|"+day1, "2|2|"+day2, "3|1|"+day1, "3|3|"+day2, "4|3|"+day1, "4|1|"+day2)
			r.table("lines", "id int, sale int", "id").has("1|1", "2|2", "3|3", "4|4", "5|5")
			r.table("notes", "id int, line int", "id").has("1|1", "2|2", "3|3", "6|6")
			r.pinAll()
			r.other(0).runs().hasLive("1|E|"+day2, "4|E|"+day2).hasQuarantined("3|E|" + day2 + " [lookup]").reconciles(8)
			r.other(1).loads("4 extracted, 2 inserted, 2 trapped").hasTrapped("3|3", "5|5").reconciles(5)
			r.loads("3 extracted, 1 inserted, 2 trapped").hasTrapped("3|3", "6|6").reconciles(4)
		},
		"parent keys": func(r *rig) {
			r.declareAcross(territories + `feed p { source src: p  target dst: tp  columns { k string  n int  t T }  key k, n
				exclude { when t == "I" }  include { when t == "E" } }
				feed c { source src: c  target dst: tc  columns { id int  k string  n int }  key id  follows p on k, n }`)
			r.table("p", "k string, n string, t string", "").has("a|1|E", "A|1|I", "b|01|I", "c|x|I", "d|1|I", "d|1|E", "e|1|I", "e|1|I")
			r.table("c", "id int, k string, n string", "").has("1|a|1", "2|A|1", "3|b|1", "4|c|x", "5|d|1", "6|e|1", "7|a |1")
			r.pinAll().other(0).runs()
			r.loads("3 extracted, 2 inserted, 1 trapped").hasLive("1|a|1", "5|d|1").hasTrapped("7|a |1")
		},
		"guard held": func(r *rig) {
			r.declareAcross(territories + salesFeed("guard held 25 percent"))
			stores := r.table("stores", "id int, territory string", "id").has("0|E", "1|E", "2|E", "3|W")
			var sales []string
			for i := range 40 {
				sales = append(sales, fmt.Sprintf("%d|%d|%s", i, i%4, day1))
			}
			r.table("sales", "id int, store_id int, at timestamp", "id").has(sales...)
			r.pinAll().loads("40 extracted, 30 inserted, 10 trapped")
			stores.has("0|E", "1|E", "3|W")
			before := r.contents()
			r.fails("held")
			expectRows(r.t, "after the guard, the target", r.contents(), before)
			r.loadsWith(runner.Options{AllowHeld: true}, "40 extracted, 20 unchanged, 20 trapped")
		},
	})
}

// runs requires a batch to commit.
func (r *rig) runs() *rig {
	r.t.Helper()
	_, err := r.load(runner.Options{})
	must(r.t, err)
	return r
}

func TestPinnedLookupStopsWithoutItsKey(t *testing.T) {
	onEachRunnable(t, func(t *testing.T, s site) {
		if !s.enforcesKeys || !slices.Contains(s.routes(), byPinned) {
			t.Skip("the engine has no pinned keys")
		}
		r := s.rig(t, byPinned).declareAcross(territories + salesFeed(""))
		stores := r.table("stores", "id int, territory string", "id").has("1|E")
		r.table("sales", "id int, store_id int, at timestamp", "id").has("1|1|" + day1)
		r.pinAll().loads("1 extracted, 1 inserted")
		if extract := textOf(r.files(), "extract.sql"); strings.Contains(extract, "OVER") {
			t.Errorf("the join is not a plain one:\n%s", extract)
		}
		r.source.exec(t, "DROP TABLE "+r.source.table(stores.name))
		r.table("stores", "id int, territory string", "").has("1|E", "1|E")
		r.fails("the source has changed since gatec pin")
	})
}

// The secret is in the environment, so this test does not run beside others.
func TestPrivateAndHashedColumns(t *testing.T) {
	const secret, canary = "canary-secret", "canary"
	hash := func(key, text string) string {
		mac := hmac.New(sha256.New, []byte(key))
		mac.Write([]byte(text))
		return hex.EncodeToString(mac.Sum(nil))
	}
	for _, e := range engines {
		t.Run(e.name, func(t *testing.T) {
			if e.chooses(t); !e.canRun() {
				t.Skip("built SQL cannot hash")
			}
			s := site{e, newDatabase(t, e), newDatabase(t, e)}
			for _, by := range []route{byRun, byEngine} {
				r := s.rig(t, by).declare(project("", `columns { email string private  pin int private  at timestamp
					buyer string = hash(lower(email))  tail string = right(email, 1)  odd bool = pin % 2 == 1 }
					key buyer  modified at  incremental  deletes ignore  exclude { when tail == "x" }  include { when tail != "x" }`))
				table := r.table("s", "email string, pin string, at timestamp", "").
					has("Canary@a|1|"+day1, "canary@b|canary|"+day1, "canary@c|2|"+day2, "canary@x|1|"+day1)
				t.Setenv(connector.HashKeyVariable, "")
				r.fails(connector.HashKeyVariable + " is not set")
				t.Setenv(connector.HashKeyVariable, secret)
				a, b, c := hash(secret, "canary@a"), hash(secret, "canary@b"), hash(secret, "canary@c")
				r.loads("3 extracted, 2 inserted, 1 quarantined").hasLive(day1+"|"+a+"|a|true", day2+"|"+c+"|c|false").
					hasQuarantined(day1 + "|" + b + "|b|∅ [expression]").reconciles(4).settles()
				table.has("Canary@a|2|"+day1, "canary@b|1|"+day1, "canary@c|2|"+day2)
				r.runs().hasLive(day1+"|"+a+"|a|false", day1+"|"+b+"|b|true", day2+"|"+c+"|c|false").reconciles(3)
				t.Setenv(connector.HashKeyVariable, secret+"2")
				r.runs()
				batches := r.history(10)
				if batches[0].Mode != sqlgen.FullMode || batches[1].Mode != sqlgen.IncrementalMode {
					t.Errorf("after a run that was %s, a new key gives one that is %s", batches[1].Mode, batches[0].Mode)
				}
				if stored := fmt.Sprint(r.contents(), batches); strings.Contains(strings.ToLower(stored), canary) {
					t.Errorf("the target has a canary: %s", stored)
				}
			}
		})
	}
}
