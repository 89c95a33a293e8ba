package connector

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/trinodb/trino-go-client/trino"

	"gatec/compiler/value"
	"gatec/sqlgen"
)

// trinoDB has no session at the server. What ties its queries together is in the headers that link adds.
type trinoDB struct {
	*identity
	pool *sql.DB
	link *trinoLink
	lock trinoLock
	// stopPulse returns once no more heartbeats are sent.
	stopPulse func()
}

func openTrino(ctx context.Context, self *identity) (DB, error) {
	config, link, err := trinoConfig(self.address.Server())
	if err != nil {
		return nil, err
	}
	self.user = cmp.Or(self.address.Server().User.Username(), trinoDefaultUser)
	connector, err := trino.NewConnector(config)
	if err != nil {
		return nil, errors.New("the URL has a bad setting") // The driver's error may quote it.
	}
	db := &trinoDB{identity: self, pool: sql.OpenDB(connector), link: link}
	db.stopPulse = db.pulse()
	timed, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	// A busy cluster may queue even this, and has then answered.
	if err := db.ping(timed); err != nil && (ctx.Err() != nil || timed.Err() == nil || !link.hasAnswered()) {
		_ = db.Close()
		if isTrinoTLSByDefault(self.address.Server()) {
			err = explainTLS(err, "SSLCertPath", "SSLVerification=NONE to check nothing, or SSL=false")
		}
		return nil, err
	}
	return db, nil
}

func (*trinoDB) Dialect() sqlgen.Dialect { return sqlgen.MustLookup("trino") }

func (db *trinoDB) ping(ctx context.Context) error {
	_, err := db.pool.ExecContext(ctx, "SELECT 1")
	return explainTrino(err)
}

// Exec tries again when Iceberg refuses a commit because of another, as happens in the tables that feeds share.
func (db *trinoDB) Exec(ctx context.Context, statement string) error {
	const mostTries = 10
	for try := 1; ; try++ {
		if err := db.confirmLock(ctx); err != nil {
			return err
		}
		_, err := db.pool.ExecContext(ctx, statement)
		if try == mostTries || !isTrinoConflict(err) {
			return db.blame(ctx, explainTrino(err))
		}
		pause(ctx, rand.N(time.Duration(try)*time.Second)) //nolint:gosec // It only spreads out the tries.
	}
}

func isTrinoConflict(err error) bool {
	var failure *trino.ErrTrino
	if !errors.As(err, &failure) {
		return false
	}
	for cause := &failure.FailureInfo; cause != nil; cause = cause.Cause {
		if name, ok := strings.CutPrefix(cause.Type, "org.apache.iceberg.exceptions."); ok {
			return name == "CommitFailedException" || name == "ValidationException" && strings.Contains(cause.Message, "conflict")
		}
	}
	return false
}

var trinoQuotesNoCell = []string{
	"PERMISSION_DENIED", "CATALOG_NOT_FOUND", "SCHEMA_NOT_FOUND", "TABLE_NOT_FOUND", "COLUMN_NOT_FOUND", "NOT_SUPPORTED",
	"USER_CANCELED", "ADMINISTRATIVELY_KILLED", "ABANDONED_QUERY", "SERVER_SHUTTING_DOWN", "QUERY_TEXT_TOO_LARGE",
}

// explainTrino keeps the server's message, without the HTTP status and the quotes that the driver adds.
func explainTrino(err error) error {
	var failure *trino.ErrTrino
	if errors.As(err, &failure) {
		explained := fmt.Errorf("%s (%s)", failure.Message, failure.ErrorName)
		if slices.Contains(trinoQuotesNoCell, failure.ErrorName) || failure.ErrorType == "INSUFFICIENT_RESOURCES" {
			return explained
		}
		return quotingError{explained, "a statement failed with " + failure.ErrorName}
	}
	var unanswered *trino.ErrQueryFailed
	if errors.As(err, &unanswered) && unanswered.StatusCode == 0 {
		return unanswered.Reason
	}
	return err
}

