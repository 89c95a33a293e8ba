package lint_test

import (
	"strings"
	"testing"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/lint"
)

func lintText(text string) []finding.Finding {
	project, findings := compiler.CompileText("test.gate", text)
	return lint.Project(project, project.Feeds, findings)
}

func feedWith(declarations, columns, body string) string {
	return "connection c sqlite\n" + declarations + "\nfeed f {\n  source c: s target c: t key id columns { id int " + columns + " }\n  " + body + "\n}\n"
}

func TestChecks(t *testing.T) {
	const (
		domain = `domain D string { "A", "B" }`
		halves = `exclude { when d == "B" } include { when d == "A" } `
		all    = "include { when true } "
	)
	for _, c := range []struct{ name, declarations, columns, body, want string }{
		{"in sync", domain, "d D", halves, ""},
		{"null is known with ?", domain, "d D?", halves, "gap(d is null)"},
		{"a waived gap", domain, "d D", `include { when d == "A" } allow gap when d == "B" because "x"`, ""},
		{"an idle gap waiver", domain, "d D", halves + `allow gap when d == "B" because "x"`, "unused"},
		{"no gap between cents", "", "n decimal(12, 2)", "exclude { when n <= 4.99 } include { when n >= 5 }", ""},
		{"a gap between mills", "", "n decimal(12, 3)", "exclude { when n <= 4.99 } include { when n >= 5 }", "gap(n > 4.990 and n < 5.000)"},
		{"a leap day", "", "n date", `exclude { when n <= "2024-02-28" } include { when n >= "2024-03-01" }`, `gap(n == "2024-02-29")`},
		{"a shared bound", "", "n int", "exclude { when n <= 5 } include { when n >= 5 }", "overlap(n == 5)"},
		{"prefixes", "", "s string", `exclude { when s starts with "AB" } include { when not s starts with "A" }`, `gap(s starts with "A" and not (s starts with "AB"))`},
		{"an inclusion in disguise", domain, "d D", `exclude { when d != "A" } include { when d == "A" }`, "open-exclude(not (d is known))"},
		{"an open include", domain, "d D", `exclude { when d == "B" } include { when d != "B" }`, "open-include(not (d is known))"},
		{"null without ?", domain, "d D", `exclude { when d == "B" when d is null } include { when d == "A" }`, "open-exclude(d is null)"},
		{"an empty list", domain, "d D", `exclude { when d in [] } include { when d is known }`, "dead-clause"},
		{"only the later twin", domain, "d D", `include { when d is known when d in ["B", "A"] }`, "redundant-clause"},
		{"no owners", "", "", all + "dual key", "same-owner"},
		{"one owner spelt twice", "", "", `exclude { owner "@Acme/x" } include { owner "acme/X " when true } dual key`, "same-owner"},
		{"two owners", "", "", `exclude { owner "@a" } include { owner "@b" when true } dual key`, ""},
		{"lookalikes", `domain D string { "UK", "uk", "U K", "é", "e\u0301" }`, "d D", "include { when d is known }", "lookalike-value lookalike-value lookalike-value"},
		{"waived lookalikes", `domain D string { "UK", "uk" }`, "d D", `include { when d is known } allow "lookalike-value" because "x"`, ""},
		{"no domain", "", "s string", `exclude { when s in ["a", "A"] } include { when s not in ["a", "A"] }`, "no-domain lookalike-value"},
		{"implicit include", domain, "d D", all, "implicit-include"},
		{"a waived warning", domain, "d D", all + `allow "implicit-include" because "x"`, ""},
		{"an idle waiver", "", "", all + `allow "no-domain" because "x"`, "unused"},
		{"unused declarations", domain + ` set S = [1]`, "", all, "unused unused"},
		{"a rule silent on null", "", "s string?", all + "rule r: length(s) > 4 else flag", "null-rule(s is null)"},
		{"a rule that says so", "", "s string?", all + "rule r: s is not null and length(s) > 4 else flag", ""},
		{"a rule that passes null", "", "s string? n int?", all + `rule r: s != "x" and coalesce(n, 0) >= 0 else flag`, ""},
		{"a rule after one on null", "", "s string?", all + "rule q: s is not null else flag rule r after q: length(s) > 4 else flag", ""},
		{"a rule that meets no null", "", "n int?", "exclude { when n is null } include { when n is not null } rule r: n > 0 else flag", ""},
	} {
		var got []string
		for _, f := range lintText(feedWith(c.declarations, c.columns, c.body)) {
			got = append(got, strings.TrimSuffix(string(f.Code)+"("+f.Where+")", "()"))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestFixesKeepTheLayout(t *testing.T) {
	for before, after := range map[string]string{
		`include { when d in ["A",] }`:                         `include { when d in ["A", "B",] }`,
		"include {\n    when d in S # why\n  }":                "include {\n    when d in S # why\n    when d == \"B\"\n  }",
		"include {\r\n\twhen d in [\"A\"] because \"x\"\r\n }": "include {\r\n\twhen d in [\"A\"] because \"x\"\r\n\twhen d == \"B\"\r\n }",
		"include # {\n  {\n  } exclude { when d == \"A\" }":    "include # {\n  {\n    when d == \"B\"\n  } exclude { when d == \"A\" }",
	} {
		const declarations = `domain D string { "A", "B" } set S = ["A"]`
		text := feedWith(declarations, "d D", before)
		if got := apply(text, withCode(lintText(text), finding.Gap)[0].Fixes[0]); got != feedWith(declarations, "d D", after) {
			t.Errorf("got\n%s\nwant\n%s", got, after)
		}
	}
}
