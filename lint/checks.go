package lint

import "gatec/compiler/finding"

// check looks for one kind of finding in a feed. Its severity, summary and help are those of code.Kind().
// No check changes what another sees: what several need is worked out by a method of pass, once.
type check struct {
	code finding.Code
	// run reports findings with pass.report, which gives them the code.
	run func(*pass)
}

// checks run in this order. They share one budget for proofs, so those that need none come first,
// and errors come before warnings.
var checks = []check{
	{finding.SameOwner, checkOwners},
	{finding.MissingColumn, checkMissingColumns},
	{finding.SourceType, checkSourceTypes},
	{finding.Unpinned, checkUnpinned},
	{finding.NarrowType, checkNarrowTypes},
	{finding.NoDomain, checkDomainless},
	{finding.ImplicitInclude, checkImplicitInclude},
	{finding.LookalikeValue, checkLookalikeConstants},
	{finding.Unused, checkUnusedInputs},
	{finding.NullRule, checkNullRules},
	{finding.Overlap, checkOverlap},
	{finding.Gap, checkGap},
	{finding.OpenExclude, checkOpenExclude},
	{finding.OpenInclude, checkOpenInclude},
	{finding.DeadClause, checkDead},
	{finding.RedundantClause, checkRedundant},
	{finding.Unused, checkAllowedGaps},
}
