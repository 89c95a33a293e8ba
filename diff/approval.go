package diff

import (
	"path"
	"slices"

	"gatec/compiler"
)

// Approval says who must agree to a change under `dual key`.
type Approval struct {
	Approvers []string `json:"approvers"`
	// Needed is how many of them must: all, or one if the change only narrows.
	Needed int `json:"approvals_needed"`
	// Missing is nil until Approve has been called. It is then those who could still give an approval that is lacking.
	Missing []string `json:"missing_approvals,omitzero"`
}

// guardedFeeds returns the old versions that have `dual key`.
func guardedFeeds(feeds []*Feed) (guarded []version) {
	for _, f := range feeds {
		if f.old.Feed != nil && f.old.DualKey != nil {
			guarded = append(guarded, f.old)
		}
	}
	return guarded
}

// findApprovers goes by the old version, since whoever makes the change writes the new one.
func (f *Feed) findApprovers(guarded []version) {
	f.Approvers = []string{}
	if f.Verdict == Equivalent {
		return
	}
	isGuarded := f.old.Feed != nil && f.old.DualKey != nil
	if isGuarded {
		f.addOwners(f.old)
	}
	onlyNarrows := f.Verdict == Narrows && !f.beyondNarrowing
	for _, neighbour := range guarded {
		if !onlyNarrows && f.getsAround(neighbour) {
			f.addOwners(neighbour)
		}
	}
	if len(f.Approvers) == 0 && f.updated.Feed != nil && f.updated.DualKey != nil {
		f.addOwners(f.updated)
	}
	if f.Needed = len(f.Approvers); onlyNarrows {
		f.Needed = min(1, f.Needed)
	}
}

func (f *Feed) addOwners(of version) {
	for _, half := range []compiler.Half{of.Exclude, of.Include} {
		if half.OwnedBy(half.Owner) && !slices.ContainsFunc(f.Approvers, half.OwnedBy) {
			f.Approvers = append(f.Approvers, half.Owner)
		}
	}
}

// getsAround reports whether the feed could now carry to a guarded feed's destination what that feed holds back: because
// it is new there, reads another source than before, or reads the guarded feed's own table.
func (f *Feed) getsAround(guarded version) bool {
	switch {
	case f.updated.Feed == nil || f.old.Feed == guarded.Feed || !sameDestination(f.updated, guarded):
		return false
	case f.old.Feed == nil || !sameDestination(f.old, guarded) || !sameSource(f.old, f.updated):
		return true
	default:
		return sameSource(f.updated, guarded) && f.Verdict != Neutral || f.old.address(f.old.Source.Connection) != f.updated.address(f.updated.Source.Connection)
	}
}

func sameSource(a, b version) bool {
	return sameConnection(a, b, a.Source.Connection, b.Source.Connection) && slices.Equal(a.Source.Table, b.Source.Table)
}

func sameDestination(a, b version) bool {
	folder := func(v version) string { return path.Dir(v.fromRoot(v.Target.File.Dir, v.Target.File.Path)) }
	return sameConnection(a, b, a.Target.Connection, b.Target.Connection) || a.Target.File != nil && b.Target.File != nil && folder(a) == folder(b)
}

// sameConnection also knows a second name for one default.
func sameConnection(a, b version, inA, inB *compiler.Connection) bool {
	return inA.Name == inB.Name || inA.Default != "" && a.address(inA) == b.address(inB)
}

// Approve notes who has approved, and reports whether that is enough for every feed.
func (r Report) Approve(names []string) (enough bool) {
	enough = true
	for _, f := range r.Feeds {
		f.Missing = slices.DeleteFunc(slices.Clone(f.Approvers), func(owner string) bool {
			return slices.ContainsFunc(names, compiler.Half{Owner: owner}.OwnedBy)
		})
		if len(f.Approvers)-len(f.Missing) >= f.Needed {
			f.Missing = []string{}
		} else {
			enough = false
		}
	}
	return enough
}