func (db *trinoDB) Query(ctx context.Context, query string) Rows {
	return func(visit func(Row) error) error {
		caller := visitor{visit: visit}
		err := db.query(ctx, query, caller.take)
		return cmp.Or(caller.err, db.blame(ctx, err))
	}
}

func (db *trinoDB) query(ctx context.Context, query string, visit func(Row) error) error {
	result, err := db.pool.QueryContext(ctx, query)
	if err != nil {
		return explainTrino(err)
	}
	defer result.Close() // It only cancels a query that was not read to its end.
	columns, err := result.ColumnTypes()
	if err != nil {
		return explainTrino(err)
	}
	var cells rowBuilder
	scanners := make([]any, len(columns))
	for i, column := range columns {
		scanners[i] = trinoCell{&cells, strings.EqualFold(column.DatabaseTypeName(), "date")}
	}
	for result.Next() {
		if err := result.Scan(scanners...); err != nil {
			return err
		}
		if err := visit(cells.take()); err != nil {
			return err
		}
	}
	// The driver can report the end of the rows when it was only stopped.
	return cmp.Or(explainTrino(result.Err()), ctx.Err())
}

// trinoCell adds what it scans to a row.
type trinoCell struct {
	*rowBuilder
	isDate bool
}

func (c trinoCell) Scan(scanned any) error {
	switch cell := scanned.(type) {
	case nil:
		c.addNull()
	case string:
		c.add(append(c.text, cell...))
	case []byte:
		c.add(append(c.text, cell...))
	case int64:
		c.add(strconv.AppendInt(c.text, cell, 10))
	case time.Time:
		if c.isDate {
			c.add(cell.AppendFormat(c.text, time.DateOnly))
		} else {
			c.add(append(c.text, value.FormatTime(cell)...))
		}
	default:
		c.add(fmt.Append(c.text, cell))
	}
	return nil
}

// Insert writes the rows into statements, as Trino takes them in no other way.
func (db *trinoDB) Insert(ctx context.Context, inlet sqlgen.Inlet, rows Rows) error {
	// A statement may have a million characters.
	const mostBytes = 800_000
	var list []byte
	size := 0
	flush := func() error {
		if len(list) == 0 {
			return nil
		}
		statement := trinoSQL().Insert(inlet.Table, fieldNames(inlet), fieldTypes(inlet), "["+string(list[1:])+"]")
		list, size = list[:0], 0
		return db.Exec(ctx, statement)
	}
	cells, texts := make([]*string, len(inlet.Fields)), make([]string, len(inlet.Fields))
	err := rows(func(row Row) error {
		for i, cell := range row {
			if cells[i], texts[i] = &texts[i], cell.Text; cell.State == value.Null {
				cells[i] = nil
			} else if inlet.Fields[i].Type.Kind == value.Bytes {
				texts[i] = hex.EncodeToString([]byte(cell.Text))
			}
		}
		encoded, err := json.Marshal(cells)
		quotedSize := len(encoded) + strings.Count(string(encoded), "'") + 1
		if err == nil && size+quotedSize > mostBytes {
			err = flush()
		}
		list, size = append(append(list, ','), encoded...), size+quotedSize
		return err
	})
	if err != nil {
		return err
	}
	return flush()
}

// trinoLargestValue leaves room for the rest of a statement, which may have a million characters.
const trinoLargestValue = 990_000

func (*trinoDB) Stores(text string) bool {
	if !utf8.ValidString(text) {
		return false
	}
	const longestEscape = len(`\u0000`)
	if len(text)*longestEscape <= trinoLargestValue {
		return true
	}
	encoded, _ := json.Marshal(text) // A string always has an encoding.
	return utf8.RuneCount(encoded)+strings.Count(text, "'") <= trinoLargestValue
}

func (*trinoDB) StoresBytes(size int) bool { return hex.EncodedLen(size) <= trinoLargestValue }

func (db *trinoDB) Close() error {
	db.stopPulse()
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	if db.link.inTransaction() {
		// The server would end it in a few minutes, and it has only read.
		_ = execAll(ctx, db, trinoSQL().EndRead())
	}
	db.release(ctx)
	db.link.transport.CloseIdleConnections()
	return db.pool.Close()
}
