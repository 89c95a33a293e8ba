package conformance

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gatec/compiler/value"
	"gatec/internal/run/store"
	"gatec/sqlgen"
)

var (
	numberTexts = []string{
		"0", "-0", "+007", "5.0", ".50", "5.", ".", "-", "+", "", " 1", "1 ", "1\n", "--1", "+-1", "1-", "1.2.3", "1,5", "1_000", "0x10", "١", "１",
		"1e3", "1E-2", "1e", "e1", "1e+", "NaN", "nan", "Infinity", "-inf", "true", "1.005", "999.99", "1000", "-999.990", "0.001", "-.999", "0.1", "-0.00",
		"9223372036854775807", "9223372036854775808", "-9223372036854775808", "-9223372036854775809", "9007199254740993", "9223372036854775807.0",
		"99999999999.9999", "12345678901.2345", "123456789012345678.000001", "99999999999999999999999999999999999999",
		"1e300", "1.1e300", "1e-300", "1e-301", "1e309", "0e999", "1e-999", "1e0001", "1.5e+10",
		strings.Repeat("0", 50) + "1." + strings.Repeat("0", 50),
	}
	boolTexts = []string{"true", "TRUE", "t", "Yes", "y", "1", "False", "F", "no", "N", "0", "2", "01", "1.0", "on", "", " t", "t ", "yeſ", "trüe", "null"}
	timeTexts = []string{
		"2024-02-29", "2023-02-29", "1900-02-29", "2000-02-29", "2024-04-31", "2024-13-01", "0000-00-00", "0000-01-01", "0001-01-01", "0099-03-01", "1582-10-10",
		"9999-12-31", "10000-01-01", "2024-1-2", "20240102", "02/01/2024", "now", "today", "infinity", "epoch", "", "2460000.5", "12:00", "2024-01-02\n",
		"2024-01-02 ", "2024-01-02T", "2024-01-02Z", "2024-01-02 00:00", "2024-01-02T00:00:00Z", "2024-01-02t00:00:00z", "2024-01-02 00:00:00.000+00:00",
		"2024-01-02 00:00-00:00", "2024-01-02 01:00+01", "2024-01-02 24:00:00", "2024-01-02 23:59:60", "2024-01-02 10", "2024-01-02 10:30.5", "2024-01-02 10:30:00.",
		"2024-01-02 10:30:00.1", "2024-01-02 23:59:59.999999", "2024-01-02 10:30:00.1234567", "2024-01-02 10:30:00.123456000000", "2024-01-02 10:30:00+0530",
		"2024-01-02 10:30:00.5+05:30", "2024-12-31 23:30-14:59", "2024-01-02 10:30+15", "2024-01-02 10:30:00 UTC", "2024-01-02 10:30:00 +01", "1969-12-31 23:59:59.5",
		"0001-01-01 00:00+01", "0001-01-01 01:00+01", "9999-12-31 23:59:59.999999", "9999-12-31 23:30-01", "9999-12-31 23:30+01",
	}
)

// corpus gives the texts, and then random slips of the pen in them.
func corpus(texts []string, size int) []string {
	random, all := rand.New(rand.NewPCG(uint64(size), 2)), slices.Clone(texts)
	for len(all) < size {
		text := []rune(oneOf(random, texts...))
		for range 1 + random.IntN(2) {
			place, slip := random.IntN(len(text)+1), oneOf(random, []rune("0000112345678999+-.: eTZ")...)
			switch choice := random.IntN(4); {
			case choice == 0 || place == len(text):
				text = slices.Insert(text, place, slip)
			case choice == 1:
				text = slices.Delete(text, place, place+1)
			default:
				text[place] = slip
			}
		}
		all = append(all, string(text))
	}
	return all
}

// convertsAs requires each route to give column v the wanted values. They all load one target, so that a
// value which one of them stores in another spelling shows as an update.
func convertsAs(t *testing.T, s site, spec string, types typing, texts []string, want func(string) value.Value) {
	var rows []row
	var live, quarantined []string
	for i, text := range texts {
		id := value.Of(strconv.Itoa(i))
		rows = append(rows, row{id, value.Of(text)})
		if converted := want(text); converted.State == value.Valid {
			live = append(live, show(row{id, converted}))
		} else {
			quarantined = append(quarantined, id.Text+"|"+text+" [type]")
		}
	}
	r := s.rig(t, byEngine).declare(spec).createSource(types).fill(rows)
	if s.canRun() {
		r.source = s.source
		r.createSource(types).fill(rows)
	}
	batch := store.Batch{Extracted: int64(len(texts)), Inserted: int64(len(live)), Quarantined: int64(len(quarantined))}
	for _, by := range s.routes() {
		if r.route, r.source = by, s.target; by == byRun {
			r.source = s.source
		}
		r.loads(counts(batch)).hasLive(live...)
		held := s.target.query(t, fmt.Sprintf("SELECT id, v, _gate_rules FROM %s", s.target.table(r.storedTable(sqlgen.QuarantineRole))))
		for _, cells := range held {
			if types == asNative {
				// The raw text of a typed column is the engine's own spelling.
				cells[1].Text = strings.TrimSuffix(cells[1].Text, ".000000")
			}
		}
		if expectRows(t, "the quarantine", marked(held), quarantined); t.Failed() {
			t.Fatalf("on the route %s", by)
		}
		batch.Inserted, batch.Unchanged = 0, int64(len(live))
	}
}

func oneColumn(declaration string) string {
	return project("", "columns { id int  v "+declaration+" } key id include { when true }")
}

