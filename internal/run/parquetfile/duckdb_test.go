package parquetfile

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gatec/compiler/value"
	"gatec/internal/test/testdb"
)

func TestMain(m *testing.M) { testdb.Main(m) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// duckdb runs statements in a folder, and gives their rows with bars between the cells and ~ for null.
func duckdb(t *testing.T, folder, statements string) []string {
	t.Helper()
	shell := exec.Command(testdb.Program(t, "duckdb"), "-bail", "-list", "-noheader", "-nullvalue", "~", "-c", statements)
	shell.Dir = folder
	output, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return strings.Split(strings.TrimSuffix(string(output), "\n"), "\n")
}

// readAll spells the readable columns of a file's rows as duckdb does.
func readAll(path string) (rows []string, err error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var places []int
	for i := range file.Columns {
		if file.Columns[i].IsReadable() {
			places = append(places, i)
		}
	}
	err = file.Rows(places, func(row []value.Value) error {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = cell.Text
			if cell.State == value.Null {
				cells[i] = "~"
			}
		}
		rows = append(rows, strings.Join(cells, "|"))
		return nil
	})
	return rows, err
}

func expectRows(t *testing.T, what string, got, want []string) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("%s, row %d: got %q, want %q", what, i+1, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("%s: got %d rows, want %d", what, len(got), len(want))
	}
}

func write(t testing.TB, path string, fields []Field, rows []string) {
	out, err := os.Create(path)
	must(t, err)
	w := NewWriter(out, fields)
	for _, row := range rows {
		var cells []value.Value
		for text := range strings.SplitSeq(row, "|") {
			if text == "~" {
				cells = append(cells, value.Value{})
			} else {
				cells = append(cells, value.Of(text))
			}
		}
		must(t, w.Write(cells))
	}
	must(t, w.Close())
	must(t, out.Close())
}

func field(name string, kind value.Kind) Field { return Field{name, value.Type{Kind: kind}} }

func decimal(name string, precision, scale int) Field {
	return Field{name, value.Type{Kind: value.Decimal, Precision: precision, Scale: scale}}
}

var (
	everyType = []Field{
		field("z", value.Int), field("a b", value.String), field("ok", value.Bool), decimal("small", 9, 2), decimal("middle", 18, 17),
		decimal("over", 19, 0), decimal("wide", 38, 10), field("day", value.Date), field("at", value.Timestamp),
		field("ratio", value.Float), field("raw", value.Bytes),
	}
	extremes = []string{
		"-9223372036854775808||false|-9999999.99|-9.99999999999999999|-9999999999999999999|" +
			"-9999999999999999999999999999.9999999999|0001-01-01|0001-01-01 00:00:00.000001|-1e+300|",
		"9223372036854775807|é=1|true|9999999.99|0.00000000000000001|9999999999999999999|" +
			"9999999999999999999999999999.9999999999|9999-12-31|9999-12-31 23:59:59.999999|0.1|abc",
		"~|~|~|~|~|~|~|~|~|~|~",
		"0|NULL|true|-0.01|0.00000000000000000|-1|-0.0000000001|1969-12-31|1969-12-31 23:59:59.999999|1.5|x",
	}
)

func TestDuckDBReadsWhatIsWritten(t *testing.T) {
	folder := t.TempDir()
	write(t, filepath.Join(folder, "t.parquet"), everyType, extremes)
	write(t, filepath.Join(folder, "empty.parquet"), everyType, nil)
	expectRows(t, "DuckDB", duckdb(t, folder, "FROM 't.parquet'; FROM 'empty.parquet'"), extremes)
	expectRows(t, "the types", duckdb(t, folder, "SELECT string_agg(column_name || ' ' || column_type, ', ') FROM (DESCRIBE 't.parquet')"),
		[]string{"z BIGINT, a b VARCHAR, ok BOOLEAN, small DECIMAL(9,2), middle DECIMAL(18,17), over DECIMAL(19,0), " +
			"wide DECIMAL(38,10), day DATE, at TIMESTAMP, ratio DOUBLE, raw BLOB"})
	rows, err := readAll(filepath.Join(folder, "t.parquet"))
	must(t, err)
	expectRows(t, "read back", rows, extremes)
}

// DuckDB skips row groups by their bounds, so a wrong bound would lose rows.
func TestSeveralPagesAndRowGroups(t *testing.T) {
	var rows []string
	for i := range 20_000 {
		var noise strings.Builder
		for j := range 16 {
			fmt.Fprintf(&noise, "%016x", uint64(i*16+j)*0x9e3779b97f4a7c15)
		}
		rows = append(rows, fmt.Sprintf("%d|%s|%s", i-10_000, []string{"true", "~", "false"}[i%3], &noise))
	}
	folder := t.TempDir()
	write(t, filepath.Join(folder, "t.parquet"), []Field{field("n", value.Int), field("b", value.Bool), field("s", value.String)}, rows)
	got := duckdb(t, folder, `SELECT num_row_groups > 1 FROM parquet_file_metadata('t.parquet');
		FROM 't.parquet' WHERE n < -9999; FROM 't.parquet' WHERE n > 9998; FROM 't.parquet'`)
	expectRows(t, "DuckDB", got, slices.Concat([]string{"true", rows[0], rows[len(rows)-1]}, rows))
}

