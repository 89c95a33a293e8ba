package connector

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"strconv"
	"strings"

	"gatec/compiler/value"
	"gatec/sqlgen"
)

// A request takes 2,100 parameters, and VALUES 1,000 rows. The driver's bulk copy is not used: it has been seen
// to store wrong decimals without an error.
const (
	sqlserverInsertCells = 2000
	sqlserverInsertRows  = 250
	sqlserverInsertBytes = 512 << 10
)

func (db *sqlserverDB) Insert(ctx context.Context, inlet sqlgen.Inlet, rows Rows) error {
	batch := sqlserverBatch{db: db, inlet: inlet}
	most := min(sqlserverInsertRows, sqlserverInsertCells/len(inlet.Fields))
	err := rows(func(row Row) error {
		if err := batch.add(row); err != nil {
			return err
		}
		if batch.rows < most && batch.size < sqlserverInsertBytes {
			return nil
		}
		return batch.send(ctx)
	})
	if err != nil {
		return err
	}
	return batch.send(ctx)
}

// sqlserverBatch declares its parameters itself. The driver would declare each string with its own length,
// and the server would then compile each statement anew.
type sqlserverBatch struct {
	db         *sqlserverDB
	inlet      sqlgen.Inlet
	cells      []driver.NamedValue
	rows, size int
}

// sentAs is the kind in which a value travels. Text keeps each digit of a decimal or a time.
func sentAs(kind value.Kind) value.Kind {
	if kind == value.Bytes || kind == value.Float {
		return kind
	}
	return value.String
}

func (b *sqlserverBatch) add(row Row) error {
	for i, cell := range row {
		parameter := driver.NamedValue{Name: "v" + strconv.Itoa(len(b.cells)+1)}
		isNull := cell.State == value.Null
		switch kind := sentAs(b.inlet.Fields[i].Type.Kind); {
		case kind == value.Bytes && isNull:
			parameter.Value = []byte(nil)
		case kind == value.Bytes:
			parameter.Value = append([]byte{}, cell.Text...)
		case kind == value.Float && isNull:
			parameter.Value = sql.NullFloat64{}
		case kind == value.Float:
			number, err := strconv.ParseFloat(cell.Text, 64)
			if err != nil {
				return err
			}
			parameter.Value = number
		case isNull:
			parameter.Value = sql.NullString{}
		default:
			parameter.Value = cell.Text
		}
		b.cells, b.size = append(b.cells, parameter), b.size+len(cell.Text)
	}
	b.rows++
	return nil
}

func (b *sqlserverBatch) send(ctx context.Context) error {
	if b.rows == 0 {
		return nil
	}
	typeName := func(t value.Type) string {
		name, _, _ := strings.Cut(b.db.Dialect().ColumnType(t, false), " COLLATE")
		return name
	}
	var sent, cast []string
	for _, t := range fieldTypes(b.inlet) {
		sent, cast = append(sent, typeName(value.Type{Kind: sentAs(t.Kind)})), append(cast, typeName(t.Unrefined()))
	}
	statement, parameters := sqlserverSQL().Insert(b.inlet.Table, fieldNames(b.inlet), sent, cast, b.rows)
	err := b.db.call(ctx, "sp_executesql", append([]driver.NamedValue{{Value: statement}, {Value: parameters}}, b.cells...))
	clear(b.cells)
	b.cells, b.rows, b.size = b.cells[:0], 0, 0
	return err
}
