package connector

import (
	"context"
	"time"

	"github.com/ncruces/go-sqlite3/vfs"
)

// lockedFile is the driver's handle on a database.
type lockedFile interface {
	vfs.FileLockState
	Fd() uintptr
}

// sqliteWaiter decides what to do about a lock that is taken.
type sqliteWaiter struct {
	*identity
	file lockedFile

	start, last time.Time
	isTold      bool
	// hasGivenUp is set until it is reported. SQLite itself says nothing if it only wanted to make room in its cache.
	hasGivenUp bool
}

func (w *sqliteWaiter) wait() Wait {
	return Wait{Connection: w.address.Name, Object: w.address.Path, Holder: "another program's transaction"}
}

// tryAgain is SQLite's busy handler, whose count of tries runs on through all the waits of a statement.
func (w *sqliteWaiter) tryAgain(ctx context.Context, tries int) bool {
	const longestPause, turn = 25 * time.Millisecond, 500 * time.Millisecond
	if tries == 0 || time.Since(w.last) > turn {
		w.start, w.isTold = time.Now(), false
	}
	waited := time.Since(w.start)
	if waited >= noticeAfter && !w.isTold {
		w.isTold = true
		w.notify(w.wait())
	}
	// Without WAL, a writer that waits for a reader keeps new readers out. It takes turns with them instead.
	if w.file != nil && w.file.LockState() == vfs.LOCK_PENDING {
		keepReadersOut(w.file.Fd(), waited/turn%2 == 0)
	}
	pause(ctx, min(time.Duration(tries+1)*time.Millisecond, longestPause))
	w.last = time.Now()
	w.hasGivenUp = w.hasGivenUp || time.Since(w.start) >= w.patience.bound()
	return !w.hasGivenUp
}