func TestTextConvertsAsInGo(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s site) {
		for declared, texts := range map[string][]string{
			"int": numberTexts, "decimal(5, 2)": numberTexts, "decimal(3, 3)": numberTexts, "decimal(15, 4)": numberTexts,
			"decimal(24, 6)": numberTexts, "decimal(38, 0)": numberTexts, "float": numberTexts,
			"bool": boolTexts, "date": timeTexts, "timestamp": timeTexts,
		} {
			s.run(t, strings.NewReplacer("(", "_", ", ", "_", ")", "").Replace(declared), func(t *testing.T) {
				spec := oneColumn(declared)
				column := s.rig(t, byFiles).declare(spec).feed.Columns[1]
				convertsAs(t, s, spec, asText, corpus(texts, setting(t, "GATEC_TEXTS", 500)), column.Type.Read)
			})
		}
	})
}

func TestFormats(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s site) {
		for name, c := range map[string]struct {
			declared string
			want     map[string]string
		}{
			"digits": {`date format "DD/MM/YYYY"`, map[string]string{
				"02/01/2024": "2024-01-02", "29/02/2024": "2024-02-29", "2024-01-02": "2024-01-02",
				"29/02/2023": "", "01/13/2024": "", "2/1/2024": "", "02-01-2024": "", "02/01/24": "", "02/01/2024 ": "", "é2/01/2024": "", "": "", //nolint:gocritic // The space is the point.
			}},
			"compact": {`date format "YYYYMMDD"`, map[string]string{"20240102": "2024-01-02", "20241301": "", "2024012": "", "2024_102": "", "00000101": ""}},
			"month": {`timestamp format "DD-MON-YYYY HH:MI"`, map[string]string{
				"02-Jan-2024 23:59": "2024-01-02 23:59:00", "02-DEC-2024 00:00": "2024-12-02 00:00:00", "2024-01-02T03:04:05Z": "2024-01-02 03:04:05",
				"02-Foo-2024 10:00": "", "02-Jan-2024 24:00": "", "02-Jan-2024": "", "02-ſep-2024 10:00": "",
			}},
			"seconds": {`timestamp format "MM/DD/YYYY HH24:MI:SS"`, map[string]string{"01/02/2024 03:04:05": "2024-01-02 03:04:05", "01/02/2024 03:04:60": ""}},
		} {
			s.run(t, name, func(t *testing.T) {
				var texts []string
				for text := range c.want {
					texts = append(texts, text)
				}
				convertsAs(t, s, oneColumn(c.declared), asText, texts, func(text string) value.Value {
					if c.want[text] == "" {
						return value.Value{}
					}
					return value.Of(c.want[text])
				})
			})
		}
	})
}

// inZone gives the first moment at which a zone's clocks show a time, if they ever do.
func inZone(zone *time.Location, text string) value.Value {
	onClock, _ := value.ParseTime(text)
	if strings.ContainsAny(text[10:], "Z+-") {
		return value.Of(value.FormatTime(onClock))
	}
	for _, near := range []time.Duration{-48 * time.Hour, 48 * time.Hour} {
		_, offset := onClock.Add(near).In(zone).Zone()
		moment := onClock.Add(-time.Duration(offset) * time.Second)
		if _, actual := moment.In(zone).Zone(); actual == offset {
			return value.Of(value.FormatTime(moment))
		}
	}
	return value.Value{}
}

// aroundClockChanges lists local times on both sides of a zone's changes, and inside them.
func aroundClockChanges(zone *time.Location) (texts []string) {
	for _, year := range []int{1890, 1941, 1985, 2011, 2024, 2040, 2100, 2129, 9998} {
		moment := time.Date(year, 1, 15, 0, 0, 0, 0, zone)
		for texts = append(texts, moment.Format(time.DateTime)); ; {
			_, offset := moment.Zone()
			if _, moment = moment.ZoneBounds(); moment.IsZero() || moment.Year() > year || moment.YearDay() >= 365 && year > 2037 {
				break
			}
			for _, step := range []time.Duration{-61 * time.Minute, -time.Hour, -time.Microsecond, 0, 29 * time.Minute, time.Hour - time.Microsecond, time.Hour, 25 * time.Hour} {
				texts = append(texts, value.FormatTime(moment.Add(time.Duration(offset)*time.Second+step)))
			}
		}
	}
	return texts
}

func TestSourceZonesAgreeWithGo(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s site) {
		for name, types := range map[string]typing{
			"Europe/London": asNative, "America/St_Johns": asText, "Australia/Lord_Howe": asText, "Pacific/Apia": asNative,
			"Europe/Dublin": asNative, "Africa/Casablanca": asNative, "America/Santiago": asNative, "Asia/Kolkata": asNative, "CET": asNative,
		} {
			s.run(t, name[strings.Index(name, "/")+1:], func(t *testing.T) {
				zone, err := time.LoadLocation(name)
				must(t, err)
				texts := aroundClockChanges(zone)
				if name == "CET" {
					// Editions of the zone database differ on what this name meant before 1977.
					texts = slices.DeleteFunc(texts, func(text string) bool { return text < "1977" })
				}
				if types == asText {
					texts = append(texts, "2024-07-01", "2024-07-01T10:00", "2024-07-01 10:00Z", "2024-03-10 02:30:00-05", "2024-07-01 10:00:00.5+02:00")
				}
				spec := strings.Replace(oneColumn("timestamp"), "source src: s", fmt.Sprintf("source src: s { timezone %q }", name), 1)
				convertsAs(t, s, spec, types, texts, func(text string) value.Value { return inZone(zone, text) })
			})
		}
	})
}
