package csvfile

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"gatec/compiler/value"
)

// readDate returns the ISO form of a date, with its time if it has one, taking the day first and then the month first.
func readDate(text string) readings {
	weekday, text := cutWeekday(narrowed(text))
	parts, rest := cutDateParts(text)
	if strings.HasPrefix(rest, ":") && len(parts[2]) <= len("HH") {
		parts[2], rest = moveYearBeforeClock(parts[2] + rest)
	}
	clock, ok := readClock(rest)
	if !ok {
		return readings{}
	}
	iso := func(year, month, day string) string {
		date := year + "-" + twoDigits(month) + "-" + twoDigits(day)
		midnight, isDate := value.ParseTime(date)
		_, isMoment := value.ParseTime(date + clock)
		if !isDate || !isMoment || weekday != "" && !abbreviates(weekday, midnight.Weekday().String()) {
			return ""
		}
		return date + clock
	}
	var only string
	switch {
	case len(parts[0]) == len("YYYY") && startsWithDigit(parts[0]):
		only = iso(parts[0], monthNumber(parts[1]), parts[2])
	case monthNumber(parts[0]) != parts[0]:
		only = iso(parts[2], monthNumber(parts[0]), parts[1])
	case monthNumber(parts[1]) != parts[1]:
		only = iso(parts[2], monthNumber(parts[1]), parts[0])
	default:
		return readings{dayFirst: iso(parts[2], parts[1], parts[0]), monthFirst: iso(parts[2], parts[0], parts[1])}
	}
	return readings{only, only}
}

func cutLetters(text string) (letters, rest string) {
	rest = strings.TrimLeftFunc(text, func(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' })
	return text[:len(text)-len(rest)], rest
}

// abbreviates reports whether word is name, or at least its first three letters.
func abbreviates(word, name string) bool {
	return len(word) >= 3 && len(word) <= len(name) && strings.EqualFold(name[:len(word)], word)
}

func cutWeekday(text string) (weekday, rest string) {
	word, rest := cutLetters(text)
	for day := time.Sunday; day <= time.Saturday && word != ""; day++ {
		if abbreviates(word, day.String()) {
			return word, strings.TrimLeft(rest, "., ")
		}
	}
	return "", text
}

// cutDateParts takes three runs of digits or letters, and the punctuation between them, from text.
func cutDateParts(text string) (parts [3]string, rest string) {
	digits, _ := cutDigits(text)
	if (len(digits) == len("YYYYMMDD") || len(digits) == len("YYYYMMDDHHMISS")) && digits >= "19" && digits < "22" {
		return [3]string{digits[:4], digits[4:6], digits[6:8]}, text[8:]
	}
	for i := range parts {
		if i > 0 {
			text = strings.TrimLeft(text, "-/., 年月")
		}
		parts[i], rest = cutDigits(text)
		if parts[i] == "" {
			parts[i], rest = cutLetters(text)
		} else if suffix, after := cutLetters(rest); slices.Contains([]string{"st", "nd", "rd", "th"}, suffix) {
			rest = after
		}
		text = rest
	}
	return parts, strings.TrimPrefix(rest, "日")
}

// moveYearBeforeClock reads the end of "Jan 31 21:05:00 UTC 2024", as Unix tools write it.
func moveYearBeforeClock(text string) (year, rest string) {
	space := strings.LastIndexByte(text, ' ')
	if space < 0 {
		return "", text
	}
	return text[space+1:], " " + text[:space]
}

// monthNumber turns an English month's name into its number, and leaves all else as it is.
func monthNumber(part string) string {
	for month := time.January; month <= time.December && len(part) >= 3; month++ {
		if abbreviates(part, month.String()) {
			return strconv.Itoa(int(month))
		}
	}
	return part
}

func twoDigits(digits string) string {
	if len(digits) == 1 {
		return "0" + digits
	}
	return digits
}

// readClock respells what follows a date, such as "9:05 PM" or "21:05:00 +0100". A time without a zone stays so.
func readClock(text string) (clock string, ok bool) {
	if text == "" || text == "." {
		return "", true
	}
	// A dash between a date and 01:00 may be the sign of a zone. Only DB2 writes one before a time, which has points.
	if strings.HasPrefix(text, "-") && !strings.Contains(text, ":") && strings.Count(text, ".") >= 2 {
		text = text[1:]
	}
	text = strings.TrimPrefix(strings.TrimLeft(strings.ToUpper(text), "T,:_ "), "AT ")
	hour, rest := cutDigits(text)
	if len(hour) == len("HHMISS") {
		hour, rest = hour[:2], ":"+hour[2:4]+":"+hour[4:]+rest
	}
	zone := strings.TrimLeft(rest, "0123456789:.,")
	minutes := strings.Replace(rest[:len(rest)-len(zone)], ",", ".", 1)
	if strings.HasPrefix(minutes, ".") && strings.Count(minutes, ".") >= 2 {
		minutes = strings.Replace(minutes, ".", ":", 2)
	}
	zone = strings.TrimSpace(strings.ReplaceAll(zone, ".", ""))
	if strings.HasPrefix(zone, "AM") || strings.HasPrefix(zone, "PM") {
		number, err := strconv.Atoi(hour)
		if err != nil || number < 1 || number > 12 {
			return "", false
		}
		number %= 12
		if zone[0] == 'P' {
			number += 12
		}
		hour, zone = strconv.Itoa(number), strings.TrimSpace(zone[2:])
		if minutes == "" {
			minutes = ":00"
		}
	}
	zone, ok = readZone(zone)
	return " " + twoDigits(hour) + minutes + zone, ok && hour != "" && strings.HasPrefix(minutes, ":")
}

// readZone knows UTC and offsets from it. A name such as EST or IST has more than one meaning.
func readZone(text string) (zone string, ok bool) {
	switch text {
	case "":
		return "", true
	case "Z", "UTC", "GMT", "+0000 UTC":
		return "Z", true
	}
	offset := strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(text, "UTC"), "GMT"))
	if offset == "" || offset[0] != '+' && offset[0] != '-' {
		return "", false
	}
	hours, minutes := cutDigits(offset[1:])
	if len(hours) == len("HHMM") {
		hours, minutes = hours[:2], ":"+hours[2:]+minutes
	}
	return offset[:1] + twoDigits(hours) + minutes, true
}

