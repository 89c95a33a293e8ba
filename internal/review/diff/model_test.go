package diff

import (
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gatec/compiler"
)

// knownFields are those that diff compares, that follow from others, or that have no bearing on what a feed delivers.
var knownFields = map[string]string{
	"Feed": "Name Was Indexes Extent Broken Source Target Columns Private Computed Lookups Follows Key Modified Exclude Include Rules Tests " +
		"Deletes Incremental FromLog FullEvery SLA Journal DeletedWhen GuardPercent HeldGuardPercent DualKey AllowedGaps AllowedWarnings",
	"Source":        "Connection Table Zone CSV Totals AcceptsRowSecurity Pinned HasLock",
	"CSVOptions":    "Delimiter NullMarker DecimalMark Encoding",
	"Catalog":       "Engine Columns UniqueKeys FoldsNames",
	"CatalogColumn": "Name Type NotNull Collation Inexact",
	"Connection":    "Name Engine Default Dir Schemas",
	"SchemaMapping": "Name Variable",
	"Lookup":        "Name Table On Pinned",
	"Join":          "From FromColumn Column",
	"Follows":       "Parent On",
	"Column":        "Name Was Index Private From Lookup Computed Type Domain Nullable Format TypeEnd",
	"Domain":        "Name Type Values List CSV CSVColumn",
	"Literal":       "Text",
	"Half":          "Owner Clauses Implied Deployed",
	"Deployed":      "File View",
	"Clause":        "When Because",
	"Waiver":        "Code Because",
	"Rule":          "Name After Check Else",
	"Test":          "Name Rows",
	"TestRow":       "Values Expect Rules",
	"Deletes":       "Mode Of Within",
	"Target":        "Connection Table Was File",
	"FileTarget":    "Path Dir Layout",
	"Layout": "Format Gzip Delimiter NullMarker LineEnd Headings Headers Trailers Row " +
		"GroupBy GroupHeaders GroupTrailers HoldsFormulas EscapesFormulas HoldsUpdates",
	"Field": "Kind Column Text Type Heading Width AlignsRight Pad Implied Signed Format Words",
}

// A part of the model that diff does not compare would change without anyone's approval.
func TestEveryPartOfAFeedIsCompared(t *testing.T) {
	feed, seen := reflect.TypeFor[compiler.Feed](), map[reflect.Type]bool{}
	var visit func(part reflect.Type)
	visit = func(part reflect.Type) {
		for slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map}, part.Kind()) {
			part = part.Elem()
		}
		if part.Kind() != reflect.Struct || part.PkgPath() != feed.PkgPath() || seen[part] {
			return
		}
		seen[part] = true
		for field := range part.Fields() {
			if !field.IsExported() {
				continue
			}
			if field.Name != "Range" && !slices.Contains(strings.Fields(knownFields[part.Name()]), field.Name) {
				t.Errorf("compare %s.%s in options.go, columns.go, inputs.go or layout.go, then list it here", part.Name(), field.Name)
			}
			visit(field.Type)
		}
	}
	visit(feed)
}

func TestNoDriverIsImported(t *testing.T) {
	output, err := exec.Command("go", "list", "-deps").Output()
	if err != nil || !strings.Contains(string(output), "gatec/compiler") {
		t.Fatalf("%v: %s", err, output)
	}
	for _, forbidden := range []string{"internal/run/connector", "pgx", "go-sql-driver", "go-sqlite3", "trino-go-client"} {
		if strings.Contains(string(output), forbidden) {
			t.Errorf("diff imports %s", forbidden)
		}
	}
}
