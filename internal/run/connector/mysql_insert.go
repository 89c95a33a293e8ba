package connector

import (
	"context"
	"database/sql/driver"
	"fmt"
	"strconv"

	"gatec/compiler/value"
	"gatec/sqlgen"
)

// A statement takes rows until it has this many cells or bytes. LOAD DATA LOCAL would be a little faster,
// but it cuts and invents values without an error, and MySQL has it switched off.
const (
	mysqlInsertCells = 8192
	mysqlInsertBytes = 512 << 10
)

func (db *mysqlDB) Insert(ctx context.Context, inlet sqlgen.Inlet, rows Rows) error {
	batch := mysqlBatch{db: db, inlet: inlet}
	defer batch.close()
	const cellOverhead = 12
	room, size := min(mysqlInsertBytes, db.packet/2), 0
	err := rows(func(row Row) error {
		rowSize := 0
		for i, cell := range row {
			rowSize += len(cell.Text) + cellOverhead
			if len(cell.Text) > db.packet {
				return db.blame(ctx, fmt.Errorf("a value for column %s has %d bytes, and the server takes %d; raise its max_allowed_packet",
					inlet.Fields[i].Name, len(cell.Text), db.packet))
			}
		}
		if size+rowSize > room || len(batch.cells)+len(row) > mysqlInsertCells {
			if err := batch.send(ctx); err != nil {
				return err
			}
			size = 0
		}
		size += rowSize
		return batch.add(row)
	})
	if err != nil {
		return err
	}
	return batch.send(ctx)
}

// mysqlBatch sends rows as the parameters of a prepared statement, which need no escaping. The driver sends
// a long one in a message of its own, so a row may be larger than the server's largest message.
type mysqlBatch struct {
	db    *mysqlDB
	inlet sqlgen.Inlet
	cells []driver.NamedValue
	// statement is the last one used. Most batches have the same number of rows.
	statement driver.Stmt
}

func (b *mysqlBatch) add(row Row) (err error) {
	for i, cell := range row {
		parameter := driver.NamedValue{Ordinal: len(b.cells) + 1}
		switch kind := b.inlet.Fields[i].Type.Kind; {
		case cell.State == value.Null:
		case kind == value.Bool:
			parameter.Value = cell.Text == "true"
		case kind == value.Float:
			if parameter.Value, err = strconv.ParseFloat(cell.Text, 64); err != nil {
				return err
			}
		default:
			parameter.Value = cell.Text
		}
		b.cells = append(b.cells, parameter)
	}
	return nil
}

func (b *mysqlBatch) send(ctx context.Context) (err error) {
	if len(b.cells) == 0 {
		return nil
	}
	if b.statement == nil || b.statement.NumInput() != len(b.cells) {
		b.close()
		if b.statement, err = b.db.conn.PrepareContext(ctx, b.inlet.Insert(len(b.cells)/len(b.inlet.Fields))); err != nil {
			return b.db.explain(ctx, err, b.db.unknownWait())
		}
	}
	_, err = b.statement.(driver.StmtExecContext).ExecContext(ctx, b.cells)
	clear(b.cells)
	b.cells = b.cells[:0]
	return b.db.explain(ctx, err, b.db.unknownWait())
}

func (b *mysqlBatch) close() {
	if b.statement != nil {
		_ = b.statement.Close() // It fails only on a broken connection, which the next statement reports.
	}
}
