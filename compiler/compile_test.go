package compiler_test

import (
	"testing"

	"gatec/compiler"
)

func TestLoadExample(t *testing.T) {
	project, findings, err := compiler.Load("testdata/invoices.gate")
	if err != nil || len(findings) > 0 {
		t.Fatalf("Load: %v, %+v", err, findings)
	}
	feed := project.Feeds[0]
	if feed.Broken || len(feed.Columns) != 6 || len(feed.Rules) != 3 || len(feed.Tests) != 1 || feed.Include.Owner != "@acme/finance" {
		t.Errorf("got %+v", feed)
	}
}
