package csvfile

import (
	"strings"
	"testing"

	"gatec/compiler/value"
)

var (
	integer   = value.Type{Kind: value.Int}
	money     = value.Type{Kind: value.Decimal, Precision: 12, Scale: 2}
	weight    = value.Type{Kind: value.Decimal, Precision: 6, Scale: 3}
	float     = value.Type{Kind: value.Float}
	boolean   = value.Type{Kind: value.Bool}
	date      = value.Type{Kind: value.Date}
	timestamp = value.Type{Kind: value.Timestamp}
)

// columnFile has the column v, whose cells are given between bars.
func columnFile(delimiter, cells string, options Options) File {
	content := "id" + delimiter + "v\n"
	for cell := range strings.SplitSeq(cells, "|") {
		content += "1" + delimiter + `"` + cell + "\"\n"
	}
	return fileOf(content, options)
}

func TestRespelling(t *testing.T) {
	for _, test := range []struct {
		of                     value.Type
		delimiter, cells, want string
	}{
		{integer, ",", " 7 |+7||  |1,234|1 234 567|abc| 1x|1.5|1.23E+11", "7|7|∅|∅|1234|1234567|abc| 1x|1.5|1.23E+11"},
		{integer, ";", "1.234|1.234.567", "1234|1234567"},
		{money, ",", "1.005|1,234.50|(5.00)|−5|5-|1'234.5|12,34.5|5%", "1.005|1234.50|-5.00|-5|-5|1234.5|12,34.5|5%"},
		{money, ",", "12,34,567.50|1e-2|1.25E+1|-15E-1|1E+3|1e-999", "1234567.50|0.01|12.5|-1.5|1E+3|1e-999"},
		{money, ",", "£512|£1,250|-£5|£-5|(£5.50)|£ (5)|7|£", "512|1250|-5|-5|-5.50|-5|7|£"},
		{money, ";", "1.234,50\u00a0€|-5 €|5€", "1234.50|-5|5"},
		{money, ",", "USD 5|5 USD|USD5|TOP 5|50¢", "5|5|USD5|TOP 5|50¢"},
		{money, ",", "１２３４．５０|－５", "1234.50|-5"},
		{money, ",", "$5|€5|5", "$5|€5|5"},
		{money, ";", "1.234|12,5|1.234,50|1\u00a0234,5", "1234|12.5|1234.50|1234.5"},
		{money, ";", "1,000.50|1,234", "1000.50|1234"},
		{money, "\t", "1.234|1.000,5", "1234|1000.5"},
		{weight, "\t", "1,234|0,5", "1.234|0.5"},
		{date, ",", "Wed, 31st January 2024|Thu 31 Jan 2024|2024年1月31日|31.1.2024.", "2024-01-31|Thu 31 Jan 2024|2024-01-31|2024-01-31"},
		{timestamp, ",", "Wed, 31 Jan 2024 21:05:00 +0000|Wed Jan 31 21:05:00 UTC 2024|31/Jan/2024:21:05:00 -0500",
			"2024-01-31 21:05:00+00:00|2024-01-31 21:05:00Z|2024-01-31 21:05:00-05:00"},
		{timestamp, ",", "20240131T210530Z|20240131210530|2024-01-31-21.05.30.250000|2024-01-31 21:05:30,25",
			"2024-01-31 21:05:30Z|2024-01-31 21:05:30|2024-01-31 21:05:30.250000|2024-01-31 21:05:30.25"},
		{timestamp, ",", "Jan 31, 2024 at 9\u202fp.m.|2024-01-31 9:05 GMT+1|2024-01-31-05:00|2024-01-31 21",
			"2024-01-31 21:00|2024-01-31 09:05+01|2024-01-31-05:00|2024-01-31 21"},
		{integer, ",", "1,000|1,5", "1000|1,5"},
		{weight, ",", "1.234|5.678", "1.234|5.678"},
		{weight, ";", "1,234|0,125", "1.234|0.125"},
		{float, ";", "1,5E-3|2e3", "1.5E-3|2e3"},
		{boolean, ",", "TRUE| no |1|maybe", "true|false|true|maybe"},
		{date, ",", "01/02/2024|31/01/2024|2024-03-04|30/02/2024", "2024-02-01|2024-01-31|2024-03-04|30/02/2024"},
		{date, ",", "1/2/2024|1/31/2024 0:00|1/31/2024 9:00", "2024-01-02|2024-01-31 00:00|1/31/2024 9:00"},
		{date, ",", "02.02.2024|2024/1/2|20240102|2 Jan 2024|02-JAN-2024|June 2, 2024|2/1/24", "2024-02-02|2024-01-02|2024-01-02|2024-01-02|2024-01-02|2024-06-02|2/1/24"},
		{timestamp, ",", "1/31/2024 12:05 AM|1/2/2024 12:05:06 pm|1/2/2024 13:05 PM", "2024-01-31 00:05|2024-01-02 12:05:06|1/2/2024 13:05 PM"},
		{timestamp, ",", "2024-01-02T10:00:00.5+0100|2024-01-02 10:00 UTC|2024-01-02 10:00 EST", "2024-01-02 10:00:00.5+01:00|2024-01-02 10:00Z|2024-01-02 10:00 EST"},
	} {
		t.Run(test.cells, func(t *testing.T) {
			wantRows(t, columnFile(test.delimiter, test.cells, Options{}), []Column{{Name: "v", Type: test.of}}, strings.Split(test.want, "|")...)
		})
	}
}

