package connector

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"

	"github.com/gofrs/flock"
	"github.com/ncruces/go-sqlite3"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/sqlgen"
)

type sqliteDB struct {
	conn *sqlite3.Conn
	// lock is nil for a private database. One lock serves all targets, as SQLite has one writer at a time anyway.
	lock *flock.Flock
}

// sqliteSettings wait a minute for another program's transaction, and keep on disk what outgrows the caches.
// Those are small, as a run has up to four sessions, and each index that a query makes for itself gets a cache too.
func sqliteSettings(flags sqlite3.OpenFlag) string {
	kilobytes := "3000"
	if flags == sqlite3.OPEN_READONLY {
		kilobytes = "1000"
	}
	return "?_pragma=busy_timeout(60000)&_pragma=temp_store(file)&_pragma=cache_size(-" + kilobytes + ")&_pragma=temp.cache_size(-" + kilobytes + ")"
}

func openSQLite(_ context.Context, address Address, access Access) (DB, error) {
	flags := [...]sqlite3.OpenFlag{Read: sqlite3.OPEN_READONLY, Update: sqlite3.OPEN_READWRITE, Create: sqlite3.OPEN_READWRITE | sqlite3.OPEN_CREATE}[access]
	if info, err := os.Stat(address.Path); errors.Is(err, fs.ErrNotExist) {
		if access != Create {
			return nil, ErrNoDatabase
		}
		if err := createSQLite(address.Path); err != nil {
			return nil, err
		}
	} else if err == nil && info.IsDir() {
		return nil, errors.New("this is a folder, not a database file; a folder of CSV files is csv:FOLDER")
	}
	db, err := connectSQLite(address.Path, flags)
	if err != nil {
		return nil, err
	}
	path, err := filepath.EvalSymlinks(address.Path)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	db.lock = flock.New(path + "-gatec-lock")
	return db, nil
}

// createSQLite makes an empty database that is not for all to read, as SQLite's own would be.
func createSQLite(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o640)
	if err != nil {
		return err
	}
	return file.Close()
}

// Private opens an empty SQLite database that is gone once it is closed.
func Private() (DB, error) {
	return connectSQLite("", sqlite3.OPEN_READWRITE|sqlite3.OPEN_CREATE)
}

func connectSQLite(path string, flags sqlite3.OpenFlag) (*sqliteDB, error) {
	conn, err := sqlite3.OpenFlags("file:"+url.PathEscape(path)+sqliteSettings(flags), flags|sqlite3.OPEN_URI)
	if err != nil {
		return nil, err
	}
	return &sqliteDB{conn: conn}, nil
}

func (*sqliteDB) Dialect() sqlgen.Dialect { return sqlgen.MustLookup("sqlite") }

func (db *sqliteDB) Exec(ctx context.Context, statement string) error {
	defer db.conn.SetInterrupt(db.conn.SetInterrupt(ctx))
	return db.conn.Exec(statement)
}

func (db *sqliteDB) withStatement(ctx context.Context, text string, use func(*sqlite3.Stmt) error) error {
	defer db.conn.SetInterrupt(db.conn.SetInterrupt(ctx))
	statement, _, err := db.conn.Prepare(text)
	if err != nil {
		return err
	}
	if err := use(statement); err != nil {
		_ = statement.Close() // It would repeat the error.
		return err
	}
	return statement.Close()
}

func (db *sqliteDB) Query(ctx context.Context, query string) Rows {
	return func(visit func(Row) error) error {
		return db.withStatement(ctx, query, func(statement *sqlite3.Stmt) error {
			var cells rowBuilder
			for width := statement.ColumnCount(); statement.Step(); {
				for i := range width {
					switch statement.ColumnType(i) {
					case sqlite3.NULL:
						cells.addNull()
					case sqlite3.INTEGER:
						cells.add(strconv.AppendInt(cells.text, statement.ColumnInt64(i), 10))
					case sqlite3.FLOAT:
						// The shortest digits that give the same double are the ones that were stored.
						cells.add(strconv.AppendFloat(cells.text, statement.ColumnFloat(i), 'f', -1, 64))
					default:
						cells.add(append(cells.text, statement.ColumnRawBlob(i)...))
					}
				}
				if err := visit(cells.take()); err != nil {
					return err
				}
			}
			return statement.Err()
		})
	}
}

func (db *sqliteDB) Insert(ctx context.Context, inlet sqlgen.Inlet, rows Rows) error {
	return db.withStatement(ctx, inlet.Insert(1), func(statement *sqlite3.Stmt) error {
		return rows(func(row Row) error {
			for i, cell := range row {
				if err := bind(statement, i+1, inlet.Fields[i].Type.Kind, cell); err != nil {
					return err
				}
			}
			return statement.Exec()
		})
	})
}

func bind(statement *sqlite3.Stmt, place int, kind value.Kind, cell value.Value) error {
	switch {
	case cell.State == value.Null:
		return statement.BindNull(place)
	case kind == value.Int:
		n, err := strconv.ParseInt(cell.Text, 10, 64)
		return errors.Join(err, statement.BindInt64(place, n))
	case kind == value.Float:
		x, err := strconv.ParseFloat(cell.Text, 64)
		return errors.Join(err, statement.BindFloat(place, x))
	case kind == value.Bool:
		return statement.BindBool(place, cell.Text == "true")
	case kind == value.Bytes:
		return statement.BindBlob(place, append([]byte{}, cell.Text...))
	default:
		return statement.BindText(place, cell.Text)
	}
}

func (db *sqliteDB) TryLock(context.Context, compiler.Table) (bool, error) {
	if db.lock == nil {
		return true, nil
	}
	return db.lock.TryLock()
}

func (db *sqliteDB) Close() error {
	err := db.conn.Close()
	if db.lock != nil {
		err = errors.Join(err, db.lock.Close())
	}
	return err
}
