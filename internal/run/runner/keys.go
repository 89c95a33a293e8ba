package runner

import (
	"context"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"gatec/compiler/value"
	"gatec/internal/run/connector"
	"gatec/sqlgen"
)

// keySet holds canonical keys.
type keySet map[string][]string

func idOf(key []string) string {
	if len(key) == 1 {
		return key[0]
	}
	var id []byte
	for _, part := range key {
		id = strconv.AppendQuote(id, part)
	}
	return string(id)
}

// extractKeys brings the rows whose keys have changed, and tells the load which stored rows to look at.
func (j *job) extractKeys(ctx context.Context) (sqlgen.Omitted, error) {
	l, omitted := j.load, sqlgen.Omitted{AreMost: true, Live: j.liveBefore()}
	if len(j.changes.Keys) == 0 && j.mayIdle() {
		return omitted, nil
	}
	if err := j.runScratch(ctx, l.Open()...); err != nil {
		return omitted, err
	}
	j.options.Progress.Reading(j.feed.Name, 0)
	if err := j.transferKeys(ctx); err != nil {
		return omitted, err
	}
	inPlay, err := j.keysInPlay(ctx)
	if err != nil {
		return omitted, err
	}
	err = j.target.DB.Insert(ctx, l.Unmatched(), func(visit func(connector.Row) error) error {
		row := make(connector.Row, len(j.feed.Key))
		for _, key := range inPlay {
			for i, text := range key {
				row[i] = value.Of(text)
			}
			if err := visit(row); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return omitted, err
	}
	return omitted, j.runScratch(ctx, l.CopyHeld()...)
}

func (j *job) transferKeys(ctx context.Context) error {
	intake, keys := j.load.Rows(), j.changes.Keys
	if j.load.Plan.Ingest == sqlgen.Moved {
		if len(keys) == 0 {
			return nil
		}
		return j.runScratch(ctx, intake.Move(j.source.SQL.WithKeys(keys))...)
	}
	// A query may give rows that mix the parts of its keys. So that none comes twice, no first part is in two queries.
	const keysPerQuery = 10_000
	first := j.feed.Key[0].Type
	slices.SortFunc(keys, func(a, b []string) int { return first.Compare(a[0], b[0]) })
	codec := j.newCodec(intake)
	for len(keys) > 0 {
		count := min(keysPerQuery, len(keys))
		for count < len(keys) && keys[count][0] == keys[count-1][0] {
			count++
		}
		if err := codec.stream(ctx, j.source.SQL.WithKeys(keys[:count])); err != nil {
			return err
		}
		keys = keys[count:]
	}
	return j.runScratch(ctx, intake.Landed()...)
}

// keysInPlay gives the keys that have arrived, and the changed ones that have not but are stored. A changed key that
// is neither may be that of an excluded row, so the target is asked for its own keys, and told of no other.
func (j *job) keysInPlay(ctx context.Context) (keySet, error) {
	inPlay, absent := keySet{}, keySet{}
	read := func(query string, visit func(id string, key []string)) error {
		return j.target.DB.Query(ctx, query)(func(row connector.Row) error {
			if key, isWhole := j.canonicalKey(row); isWhole {
				visit(idOf(key), key)
			}
			return nil
		})
	}
	if err := read(j.load.ArrivedKeys(), func(id string, key []string) { inPlay[id] = key }); err != nil {
		return nil, err
	}
	for _, key := range j.changes.Keys {
		if id := idOf(key); inPlay[id] == nil {
			absent[id] = key
		}
	}
	if len(absent) == 0 || len(j.feed.Exclude.Clauses) == 0 && j.feed.Follows == nil {
		maps.Copy(inPlay, absent)
		return inPlay, nil
	}
	queries := []string{j.load.QuarantinedKeys()}
	if spans := spansAround(j.feed.Key[0].Type, absent); spans == nil {
		queries = append(queries, j.load.StoredKeys(nil)...)
	} else {
		const spansPerQuery = 200
		for some := range slices.Chunk(spans, spansPerQuery) {
			queries = append(queries, j.load.StoredKeys(some)...)
		}
	}
	for _, query := range queries {
		err := read(query, func(id string, _ []string) {
			if key := absent[id]; key != nil {
				inPlay[id] = key
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return inPlay, nil
}

// spansAround covers the keys' first parts by fixed blocks, which single out none of them: 64 whole numbers, or a
// 4,096th of all UUIDs. It gives nil for other values, of which even the start may say something.
func spansAround(first value.Type, keys keySet) (spans []sqlgen.Span) {
	const block, uuidDigits = 64, 3
	blocks := map[sqlgen.Span]bool{}
	for _, key := range keys {
		switch text := key[0]; {
		case first.Kind == value.Int:
			number, _ := strconv.ParseInt(text, 10, 64)
			low := number &^ (block - 1)
			blocks[sqlgen.Span{Low: strconv.FormatInt(low, 10), High: strconv.FormatInt(low+block-1, 10)}] = true
		case first.Kind == value.String && isUUID(text):
			start := text[:uuidDigits]
			blocks[sqlgen.Span{Low: start + "00000-0000-0000-0000-000000000000", High: start + "fffff-ffff-ffff-ffff-ffffffffffff"}] = true
		default:
			return nil
		}
	}
	for _, span := range slices.SortedFunc(maps.Keys(blocks), func(a, b sqlgen.Span) int { return first.Compare(a.Low, b.Low) }) {
		if last := len(spans) - 1; last >= 0 && first.Kind == value.Int && isNext(spans[last].High, span.Low) {
			spans[last].High = span.High
		} else {
			spans = append(spans, span)
		}
	}
	return spans
}

func isNext(before, after string) bool {
	number, _ := strconv.ParseInt(before, 10, 64)
	return number < math.MaxInt64 && strconv.FormatInt(number+1, 10) == after
}

func isUUID(text string) bool {
	const shape = "00000000-0000-0000-0000-000000000000"
	return len(text) == len(shape) && shape == strings.Map(func(r rune) rune {
		if strings.ContainsRune("123456789abcdef", r) {
			return '0'
		}
		return r
	}, text)
}
