package runner

import (
	"context"
	"errors"

	"gatec/compiler"
	"gatec/connector"
)

// Try judges rows on the embedded engine, as the first batch of a target that is then thrown away.
// A rule that fails is not an error here: the batch has it as its Error.
func Try(ctx context.Context, feed *compiler.Feed, rows connector.Rows) (Batch, error) {
	from, err := connector.Private()
	if err != nil {
		return Batch{}, err
	}
	j := &job{feed: feed, options: Options{DryRun: true, Progress: silence{}}, source: connector.Copy(from, feed, rows)}
	defer j.disconnect()
	to, err := connector.Private()
	if err != nil {
		return Batch{}, err
	}
	j.target = targetOn(to, feed)
	if err := errors.Join(j.start(ctx), j.judge(ctx)); j.batch.Error == "" {
		return j.batch, err
	}
	return j.batch, nil
}
