package decide_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"gatec/compiler"
	"gatec/compiler/prove"
	"gatec/compiler/value"
	"gatec/internal/edit/decide"
	"gatec/internal/test/randfeed"
	"gatec/lint"
)

var seeds = flag.Int("seeds", 100, "how many random projects to decide in")

func load(t *testing.T, files fstest.MapFS) *compiler.Project {
	t.Helper()
	project, findings, err := compiler.LoadFS(files, ".")
	if err != nil || len(findings) > 0 {
		t.Fatalf("%v %+v", err, findings)
	}
	return project
}

// apply makes a decision in the first feed with a name, and writes it to files.
func apply(t *testing.T, files fstest.MapFS, name string, outcome compiler.Outcome, choices ...decide.Choice) (*decide.Result, error) {
	t.Helper()
	project := load(t, files)
	feed := project.Feeds[slices.IndexFunc(project.Feeds, func(feed *compiler.Feed) bool { return feed.Name == name })]
	result, err := decide.Decide(files, project, feed, choices, outcome)
	if err == nil {
		for _, change := range result.Changes {
			files[change.Path] = &fstest.MapFile{Data: change.New}
		}
	}
	return result, err
}

// twins returns a random feed f that passes lint, and a feed g with the same domains and its halves the other way round.
func twins(seed uint64) fstest.MapFS {
	spec := randfeed.InSync(seed)
	f := spec.Text()
	spec.Exclude, spec.Include = spec.Include, spec.Exclude
	_, g, _ := strings.Cut(spec.Text(), "feed f")
	return fstest.MapFS{"f.gate": {Data: []byte(f)}, "g.gate": {Data: []byte("feed g" + strings.Replace(g, "dst: t", "dst: u", 1))}}
}

// outcomeOf counts a row that is quarantined for its types as trapped: either way, it waits.
func outcomeOf(feed *compiler.Feed, row []value.Value) compiler.Outcome {
	outcome := prove.Outcome(feed, row)
	if outcome == compiler.Included && slices.ContainsFunc(feed.Columns, func(c *compiler.Column) bool { return !prove.IsKnown(c, row[c.Index]) }) {
		return compiler.Trapped
	}
	return outcome
}

func reaches(feed *compiler.Feed, choice decide.Choice, outcome compiler.Outcome) bool {
	var test compiler.Predicate = &compiler.IsNull{Column: feed.Column(choice.Column)}
	if choice.Value.State != value.Null {
		test = &compiler.In{Column: feed.Column(choice.Column), Values: []compiler.Literal{{Text: choice.Value.Text}}}
	}
	space := prove.NewSpaceOf(append(prove.Predicates(feed.Clauses()), test), feed)
	return space.Search(space.And(space.Of(test), space.Outcomes(feed, feed)[outcome])) == prove.Found
}

func TestDecisionsChangeOnlyWhatTheyName(t *testing.T) {
	made, refused := 0, 0
	for seed := range uint64(*seeds) {
		files, random := twins(seed), rand.New(rand.NewPCG(seed, 1))
		for range 4 {
			before, text := load(t, files), fmt.Sprintf("%s%s", files["f.gate"].Data, files["g.gate"].Data)
			deciding := random.IntN(2)
			feed, rows := before.Feeds[deciding], randfeed.Rows(before.Feeds[0])
			column, outcome := feed.Columns[1+random.IntN(len(feed.Columns)-1)], []compiler.Outcome{compiler.Included, compiler.Excluded}[random.IntN(2)]
			var choices []decide.Choice
			for len(choices) == 0 || random.IntN(3) == 0 {
				if v := rows[random.IntN(len(rows))][column.Index]; v.State != value.Misfit {
					choices = append(choices, decide.Choice{Column: column.Name, Value: v})
				}
			}
			fail := func(format string, args ...any) {
				t.Helper()
				t.Fatalf("seed %d, %s %v %s: %s in\n%s\nwhich became\n%s%s", seed, feed.Name, choices, outcome, fmt.Sprintf(format, args...), text, files["f.gate"].Data, files["g.gate"].Data)
			}
			isIdle := func(err error) bool { return err != nil && strings.Contains(err.Error(), "would release nothing") }
			_, err := apply(t, files, feed.Name, outcome, choices...)
			if isIdle(err) {
				if !reaches(feed, choices[0], outcome) {
					fail("%v", err)
				}
				continue
			}
			if err != nil {
				if refused++; !strings.Contains(err.Error(), "does not undo an exclusion") && !strings.Contains(err.Error(), "waits for a decision") {
					fail("%v", err)
				}
				continue
			}
			made++
			after := load(t, files)
			if failures := lint.Errors(lint.Project(after, after.Feeds, nil)); len(failures) > 0 {
				fail("%s", failures[0].Message)
			}
			old, updated := before.Feeds[1-deciding], after.Feeds[1-deciding]
			space := prove.NewSpace(old, updated)
			for outcome, rows := range space.Outcomes(old, old) {
				if space.Search(space.Minus(space.And(rows, space.WellFormed()), space.Outcomes(updated, updated)[outcome])) != prove.None {
					fail("the other feed has fewer %s rows", outcome)
				}
			}
			for _, row := range rows {
				was, is := outcomeOf(feed, row), outcomeOf(after.Feeds[deciding], row)
				chosen := slices.Contains(choices, decide.Choice{Column: column.Name, Value: row[column.Index]})
				if outcomeOf(old, row) != outcomeOf(updated, row) || chosen && outcome == compiler.Excluded && is != outcome ||
					is != was && (!chosen || outcome == compiler.Included && was != compiler.Trapped) {
					fail("row %v was %s and is %s", row, was, is)
				}
			}
			if !reaches(after.Feeds[deciding], choices[0], outcome) {
				fail("no row is %s", outcome)
			}
			if again, err := apply(t, files, feed.Name, outcome, choices...); !isIdle(err) && (err != nil || len(again.Changes) > 0) {
				fail("deciding again gives %v", err)
			}
		}
	}
	if made < 3*refused {
		t.Errorf("only %d decisions were made, and %d refused", made, refused)
	}
}
