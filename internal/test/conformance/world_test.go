package conformance

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"gatec/compiler/value"
)

// world is a source and a spec that change at random.
type world struct {
	random *rand.Rand

	// These stay as they are.
	deletes                                            string
	isIncremental, isJournal, hasMarkers               bool
	hasModified, hasTieBreaker, hasRegion, hasKeyIndex bool
	types                                              typing

	// halves says of each known land whether it is excluded, included or, if empty, still to be decided.
	halves      map[string]string
	leastAmount int
	elseWord    string

	amounts []string
	rows    []row
	// past has rows as they once were, to be restored.
	past  []row
	clock int
}

// The columns of a world.
const (
	regionCell = iota
	idCell
	landCell
	amountCell
	noteCell
	createdCell
	atCell
	seqCell
	opCell
)

var lands = []string{"A", "B", "C", "a", "A "}

func oneOf[T any](random *rand.Rand, items ...T) T { return items[random.IntN(len(items))] }

func (w *world) oneIn(n int) bool { return w.random.IntN(n) == 0 }

func newWorld(seed uint64, canIndexKey bool) *world {
	w := &world{random: rand.New(rand.NewPCG(seed, 1)), halves: map[string]string{"A": "include", "B": "exclude", "C": "include"}, elseWord: "quarantine"}
	w.amounts = []string{"-1.00", "2.50", "7.00", "999999.99"}
	w.deletes = oneOf(w.random, "soft", "hard", "ignore", "soft within 30 days of created", "hard within 30 days of created")
	w.isIncremental, w.isJournal, w.hasRegion, w.types = w.oneIn(2), w.oneIn(2), w.oneIn(2), typing(w.oneIn(2))
	if w.hasMarkers = w.isJournal && w.oneIn(2); w.hasMarkers {
		w.deletes = oneOf(w.random, "soft", "hard")
	}
	w.hasModified = w.isIncremental || w.isJournal || !w.oneIn(4)
	w.hasTieBreaker = w.hasModified && w.oneIn(2)
	w.hasKeyIndex = w.oneIn(2) && canIndexKey && w.types == asNative && !w.isJournal && !w.hasRegion
	for range 20 {
		w.insert()
	}
	return w
}

func (w *world) spec() string {
	lists := map[string][]string{}
	var known []string
	for _, land := range lands {
		if half, isKnown := w.halves[land]; isKnown {
			known, lists[half] = append(known, strconv.Quote(land)), append(lists[half], strconv.Quote(land))
		}
	}
	var feed strings.Builder
	say := func(applies bool, format string, arguments ...any) {
		if applies {
			fmt.Fprintf(&feed, "  "+format+"\n", arguments...)
		}
	}
	say(true, "columns { region string  id int  land Land  amount decimal(8, 2)  note string?  created date  at timestamp  seq int  op string }")
	say(w.hasRegion, "key region, id")
	say(!w.hasRegion, "key id")
	say(w.hasModified && !w.hasTieBreaker, "modified at")
	say(w.hasTieBreaker, "modified at, seq")
	say(true, "deletes %s", w.deletes)
	say(w.isIncremental, "incremental")
	say(w.isJournal, "journal")
	say(w.hasMarkers, `deleted when op == "D"`)
	for _, half := range []string{"exclude", "include"} {
		say(true, "%s { when land in [%s] }", half, strings.Join(lists[half], ", "))
	}
	say(true, "rule enough: amount > %d else %s", w.leastAmount, w.elseWord)
	say(true, "rule noted: note is not null else flag")
	return project("domain Land string { "+strings.Join(known, ", ")+" }", feed.String())
}

func (w *world) changeSpec() {
	switch land := oneOf(w.random, lands...); w.random.IntN(5) {
	case 0:
		w.leastAmount = oneOf(w.random, -10, 0, 3)
	case 1:
		w.elseWord = oneOf(w.random, "flag", "quarantine")
	default:
		w.halves[land] = oneOf(w.random, "include", "include", "exclude", "")
	}
}

