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
	if got := new(lint.Memo).Project(project, project.Feeds[:1], compiled); len(got) != 1 {
		t.Errorf("an editor gets %d findings after an edit to feed a, want the domain's", len(got))
	}
}

func TestAChildMayOmitItsHalves(t *testing.T) {
	const parent = `domain D string { "A", "B" }
feed p { source c: p target c: p columns { id int } key id include { when true } }`
	for body, want := range map[string]string{
		``:                            "",
		`exclude { when d == "A" }`:   "",
		`exclude { when d is known }`: "",
		`exclude { when d != "A" }`:   "open-exclude",
		`include { when d == "A" }`:   "gap",
		`lookup s: t on id == s.id`:   "unused",
	} {
		got := ""
		for _, f := range lintText(feedWith(parent, "d D", "follows p on id "+body)) {
			got += string(f.Code)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}

func TestAChildShowsTheErrorsOfItsAncestors(t *testing.T) {
	project, compiled := compiler.CompileText("test.gate", `connection c sqlite
feed a { source c: a target c: a columns { id int } key id exclude { when nothing } }
feed b { source c: b target c: b columns { id int } key id follows a on id }
feed c { source c: c target c: c columns { id int } key id follows b on id }`)
	if !lint.HasErrors(lint.Project(project, project.Feeds[2:], compiled)) {
		t.Error("the grandchild of a broken feed passes")
	}
}
