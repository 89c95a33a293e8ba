package connector

import (
	"bufio"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
	"github.com/jackc/pgx/v5/pgproto3"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/sqlgen"
)

type postgresDB struct{ conn *pgconn.PgConn }

const (
	connectTimeout = 15 * time.Second
	// closeTimeout is how long a server gets to stop a statement or say goodbye.
	closeTimeout = 3 * time.Second
	copyBuffer   = 64 << 10
	readBuffer   = 128 << 10
	byteaOID     = 17
)

func openPostgres(ctx context.Context, address Address, _ Access) (DB, error) {
	config, err := pgconn.ParseConfig(address.Server().String())
	if err != nil {
		// The outer error quotes the URL.
		if cause := errors.Unwrap(err); cause != nil {
			return nil, fmt.Errorf("the URL has a bad setting: %w", cause)
		}
		return nil, errors.New("the URL has a bad setting")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "gatec"
	}
	// Merely closing the socket would leave the server at work, and holding the lock.
	config.BuildContextWatcherHandler = func(conn *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.CancelRequestContextWatcherHandler{Conn: conn, DeadlineDelay: closeTimeout}
	}
	// The driver's own buffer is small, and would cost a system call for each few rows.
	config.BuildFrontend = func(r io.Reader, w io.Writer) *pgproto3.Frontend {
		return pgproto3.NewFrontend(bufio.NewReaderSize(r, readBuffer), w)
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, oneLineError{err}
	}
	return &postgresDB{conn}, nil
}

// oneLineError joins the lines on which the driver lists its attempts to connect.
type oneLineError struct{ error }

func (e oneLineError) Error() string {
	return strings.NewReplacer(":\n\t", ": ", "\n\t", "; ").Replace(e.error.Error())
}

func (e oneLineError) Unwrap() error { return e.error }

func (*postgresDB) Dialect() sqlgen.Dialect { return sqlgen.MustLookup("postgres") }

func (db *postgresDB) Exec(ctx context.Context, statement string) error {
	return db.conn.Exec(ctx, statement).Close()
}

func (db *postgresDB) Query(ctx context.Context, query string) Rows {
	return func(visit func(Row) error) error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		result := db.conn.ExecParams(ctx, query, nil, nil, nil, nil)
		err := readPostgres(result, visit)
		if err != nil {
			cancel() // Or Close would read the rest.
			_, _ = result.Close()
			return err
		}
		_, err = result.Close()
		return err
	}
}

func readPostgres(result *pgconn.ResultReader, visit func(Row) error) error {
	var cells rowBuilder
	for result.NextRow() {
		fields := result.FieldDescriptions()
		for i, cell := range result.Values() {
			switch {
			case cell == nil:
				cells.addNull()
			case fields[i].DataTypeOID == byteaOID:
				text, err := hex.AppendDecode(cells.text, cell[len(`\x`):])
				if err != nil {
					return err
				}
				cells.add(text)
			default:
				cells.add(append(cells.text, cell...))
			}
		}
		if err := visit(cells.take()); err != nil {
			return err
		}
	}
	return nil
}

// copyFrom runs a COPY that reads what write writes. If write fails, that is the error.
func (db *postgresDB) copyFrom(ctx context.Context, statement string, write func(*bufio.Writer) error) error {
	reader, writer := io.Pipe()
	written := make(chan error, 1)
	go func() {
		buffered := bufio.NewWriterSize(writer, copyBuffer)
		err := write(buffered)
		if err == nil {
			err = buffered.Flush()
		}
		written <- err
		writer.CloseWithError(err)
	}()
	_, err := db.conn.CopyFrom(ctx, reader, statement)
	reader.CloseWithError(errCopyEnded)
	if writeErr := <-written; writeErr != nil && !errors.Is(writeErr, errCopyEnded) {
		return writeErr
	}
	return err
}

var errCopyEnded = errors.New("the target has stopped taking rows")

func (db *postgresDB) Insert(ctx context.Context, inlet sqlgen.Inlet, rows Rows) error {
	escape := strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`)
	return db.copyFrom(ctx, postgresSQL().CopyFrom(inlet.Table, fieldNames(inlet), "text"), func(w *bufio.Writer) error {
		var line []byte
		return rows(func(row Row) error {
			line = line[:0]
			for i, cell := range row {
				switch kind := inlet.Fields[i].Type.Kind; {
				case cell.State == value.Null:
					line = append(line, `\N`...)
				case kind == value.Bytes:
					line = hex.AppendEncode(append(line, `\\x`...), []byte(cell.Text))
				case kind == value.String:
					line = append(line, escape.Replace(cell.Text)...)
				default:
					line = append(line, cell.Text...)
				}
				line = append(line, '\t')
			}
			line[len(line)-1] = '\n'
			_, err := w.Write(line)
			return err
		})
	})
}

func (db *postgresDB) TryLock(ctx context.Context, target compiler.Table) (bool, error) {
	return lockByQuery(ctx, db, postgresSQL().TryLock(target))
}

func (db *postgresDB) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	return db.conn.Close(ctx)
}
