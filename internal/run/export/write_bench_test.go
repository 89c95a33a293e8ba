package export_test

import (
	"fmt"
	"io"
	"testing"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/run/export"
)

// BenchmarkWrite is the writer alone, for 1,000,000 rows. internal/test/bench has the whole extract.
func BenchmarkWrite(b *testing.B) {
	var rows [][]value.Value
	for i := range 50_000 {
		n := i * 7919 % 100_003
		rows = append(rows, []value.Value{
			value.Of(fmt.Sprint(i + 500_000)), value.Of(fmt.Sprint("product ", n%40)), value.Of(fmt.Sprint("Customer number ", n)),
			value.Of(fmt.Sprint(n % 90)), value.Of(fmt.Sprintf("%d.%02d", n%5000, n%100)), value.Of(fmt.Sprint(n%3 == 0)),
			value.Of(fmt.Sprintf("2026-%02d-%02d", n%12+1, n%28+1)), value.Of(fmt.Sprintf("2026-03-01 %02d:%02d:%02d", n%24, n%60, n%59)),
		})
	}
	for _, extension := range []string{"csv", "csv.gz", "parquet"} {
		project, _ := compiler.CompileText("test.gate", `connection db sqlite feed f { source db: s target db: file "f.`+extension+`"
			columns { id int product string name string quantity int amount decimal(12, 2) active bool day date at timestamp } key id }`)
		feed := project.Feeds[0]
		contents := export.Contents{Feed: feed, Columns: feed.Columns, Rows: func(visit func([]value.Value) error) (err error) {
			for i := 0; i < 1_000_000 && err == nil; i++ {
				err = visit(rows[i%len(rows)])
			}
			return err
		}}
		b.Run(extension, func(b *testing.B) {
			for b.Loop() {
				written, err := export.Write(io.Discard, contents)
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(float64(written.Bytes)/1e6, "MB")
			}
		})
	}
}
