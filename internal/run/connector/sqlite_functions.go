package connector

import (
	"crypto/sha3"

	"github.com/ncruces/go-sqlite3"
)

// addShellFunctions gives a session those functions of the sqlite3 shell that the SQL relies on.
func addShellFunctions(conn *sqlite3.Conn) error {
	return conn.CreateFunction("sha3", 1, sqlite3.DETERMINISTIC|sqlite3.INNOCUOUS, func(call sqlite3.Context, arguments ...sqlite3.Value) {
		sum := sha3.Sum256(arguments[0].RawText())
		call.ResultBlob(sum[:])
	})
}
