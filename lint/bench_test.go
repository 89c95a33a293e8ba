package lint_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/lint"
)

func quoted(values []int) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = fmt.Sprintf(`"v%d"`, v)
	}
	return strings.Join(texts, ", ")
}

// wideFeed returns a feed whose columns c0, c1 and so on share a domain of the values v0, v1 and so on.
func wideFeed(columns, values int, exclude, include []string) string {
	text := fmt.Sprintf("connection a sqlite domain D string { %s } feed t { source a: s target a: t key id columns { id int", quoted(upTo(values)))
	for c := range columns {
		text += fmt.Sprintf(" c%d D", c)
	}
	when := func(clauses []string) string { return strings.Join(append([]string{""}, clauses...), "\nwhen ") }
	return text + " } exclude {" + when(exclude) + "} include {" + when(include) + "} }"
}

func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// treeLeaves returns the shuffled leaves of a random decision tree.
func treeLeaves(count, columns, values int) []string {
	random := rand.New(rand.NewPCG(1, 2))
	leaves := []map[int][]int{{}}
	for len(leaves) < count {
		leaf, c := leaves[random.IntN(len(leaves))], random.IntN(columns)
		left := slices.Clone(leaf[c])
		if left == nil {
			left = upTo(values)
		}
		if len(left) > 1 {
			random.Shuffle(len(left), func(i, j int) { left[i], left[j] = left[j], left[i] })
			sibling, cut := maps.Clone(leaf), 1+random.IntN(len(left)-1)
			leaf[c], sibling[c], leaves = left[:cut], left[cut:], append(leaves, sibling)
		}
	}
	clauses := make([]string, count)
	for i, at := range random.Perm(count) {
		var tests []string
		for _, c := range slices.Sorted(maps.Keys(leaves[at])) {
			tests = append(tests, fmt.Sprintf("c%d in [%s]", c, quoted(leaves[at][c])))
		}
		clauses[i] = strings.Join(tests, " and ")
	}
	return clauses
}

// largeFeeds returns feeds that are in sync, in shapes that a search could get lost in.
func largeFeeds(scale int) map[string]string {
	tree := treeLeaves(2*scale, 6, 50)
	var singles, pairs, known []string
	for v := range 10 * scale {
		singles = append(singles, fmt.Sprintf(`c0 == "v%d"`, v))
	}
	for c := range 60 {
		pairs = append(pairs, fmt.Sprintf(`c%d == "v0" and c%d == "v1"`, c, (c+30)%60))
		known = append(known, fmt.Sprintf("c%d is known", c))
	}
	opposite := func(columns int, clauses []string) []string {
		return []string{strings.Join(known[:columns], " and ") + " and not (" + strings.Join(clauses, " or ") + ")"}
	}
	return map[string]string{
		"tree":     wideFeed(6, 50, tree[:scale], tree[scale:]),
		"opposite": wideFeed(6, 50, tree[:scale], opposite(6, tree[:scale])),
		"singles":  wideFeed(1, len(singles), singles[:scale], singles[scale:]),
		"pairs":    wideFeed(60, 3, pairs, opposite(60, pairs)),
	}
}

func TestLargeFeedsAreProvedWithinTheBudget(t *testing.T) {
	t.Parallel()
	for name, text := range largeFeeds(2000) {
		if findings := lintText(text); len(findings) > 0 {
			t.Errorf("%s: %s", name, findings[0].Message)
		}
	}
}

func TestOneMissingClauseAmongThousandsIsFound(t *testing.T) {
	t.Parallel()
	tree := treeLeaves(4000, 6, 50)
	if findings := lintText(wideFeed(6, 50, tree[:2000], tree[2001:])); len(findings) != 1 || findings[0].Code != finding.Gap {
		t.Errorf("got %d findings, want one gap", len(findings))
	}
}

func TestAnUnfinishedProofNeverPasses(t *testing.T) {
	t.Parallel()
	// Two of 13 columns share one of 12 values, but no search can show it quickly.
	const values = 12
	var clauses []string
	for i := range values + 1 {
		for j := range i {
			for v := range values {
				clauses = append(clauses, fmt.Sprintf(`c%d == "v%d" and c%d == "v%[2]d"`, i, v, j))
			}
		}
	}
	if findings := lintText(wideFeed(values+1, values, clauses, nil)); len(findings) != 1 || findings[0].Code != finding.TooComplex {
		t.Errorf("got %d findings, want too-complex alone", len(findings))
	}
}

func BenchmarkProof(b *testing.B) {
	for _, scale := range []int{200, 2000} {
		feeds := largeFeeds(scale)
		for _, name := range slices.Sorted(maps.Keys(feeds)) {
			b.Run(fmt.Sprint(name, "/", scale), func(b *testing.B) {
				project, _ := compiler.CompileText("bench.gate", feeds[name])
				for b.Loop() {
					lint.Project(project, project.Feeds, nil)
				}
			})
		}
	}
}
