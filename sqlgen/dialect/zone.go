package dialect

import (
	"slices"
	"time"

	"gatec/compiler"
	"gatec/sqlgen/sql"
)

// byKnownZone is ToUTC for an engine that knows zones. Engines differ on a time that is skipped or repeated, so
// each answer must lead back to the local time, and the one by the offset of the day before comes first.
func byKnownZone(d Queries, local sql.Value, toUTC, toLocal func(sql.Value) sql.Value) sql.Value {
	day := sql.Literal("INTERVAL '1' DAY")
	return firstThatLeadsBack(d, local, sql.Operate("+", toUTC(sql.Operate("-", local, day)), day), toUTC(local), toLocal)
}

func firstThatLeadsBack(d Queries, local, early, usual sql.Value, toLocal func(sql.Value) sql.Value) sql.Value {
	leadsBack := func(utc sql.Value) sql.Branch {
		return sql.When(sql.Equal(toLocal(utc), local), utc)
	}
	return sql.Case(sql.When(sql.Refuted(d.Fits(timestampType, usual)), sql.Null), leadsBack(early), leadsBack(usual))
}

// zoneName avoids the names that an engine may take for an abbreviation, which has no summer time.
func zoneName(zone *time.Location) sql.Value {
	places := map[string]string{"CET": "Europe/Brussels", "MET": "Europe/Brussels", "EET": "Europe/Athens", "WET": "Europe/Lisbon"}
	if place, isAbbreviation := places[zone.String()]; isAbbreviation {
		return sql.Quoted(place)
	}
	return sql.Quoted(zone.String())
}

// zoneWriter is what an engine needs for byWrittenZone.
type zoneWriter interface {
	Queries
	// epoch counts the seconds from 1970 to a time, as if that were in UTC.
	epoch(timestamp sql.Value) sql.Value
	// pick is the value before the first bound that is above a number, or the last, which has no bound.
	pick(number sql.Value, bounds, values []sql.Value) sql.Value
}

// byWrittenZone is ToUTC for an engine that knows no zones. It lists the changes of the past, and computes those that recur.
func byWrittenZone(d zoneWriter, local sql.Value, zone *time.Location) sql.Value {
	past, yearly := splitChanges(zone)
	seconds := d.epoch(local)
	_, first := time.Date(firstZoneYear, 1, 1, 0, 0, 0, 0, zone).Zone()
	bounds, offsets := []sql.Value(nil), []sql.Value{sql.Int(first)}
	for _, change := range past {
		bounds = append(bounds, sql.Int(change.clock.Unix()))
		if skipped := change.after - change.before; skipped > 0 {
			bounds, offsets = append(bounds, sql.Int(change.clock.Unix()+int64(skipped))), append(offsets, sql.Null)
		}
		offsets = append(offsets, sql.Int(change.after))
	}
	offset := offsets[0]
	if len(bounds) > 0 {
		offset = d.pick(seconds, bounds, offsets)
	}
	if len(yearly) > 0 {
		recurs := sql.Compare(seconds, ">=", sql.Int(past[len(past)-1].clock.Unix()))
		offset = sql.IfElse(recurs, yearlyOffset(d, local, yearly), offset)
	}
	return d.AddSeconds(local, sql.Operate("-", zero, offset))
}

func yearlyOffset(d zoneWriter, local sql.Value, yearly []clockChange) sql.Value {
	const week = 7 * compiler.SecondsPerDay
	year := d.Substring(d.Spell(timestampType, local), one, sql.Int(len("2006")))
	var branches []sql.Branch
	for _, change := range yearly {
		// The change falls on the first such day of the week from its earliest date.
		earliest := d.epoch(d.Concat(year, sql.Quoted(change.clock.Format("-01-02 15:04:05"))))
		at := sql.Valuef("(?1 + ?2 - (?1 - ?3) % ?4)", earliest, sql.Int(week-1), sql.Int(change.phase%week+1), sql.Int(week))
		branches = append(branches, sql.When(sql.Compare(d.epoch(local), "<", at), sql.Int(change.before)))
		if skipped := change.after - change.before; skipped > 0 {
			branches = append(branches, sql.When(sql.Compare(d.epoch(local), "<", sql.Operate("+", at, sql.Int(skipped))), sql.Null))
		}
	}
	return sql.Case(append(branches, sql.Else(sql.Int(yearly[0].before)))...)
}

// clockChange is a change of a zone's offset.
type clockChange struct {
	// clock is the local time that is reached, as if it were in UTC.
	clock         time.Time
	before, after int
	// phase is set in a yearly change, whose clock is the earliest in any year. It is a time on the right day of the week.
	phase int64
}

const (
	firstZoneYear = 1800
	// Zones list no change of their own in these years, and they have every kind of calendar.
	firstRuledYear, lastRuledYear = 2101, 2128
)

func clockChanges(zone *time.Location) (changes []clockChange) {
	for moment := time.Date(firstZoneYear, 1, 1, 0, 0, 0, 0, zone); ; {
		_, before := moment.Zone()
		_, end := moment.ZoneBounds()
		if end.IsZero() || end.Year() > lastRuledYear {
			return changes
		}
		if !end.After(moment) {
			// ZoneBounds stops a day short of the end of a leap year.
			moment = moment.Add(24 * time.Hour)
			continue
		}
		if _, after := end.Zone(); after != before {
			changes = append(changes, clockChange{clock: end.UTC().Add(time.Duration(before) * time.Second), before: before, after: after})
		}
		moment = end
	}
}

// splitChanges gives the two changes that a zone makes each year for ever, if any, and those before that rule held.
func splitChanges(zone *time.Location) (past, yearly []clockChange) {
	const perYear, week = 2, 7 * 24 * time.Hour
	past = clockChanges(zone)
	start := slices.IndexFunc(past, func(c clockChange) bool { return c.clock.Year() >= firstRuledYear })
	if start < 0 {
		return past, nil
	}
	inYear := func(c clockChange, year int) time.Time { return c.clock.AddDate(year-c.clock.Year(), 0, 0) }
	yearly = slices.Clone(past[start : start+perYear])
	for i, change := range past[start:] {
		rule := &yearly[i%perYear]
		rule.phase = change.clock.Unix()
		if inYear(change, firstRuledYear).Before(rule.clock) {
			rule.clock = inYear(change, firstRuledYear)
		}
	}
	follows := func(change, rule clockChange, year int) bool {
		delay := change.clock.Sub(inYear(rule, year))
		return change.before == rule.before && change.after == rule.after && delay >= 0 && delay < week &&
			change.clock.Sub(time.Unix(rule.phase, 0))%week == 0
	}
	// The arithmetic of the rule is for times after 1970.
	for year := firstRuledYear - 1; year > 1971 && start >= perYear; year-- {
		if !follows(past[start-perYear], yearly[0], year) || !follows(past[start-1], yearly[1], year) {
			break
		}
		start -= perYear
	}
	// The rule's first change stays in the list, as the place where the rule takes over.
	return past[:start+1], yearly
}
