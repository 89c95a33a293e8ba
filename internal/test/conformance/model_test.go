package conformance

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"gatec/compiler"
	"gatec/compiler/prove"
	"gatec/compiler/value"
	"gatec/internal/run/runner"
	"gatec/internal/run/store"
)

// model is what docs/runs.md says of a run, one row at a time. It always reads the whole source, because an
// incremental run must end as a full one does.
type model struct {
	feed *compiler.Feed
	// seesBothHalves is unset for load.sql, which cannot tell an excluded row from an absent one.
	seesBothHalves bool

	stored map[string]storedRow
	held   []heldRow
}

type storedRow struct {
	cells  row
	flags  []string
	isLive bool
}

type heldRow struct {
	cells row
	// rules is nil in the trap.
	rules []string
}

func pick(cells row, columns []*compiler.Column) row {
	return each(columns, func(c *compiler.Column) value.Value { return cells[c.Index] })
}

func allValid(cells row) bool {
	return !slices.ContainsFunc(cells, func(cell value.Value) bool { return cell.State != value.Valid })
}

// key is empty if a part of it is null or a misfit.
func (m *model) key(cells row) string {
	if key := pick(cells, m.feed.Key); allValid(key) {
		return show(key)
	}
	return ""
}

func (m *model) hasTime(cells row) bool { return allValid(pick(cells, m.feed.Modified)) }

// isNewer compares as far as both rows have times.
func (m *model) isNewer(a, b row) bool {
	for _, c := range m.feed.Modified {
		first, second := a[c.Index], b[c.Index]
		if first.State != value.Valid || second.State != value.Valid {
			return false
		}
		order := strings.Compare(first.Text, second.Text)
		if c.Type.Kind == value.Int {
			order = cmp.Or(len(first.Text)-len(second.Text), order)
		}
		if order != 0 {
			return order > 0
		}
	}
	return false
}

func (m *model) isMarker(cells row) bool {
	return m.feed.DeletedWhen != nil && prove.Holds(m.feed.DeletedWhen, cells)
}

func (m *model) isExcluded(cells row) bool {
	return prove.FirstMatch(m.feed.Exclude.Clauses, cells) != nil
}

func (m *model) isIncluded(cells row) bool {
	return prove.FirstMatch(m.feed.Include.Clauses, cells) != nil && prove.UnknownColumns(m.feed, cells) == nil
}

func (m *model) absenceDeletes(cells row) bool {
	deletes := m.feed.Deletes
	if deletes.Mode == compiler.IgnoreDeletes || m.feed.DeletedWhen != nil {
		return false
	}
	if deletes.Of == nil {
		return true
	}
	moment, isTime := value.ParseTime(cells[deletes.Of.Index].Text)
	return isTime && time.Since(moment) < deletes.Within
}

// candidate is a row to judge: one that the source sent, or else a held copy.
type candidate struct {
	cells  row
	isCopy bool
}

// lastVersions drops from a journal the versions that a newer one replaces, and repeats.
func (m *model) lastVersions(versions []candidate) (last []candidate) {
	if !m.feed.Journal {
		return versions
	}
	for _, c := range versions {
		isReplaced := m.key(c.cells) != "" && m.hasTime(c.cells) && slices.ContainsFunc(versions, func(other candidate) bool {
			return m.key(other.cells) == m.key(c.cells) && m.hasTime(other.cells) && m.isNewer(other.cells, c.cells)
		})
		if !isReplaced && !slices.ContainsFunc(last, func(kept candidate) bool { return slices.Equal(kept.cells, c.cells) }) {
			last = append(last, c)
		}
	}
	return last
}

