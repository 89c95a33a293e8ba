package runner

import (
	"context"
	"time"

	"gatec/compiler/value"
	"gatec/internal/run/connector"
	"gatec/internal/run/store"
	"gatec/sqlgen"
)

// extract brings the source's rows, from one snapshot, into the load's scratch tables.
func (j *job) extract(ctx context.Context) error {
	if !j.sharesSession() {
		if err := j.source.Snapshot(ctx); err != nil {
			return err
		}
	}
	last, err := j.target.ReadBatch(ctx, j.load.LastLoad())
	if err != nil {
		return err
	}
	j.hasTrapped = last.InTrap > 0
	isIncremental, err := j.mayReadChanges(ctx, last)
	if err != nil {
		return err
	}
	rows, expected := j.source.SQL.All(), last.Extracted
	if isIncremental {
		j.options.Progress.Reading(j.feed.Name, 0)
		if rows, err = j.findChanges(ctx); err != nil {
			return err
		}
	}
	if isIncremental || last.Mode != sqlgen.FullMode {
		expected = 0
	}
	j.options.Progress.Reading(j.feed.Name, expected)
	if err := j.transfer(ctx, rows, j.load.Rows(), !isIncremental); err != nil {
		return err
	}
	if j.load.SeesExcluded() && !j.layout.IsNew {
		if err := j.noteExcluded(ctx); err != nil {
			return err
		}
	}
	if j.sharesSession() {
		return nil
	}
	// An open snapshot holds the source back from tidying up, or from being written at all.
	return connector.Run(ctx, j.source.DB, sqlgen.Rollback(j.source.DB.Dialect()))
}

func (j *job) mayReadChanges(ctx context.Context, last store.Batch) (bool, error) {
	sameSpec := last.Fingerprint == j.target.SQL.Fingerprint() && last.SourceFingerprint == j.load.SourceFingerprint
	if !j.feed.Incremental || j.options.Full || !sameSpec || !j.layout.Tables[0].Exists() {
		return false, nil
	}
	if j.feed.FullEvery == 0 {
		return true, nil
	}
	lastFull, err := j.target.ReadBatch(ctx, j.target.SQL.LastFullLoad())
	return time.Since(lastFull.StartedAt) < j.feed.FullEvery, err
}

func (j *job) findChanges(ctx context.Context) (sqlgen.Selection, error) {
	if err := j.transfer(ctx, j.source.SQL.Keys(), j.load.Keys(), true); err != nil {
		return sqlgen.Selection{}, err
	}
	prepare, oldest := j.load.Since()
	if err := j.target.Run(ctx, prepare...); err != nil {
		return sqlgen.Selection{}, err
	}
	var since value.Value
	err := j.target.DB.Query(ctx, oldest)(func(row connector.Row) error {
		since = j.feed.Modified[0].Type.Read(row[0].Text)
		return nil
	})
	return j.source.SQL.ChangedSince(since), err
}

// noteExcluded shows the target each excluded key, a few at a time, so that it stores only those it already has.
func (j *job) noteExcluded(ctx context.Context) error {
	const chunkKeys, chunkBytes = 2000, 256 << 10
	excluded := j.source.SQL.ExcludedKeys()
	if j.sharesSession() {
		return j.target.Run(ctx, j.load.MoveExcluded(excluded))
	}
	var keys [][]string
	size, traits := 0, j.target.DB.Dialect().Traits()
	flush := func() error {
		if len(keys) == 0 {
			return nil
		}
		step := j.load.NoteExcluded(keys)
		keys, size = nil, 0
		return j.target.Run(ctx, step)
	}
	err := j.source.DB.Query(ctx, excluded.Query())(func(row connector.Row) error {
		key := make([]string, len(row))
		for i, cell := range row {
			if cell.State == value.Null || j.feed.Key[i].Type.Kind != value.Bytes && !store.IsStorable(cell.Text, traits) {
				return nil
			}
			key[i], size = cell.Text, size+len(cell.Text)
		}
		if keys = append(keys, key); len(keys) < chunkKeys && size < chunkBytes {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	}
	return flush()
}