func TestReadingDuckDBsTypes(t *testing.T) {
	cases := []struct{ expression, declared, text string }{
		{"(-128)::TINYINT", "int", "-128"},
		{"4294967295::UINTEGER", "int", "4294967295"},
		{"18446744073709551615::UBIGINT", "decimal(20, 0)", "18446744073709551615"},
		{"(-0.05)::DECIMAL(4, 2)", "decimal(4, 2)", "-0.05"},
		{"'-12345678901234567890.000000000000000001'::DECIMAL(38, 18)", "decimal(38, 18)", "-12345678901234567890.000000000000000001"},
		{"0.1::FLOAT", "float", "0.1"},
		{"1e6::DOUBLE", "float", "1000000"},
		{"1e17::DOUBLE", "float", "1e+17"},
		{"'nan'::DOUBLE", "float", "NaN"},
		{"'infinity'::DATE", "date", "5881580-07-11"},
		{"'1969-12-31 23:59:59.5'::TIMESTAMP_MS", "timestamp", "1969-12-31 23:59:59.5"},
		{"'2026-03-01 10:00:00.123456789'::TIMESTAMP_NS", "timestamp", "2026-03-01 10:00:00.123456789"},
		{"'2026-03-01 10:00:00+02'::TIMESTAMPTZ", "timestamp", "2026-03-01 08:00:00Z"},
		{"'24:00:00'::TIME", "string", "24:00:00"},
		{"'01:02:03.5'::TIME", "string", "01:02:03.5"},
		{"'80000000-0000-4000-8000-00000000000a'::UUID", "string", "80000000-0000-4000-8000-00000000000a"},
		{"'b'::ENUM('a', 'b')", "string", "b"},
		{`'\x00\xFF'::BLOB`, "bytes", "\x00\xff"},
		{"[1, 2]", "LIST", ""},
		{"MAP {'a': [1]}", "MAP", ""},
		{"INTERVAL 1 DAY", "INTERVAL", ""},
		{"{'inner': {'city': 'Leeds'}}", "string", "Leeds"},
		{"{'inner': NULL::STRUCT(city TEXT)}", "string", "~"},
	}
	var expressions, texts []string
	for i, c := range cases {
		expressions = append(expressions, fmt.Sprintf("%s AS c%d", c.expression, i))
		if c.text != "" {
			texts = append(texts, c.text)
		}
	}
	path := filepath.Join(t.TempDir(), "t.parquet")
	duckdb(t, filepath.Dir(path), "COPY (SELECT "+strings.Join(expressions, ", ")+") TO 't.parquet'")
	rows, err := readAll(path)
	must(t, err)
	expectRows(t, "the cells", strings.Split(rows[0], "|"), texts)
	file, err := Open(path)
	must(t, err)
	defer file.Close()
	for i, c := range file.Columns {
		declared := c.Type.String()
		if err := file.CheckReadable([]int{i}); err != nil && strings.Contains(err.Error(), "has the type "+c.Declared) {
			declared = c.Declared
		}
		if declared != cases[i].declared {
			t.Errorf("%s is a %s, want %s", cases[i].expression, declared, cases[i].declared)
		}
	}
	if name := file.Columns[len(cases)-1].Name; name != "c22.inner.city" {
		t.Errorf("a struct's field is named %s", name)
	}
}

// mixed has columns that DuckDB gives each of its encodings.
const mixed = `SELECT hash(i)::HUGEINT::TEXT AS text, (hash(i) >> 1)::BIGINT * (1 - i %% 2 * 2) AS long, nullif(i * 7, 14)::INT AS short,
	CASE WHEN i %% 5 > 0 THEN 'kind ' || i %% 9 END AS kind, i %% 4 AS few, (i + 0.5)::DOUBLE AS half, nullif(i %% 3, 2) = 1 AS flag,
	(i / 8)::DECIMAL(30, 3) AS money, NULL::TEXT AS nothing FROM range(%d) AS r(i)`

var duckDBOptions = []string{
	"COMPRESSION snappy", "COMPRESSION zstd, ROW_GROUP_SIZE 2048", "COMPRESSION gzip", "COMPRESSION lz4", "COMPRESSION brotli",
	"COMPRESSION uncompressed", "COMPRESSION uncompressed, PARQUET_VERSION v2", "COMPRESSION snappy, PARQUET_VERSION v2",
}

// mixedFiles writes the rows in each of duckDBOptions.
func mixedFiles(t *testing.T, count int) (paths, rows []string) {
	folder, statements := t.TempDir(), "CREATE TABLE t AS "+fmt.Sprintf(mixed, count)+"; FROM t;"
	for i, options := range duckDBOptions {
		paths = append(paths, filepath.Join(folder, fmt.Sprint(i, ".parquet")))
		statements += fmt.Sprintf("COPY t TO '%d.parquet' (%s);", i, options)
	}
	return paths, duckdb(t, folder, statements)
}

func TestReadingDuckDBsEncodingsAndCodecs(t *testing.T) {
	paths, want := mixedFiles(t, 9000)
	defer func(usual int64) { pageMemory = usual }(pageMemory)
	for _, pageMemory = range []int64{pageMemory, 0} {
		for i, path := range paths {
			rows, err := readAll(path)
			must(t, err)
			expectRows(t, fmt.Sprint(duckDBOptions[i], " in ", pageMemory, " bytes"), rows, want)
		}
	}
}