// separatorOf returns what follows the first number of a date.
func separatorOf(text string) string {
	_, text = cutWeekday(text)
	_, rest := cutDigits(text)
	return rest[:min(len(rest), 1)]
}

// suggestFormat returns the format that reads text, a date in digits with the year last, under a convention.
func suggestFormat(text string, t value.Type, order convention) string {
	separator := separatorOf(text)
	if separator == "" || !strings.Contains("-/., ", separator) {
		separator = "/"
	}
	fields := [...][]string{dayFirst: {"DD", "MM", "YYYY"}, monthFirst: {"MM", "DD", "YYYY"}}[order]
	format := strings.Join(fields, separator)
	if t.Kind == value.Timestamp {
		format += [...]string{"", " HH:MI", " HH:MI:SS"}[min(strings.Count(text, ":"), 2)]
	}
	return format
}

// orderOf tells whether a format starts with the day or the month, in digits.
func orderOf(layout *value.Layout) (order convention, hasOne bool) {
	first := layout.Parts[0].Field
	if first == value.Month {
		return monthFirst, true
	}
	return dayFirst, first == value.Day && layout.Has(value.Month)
}

// fitFormat keeps a cell that has the shape of its column's format. Any other spelling with the format's order of
// day and month is put in ISO form: spreadsheets write 1/2/2024 9:05 AM, which no format could describe.
func fitFormat(raw string, column *Column) string {
	layout, text := column.Format, strings.TrimSpace(raw)
	var plain string
	switch order, hasOrder := orderOf(layout); {
	case layout.Epoch != 0:
		plain = text
		if moment, ok := layout.ReadEpoch(text); ok {
			plain = value.FormatTime(moment) + "Z"
		}
	case hasShape(text, layout):
		return text
	case layout.Parts[1].Literal == "" || hasDayAfterYear(layout):
		plain = text // Its digits could pass for a date in another order, so only ISO is taken.
	default:
		possible := readDate(text)
		if possible[0] == possible[1] || hasOrder && separatorOf(text) == layout.Parts[1].Literal {
			plain = possible[order]
		}
	}
	if _, fits := column.Type.Canonical(plain); fits {
		return plain
	}
	return raw
}

func hasDayAfterYear(layout *value.Layout) bool {
	place := func(field value.Field) int { return slices.Index(layout.Parts, value.LayoutPart{Field: field}) }
	return place(value.Year) < place(value.Day) && place(value.Day) < place(value.Month)
}

// hasShape reports whether text is as wide as the layout, with its punctuation in the same places.
func hasShape(text string, layout *value.Layout) bool {
	if len(text) != layout.Width() || strings.HasSuffix(text, "M") {
		return false
	}
	for _, part := range layout.Parts {
		if !strings.HasPrefix(text, part.Literal) {
			return false
		}
		text = text[len(part.Field)+len(part.Literal):]
	}
	return true
}
