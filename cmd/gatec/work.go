package main

import (
	"context"
	"runtime"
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
	previousPercent = debug.SetGCPercent(relaxedGCPercent)
	if previousPercent > relaxedGCPercent {
		debug.SetGCPercent(previousPercent)
	}
	return previousPercent
}

const relaxedGCPercent = 400

// putOffFirstCollection lets the heap reach 64 MB first, which is enough to check a thousand feeds.
// It is for commands that end when their work on specs does.
func putOffFirstCollection() {
	const percent = 1600 // of the runtime's least heap, 4 MB
	debug.SetGCPercent(percent)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, relaxedGCPercent)
}

func relaxed[T any](work func() (T, error)) (T, error) {
	defer debug.SetGCPercent(relax())
	return work()
}
