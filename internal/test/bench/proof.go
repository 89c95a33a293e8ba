package main

import (
	"context"
	"fmt"
	"strings"
)

func proveAlike(shape proofShape) preparer { return prove(shape, shape) }

// prove has gatec lint a feed of one shape, and z3 rule out a gap and an overlap in a feed of another.
func prove(forGatec, forZ3 proofShape) preparer {
	return func(ctx context.Context, w *workspace) (contest, error) {
		ours, theirs := forGatec, forZ3
		ours.clauses, theirs.clauses = w.size(ours.clauses), w.size(theirs.clauses)
		sound, faulty := ours.halves(w.random())
		peerSound, peerFaulty := theirs.halves(w.random())
		name := "z3"
		if ours != theirs {
			name += " on " + count(theirs.clauses, "clause")
		}
		return contest{
				work:  "prove " + ours.String(),
				gatec: gatecLint(ctx, w, "gap"),
				peer: entrant{
					name:     name,
					commands: []command{w.in("z3", "z3", "gap.smt2"), w.in("z3", "z3", "overlap.smt2")},
					check: func(stdout string) error {
						return expect("answers", strings.Join(strings.Fields(stdout), " "), "unsat unsat")
					},
					control: func() error {
						stdout, err := w.in("z3", "z3", "faulty.smt2").output(ctx)
						if err != nil {
							return err
						}
						return expect("answer", strings.TrimSpace(stdout), "sat")
					},
				},
			}, w.write(map[string]files{
				"gate": {"project.gate": ours.spec(sound)}, "gate-faulty": {"project.gate": ours.spec(faulty)},
				"z3": {
					"gap.smt2": theirs.query(peerSound, "(not %s)"), "overlap.smt2": theirs.query(peerSound, "%s"),
					"faulty.smt2": theirs.query(peerFaulty, "(not %s)"),
				},
			})
	}
}

// driftClauses tabulates one large feed. Its control is the same feed with a gap.
func driftClauses(shape proofShape) preparer {
	return func(ctx context.Context, w *workspace) (contest, error) {
		sized := shape
		sized.clauses = w.size(shape.clauses)
		sound, faulty := sized.halves(w.random())
		failing := w.in("gate-faulty", w.gatec, "drift")
		failing.exit = 1
		gatec := entrant{name: "gatec", commands: []command{w.in("gate", w.gatec, "drift")}, control: func() error {
			_, err := failing.output(ctx)
			return err
		}}
		return contest{work: "drift of " + sized.String(), gatec: gatec}, w.write(map[string]files{
			"gate":        {"project.gate": sized.spec(sound)},
			"gate-faulty": {"project.gate": sized.spec(faulty)},
		})
	}
}

func (s proofShape) String() string {
	switch {
	case s.nested:
		return fmt.Sprintf("%s a side under nested `or` and `not`, %d int columns", count(s.clauses, "case"), s.columns)
	case s.ranges:
		return fmt.Sprintf("%s a side, ranges of %d int columns", count(s.clauses, "clause"), s.columns)
	default:
		return fmt.Sprintf("%s a side, %d columns of %d values", count(s.clauses, "clause"), s.columns, s.values)
	}
}

func (s proofShape) spec(both halves) string {
	var text strings.Builder
	text.WriteString("connection a sqlite\n")
	columnType := "int"
	if !s.ranges {
		columnType = "D"
		fmt.Fprintf(&text, "domain D string { %s }\n", quoted(numbered("v", s.values), `"`))
	}
	text.WriteString("feed t {\n  source a: s\n  target a: t\n  columns { id int")
	for column := range s.columns {
		fmt.Fprintf(&text, " c%d %s", column, columnType)
	}
	text.WriteString(" }\n  key id\n")
	for side, name := range []string{"exclude", "include"} {
		fmt.Fprintf(&text, "  %s {\n", name)
		for _, clause := range both[side] {
			fmt.Fprintf(&text, "    when %s\n", clause.gate)
		}
		text.WriteString("  }\n")
	}
	return text.String() + "}\n"
}

// query asks z3 for a row of which claim holds for both halves.
func (s proofShape) query(both halves, claim string) string {
	var text strings.Builder
	for column := range s.columns {
		if s.ranges {
			fmt.Fprintf(&text, "(declare-const c%d Int)\n", column)
			continue
		}
		members := strings.Join(numbered(fmt.Sprintf("v%d_", column), s.values), ") (")
		fmt.Fprintf(&text, "(declare-datatypes ((E%d 0)) (((%s))))(declare-const c%[1]d E%[1]d)\n", column, members)
	}
	for _, half := range both {
		fmt.Fprintf(&text, "(assert "+claim+")\n", join("or", half...).smt)
	}
	return text.String() + "(check-sat)\n"
}
