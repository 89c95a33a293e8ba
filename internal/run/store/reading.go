package store

import (
	"context"

	"gatec/sqlgen"
)

// RememberedReading is how the last load read the source's files. It is empty for any other source.
func (t *Target) RememberedReading(ctx context.Context) (string, error) {
	found, err := t.Inspect(ctx)
	if err != nil {
		return "", err
	}
	memories, err := t.Memories(ctx, found)
	return memories[sqlgen.ReadingTopic], err
}