func TestAmbiguousColumnStops(t *testing.T) {
	for _, test := range []struct {
		of                     value.Type
		delimiter, cells, want string
	}{
		{date, ",", "2024-01-02|01/02/2024", `t.csv:3: "01/02/2024" in column "v" could be 2024-02-01 or 2024-01-02`},
		{date, ",", "31.01.2024|01.31.2024|01.02.2024", "`format \"DD.MM.YYYY\"` or `format \"MM.DD.YYYY\"`"},
		{timestamp, ",", "1/2/2024 9:05", "`format \"DD/MM/YYYY HH:MI\"`"},
		{money, ";", "5|1.234", `t.csv:3: "1.234" in column "v" could be 1.234 or 1234`},
		{money, ",", "1.50|2.50|3,5", `t.csv:4: "3,5" in column "v" has a decimal comma, but "1.50" on line 2 has`},
		{date, ",", "13/01/2024|14/01/2024|01/15/2024", "has the month first"},
		{weight, ",", "1.250|2.500|7,5|8,5|9,5", `t.csv:2: "1.250"`},
		{money, ";", "1.50|1,234", `t.csv:3: "1,234"`},
		{weight, ",", "1.234|5.678|1,5", `t.csv:2: "1.234"`},
		{weight, ";", "1,234|5,678|1.5", `t.csv:2: "1,234"`},
		{weight, ",", "1.234|1,234", `t.csv:3: "1,234"`},
		{money, "\t", "1,234", "`{ decimal \",\" }`"},
	} {
		wantError(t, columnFile(test.delimiter, test.cells, Options{}), []Column{{Name: "v", Type: test.of}}, test.want)
	}
	wantError(t, fileOf("n\tv\n1.000\t2,5\n", Options{}), []Column{{Name: "n", Type: integer}, {Name: "v", Type: money}}, `"1.000"`)
}

func TestDecimalMarkSettlesIt(t *testing.T) {
	columns := []Column{{Name: "v", Type: money}}
	wantRows(t, columnFile(";", "1.234|1,230", Options{DecimalMark: ","}), columns, "1234", "1.230")
	wantRows(t, columnFile(";", "1.230|1,234", Options{DecimalMark: "."}), columns, "1.230", "1234")
	wantRows(t, columnFile(";", "12.5|7,5|1.000,5", Options{DecimalMark: ","}), columns, "12.5", "7.5", "1000.5")
	for _, cells := range []string{"12.5|1.250", "1.250|12.5"} {
		wantError(t, columnFile(";", cells, Options{DecimalMark: ","}), columns, `a thousands mark in "1.250"`)
	}
}

func TestDeclaredFormat(t *testing.T) {
	for _, test := range []struct{ format, cells, want string }{
		{"DD/MM/YYYY", "01/02/2024|1/2/2024||2024-02-01|1/31/2024|x", "01/02/2024|2024-02-01|∅|2024-02-01|1/31/2024|x"},
		{"MM/DD/YYYY", "1.2.2024|2 Jan 2024", "1.2.2024|2024-01-02"},
		{"YYYY/DD/MM", "2024/1/2", "2024/1/2"},
		{"unix", "1706735100|-1|0.25|0.1234567|1706735100000|2024-01-31", "2024-01-31 21:05:00Z|1969-12-31 23:59:59Z|" +
			"1970-01-01 00:00:00.250000Z|0.1234567|1706735100000|2024-01-31"},
		{"unix-ms", " 1706735100123|x", "2024-01-31 21:05:00.123000Z|x"},
		{"MM/DD/YYYY HH:MI", "1/2/2024 9:05 PM|1/2/2024 9:05:06|1/2/2024 9:05 UTC", "2024-01-02 21:05|2024-01-02 09:05:06|2024-01-02 09:05Z"},
	} {
		layout, err := value.ParseLayout(test.format, value.Timestamp)
		if err != nil {
			t.Fatal(err)
		}
		wantRows(t, columnFile(",", test.cells, Options{}), []Column{{Name: "v", Type: timestamp, Format: layout}}, strings.Split(test.want, "|")...)
	}
}
