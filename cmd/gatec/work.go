package main

import (
	"context"
	"runtime/debug"
)

// interruptibly does work on specs, which changes nothing and so may be abandoned on Ctrl-C.
func interruptibly[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var result, nothing T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = relaxed(work)
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return nothing, ctx.Err()
	}
}

// relax makes collections fewer, as in work on specs each would find most of the heap still in use.
// Runs keep the usual pace, and their small heap.
func relax() (previousPercent int) {
	const relaxedGCPercent = 400
	return debug.SetGCPercent(relaxedGCPercent)
}

func relaxed[T any](work func() (T, error)) (T, error) {
	defer debug.SetGCPercent(relax())
	return work()
}
