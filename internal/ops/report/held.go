package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"iter"
	"strings"
	"time"

	"gatec/compiler"
	"gatec/internal/ops/held"
	"gatec/internal/render"
	"gatec/sqlgen"
)

// mostGroups is how many groups of a place have a row of the table. The smaller ones have a line of a folded list.
const mostGroups = 20

// heldGroup is a row of the table of held rows.
type heldGroup struct {
	Place                      badge
	What, Why, Who, Since, Age string
	Rows                       int64
	// Parent is the feed in which the decision is made, if that is another.
	Parent string
	// Line is the group as a line of the folded list, which is what the search reads. It is empty outside the trap.
	Line string
}

// smallGroups is a folded list. Its lines are in the page's buffer, as there may be millions.
type smallGroups struct {
	Place sqlgen.Place
	Count int64
	lines *io.SectionReader
	err   *error
}

// Lines gives each line with its line feed.
func (s smallGroups) Lines() iter.Seq[string] {
	return func(yield func(string) bool) {
		reader := bufio.NewReader(io.NewSectionReader(s.lines, 0, s.lines.Size()))
		for range s.Count {
			line, err := reader.ReadString('\n')
			*s.err = cmp.Or(*s.err, err)
			if err != nil || !yield(line) {
				return
			}
		}
	}
}

// addHeld describes every group of a place.
func (p *Page) addHeld(l *live, spec *compiler.Feed, listing held.Listing) error {
	start, shown := p.lines.Size(), int64(0)
	err := listing.Groups.Each(func(group held.Group) error {
		if group.Awaits == held.Drop {
			group.Values = nil // The rows are now excluded.
		}
		if shown == mostGroups {
			_, err := fmt.Fprintln(&p.lines, lineOf(group))
			return err
		}
		shown++
		l.Held = append(l.Held, heldGroupOf(spec, group, p.ReadAt))
		return nil
	})
	if more := listing.Groups.Count - shown; more > 0 {
		l.Small = append(l.Small, smallGroups{listing.Place, more, p.lines.Since(start), &p.linesErr})
	}
	return err
}

// subjects says what a group's rows have in common.
func subjects(group held.Group) (parts []string) {
	for _, cell := range group.Values {
		parts = append(parts, render.Brief(cell.Column)+": "+label(cell.Value))
	}
	if len(group.Rules) > 0 {
		parts = append(parts, render.Brief("rule: "+strings.Join(group.Rules, ", ")))
	}
	return parts
}

// lineOf has a tab after each subject.
func lineOf(group held.Group) string {
	return strings.Join(append(subjects(group), rowCount(group.Rows)+" since "+group.Since.Format(dateLayout)), "\t")
}

func heldGroupOf(spec *compiler.Feed, group held.Group, now time.Time) heldGroup {
	why, _, _ := strings.Cut(group.Why, "; see gatec ")
	h := heldGroup{
		Place: badge{"trap", "Trap"}, What: strings.Join(subjects(group), ", "), Why: render.Brief(why), Rows: group.Rows,
		Since: group.Since.Format(dateLayout), Age: ageOf(now.Sub(group.Since)), Line: lineOf(group),
	}
	switch group.Awaits {
	case held.Decision:
		h.Who = whoDecides(spec)
	case held.Parent:
		deciding := held.DecidingFeed(spec)
		h.Who, h.Parent = "It goes wherever its parent goes. "+whoDecides(deciding), render.Brief(deciding.Name)
	case held.Correction:
		h.Place, h.Who, h.Line = badge{"quarantine", "Quarantine"}, whoMends(spec), ""
	default:
		h.Who = "Nobody needs to: the next run sees to it."
	}
	return h
}

func ageOf(waited time.Duration) string {
	if waited < time.Minute {
		return "under a minute"
	}
	return render.Span(waited.Truncate(time.Minute))
}

func whoDecides(spec *compiler.Feed) string {
	source := render.Brief(cmp.Or(spec.Exclude.Owner, "The source’s team"))
	target := render.Brief(cmp.Or(spec.Include.Owner, "The target’s team"))
	if spec.DualKey != nil {
		return fmt.Sprintf("%s can let it in, if %s agrees. %[2]s can keep it out.", target, source)
	}
	return fmt.Sprintf("%s can let it in. %s can keep it out.", target, source)
}

func whoMends(spec *compiler.Feed) string {
	source := placeOf(spec.Source.Connection, spec.Source.Table)
	return fmt.Sprintf("%s can mend it at the source, in %s. The next run then loads it.",
		render.Brief(cmp.Or(spec.Exclude.Owner, "The source’s team")), source)
}

func rowCount(rows int64) string {
	if rows == 1 {
		return "1 row"
	}
	return number(rows) + " rows"
}
