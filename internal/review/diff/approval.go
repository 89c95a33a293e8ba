package diff

import (
	"slices"

	"gatec/compiler"
	"gatec/sqlgen"
)

// Approval says who must agree to a change under `dual key`.
type Approval struct {
	Approvers []string `json:"approvers"`
	// Needed is how many of them must: all, or one if the change only narrows.
	Needed int `json:"approvals_needed"`
	// Missing is nil until Approve has been called. It is then those who could still give an approval that is lacking.
	Missing []string `json:"missing_approvals,omitzero"`
}

// guard is a feed whose old version has `dual key`.
type guard struct {
	*Feed
	// suppliers are the feeds whose rows it reads, as its source or in a rule, and those that they read.
	suppliers map[*Feed]bool
}

func (v version) hasDualKey() bool { return v.Feed != nil && v.DualKey != nil }

func findGuards(feeds []*Feed, byName map[string]*Feed) (guards []guard) {
	if !slices.ContainsFunc(feeds, func(f *Feed) bool { return f.old.hasDualKey() }) {
		return nil
	}
	byTarget := map[string][]*Feed{}
	for _, f := range feeds {
		if f.was, f.is = f.old.route(), f.updated.route(); f.updated.Feed != nil {
			byTarget[f.is.target.name] = append(byTarget[f.is.target.name], f)
		}
	}
	var follow func(f *Feed, suppliers map[*Feed]bool)
	follow = func(f *Feed, suppliers map[*Feed]bool) {
		if suppliers[f] || f.updated.Feed == nil {
			return
		}
		suppliers[f] = true
		for _, parent := range sqlgen.Parents(f.updated.Feed) {
			follow(byName[parent.Name], suppliers)
		}
		for _, upstream := range byTarget[f.is.source.name] {
			if upstream.is.target.mayBe(f.is.source) {
				follow(upstream, suppliers)
			}
		}
	}
	for _, f := range feeds {
		if f.old.hasDualKey() {
			guards = append(guards, guard{f, map[*Feed]bool{}})
			follow(f, guards[len(guards)-1].suppliers)
		}
	}
	return guards
}

// findApprovers goes by the old version, since whoever makes the change writes the new one.
func (f *Feed) findApprovers(guards []guard) {
	f.Approvers = []string{}
	if f.Verdict == Equivalent && !f.beyondNarrowing {
		return
	}
	if f.old.hasDualKey() {
		f.addOwners(f.old)
	}
	onlyNarrows := f.Verdict == Narrows && !f.beyondNarrowing
	if harmless := onlyNarrows || f.Verdict == Neutral && !f.beyondNarrowing || f.Verdict == Removed; !harmless {
		for _, g := range guards {
			if g.Feed != f && (g.suppliers[f] || f.getsAround(g.was)) {
				f.addOwners(g.old)
			}
		}
	}
	if len(f.Approvers) == 0 && f.updated.hasDualKey() {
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
func (f *Feed) getsAround(guarded route) bool {
	switch isOn, isWithin := f.is.target.database.mayBe(guarded.target.database), f.is.writesWithin(guarded); {
	case !isOn && !isWithin:
		return false
	case f.old.Feed == nil, isOn && f.was.target.database != f.is.target.database, isWithin && f.was.folder != f.is.folder:
		return true
	default:
		return f.is.source.mayBe(guarded.source) || f.was.source != f.is.source || !slices.Equal(f.old.Source.Table, f.updated.Source.Table)
	}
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
