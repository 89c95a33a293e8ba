package runner

import (
	"context"
	"errors"
	"slices"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/run/connector"
	"gatec/sqlgen"
)

// carrier moves rows between two sessions, with their cells as text or in the engine's own encoding.
type carrier struct {
	inlet sqlgen.Inlet
	// before makes the inlet, and after passes its rows on.
	before, after sqlgen.Step
	insert        func(context.Context, sqlgen.Inlet, connector.Rows) error
	// source gives rows for the inlet, and reads ahead.
	source func(context.Context, sqlgen.Selection) connector.Rows
	// kept gives the rows of Intake.Live or Intake.Trapped, with the key's cells where source has them.
	kept func(ctx context.Context, db connector.DB, query string) connector.Rows
	// keptAhead is kept, for a session that nothing else uses meanwhile.
	keptAhead func(ctx context.Context, db connector.DB, query string) connector.Rows
	key       []keyPart
	// isAsKept reports whether a source row is equal to a kept row, and so can be left out.
	isAsKept func(source, kept connector.Row) bool
	// stored gives the cells of a source row that the inlet takes.
	stored func(connector.Row) connector.Row
}

// keyPart is the cell of a key column.
type keyPart struct {
	cell    int
	compare func(a, b string) int
}

// transfer picks the fastest way to move rows. Each gives the same batch as the stage would.
// With isWhole, the rows are all that the source has, so a live row that is not among them is gone.
func (j *job) transfer(ctx context.Context, rows sqlgen.Selection, intake sqlgen.Intake, isWhole bool) error {
	if j.sharesSession() {
		return j.target.Run(ctx, intake.Move(rows))
	}
	encoder, canEncode := j.target.DB.(connector.Encoder)
	canEncode = canEncode && j.source.DB.Dialect() == j.target.DB.Dialect() && j.source.SQL.IsNative(intake.Columns) &&
		!slices.ContainsFunc(j.feed.Key, func(c *compiler.Column) bool { return encoder.EncodedOrder(c.Type.Kind) == nil })
	if canEncode && j.layout.IsNew && j.load.CanLoadInPlace() {
		if isLoaded, err := j.loadInPlace(ctx, encoder, rows); isLoaded || err != nil {
			return err
		}
	}
	var c carrier
	if canEncode {
		c = j.encodedCarrier(encoder, intake)
	} else {
		c = j.textCarrier(intake)
	}
	if err := j.target.Run(ctx, c.before); err != nil {
		return err
	}
	sorted, canSort := rows.InKeyOrder()
	if canSort && !canEncode && j.layout.IsNew && !j.options.DryRun && j.load.CanLoadDirectly() && !intake.NeedsSQL() {
		if isLoaded, err := j.loadDirectly(ctx, c, sorted); isLoaded || err != nil {
			return err
		}
	}
	if canSort && isWhole && !j.isMigrating && j.load.JudgesRowsAlone() && !intake.NeedsSQL() {
		if err := j.sift(ctx, c, sorted, intake); !errors.Is(err, errCannotSift) {
			return err
		}
		if err := j.target.Run(ctx, c.inlet.Clear()); err != nil {
			return err
		}
	}
	if err := c.insert(ctx, c.inlet, mapRows(c.source(ctx, rows), c.stored)); err != nil {
		return err
	}
	return j.target.Run(ctx, c.after)
}

// loadInPlace sends the rows straight to the new table of rows, and reports false if it had to take them back.
func (j *job) loadInPlace(ctx context.Context, encoder connector.Encoder, rows sqlgen.Selection) (bool, error) {
	query, inlet := j.load.InPlace(rows)
	extracted, err := encoder.Pipe(ctx, j.source.DB, query, inlet, j.counter())
	if err != nil {
		return false, err
	}
	find, takeBack := j.load.LongKey()
	switch found, err := j.target.DB.Query(ctx, find).All(); {
	case err != nil:
		return false, err
	case len(found) > 0:
		return false, j.target.Run(ctx, takeBack)
	default:
		return true, j.target.Run(ctx, j.load.SortOut(extracted))
	}
}

// counter returns a function to call for each row that is read.
func (j *job) counter() func() {
	const reportEvery = 4096
	count := 0
	return func() {
		if count++; count%reportEvery == 0 {
			j.options.Progress.Read(reportEvery)
		}
	}
}

func mapRows(rows connector.Rows, change func(connector.Row) connector.Row) connector.Rows {
	return func(visit func(connector.Row) error) error {
		return rows(func(row connector.Row) error { return visit(change(row)) })
	}
}

func (j *job) encodedCarrier(encoder connector.Encoder, intake sqlgen.Intake) carrier {
	c, count, width := carrier{insert: encoder.InsertEncoded}, j.counter(), len(intake.Columns)
	c.before, c.inlet, c.after = intake.Landing()
	var keyFields []int
	for _, column := range j.feed.Key {
		keyFields = append(keyFields, slices.Index(intake.Columns, column))
		c.key = append(c.key, keyPart{len(keyFields), encoder.EncodedOrder(column.Type.Kind)})
	}
	c.source = func(ctx context.Context, rows sqlgen.Selection) connector.Rows {
		return mapRows(j.source.DB.(connector.Encoder).QueryEncoded(ctx, rows.TypedQuery(), width, keyFields), func(row connector.Row) connector.Row {
			count()
			return row
		})
	}
	c.kept = func(ctx context.Context, db connector.DB, query string) connector.Rows {
		return db.(connector.Encoder).QueryEncoded(ctx, query, width, append(slices.Clone(keyFields), width))
	}
	c.keptAhead = c.kept
	isSettled := encoder.EncodedTrue()
	c.isAsKept = func(source, kept connector.Row) bool { return source[0] == kept[0] && kept[len(kept)-1] == isSettled }
	c.stored = func(row connector.Row) connector.Row { return row[:1] }
	return c
}

func (j *job) textCarrier(intake sqlgen.Intake) carrier {
	p, count, width := newPacker(j.feed, j.target.DB.Dialect(), intake), j.counter(), len(intake.Columns)
	c := carrier{inlet: p.inlet, before: p.before, after: p.after, insert: j.target.DB.Insert}
	for _, column := range j.feed.Key {
		c.key = append(c.key, keyPart{slices.Index(intake.Columns, column), column.Type.Compare})
	}
	c.source = func(ctx context.Context, rows sqlgen.Selection) connector.Rows {
		return mapRows(j.source.DB.Query(ctx, rows.Query()), func(row connector.Row) connector.Row {
			count()
			return p.pack(row)
		}).Ahead(ctx)
	}
	c.kept = func(ctx context.Context, db connector.DB, query string) connector.Rows {
		return mapRows(db.Query(ctx, query), func(row connector.Row) connector.Row {
			for i, column := range intake.Columns {
				if row[i].State == value.Valid && column.Type.Kind != value.String {
					row[i] = column.Type.Read(row[i].Text)
				}
			}
			return row
		})
	}
	c.keptAhead = func(ctx context.Context, db connector.DB, query string) connector.Rows {
		return c.kept(ctx, db, query).Ahead(ctx)
	}
	c.isAsKept = func(source, kept connector.Row) bool {
		return !hasMisfit(source, width) && slices.Equal(source[:width], kept[:width]) && connector.IsTrue(kept[width])
	}
	c.stored = func(row connector.Row) connector.Row { return row }
	return c
}