// extract gives the rows that pass the source's gate, and the keys of those that do not.
func (m *model) extract(source []row) (sent []candidate, excluded map[string]bool) {
	excluded = map[string]bool{}
	for _, c := range m.lastVersions(each(source, func(cells row) candidate { return candidate{cells: cells} })) {
		switch {
		case m.isMarker(c.cells):
			marker := make(row, len(c.cells))
			for _, column := range slices.Concat(m.feed.Key, m.feed.Modified, prove.Columns(m.feed.DeletedWhen)) {
				marker[column.Index] = c.cells[column.Index]
			}
			sent = append(sent, candidate{cells: marker})
		case m.isExcluded(c.cells):
			excluded[m.key(c.cells)] = m.seesBothHalves
		default:
			sent = append(sent, c)
		}
	}
	return sent, excluded
}

// heldCopies gives the held rows that nothing at the source replaces or deletes. It notes those that are now excluded.
func (m *model) heldCopies(sent []candidate, excluded map[string]bool) (copies []candidate) {
	excludedAtSource := maps.Clone(excluded)
	for _, h := range m.held {
		key := m.key(h.cells)
		isReplaced := slices.ContainsFunc(sent, func(c candidate) bool {
			if key == "" {
				return slices.Equal(c.cells, h.cells)
			}
			return m.key(c.cells) == key && (m.feed.DeletedWhen == nil || !m.isNewer(h.cells, c.cells))
		})
		isRepeat := key == "" && slices.ContainsFunc(copies, func(c candidate) bool { return slices.Equal(c.cells, h.cells) })
		switch {
		case isReplaced, isRepeat, m.absenceDeletes(h.cells), key != "" && excludedAtSource[key]:
		case m.seesBothHalves && !m.isMarker(h.cells) && m.isExcluded(h.cells):
			excluded[key] = true
		default:
			copies = append(copies, candidate{h.cells, true})
		}
	}
	return copies
}

func (m *model) faults(cells row, batch []candidate) []string {
	tested := cells
	if m.isMarker(cells) {
		tested = slices.Repeat(row{value.Of("")}, len(cells))
		for _, c := range slices.Concat(m.feed.Key, m.feed.Modified) {
			tested[c.Index] = cells[c.Index]
		}
	}
	faults, copies := builtInFaults(m.feed, tested), 0
	for _, other := range batch {
		if m.key(cells) != "" && m.key(other.cells) == m.key(cells) && (!m.feed.Journal || m.hasTime(cells) && m.hasTime(other.cells)) {
			copies++
		}
	}
	if copies > 1 {
		faults = append(faults, "duplicate-key")
	}
	return faults
}

// broken lists the rules that a row breaks, and gives the strictest of their actions.
func (m *model) broken(cells row) (rules []string, action compiler.Action) {
	for _, rule := range m.feed.Rules {
		if !prove.Holds(rule.Check, cells) {
			rules, action = append(rules, rule.Name), max(action, rule.Else)
		}
	}
	return rules, action
}

// modelBatch is a run under way.
type modelBatch struct {
	before, after *model
	options       runner.Options
	counts        store.Batch
	// These are sets of keys.
	seen, written, accepted, hasHeldVersion, marked map[string]bool
}

// run gives the model after a batch, or itself if the guard refuses the batch.
func (m *model) run(source []row, options runner.Options) (after *model, counts store.Batch) {
	b := modelBatch{
		before: m, after: &model{feed: m.feed, seesBothHalves: m.seesBothHalves, stored: maps.Clone(m.stored)}, options: options,
		seen: map[string]bool{}, written: map[string]bool{}, accepted: map[string]bool{}, hasHeldVersion: map[string]bool{}, marked: map[string]bool{},
	}
	sent, excluded := m.extract(source)
	batch := m.lastVersions(append(sent, m.heldCopies(sent, excluded)...))
	for _, c := range batch {
		b.judge(c, m.faults(c.cells, batch))
	}
	var live int64
	for key, old := range m.stored {
		if old.isLive {
			live++
			b.settle(key, excluded[key])
		}
	}
	if deleted := b.counts.Deleted; !options.AllowDeletes && deleted > 0 && (deleted == live || deleted > 10 && deleted*100 > live*int64(m.feed.GuardPercent)) {
		return m, store.Batch{Error: "would retire " + strconv.FormatInt(deleted, 10) + " of " + strconv.FormatInt(live, 10)}
	}
	return b.after, b.counts
}