// stamp gives a row a modified time that it never had. Rows often share one, and some are committed late.
func (w *world) stamp(cells row, isLate bool) {
	w.clock++
	moment := time.Date(2024, 3, 1, 10, 0, 0, 0, time.UTC).Add(time.Duration(w.clock) * 100 * time.Microsecond)
	switch {
	case isLate:
		moment = moment.Add(-time.Duration(1+w.random.IntN(1000)) * time.Second)
	case w.hasTieBreaker:
		moment = moment.Truncate(time.Millisecond)
	}
	cells[atCell], cells[seqCell] = value.Of(value.FormatTime(moment)), value.Of(strconv.Itoa(w.clock))
}

func (w *world) edit(cells row) {
	switch w.random.IntN(4) {
	case 0, 1:
		cells[landCell] = value.Of(oneOf(w.random, append(lands, "A", "A", "C")...))
	case 2:
		cells[amountCell] = value.Of(oneOf(w.random, w.amounts...))
	default:
		cells[noteCell] = oneOf(w.random, value.Value{}, value.Of(""), value.Of("x"), value.Of("X"), value.Of("x "))
	}
}

func (w *world) keyOf(cells row) string {
	if w.hasRegion {
		return show(cells[:landCell])
	}
	return show(cells[idCell:landCell])
}

func (w *world) remove(key string) {
	w.rows = slices.DeleteFunc(w.rows, func(cells row) bool { return w.keyOf(cells) == key })
}

// write adds a version to a journal, and otherwise replaces the row.
func (w *world) write(cells row) {
	if !w.isJournal {
		w.remove(w.keyOf(cells))
	}
	w.rows, w.past = append(w.rows, cells), append(w.past, cells)
}

func (w *world) insert() {
	created := oneOf(w.random, "2001-01-01", time.Now().UTC().AddDate(0, 0, -2).Format(time.DateOnly))
	cells := parseRow(fmt.Sprintf("%s|%d|A|%s|n|%s|||U", oneOf(w.random, "k", "K"), w.random.IntN(24), oneOf(w.random, w.amounts[1:]...), created))
	w.edit(cells)
	w.stamp(cells, w.oneIn(4))
	w.write(cells)
}

// spoil puts a null or a misfit in a row.
func (w *world) spoil(cells row) {
	place := oneOf(w.random, idCell, regionCell, landCell, amountCell, amountCell, createdCell, atCell, seqCell)
	if w.hasKeyIndex && place == idCell {
		return
	}
	if cells[place] = (value.Value{}); w.types == asText && place != regionCell && place != landCell && w.oneIn(2) {
		cells[place] = value.Value{State: value.Misfit, Text: oneOf(w.random, "1.005", "soon", "")}
	}
}

// change makes one change at the source.
func (w *world) change() {
	if len(w.rows) == 0 || w.oneIn(5) {
		w.insert()
		return
	}
	place := w.random.IntN(len(w.rows))
	cells := slices.Clone(w.rows[place])
	cells[opCell] = value.Of("U")
	switch choice := w.random.IntN(40); {
	case choice < 14:
		w.edit(cells)
		w.stamp(cells, w.oneIn(6))
		w.write(cells)
	case choice < 21 && w.hasMarkers:
		w.stamp(cells, w.oneIn(6))
		cells[opCell] = value.Of("D")
		w.write(cells)
	case choice < 23:
		w.remove(w.keyOf(cells))
	case choice < 26:
		w.rows = slices.Delete(w.rows, place, place+1)
	case choice < 31:
		w.write(oneOf(w.random, w.past...))
	case choice < 36:
		w.stamp(cells, false)
		w.spoil(cells)
		w.write(cells)
	case choice < 39 && !w.hasKeyIndex:
		if w.edit(cells); w.oneIn(2) {
			w.stamp(cells, w.oneIn(2))
		}
		w.rows = append(w.rows, cells)
	default:
		w.edit(cells)
		w.rows[place] = cells
	}
}
