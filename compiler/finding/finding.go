// Package finding describes what is wrong with a spec, as data that every output format shares.
package finding

import (
	"gatec/compiler/value"
	"gatec/lang"
)

// Severity says whether a finding stops a build.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Finding is one fault at one place.
type Finding struct {
	Code     Code
	Severity Severity
	// Feed is empty for a finding outside any feed.
	Feed    string
	Range   lang.Range
	Message string
	// Help says what to write instead.
	Help    string
	Related []Related
	// Where is a predicate, in the language, that describes the affected rows.
	Where string
	// Example is one affected row.
	Example []Cell
	Fixes   []Fix
}

// Related is another place that takes part in a finding.
type Related struct {
	Range   lang.Range
	Message string
}

// Cell is one column of an example row.
type Cell struct {
	Column string
	Type   value.Type
	Value  value.Value
}

// Fix is one way to mend a finding.
type Fix struct {
	Title string
	Edits []Edit
}

// Edit replaces the text of a range.
type Edit = lang.Edit

// Code names a kind of finding. Users' scripts and waivers depend on these names.
type Code string

// The codes of errors.
const (
	Syntax        Code = "syntax"
	Type          Code = "type"
	Undefined     Code = "undefined"
	Duplicate     Code = "duplicate"
	RuleCycle     Code = "rule-cycle"
	Secret        Code = "secret"
	UnknownValue  Code = "unknown-value"
	Gap           Code = "gap"
	Overlap       Code = "overlap"
	OpenExclude   Code = "open-exclude"
	OpenInclude   Code = "open-include"
	SameOwner     Code = "same-owner"
	TooComplex    Code = "too-complex"
	Drifted       Code = "drifted"
	Unproved      Code = "unproved"
	Unsupported   Code = "unsupported"
	MissingColumn Code = "missing-column"
	SourceType    Code = "source-type"
)

// The codes of warnings.
const (
	DeadClause      Code = "dead-clause"
	RedundantClause Code = "redundant-clause"
	LookalikeValue  Code = "lookalike-value"
	NullRule        Code = "null-rule"
	Unused          Code = "unused"
	NoDomain        Code = "no-domain"
	ImplicitInclude Code = "implicit-include"
	Unpinned        Code = "unpinned"
	NarrowType      Code = "narrow-type"
	DroppedNull     Code = "dropped-null"
)