func (b *modelBatch) judge(c candidate, faults []string) {
	m, key := b.before, b.before.key(c.cells)
	count := func(counter *int64) {
		if !c.isCopy {
			*counter++
		}
	}
	old, isStored := m.stored[key]
	isBehind := isStored && (old.isLive || m.feed.DeletedWhen != nil) && m.isNewer(old.cells, c.cells) && !b.options.AcceptStale
	hold := func(counter, total *int64, rules []string) {
		count(counter)
		*total++
		b.after.held = append(b.after.held, heldRow{c.cells, rules})
		b.hasHeldVersion[key] = b.hasHeldVersion[key] || !isBehind && (!m.feed.Journal || m.hasTime(c.cells))
	}
	count(&b.counts.Extracted)
	b.seen[key] = true
	switch broken, action := m.broken(c.cells); {
	case faults != nil:
		hold(&b.counts.Quarantined, &b.counts.InQuarantine, faults)
	case m.isMarker(c.cells) && !old.isLive:
		count(&b.counts.Unchanged)
	case m.isMarker(c.cells) && !isBehind:
		old.cells = slices.Clone(old.cells)
		for _, column := range m.feed.Modified {
			old.cells[column.Index] = c.cells[column.Index]
		}
		b.after.stored[key], b.marked[key] = old, true
	case m.isMarker(c.cells):
		b.counts.Stale++
	case !m.isIncluded(c.cells):
		hold(&b.counts.Trapped, &b.counts.InTrap, nil)
	case action == compiler.Quarantine:
		hold(&b.counts.Quarantined, &b.counts.InQuarantine, broken)
	case isBehind && (m.isIncluded(old.cells) || m.feed.DeletedWhen != nil):
		b.counts.Stale++
	default:
		b.after.stored[key], b.accepted[key] = storedRow{c.cells, broken, true}, true
		switch b.written[key] = !old.isLive || !slices.Equal(old.cells, c.cells); {
		case !old.isLive:
			count(&b.counts.Inserted)
		case b.written[key]:
			count(&b.counts.Updated)
		default:
			count(&b.counts.Unchanged)
		}
		if broken != nil {
			count(&b.counts.Flagged)
		}
		wasHeld := slices.ContainsFunc(m.held, func(h heldRow) bool { return m.key(h.cells) == key })
		if wasHeld && (b.written[key] || slices.Contains(old.flags, "held")) {
			b.counts.Released++
		}
	}
}

// settle decides what becomes of a row that was live before the batch.
func (b *modelBatch) settle(key string, isExcluded bool) {
	m, stored := b.before, b.after.stored[key]
	isGone := !b.seen[key] && (isExcluded || m.absenceDeletes(stored.cells))
	switch {
	case b.marked[key], isGone, !m.isIncluded(stored.cells):
		b.counts.Deleted++
		if stored.isLive = false; m.feed.Deletes.Mode == compiler.HardDeletes {
			delete(b.after.stored, key)
			return
		}
	case !b.accepted[key]:
		stored.flags = slices.DeleteFunc(slices.Clone(stored.flags), func(flag string) bool { return flag == "held" })
		if b.hasHeldVersion[key] {
			stored.flags = append(stored.flags, "held")
		}
	}
	b.after.stored[key] = stored
}

// tables shows the model as a rig shows its target.
func (m *model) tables() (live, trap, quarantine []string) {
	for _, stored := range m.stored {
		if stored.isLive {
			live = append(live, withRules(stored.cells, strings.Join(stored.flags, ",")))
		}
	}
	for _, h := range m.held {
		if h.rules == nil {
			trap = append(trap, show(h.cells))
		} else {
			quarantine = append(quarantine, withRules(h.cells, strings.Join(h.rules, ",")))
		}
	}
	return live, trap, quarantine
}
