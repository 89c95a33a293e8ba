package sqlgen

import "gatec/compiler"

// grantKeeper is a dialect whose views lose their grants when they are dropped.
type grantKeeper interface {
	// keepGrants gives what to run before and after a view is made anew, in the same transaction.
	keepGrants(view compiler.Table) (before, after string)
}

// KeepGrants surrounds steps that drop the view and make it again, so that the same users can read it afterwards.
func (t *Target) KeepGrants(steps []Step) []Step {
	keeper, ok := t.d.(grantKeeper)
	if !ok {
		return steps
	}
	before, after := keeper.keepGrants(t.View())
	return append(append([]Step{step("", before)}, steps...), step("", after))
}
