package runner

import (
	"cmp"
	"context"
	"slices"
	"time"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/run/changelog"
	"gatec/internal/run/connector"
	"gatec/sqlgen"
)

// snapshot fixes the source's rows and, for a feed that reads the log, learns which of them have changed.
func (j *job) snapshot(ctx context.Context) error {
	if !j.feed.FromLog {
		return j.source.Snapshot(ctx)
	}
	reader, err := changelog.Open(ctx, j.source.DB, j.feed, j.past.memories[sqlgen.PositionTopic], j.options.Full)
	if err != nil {
		return err
	}
	if err := j.source.Snapshot(ctx); err != nil {
		return err
	}
	j.changes, err = reader.Read(ctx, j.mayReadLess(), j.options.Patience)
	return err
}

// mayReadLess reports whether the target has every row as this spec would have loaded it.
func (j *job) mayReadLess() bool {
	_, isReadAlike := j.hasSameSpec()
	return isReadAlike && !j.options.Full && !j.past.isFullDue
}

// chooseRead says which rows the run needs.
func (j *job) chooseRead() sqlgen.Read {
	if j.options.Changed != nil {
		j.changes.Keys, j.changes.AreKnown = j.options.Changed(j.feed)
	}
	switch {
	case !j.mayReadLess():
		return sqlgen.ReadAll
	case j.changes.AreKnown && !slices.ContainsFunc(j.changes.Keys, j.isUnfit):
		return sqlgen.ReadKeys
	case j.feed.HasWatermark():
		return sqlgen.ReadChanges
	default:
		return sqlgen.ReadAll
	}
}

// isUnfit holds for a key that the target may not store as it is, and whose row it would hold as one without a key.
func (j *job) isUnfit(key []string) bool {
	d := j.target.DB.Dialect()
	for i, c := range j.feed.Key {
		longest := cmp.Or(sqlgen.KeyLimit(d, j.feed, c), d.Capabilities().MaxKey/len(key))
		if c.Type.Kind.IsText() && longest > 0 && len(key[i]) > longest || c.Type.Kind == value.String && !j.target.DB.Stores(key[i]) {
			return true
		}
	}
	return false
}

// liveBefore works the number of live rows out from the last batch, where its counts tell.
func (j *job) liveBefore() *int64 {
	last := j.past.last
	if last.Plan == "" || last.Released > 0 || j.feed.Deletes.Of != nil {
		return nil
	}
	return new(last.LiveBefore + last.Inserted - last.Deleted)
}

// advance frees the log that the target has committed. If that fails, the next run frees it.
func (j *job) advance(ctx context.Context) {
	if !j.feed.FromLog {
		return
	}
	const timeout = time.Minute
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if j.source != nil {
		_ = changelog.Advance(ctx, j.source.DB, j.feed, j.changes.Position)
	} else if db, err := j.options.openSource(ctx, j.feed); err == nil {
		_, _ = changelog.Advance(ctx, db, j.feed, j.changes.Position), db.Close()
	}
}

func (o Options) openSource(ctx context.Context, feed *compiler.Feed) (connector.DB, error) {
	from, err := o.Book.Resolve(feed.Source.Connection)
	if err != nil {
		return nil, err
	}
	return connector.Open(ctx, from, connector.Read)
}
