package lint_test

import (
	"testing"

	"gatec/compiler"
	"gatec/lint"
)

func TestADomainIsReportedOnlyWithAFeedThatUsesIt(t *testing.T) {
	project, compiled := compiler.CompileText("test.gate", `connection c sqlite domain S string { "open", "OPEN" }
feed a { source c: a target c: ta columns { id int } key id include { when true } }
feed b { source c: b target c: tb columns { id int s S } key id include { when s is known } }`)
	for i, want := range []int{0, 1} {
		if got := lint.Project(project, project.Feeds[i:i+1], compiled); len(got) != want {
			t.Errorf("feed %s has %d findings, want %d", project.Feeds[i].Name, len(got), want)
		}
	}
}
