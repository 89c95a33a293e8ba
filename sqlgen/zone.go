package sqlgen

import (
	"slices"
	"time"

	"gatec/compiler"
	"gatec/compiler/value"
)

// lastZoneYear ends the table of clock changes. Later times keep the offset of that year's end.
const lastZoneYear = 2099

// toUTC applies the source's zone to a timestamp whose text named none. The clock changes are written
// out, because SQLite knows no zones, a new MySQL has none loaded, and the rest disagree at a change.
func (v converter) toUTC(c *compiler.Column, local, raw string) string {
	shifted := v.d.addSeconds(local, "(0 - "+v.offsetAt(local, clockPeriods(v.feed.Source.Zone))+")")
	if v.native[c] {
		return shifted
	}
	clock := "substr(" + v.d.show(stringType, raw) + ", 17)"
	var namesZone []string
	for _, mark := range []string{"'Z'", "'+'", "'-'"} {
		namesZone = append(namesZone, v.d.position(v.d.exact(clock), mark)+" > 0")
	}
	return cases(shifted, branch{or(namesZone...), local})
}

// clockPeriod is a stretch of local time with one offset, which is NULL for the times that a clock change skips.
type clockPeriod struct {
	until  time.Time
	offset string
}

// clockPeriods gives a time that happens twice its first offset.
func clockPeriods(zone *time.Location) []clockPeriod {
	var periods []clockPeriod
	for moment := time.Date(1800, 1, 1, 0, 0, 0, 0, zone); ; {
		_, offset := moment.Zone()
		_, end := moment.ZoneBounds()
		if end.IsZero() || end.Year() > lastZoneYear {
			return append(periods, clockPeriod{offset: number(offset)})
		}
		if !end.After(moment) {
			// ZoneBounds stops a day short of the end of a leap year.
			moment = moment.Add(24 * time.Hour)
			continue
		}
		onClock := func(offset int) time.Time { return end.UTC().Add(time.Duration(offset) * time.Second) }
		_, next := end.Zone()
		if next != offset {
			periods = append(periods, clockPeriod{onClock(offset), number(offset)})
		}
		if next > offset {
			periods = append(periods, clockPeriod{onClock(next), "NULL"})
		}
		moment = end
	}
}

// offsetAt searches in two levels, so that a row meets a few dozen comparisons and not hundreds.
func (v converter) offsetAt(local string, periods []clockPeriod) string {
	const groupSize = 24
	if len(periods) > groupSize {
		periods = each(slices.Collect(slices.Chunk(periods, groupSize)), func(group []clockPeriod) clockPeriod {
			return clockPeriod{group[len(group)-1].until, v.offsetAt(local, group)}
		})
	}
	last := len(periods) - 1
	offset := cases(periods[last].offset, each(periods[:last], func(p clockPeriod) branch {
		return branch{local + " < " + v.d.literal(timestampType, value.FormatTime(p.until)), p.offset}
	})...)
	if offset == "NULL" {
		return v.d.null(v.d.columnType(intType, false))
	}
	return offset
}
