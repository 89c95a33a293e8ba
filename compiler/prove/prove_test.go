package prove_test

import (
	"slices"
	"strings"
	"testing"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/compiler/prove"
	"gatec/internal/test/randfeed"
)

const seeds = 1500

func TestGatesMatchTheHalvesOnEveryRow(t *testing.T) {
	t.Parallel()
	for seed := range uint64(seeds) {
		spec := randfeed.New(seed)
		feed := spec.Feed(t)
		target, source := prove.TargetGate(feed).Predicate(), prove.SourceGate(feed)
		for _, p := range append(prove.Predicates(source), target) {
			if strings.Contains(compiler.Format(p), "is known") {
				t.Fatalf("%s is left in\n%s", compiler.Format(p), spec.Text())
			}
		}
		for _, row := range randfeed.Rows(feed) {
			admitted := prove.FirstMatch(feed.Include.Clauses, row) != nil && prove.UnknownColumns(feed, row) == nil
			if prove.Holds(target, row) != admitted {
				t.Fatalf("the target gate %s is wrong on %v in\n%s", compiler.Format(target), row, spec.Text())
			}
			if (prove.FirstMatch(source, row) != nil) != (prove.Outcome(feed, row) == compiler.Excluded) {
				t.Fatalf("the source gate is wrong on %v in\n%s", row, spec.Text())
			}
		}
	}
}

func TestRegionsCoverExactlyTheirRows(t *testing.T) {
	t.Parallel()
	for seed := range uint64(seeds) {
		spec := randfeed.New(seed)
		feed := spec.Feed(t)
		space := prove.NewSpace(feed)
		regions, rest := space.Cover(space.Matching(feed.Exclude.Clauses), space.And(), 1000)
		// Going through the text tests Format too.
		described := *spec
		described.Exclude = nil
		for _, region := range regions {
			described.Exclude = append(described.Exclude, compiler.Format(region.Where()))
			if row := randfeed.RowOf(feed, region.Example()); !prove.Holds(region.Where(), row) {
				t.Fatalf("the example %v is outside %s in\n%s", row, compiler.Format(region.Where()), spec.Text())
			}
		}
		project, findings := compiler.CompileText("described.gate", described.Text())
		if len(findings) > 0 && findings[0].Code == finding.UnknownValue {
			continue // A region may hold an int that is not in its domain.
		} else if len(findings) > 0 {
			t.Fatalf("%s in\n%s", findings[0].Message, described.Text())
		}
		clauses := project.Feeds[0].Exclude.Clauses
		for _, row := range randfeed.Rows(feed) {
			if rest != prove.None || (prove.FirstMatch(clauses, row) != nil) != (prove.FirstMatch(feed.Exclude.Clauses, row) != nil) {
				t.Fatalf("%q is wrong on %v in\n%s", described.Exclude, row, spec.Text())
			}
		}
	}
}

func TestNeighboursMissNoPair(t *testing.T) {
	t.Parallel()
	for seed := range uint64(200) {
		spec := randfeed.InSync(seed).Rewritten().Changed().Rewritten()
		feed := spec.Feed(t)
		space := prove.NewSpace(feed)
		sets := space.Each(prove.Predicates(feed.Clauses()))
		lists, _ := space.Neighbours(sets)
		for i, neighbours := range lists {
			for j := range sets {
				if i != j && !slices.Contains(neighbours, j) && space.Search(space.And(sets[i], sets[j])) != prove.None {
					t.Fatalf("clauses %d and %d share a row in\n%s", i, j, spec.Text())
				}
			}
		}
	}
}

func feedOf(t *testing.T, countries, body string) *compiler.Feed {
	t.Helper()
	project, findings := compiler.CompileText("test.gate", `connection c sqlite
		domain Country string { `+countries+` } domain Product string { "a", "b" }
		feed f { source c: s target c: t key id
		columns { id int country Country product Product amount decimal(12, 2) name string? } `+body+` }`)
	if len(findings) > 0 {
		t.Fatal(findings[0].Message)
	}
	return project.Feeds[0]
}

func TestADecisionLeavesTheOtherGateAlone(t *testing.T) {
	const before, after = `"W", "E", "S"`, `"W", "F", "E", "S"`
	for _, c := range []struct{ old, updated, want string }{
		{`country in ["W", "E"]`, `country in ["W", "E"]`, `country in ["E", "W"] and product in ["a", "b"]`},
		{`country is known and country != "S"`, `country is known and country not in ["S", "F"]`, `country in ["E", "W"] and product in ["a", "b"]`},
		{`product == "a" and amount > 0`, `product == "a" and amount > 0 and country != "F"`, `country in ["E", "S", "W"] and product == "a" and amount > 0.00`},
		{
			`country == "E" or product == "a"`, `(country == "E" or product == "a") and country != "F"`,
			`country in ["E", "S", "W"] and product in ["a", "b"] and (country == "E" or product == "a")`,
		},
	} {
		for countries, when := range map[string]string{before: c.old, after: c.updated} {
			if got := compiler.Format(prove.TargetGate(feedOf(t, countries, "include { when "+when+" }")).Predicate()); got != c.want {
				t.Errorf("the target gate of %s is %s, want %s", when, got, c.want)
			}
		}
	}
	for countries, served := range map[string]string{before: `"E"`, after: `"E", "F"`} {
		feed := feedOf(t, countries, "exclude { when country is known and country not in ["+served+"] }")
		if got := compiler.Format(prove.SourceGate(feed)[0].When); got != `country in ["S", "W"]` {
			t.Errorf("the source gate is %s", got)
		}
	}
}

func TestFormatWritesRulesBack(t *testing.T) {
	for _, rule := range []string{
		`length(trim(name)) < (amount + 1) * 2 - (id - 1)`,
		`not (name like "a%") or name ends with "\n" and coalesce(name, "") != lower(name)`,
		`unique(id, name) and lower(name) is not null`,
	} {
		if got := compiler.Format(feedOf(t, "", "rule r: "+rule+" else flag").Rules[0].Check); got != rule {
			t.Errorf("got  %s\nwant %s", got, rule)
		}
	}
}
