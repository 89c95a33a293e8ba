package sqlgen

import (
	"time"

	"gatec/compiler"
)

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

	trinoQueries    = "system.runtime.queries"
	trinoUnfinished = "state NOT IN ('FINISHED', 'FAILED')"
)

// TrinoClaimPrefix is a query for the start of the source of each claim on a target.
func TrinoClaimPrefix(target compiler.Table) string { return "SELECT " + trino{}.claimPrefix(target) }

func (d trino) claimPrefix(target compiler.Table) string {
	name := "concat_ws('.', " + commas([]string{d.namePart(target, 2, "current_catalog"), d.namePart(target, 1, "current_schema"), d.namePart(target, 0, "")}) + ")"
	return "'gatec ' || substr(to_hex(sha256(to_utf8(lower(" + name + ")))), 1, 20) || ' '"
}

// TrinoClaims is a query for the recent claims on a target, oldest first: the token, whether the claim
// still counts, and the ids of its unfinished queries with spaces between them.
func TrinoClaims(target compiler.Table) string {
	q := trino{}.claims(target)
	q.orderBy = []string{"MIN(created)", "1"}
	return q.String()
}

func (d trino) claims(target compiler.Table) query {
	within := func(moment string, age time.Duration) string {
		return moment + " > current_timestamp - INTERVAL '" + number(int64(age.Seconds())) + "' SECOND"
	}
	const token = "split_part(source, ' ', 3)"
	isStopped := in("error_code", []string{"'USER_CANCELED'", "'ADMINISTRATIVELY_KILLED'", "'ABANDONED_QUERY'"})
	counts := or(
		and(within("MAX(last_heartbeat)", TrinoLease), "NOT bool_or(source LIKE '%"+TrinoReleased+"')"),
		within("MAX("+when(isStopped, `"end"`)+")", trinoSettling))
	return query{
		columns: []string{token + " AS token", definite(counts) + " AS counts", "array_join(array_agg(query_id) FILTER (WHERE " + trinoUnfinished + "), ' ') AS unfinished"},
		from:    trinoQueries, where: []string{"starts_with(source, " + d.claimPrefix(target) + ")"}, groupBy: []string{token},
	}
}

// TrinoKill stops a query that a dead run has left behind.
func TrinoKill(queryID string) string {
	return "CALL system.runtime.kill_query(" + trino{}.text(queryID) + ", 'the gatec run that started it has died')"
}

// lock cannot wait, nor keep a later load out. It stops a script while a run has a claim, or while a
// statement of another script is at work, which a killed client may have left.
func (d trino) lock(table compiler.Table) []string {
	if table[len(table)-1] == registryTable {
		return nil
	}
	// The name is in two parts so that this statement does not find itself.
	prefix := scratchPrefix(table)
	usesScratch := "strpos(query, " + d.concat(plainText(prefix[:1]), plainText(prefix[1:])) + ") > 0"
	isBusy := or(exists(anyRow(d.claims(table).block(), "counts")), exists(anyRow(trinoQueries, trinoUnfinished, usesScratch)))
	return []string{"SELECT " + when(isBusy, "fail('another load of this target is at work')")}
}
