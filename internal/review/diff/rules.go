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
	return textIf(after != nil, "after "+strings.Join(after, ", ")+": ") + compiler.Format(rule.Check) + " else " + rule.Else.String()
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
	space := &proof{Space: prove.NewSpaceOf(predicates, old, updated)}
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
		if effect == Equivalent && before != nil && after != nil && !space.unproved {
			continue
		}
		if effect == Equivalent || overall.with(effect) != overall {
			effect = Neutral
		}
		subject := "rule " + present(before, after)[0].Name
		f.note(Change{Subject: subject, Effect: effect, Old: ruleText(before), New: ruleText(after), rule: after})
	}
	f.Verdict, f.rows = f.Verdict.with(overall), f.rows.with(overall)
	newlyHeld := space.Minus(c.caught(updated.Rules, compiler.Quarantine), c.caught(old.Rules, compiler.Quarantine))
	f.Quarantine = space.has(space.Minus(newlyHeld, c.caught(updated.Rules, compiler.Fail)))
	if space.unproved {
		f.note(Change{Subject: "rules", Effect: Mixed, Note: "too complex to compare"})
	}
}

func present(rules ...*compiler.Rule) []*compiler.Rule {
	return slices.DeleteFunc(rules, func(rule *compiler.Rule) bool { return rule == nil })
}

type ruleComparison struct {
	space *proof
	given *prove.Rows
	// broken has the rows on which a rule is checked and does not hold.
	broken map[*compiler.Rule]*prove.Rows
}

func (c ruleComparison) add(rules []*compiler.Rule) {
	holds := map[*compiler.Rule]*prove.Rows{}
	for _, rule := range rules {
		holds[rule] = c.space.Of(rule.Check)
		var earlier []*prove.Rows
		for _, predecessor := range predecessors(rule) {
			earlier = append(earlier, holds[predecessor])
		}
		c.broken[rule] = c.space.Minus(c.space.And(earlier...), holds[rule])
	}
}

// predecessors returns the rules that must hold for one to be checked. Each counts once, however many ways lead to it.
func predecessors(rule *compiler.Rule) (rules []*compiler.Rule) {
	seen := map[*compiler.Rule]bool{}
	for queue := slices.Clone(rule.After); len(queue) > 0; queue = queue[1:] {
		if next := queue[0]; !seen[next] {
			seen[next], rules, queue = true, append(rules, next), append(queue, next.After...)
		}
	}
	return rules
}

// effect compares two lists of rules by the rows that they at least flag, at least quarantine, and fail.
func (c ruleComparison) effect(old, updated []*compiler.Rule) Verdict {
	effect := Equivalent
	for action := compiler.Flag; action <= compiler.Fail; action++ {
		before, after := c.caught(old, action), c.caught(updated, action)
		if c.space.has(c.space.Minus(before, after)) {
			effect = effect.with(Widens)
		}
		if c.space.has(c.space.Minus(after, before)) {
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
