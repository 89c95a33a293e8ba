package session

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"time"

	"gatec/compiler"
	"gatec/compiler/value"
)

// Trino commits each statement that writes by itself.
type Trino struct {
	standard
	Names Names
}

// Begin implements Transactor.
func (Trino) Begin(bool) []string { return nil }

// Commit implements Transactor.
func (Trino) Commit() []string { return nil }

// Rollback implements Transactor.
func (Trino) Rollback() []string { return nil }

// BeginRead makes Iceberg answer each later query from the version of the table that the first one saw.
func (Trino) BeginRead() []string { return []string{"START TRANSACTION READ ONLY"} }

// lowered is a table's name as the catalog has it.
func lowered(table compiler.Table) compiler.Table { return each(table, strings.ToLower) }

// Describe has no keys, as Trino enforces none.
func (e Trino) Describe(tables []compiler.Table) string {
	const query = `SELECT %d, 0, '', ordinal_position, column_name, data_type, is_nullable = 'NO', CAST(NULL AS varchar),
  data_type LIKE 'char(%%'
FROM %s WHERE table_schema = %s AND table_name = %s`
	return describeEach(tables, func(place int, table compiler.Table) string {
		columns := "information_schema.columns"
		if len(table) > 2 {
			columns = e.Names.Name(table[0]) + "." + columns
		}
		table = lowered(table)
		return fmt.Sprintf(query, place, columns, namePart(e.Names, table, 1, "current_schema"), e.Names.Text(ownName(table)))
	})
}

// Tables implements Describer.
func (Trino) Tables() string {
	return "SELECT CAST(NULL AS varchar), table_name FROM information_schema.tables WHERE table_schema = current_schema"
}

// ScratchPrefix starts the names of one target's scratch tables and of no other table, so all that have it may be dropped.
func (Trino) ScratchPrefix(target compiler.Table) string {
	const hashBytes = 5
	sum := sha256.Sum256([]byte(strings.ToLower(ownName(target))))
	return "gatec_" + hex.EncodeToString(sum[:hashBytes]) + "_"
}

// Insert fills a table from a JSON array of rows, whose cells are canonical text, or hex for bytes. Trino plans
// that many times faster than a list of VALUES. The names are quoted.
func (Trino) Insert(table string, columns []string, types []value.Type, rows string) string {
	cells := make([]string, len(types))
	for i, t := range types {
		cells[i] = trinoFromText(t, fmt.Sprintf("cells[%d]", i+1))
	}
	return "INSERT INTO " + table + " (" + commas(columns) + ")\nSELECT " + commas(cells) +
		"\nFROM UNNEST(CAST(json_parse('" + strings.ReplaceAll(rows, "'", "''") + "') AS array(array(varchar)))) AS u (cells)"
}

func trinoFromText(t value.Type, text string) string {
	switch t.Kind {
	case value.String:
		return text
	case value.Bytes:
		return "from_hex(" + text + ")"
	case value.Decimal:
		return fmt.Sprintf("CAST(%s AS decimal(%d, %d))", text, t.Precision, t.Scale)
	default:
		names := [...]string{
			value.Int: "bigint", value.Bool: "boolean", value.Date: "date", value.Timestamp: "timestamp(6)", value.Float: "double",
		}
		return "CAST(" + text + " AS " + names[t.Kind] + ")"
	}
}

// Trino has no locks, but it lists its recent queries, each with the `source` that its client gave and the time
// when that client last asked after it. A run claims a target by giving all its queries the source
//
//	gatec TARGET TOKEN
//
// and lets go with a last query whose source ends in TrinoReleased. Nothing is stored, so a claim ends by itself
// once its run has been silent for TrinoLease, and the same list shows what that run left running.
const (
	TrinoLease    = 15 * time.Second
	TrinoReleased = " released"
	// trinoSettling is how long a query that was stopped may still be committing.
	trinoSettling = 5 * time.Second

	trinoUnfinished = "state NOT IN ('FINISHED', 'FAILED')"
)

// ClaimPrefix is a query for the start of the source of each claim on a target.
func (e Trino) ClaimPrefix(target compiler.Table) string { return "SELECT " + e.claimPrefix(target) }

func (e Trino) claimPrefix(target compiler.Table) string {
	target = lowered(target)
	name := commas([]string{
		namePart(e.Names, target, 2, "current_catalog"), namePart(e.Names, target, 1, "current_schema"), e.Names.Text(ownName(target)),
	})
	return "'gatec ' || substr(to_hex(sha256(to_utf8(lower(concat_ws('.', " + name + "))))), 1, 20) || ' '"
}

// Claims is a query for the recent claims on a target, oldest first: the token, whether the claim
// still counts, and the ids of its unfinished queries with spaces between them.
func (e Trino) Claims(target compiler.Table) string {
	return e.claims(target) + "\nORDER BY MIN(created), 1"
}

func (e Trino) claims(target compiler.Table) string {
	return fmt.Sprintf(`SELECT split_part(source, ' ', 3) AS token,
  COALESCE(
    MAX(last_heartbeat) > current_timestamp - INTERVAL '%.0f' SECOND AND NOT bool_or(source LIKE '%%%s')
    OR MAX("end") FILTER (WHERE error_code IN ('USER_CANCELED', 'ADMINISTRATIVELY_KILLED', 'ABANDONED_QUERY'))
      > current_timestamp - INTERVAL '%.0f' SECOND,
    FALSE) AS counts,
  array_join(array_agg(query_id) FILTER (WHERE %s), ' ') AS unfinished
FROM system.runtime.queries
WHERE starts_with(source, %s)
GROUP BY split_part(source, ' ', 3)`,
		TrinoLease.Seconds(), TrinoReleased, trinoSettling.Seconds(), trinoUnfinished, e.claimPrefix(target))
}

// Kill stops a query that a dead run has left behind.
func (e Trino) Kill(queryID string) string {
	return "CALL system.runtime.kill_query(" + e.Names.Text(queryID) + ", 'the gatec run that started it has died')"
}

// Lock cannot wait, nor keep a later load out. It stops a script while a run has a claim, or while a
// statement of another script is at work, which a killed client may have left.
func (e Trino) Lock(target compiler.Table) []string {
	// The name is in two parts so that this statement does not find itself.
	prefix := e.ScratchPrefix(target)
	return []string{fmt.Sprintf(`SELECT CASE WHEN EXISTS (SELECT 1 FROM (
%s
) WHERE counts)
OR EXISTS (SELECT 1 FROM system.runtime.queries WHERE %s AND strpos(query, '%s' || '%s') > 0)
THEN fail('another load of this target is at work') END`,
		e.claims(target), trinoUnfinished, prefix[:1], prefix[1:])}
}
