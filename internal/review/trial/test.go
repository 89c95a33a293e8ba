package trial

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"gatec/compiler"
	"gatec/internal/parallel"
	"gatec/internal/run/runner"
)

// Report is the result of some feeds' test blocks.
type Report struct {
	Passed int      `json:"passed"`
	Failed int      `json:"failed"`
	Tests  []Result `json:"tests"`
}

// Result is that of one test block.
type Result struct {
	Feed     string    `json:"feed"`
	Name     string    `json:"name"`
	Passed   bool      `json:"passed"`
	Failures []Failure `json:"failures,omitempty"`
}

// Failure is a row that did not get the outcome that it expects.
type Failure struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Column   int    `json:"column"`
	Expected string `json:"expected"`
	Got      string `json:"got"`
}

// Test runs the feeds' test blocks.
func Test(ctx context.Context, feeds []*compiler.Feed) (Report, error) {
	results, errs := make([][]Result, len(feeds)), make([]error, len(feeds))
	sandboxes := make([]runner.Sandbox, runtime.GOMAXPROCS(0))
	idle := make(chan *runner.Sandbox, len(sandboxes))
	for i := range sandboxes {
		idle <- &sandboxes[i]
		defer sandboxes[i].Close()
	}
	parallel.For(len(feeds), func(i int) {
		sandbox := <-idle
		results[i], errs[i] = testFeed(ctx, sandbox, feeds[i])
		idle <- sandbox
	})
	report := Report{Tests: []Result{}}
	for _, ofFeed := range results {
		for _, result := range ofFeed {
			if report.Tests = append(report.Tests, result); result.Passed {
				report.Passed++
			} else {
				report.Failed++
			}
		}
	}
	if ctx.Err() != nil {
		return report, ctx.Err()
	}
	return report, errors.Join(errs...)
}

func testFeed(ctx context.Context, sandbox *runner.Sandbox, feed *compiler.Feed) (results []Result, err error) {
	var rows []Given
	for _, test := range feed.Tests {
		for _, row := range test.Rows {
			rows = append(rows, row.Values)
		}
	}
	var verdicts []Verdict
	if len(rows) > 0 {
		if verdicts, err = tryAll(ctx, sandbox, feed, rows); err != nil {
			return nil, fmt.Errorf("feed %s: %w", feed.Name, err)
		}
	}
	for _, test := range feed.Tests {
		result := Result{Feed: feed.Name, Name: test.Name}
		for _, row := range test.Rows {
			verdict := verdicts[0]
			verdicts = verdicts[1:]
			if !verdict.Meets(row) {
				at := row.Position()
				result.Failures = append(result.Failures,
					Failure{row.Source.Path, at.Line, at.Column, describe(row.Expect, row.Rules), describe(verdict.Outcome, verdict.Broken)})
			}
		}
		result.Passed = len(result.Failures) == 0
		results = append(results, result)
	}
	return results, nil
}

func describe(outcome compiler.Outcome, rules []string) string {
	if len(rules) == 0 {
		return string(outcome)
	}
	return string(outcome) + " by " + strings.Join(rules, ", ")
}
