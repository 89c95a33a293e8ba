package diff

import (
	"slices"
	"strings"

	"gatec/compiler"
)

// Approval says who must agree to a change under `dual key`.
type Approval struct {
	Approvers []string `json:"approvers"`
	// Needed is how many of them must: all, or one if the change only narrows.
	Needed int `json:"approvals_needed"`
	// Missing is nil until Approve has been called. It is then those who could still give an approval that is lacking.
	Missing []string `json:"missing_approvals,omitzero"`
	// Reasons say why, where the verdict does not.
	Reasons []Reason `json:"approval_reasons,omitempty"`
}

// Reason is a sentence that may name a feed.
type Reason struct {
	// text has %s in place of the feed.
	text, feed string
}

func (r Reason) describe(code func(string) string) string {
	return strings.Replace(r.text, "%s", code(r.feed), 1)
}

// MarshalText implements encoding.TextMarshaler.
func (r Reason) MarshalText() ([]byte, error) {
	return []byte(r.describe(func(name string) string { return name })), nil
}

func (f *Feed) differs() bool { return f.Verdict != Equivalent || f.needsBoth }

// letsNothingMoreOut reports whether it is shown that the feed delivers no row or value that it did not before.
func (f *Feed) letsNothingMoreOut() bool {
	return !f.needsBoth && (f.Verdict == Equivalent || f.Verdict == Neutral || f.Verdict == Narrows)
}

// findApprovers goes by the old version, since whoever makes the change writes the new one.
func (f *Feed) findApprovers(guards []*guard) {
	f.Approvers = []string{}
	if !f.differs() {
		return
	}
	if f.old.hasDualKey() {
		f.addOwners(f.old)
	}
	oneIsEnough := f.Verdict == Narrows && f.letsNothingMoreOut()
	for _, g := range guards {
		reason, concerned := g.reasonFor(f)
		if !concerned {
			continue
		}
		if f.addOwners(g.feeds[0].old) || oneIsEnough {
			f.Reasons = append(f.Reasons, reason)
		}
		oneIsEnough = false
	}
	if len(f.Approvers) == 0 && f.updated.hasDualKey() {
		f.addOwners(f.updated)
	}
	f.Needed = len(f.Approvers)
	if oneIsEnough {
		f.Needed = min(1, f.Needed)
	}
	if f.Needed > 0 {
		f.Reasons = append(f.Reasons, f.releases...)
	}
}

// addOwners reports whether any of them is new to the list.
func (f *Feed) addOwners(of version) (added bool) {
	for _, half := range []compiler.Half{of.Exclude, of.Include} {
		if half.OwnedBy(half.Owner) && !slices.ContainsFunc(f.Approvers, half.OwnedBy) {
			f.Approvers, added = append(f.Approvers, half.Owner), true
		}
	}
	return added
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
