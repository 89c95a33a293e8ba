package export

import (
	"io"
	"os"

	"gatec/compiler/value"
	"gatec/internal/run/parquetfile"
)

// parquetFormat has a typed column for each field of the record.
type parquetFormat struct{}

// write leaves a failed file without its footer, so that no reader takes it.
func (parquetFormat) write(out io.Writer, rows *rowSource) (int64, error) {
	record := rows.layout.Row
	var fields []parquetfile.Field
	for _, field := range record {
		fields = append(fields, parquetfile.Field{Name: field.Heading, Type: field.Type})
	}
	writer, cells := parquetfile.NewWriter(out, fields), make([]value.Value, len(record))
	err := rows.each(func(row []value.Value) error {
		for i := range record {
			cells[i] = rows.cell(&record[i], row)
		}
		return writer.Write(cells)
	})
	if err != nil {
		return rows.count, err
	}
	return rows.count, writer.Close()
}

func (parquetFormat) count(file *os.File) (int64, error) { return parquetfile.CountRows(file) }
