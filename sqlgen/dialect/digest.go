package dialect

import "gatec/sqlgen/sql"

func (standard) Digest(text sql.Value) sql.Value { return sql.Call("md5", text) }

// Digest avoids MD5, which a hardened server lacks.
func (postgres) Digest(text sql.Value) sql.Value {
	return sql.Valuef("encode(sha256(convert_to(?, 'UTF8')), 'hex')", text)
}

func (d mysql) Digest(text sql.Value) sql.Value { return asUTF8(sql.Valuef("SHA2(?, 256)", text)) }

// Digest is the one that the sqlite3 shell has. gatec adds it to the embedded engine.
func (sqlite) Digest(text sql.Value) sql.Value { return sql.Valuef("lower(hex(sha3(?)))", text) }

func (trino) Digest(text sql.Value) sql.Value {
	return sql.Valuef("lower(to_hex(sha256(to_utf8(?))))", text)
}

// Digest hashes the bytes of the text's UTF-16.
func (sqlserver) Digest(text sql.Value) sql.Value {
	return sql.Valuef("LOWER(CONVERT(nvarchar(64), HASHBYTES('SHA2_256', ?), 2))", text)
}
