package reconcile

import (
	"context"

	"gatec/internal/run/connector"
	"gatec/internal/run/store"
)

// Compare is Feed on sessions that a test has opened.
func Compare(ctx context.Context, source *connector.Source, target *store.Target, limit int) (report Report, err error) {
	err = sidesOf(source, target).compare(ctx, &report, limit)
	return report, err
}
