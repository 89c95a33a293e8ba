package diff

import (
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/compiler/prove"
	"gatec/lang"
)

// ruleText writes what follows a rule's name, or nothing for nil.
func ruleText(rule *compiler.Rule) string {
	if rule == nil {
		return ""
	}
	var after []string
	for _, earlier := range rule.After {
		after = append(after, lang.QuoteName(earlier.Name))
	}
	slices.Sort(after)
	return textIf(after != nil, "after "+strings.Join(after, ", ")+": ") + prove.Format(rule.Check) + " else " + rule.Else.String()
}

// rulePairs returns the old and new version of each rule that reads differently. One of the two may be nil.
func rulePairs(old, updated *compiler.Feed) (pairs [][2]*compiler.Rule) {
	unmatched := map[string]*compiler.Rule{}
	for _, rule := range old.Rules {
		unmatched[rule.Name] = rule
	}
	for _, rule := range updated.Rules {
		if before := unmatched[rule.Name]; ruleText(before) != ruleText(rule) {
			pairs = append(pairs, [2]*compiler.Rule{before, rule})
		}
		delete(unmatched, rule.Name)
	}
	for _, rule := range old.Rules {
		if unmatched[rule.Name] != nil {
			pairs = append(pairs, [2]*compiler.Rule{rule, nil})
		}
	}
	return pairs
}

func (f *Feed) compareRules() {
	old, updated := f.old.Feed, f.updated.Feed
	pairs := rulePairs(old, updated)
	if pairs == nil {
		return
	}
	var predicates []compiler.Predicate
	for _, rule := range slices.Concat(old.Rules, updated.Rules) {
		predicates = append(predicates, rule.Check)
	}
	space := prove.NewSpaceOf(predicates, old, updated)
	// Rules meet only known rows. What one version alone knows shows as a move or a changed column.
	known := space.And(space.Known(old), space.Known(updated))
	c := ruleComparison{space: space, given: known, broken: map[*compiler.Rule]*prove.Rows{}}
	c.add(old.Rules)
	c.add(updated.Rules)
	// The verdict comes from the rules as a whole, so that renaming or splitting one changes nothing.
	overall := c.effect(old.Rules, updated.Rules)
	for _, pair := range pairs {
		before, after := pair[0], pair[1]
		effect := c.effect(present(before), present(after))
		if effect == Equivalent && before != nil && after != nil && !space.Exhausted() {
			continue
		}
		if effect == Equivalent || overall.with(effect) != overall {
			effect = Neutral
		}
		f.note(Change{Subject: "rule " + present(before, after)[0].Name, Effect: effect, Old: ruleText(before), New: ruleText(after)})
	}
	if f.Verdict = f.Verdict.with(overall); space.Exhausted() {
		f.note(Change{Subject: "rules", Effect: Mixed, Note: "too complex to compare"})
	}
}

func present(rules ...*compiler.Rule) []*compiler.Rule {
	return slices.DeleteFunc(rules, func(rule *compiler.Rule) bool { return rule == nil })
}

type ruleComparison struct {
	space *prove.Space
	given *prove.Rows
	// broken has the rows on which a rule is checked and does not hold.
	broken map[*compiler.Rule]*prove.Rows
}

func (c ruleComparison) add(rules []*compiler.Rule) {
	holds := map[*compiler.Rule]*prove.Rows{}
	for _, rule := range rules {
		holds[rule] = c.space.Of(rule.Check)
		// Each earlier rule counts once, however many ways lead to it.
		var earlier []*prove.Rows
		seen := map[*compiler.Rule]bool{}
		for queue := slices.Clone(rule.After); len(queue) > 0; queue = queue[1:] {
			if !seen[queue[0]] {
				seen[queue[0]], earlier, queue = true, append(earlier, holds[queue[0]]), append(queue, queue[0].After...)
			}
		}
		c.broken[rule] = c.space.Minus(c.space.And(earlier...), holds[rule])
	}
}

// effect compares two lists of rules by the rows that they at least flag, at least quarantine, and fail.
func (c ruleComparison) effect(old, updated []*compiler.Rule) Verdict {
	effect := Equivalent
	for action := compiler.Flag; action <= compiler.Fail; action++ {
		before, after := c.caught(old, action), c.caught(updated, action)
		if c.space.Any(c.space.Minus(before, after)) {
			effect = effect.with(Widens)
		}
		if c.space.Any(c.space.Minus(after, before)) {
			effect = effect.with(Narrows)
		}
	}
	return effect
}

func (c ruleComparison) caught(rules []*compiler.Rule, least compiler.Action) *prove.Rows {
	var broken []*prove.Rows
	for _, rule := range rules {
		if rule.Else >= least {
			broken = append(broken, c.broken[rule])
		}
	}
	return c.space.And(c.given, c.space.Or(broken...))
}

// followUniques notes that fewer rows may let others out: those that a `unique` rule held back for clashing with them.
func (f *Feed) followUniques() {
	if f.Verdict != Narrows {
		return
	}
	for _, rule := range f.updated.Rules {
		isUnique := compiler.HasTerm[*compiler.Unique](rule.Check)
		if isUnique && rule.Else == compiler.Quarantine && slices.ContainsFunc(f.old.Rules, func(old *compiler.Rule) bool { return ruleText(old) == ruleText(rule) }) {
			f.noteForBoth(Change{Subject: "rule " + rule.Name, Effect: Neutral, Note: "a row that clashed only with rows that no longer load will load"})
		}
	}
}

// followLookups passes on a change in the feed that an `exists` rule reads: more rows there let more rows through here.
func (f *Feed) followLookups(byName map[string]*Feed, followed map[*Feed]bool) {
	if followed[f] || f.old.Feed == nil || f.updated.Feed == nil {
		return
	}
	followed[f] = true
	for _, rule := range f.updated.Rules {
		// Under a `not`, or for a rule that others come after, the effect may be the opposite.
		direct := !slices.ContainsFunc(f.updated.Rules, func(other *compiler.Rule) bool { return slices.Contains(other.After, rule) })
		var parents []*Feed
		compiler.Walk(rule.Check, func(term compiler.Predicate) {
			switch term := term.(type) {
			case *compiler.Exists:
				parents = append(parents, byName[term.Feed.Name])
			case *compiler.Not:
				_, aboutNull := term.Term.(*compiler.IsNull)
				direct = direct && aboutNull
			}
		})
		for _, parent := range parents {
			parent.followLookups(byName, followed)
			if effect := parent.Verdict; effect == Widens || effect == Narrows || effect == Mixed {
				if !direct {
					effect = Mixed
				}
				f.note(Change{Subject: "rule " + rule.Name, Effect: effect, Note: "it reads feed " + parent.Name + ", whose rows change"})
			}
		}
	}
}
