// Package connector talks to databases. It moves statements and rows, and leaves all SQL to sqlgen.
package connector

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/sqlgen"
)

// Row is cells as text. A cell that is not null is Valid, whatever its text.
type Row = []value.Value

// Rows calls visit for each row until it fails. The slice is reused, but the strings may be kept.
type Rows func(visit func(Row) error) error

// DB is one session with a database. It is not safe for use by several goroutines at once.
type DB interface {
	Dialect() sqlgen.Dialect
	Exec(ctx context.Context, statement string) error
	// Query streams its result. Bytes come as they are, and other values as text that value.Type.Canonical reads.
	Query(ctx context.Context, query string) Rows
	// Insert takes canonical text for each field's type.
	Insert(ctx context.Context, inlet sqlgen.Inlet, rows Rows) error
	// TryLock takes a target's lock until Close, if it is free or this session has it.
	TryLock(ctx context.Context, target compiler.Table) (bool, error)
	// Close undoes an open transaction.
	Close() error
}

// Encoder is a DB that can exchange rows with another of its own engine in their own encoding, which costs
// both servers less than text. The queries' columns must have just the types of the inlet's fields.
type Encoder interface {
	// Pipe moves rows without reading them. It calls moved for about each row, and returns their exact number.
	Pipe(ctx context.Context, from DB, query string, inlet sqlgen.Inlet, moved func()) (int64, error)
	// QueryEncoded gives, for each row, one cell with its first so many fields, then a cell for each field
	// that is wanted apart. Cells are equal when their values are the same. The session reads ahead, as with Rows.Ahead.
	QueryEncoded(ctx context.Context, query string, together int, apart []int) Rows
	// InsertEncoded takes rows whose cells, taken together, have the inlet's fields.
	InsertEncoded(ctx context.Context, inlet sqlgen.Inlet, rows Rows) error
	// EncodedOrder is nil for a kind whose encoded values it cannot order.
	EncodedOrder(kind value.Kind) func(a, b string) int
	// EncodedTrue is the cell of a true bool.
	EncodedTrue() value.Value
}

// Access is what a session is for.
type Access uint8

// The kinds of access.
const (
	// Read never writes.
	Read Access = iota
	// Update may write, but only to a database that exists.
	Update
	// Create makes the database if the engine is embedded and there is none.
	Create
)

// ErrNoDatabase says that an embedded engine's file is not there.
var ErrNoDatabase = errors.New("there is no such file")

// openers has an entry for each scheme of URL that names a database.
var openers = map[string]func(context.Context, Address, Access) (DB, error){
	"sqlite":   openSQLite,
	"postgres": openPostgres,
	"trino":    openTrino,
	"mysql":    openMySQL,
}

// Open connects, and sets the session up as the generated SQL expects.
func Open(ctx context.Context, address Address, access Access) (DB, error) {
	open, ok := openers[address.Scheme]
	if !ok {
		return nil, fmt.Errorf("connection %s: a %s URL can only be a source", address.Name, address.Scheme)
	}
	db, err := open(ctx, address, access)
	if err == nil {
		if err = Run(ctx, db, sqlgen.Step{Statements: sqlgen.SessionOf(db.Dialect()).Settings()}); err != nil {
			err = errors.Join(err, db.Close())
		}
	}
	if err != nil {
		return nil, fmt.Errorf("connection %s (%s): %w", address.Name, address, err)
	}
	return db, nil
}

// Run executes steps in order.
func Run(ctx context.Context, db DB, steps ...sqlgen.Step) error {
	for _, step := range steps {
		for _, statement := range step.Statements {
			if err := db.Exec(ctx, statement); err != nil {
				return err
			}
		}
	}
	return nil
}

// All reads a result that is known to be small.
func (rows Rows) All() (all []Row, err error) {
	err = rows(func(row Row) error {
		all = append(all, slices.Clone(row))
		return nil
	})
	return all, err
}

// IsTrue reads a bool from any engine.
func IsTrue(cell value.Value) bool {
	return value.Type{Kind: value.Bool}.Read(cell.Text) == value.Of("true")
}

// lockByQuery is TryLock for an engine that has locks of its own.
func lockByQuery(ctx context.Context, db DB, query string) (bool, error) {
	rows, err := db.Query(ctx, query).All()
	return err == nil && IsTrue(rows[0][0]), err
}

// rowBuilder makes a row's cells share one string, which is one allocation in place of one for each cell.
type rowBuilder struct {
	text []byte
	// ends has where each cell's text ends, or -1 for a null.
	ends []int
	row  Row
}

func (b *rowBuilder) addNull() { b.ends = append(b.ends, -1) }

// add takes b.text with a cell appended.
func (b *rowBuilder) add(text []byte) { b.text, b.ends = text, append(b.ends, len(text)) }

func (b *rowBuilder) take() Row {
	text, start := string(b.text), 0
	b.row = b.row[:0]
	for _, end := range b.ends {
		if end < 0 {
			b.row = append(b.row, value.Value{})
			continue
		}
		b.row, start = append(b.row, value.Of(text[start:end])), end
	}
	b.text, b.ends = b.text[:0], b.ends[:0]
	return b.row
}
