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
	parts, rest := cutDateParts(text)
	clock, ok := readClock(rest)
	if !ok {
		return readings{}
	}
	iso := func(year, month, day string) string {
		plain := year + "-" + twoDigits(month) + "-" + twoDigits(day) + clock
		if _, ok := value.ParseTime(plain); !ok {
			return ""
		}
		return plain
	}
	var only string
	switch {
	case len(parts[0]) == len("YYYY") && parts[0][0] <= '9':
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

// cutDateParts takes three runs of digits or letters, and the punctuation between them, from text.
func cutDateParts(text string) (parts [3]string, rest string) {
	if digits, rest := cutDigits(text); len(digits) == len("YYYYMMDD") && digits >= "19" && digits < "22" {
		return [3]string{digits[:4], digits[4:6], digits[6:]}, rest
	}
	for i := range parts {
		if i > 0 {
			text = strings.TrimLeft(text, "-/., ")
		}
		if parts[i], rest = cutDigits(text); parts[i] == "" {
			rest = strings.TrimLeftFunc(text, func(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' })
			parts[i] = text[:len(text)-len(rest)]
		}
		text = rest
	}
	return parts, rest
}

// monthNumber turns an English month's name into its number, and leaves all else as it is.
func monthNumber(part string) string {
	for month := time.January; month <= time.December && len(part) >= 3; month++ {
		if name := month.String(); len(part) <= len(name) && strings.EqualFold(name[:len(part)], part) {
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
	if text == "" {
		return "", true
	}
	hour, rest := cutDigits(strings.TrimLeft(text, "T, "))
	if hour == "" || !strings.HasPrefix(rest, ":") {
		return "", false
	}
	zone := strings.TrimLeft(rest, "0123456789:.")
	minutes := rest[:len(rest)-len(zone)]
	zone = strings.ToUpper(strings.TrimSpace(zone))
	if strings.HasPrefix(zone, "AM") || strings.HasPrefix(zone, "PM") {
		number, err := strconv.Atoi(hour)
		if err != nil || number < 1 || number > 12 {
			return "", false
		}
		if number %= 12; zone[0] == 'P' {
			number += 12
		}
		hour, zone = strconv.Itoa(number), strings.TrimSpace(zone[2:])
	}
	switch {
	case zone == "UTC" || zone == "GMT":
		zone = "Z"
	case zone != "" && !strings.Contains("Z+-", zone[:1]):
		return "", false
	case len(zone) == len("+HHMM"):
		zone = zone[:3] + ":" + zone[3:]
	}
	return " " + twoDigits(hour) + minutes + zone, true
}

// suggestFormat returns the format that reads text, a date in digits with the year last, under a convention.
func suggestFormat(text string, t value.Type, order convention) string {
	_, rest := cutDigits(text)
	fields := [...][]string{dayFirst: {"DD", "MM", "YYYY"}, monthFirst: {"MM", "DD", "YYYY"}}[order]
	format := strings.Join(fields, rest[:1])
	if t.Kind == value.Timestamp {
		format += [...]string{"", " HH:MI", " HH:MI:SS"}[min(strings.Count(text, ":"), 2)]
	}
	return format
}

// fitFormat keeps a cell as it is, unless it only lacks the fixed widths of its format:
// spreadsheets write 1/2/2024 9:05 AM, which no format could describe.
func fitFormat(raw string, layout *value.Layout) string {
	width := 0
	for _, part := range layout.Parts {
		width += len(part.Field) + len(part.Literal)
	}
	text := strings.TrimSpace(raw)
	if len(text) == width && !strings.HasSuffix(text, "M") {
		return text
	}
	_, rest := cutDigits(text)
	if separator := layout.Parts[1].Literal; separator == "" || !strings.HasPrefix(rest, separator) {
		return raw
	}
	order := monthFirst
	if slices.Index(layout.Parts, value.LayoutPart{Field: value.Day}) == 0 {
		order = dayFirst
	}
	plain := readDate(text)[order]
	moment, ok := value.ParseTime(plain)
	if !ok || strings.ContainsAny(plain[len(time.DateOnly):], "Z+-") {
		return raw
	}
	fitted := layout.Format(moment)
	if again, _ := value.ParseTime(readDate(fitted)[order]); !again.Equal(moment) {
		return raw // The format has no room for all of it.
	}
	return fitted
}
