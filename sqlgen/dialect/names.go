package dialect

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/sqlgen/session"
	"gatec/sqlgen/sql"
)

// TableName is a table's name as SQL spells it.
func TableName(d Queries, table compiler.Table) sql.Name {
	return sql.Name(strings.Join(each(d.Qualify(table), func(part string) string { return string(d.Quote(part)) }), "."))
}

// Beside names a table in the schema of another.
func Beside(table compiler.Table, name string) compiler.Table {
	return append(slices.Clip(table[:len(table)-1]), name)
}

// Fit joins the parts of a name. If that is too long, a hash of the middle stands in for the middle's end.
func Fit(d Queries, prefix, middle, suffix string) string {
	const hashBytes = 5
	room := d.Capabilities().MaxName - len(prefix) - len(suffix)
	if len(middle) > room {
		sum := sha256.Sum256([]byte(middle))
		middle = strings.ToValidUTF8(middle[:room-2*hashBytes-1], "") + "_" + hex.EncodeToString(sum[:hashBytes])
	}
	return prefix + middle + suffix
}

// Quoting gives a dialect's quoting to the package session.
func Quoting(d Queries) session.Names { return quoting{d} }

type quoting struct{ d Queries }

func (q quoting) Table(table compiler.Table) string { return string(TableName(q.d, table)) }
func (q quoting) Name(name string) string           { return string(q.d.Quote(name)) }
func (q quoting) Text(text string) string           { return q.d.Text(text).String() }

func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
