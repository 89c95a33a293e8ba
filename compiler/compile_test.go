package compiler_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gatec/compiler"
	"gatec/compiler/value"
)

func compileFeed(t *testing.T, statements string) *compiler.Feed {
	t.Helper()
	project, findings := compiler.CompileText("test.gate", usual+"\n"+statements+"\n}")
	if len(findings) > 0 || project.Feeds[0].Broken {
		t.Fatalf("%s:\n%s", statements, summary(findings))
	}
	return project.Feeds[0]
}

func TestPredicatesAreCanonical(t *testing.T) {
	for written, want := range map[string]string{
		`5 < id`:                            `id > 5`,
		`id in [1, 01, -0, 1.0]`:            `id in [1, 0]`,
		`id < 1.5 or id >= -1.5`:            `id <= 1 or id >= -1`,
		`id < 99999999999999999999`:         `id <= 9223372036854775807`,
		`amount == 5`:                       `amount == 5.00`,
		`amount > 4.995 or amount < -4.995`: `amount >= 5.00 or amount <= -5.00`,
		`amount between -1000 and 1000`:     `amount between -999.99 and 999.99`,
		`amount >= 1000 or amount <= -1000`: `amount > 999.99 or amount < -999.99`,
		`amount > 999.991`:                  `amount > 999.99`,
		`at >= "2024-01-31T01:00+01:00"`:    `at >= "2024-01-31 00:00:00"`,
		`paid and not paid`:                 `paid == true and paid != true`,
		`name not starts with "a"`:          `not (name starts with "a")`,
		`ratio in [1, 2.50]`:                `ratio == 1 or ratio == 2.50`,
		`-id * 2 != length(trim(name))`:     `(0 - id) * 2 != length(trim(name))`,
		`coalesce(due, "2024-01-31") > day`: `coalesce(due, "2024-01-31") > day`,
		`length(name) between id and 8`:     `length(name) >= id and length(name) <= 8`,
	} {
		if got := compiler.Format(compileFeed(t, "rule r: "+written+" else flag").Rules[0].Check); got != want {
			t.Errorf("%s: got %s, want %s", written, got, want)
		}
	}
}

func TestArithmeticKinds(t *testing.T) {
	for written, want := range map[string]value.Kind{
		"id + 1": value.Int, "id / 2": value.Decimal, "id * 1.5": value.Decimal, "amount - ratio": value.Float, "coalesce(id, amount)": value.Decimal,
	} {
		if got := compiler.KindOf(compileFeed(t, "rule r: "+written+" > 0 else flag").Rules[0].Check.(*compiler.Comparison).Left); got != want {
			t.Errorf("%s: got %s, want %s", written, got, want)
		}
	}
}

func TestOptions(t *testing.T) {
	feed := compileFeed(t, `modified at, id  incremental  full every 1 week  journal deleted when name == "D"  sla 15 minutes
		guard 80 percent  dual key  deletes hard within 60 days of day  allow gap when id == 1 because "a"  allow "unused" because "b"
		rule c after b: true else fail  rule a: true else flag  rule b after a: true else quarantine
		test "t" { row id = "x", name = null, amount = 5 expect quarantined by type, b }`)
	var rules []string
	for _, rule := range feed.Rules {
		rules = append(rules, rule.Name+" "+rule.Else.String())
	}
	row := feed.Tests[0].Rows[0]
	got := fmt.Sprintln(len(feed.Modified), feed.Incremental, feed.FullEvery, feed.Journal, compiler.Format(feed.DeletedWhen), feed.SLA, feed.GuardPercent,
		feed.DualKey.Text(), feed.Deletes.Mode, feed.Deletes.Within, feed.Deletes.Of.Name, feed.AllowedGaps[0].Because, feed.AllowedWarnings[0].Code, rules,
		row.Values[feed.Column("id")], row.Values[feed.Column("name")], row.Values[feed.Column("amount")], row.Expect, row.Rules)
	const want = `2 true 168h0m0s true name == "D" 15m0s 80 dual key hard 1440h0m0s day a unused [a flag b quarantine c fail] {2 x} {0 } {1 5.00} quarantined [type b]` + "\n"
	if got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestSourceOptions(t *testing.T) {
	project, findings := compiler.CompileText("test.gate", strings.Replace(usual, "db: s", `db: a.s { timezone "Asia/Tokyo" delimiter ";" null "NA" decimal "," encoding "latin1" }`, 1)+"}")
	if len(findings) > 0 {
		t.Fatal(summary(findings))
	}
	source := project.Feeds[0].Source
	if _, offset := time.Unix(0, 0).In(source.Zone).Zone(); offset != 9*3600 || fmt.Sprint(source.Table, source.CSV) != "[a s] {; NA , latin1}" {
		t.Errorf("got %+v", source)
	}
}

func TestRunOrder(t *testing.T) {
	text := "connection db sqlite\n"
	for _, feed := range [][2]string{{"a", "c"}, {"b", ""}, {"c", "d"}, {"d", ""}} {
		rule := ""
		if feed[1] != "" {
			rule = "rule r: exists(id in " + feed[1] + ".id) else flag"
		}
		text += fmt.Sprintf("feed %s { source db: s target db: %[1]s columns { id int } key id %s }\n", feed[0], rule)
	}
	project, _ := compiler.CompileText("test.gate", text)
	names := func(feeds ...*compiler.Feed) (joined string) {
		for _, feed := range compiler.RunOrder(feeds) {
			joined += feed.Name
		}
		return joined
	}
	if all, some := names(project.Feeds...), names(project.Feeds[0], project.Feeds[3]); all != "dcab" || some != "da" {
		t.Errorf("got %s and %s", all, some)
	}
}

func TestPasswordsAreInNoText(t *testing.T) {
	for _, url := range []string{
		`"postgres://u:s3cret@h/d"`, `"postgres://u:1/s3cret@x@h/d"`, `"postgres://u:a\"s3cret@h"`, `"trino://h?accessToken=s3cret"`, `"host=h PASSWORD = s3cret"`,
		`"mysql://u:s3cret@h`, `postgres://u:s3cret@h`, `“postgres://u:s3cret@h”`, "`postgres://u:s3cret@h`", "\n\"postgres://u:s3cret@h\" 5",
	} {
		for _, head := range []string{"connection a postgres ", "connection a ", "conection a postgres ", "connection\na\npostgres "} {
			project, findings := compiler.CompileText("test.gate", head+url)
			if shown := summary(findings) + project.Files[0].Text; len(findings) == 0 || strings.Contains(shown, "s3cret") {
				t.Errorf("%s%s gives %s", head, url, shown)
			}
		}
	}
	if _, findings := compiler.CompileText("test.gate", `connection a postgres "postgres://h:5432/d?user=me@example.com"`); len(findings) > 0 {
		t.Error(summary(findings))
	}
}

func TestDomainLimit(t *testing.T) {
	for count, want := range map[int]int{compiler.MaxDomainValues: 0, compiler.MaxDomainValues + 1: 1} {
		if _, findings := compiler.CompileText("test.gate", "domain D string { "+values("v", count)+" }"); len(findings) != want {
			t.Errorf("%d values give %d findings", count, len(findings))
		}
	}
}
