package connector

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// Patience says how sessions wait for locks that others hold.
type Patience struct {
	// Limit bounds each wait.
	Limit time.Duration
	// Notify, if not nil, is called once for a wait that lasts, from any goroutine.
	Notify func(Wait)
}

// DefaultWait is the Limit of a context that has no Patience.
const DefaultWait = 5 * time.Minute

const (
	// shortestWait rides out the locks that a server takes for a moment, such as to add a page to a table.
	shortestWait = 100 * time.Millisecond
	// noticeAfter is how long a wait may be silent.
	noticeAfter = 2 * time.Second
)

type patienceKey struct{}

// WithPatience sets how the sessions wait that are opened with the context.
func WithPatience(ctx context.Context, patience Patience) context.Context {
	return context.WithValue(ctx, patienceKey{}, patience)
}

func patienceOf(ctx context.Context) Patience {
	if patience, ok := ctx.Value(patienceKey{}).(Patience); ok {
		return patience
	}
	return Patience{Limit: DefaultWait}
}

// bound is the limit that a server is given.
func (p Patience) bound() time.Duration { return max(p.Limit, shortestWait) }

// Wait is a wait for a lock.
type Wait struct {
	Connection string
	// Object is what is locked, and Holder who is in the way, as far as the server shows them to this user.
	Object, Holder string
}

func (w Wait) String() string { return "a lock on " + w.Object + ", held by " + w.Holder }

const unknownHolder = "another session"

func (i *identity) unknownWait() Wait {
	return Wait{Connection: i.address.Name, Object: "a table or row", Holder: unknownHolder}
}

func (i *identity) notify(wait Wait) {
	if i.patience.Notify != nil {
		i.patience.Notify(wait)
	}
}

// ErrLocked matches each LockError.
var ErrLocked = errors.New("locked")

// LockError says that a lock did not come free in time.
type LockError struct {
	Wait
	Limit time.Duration
}

func (e *LockError) Error() string {
	return fmt.Sprintf("gave up after %s of waiting for %s; let that end, or give a longer --wait", e.Limit, e.Wait)
}

// Is implements errors.Is.
func (*LockError) Is(target error) bool { return target == ErrLocked }

// observer is a second session, which can say what the first is waiting for.
type observer interface {
	waitOf(ctx context.Context, unknown Wait) (wait Wait, isWaiting bool)
	hangUp()
}

// watch asks an observer after a statement that takes long. The server itself ends the wait, so one that
// cannot be observed is still bounded. The result stops the watch, and gives the last wait that was seen.
func (i *identity) watch(ctx context.Context, observe func(context.Context) (observer, error)) (stop func() Wait) {
	seen := i.unknownWait()
	if i.isSibling {
		return func() Wait { return seen }
	}
	const leastInterval = 500 * time.Millisecond
	delay := min(i.patience.bound()/2, noticeAfter)
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	timer := time.AfterFunc(delay, func() {
		defer close(done)
		other, err := observe(ctx)
		if err != nil {
			return
		}
		defer other.hangUp()
		for isTold := delay < noticeAfter; ctx.Err() == nil; pause(ctx, max(delay, leastInterval)) {
			wait, isWaiting := other.waitOf(ctx, i.unknownWait())
			if !isWaiting {
				continue
			}
			if !isTold {
				i.notify(wait)
			}
			seen, isTold = wait, true
		}
	})
	return sync.OnceValue(func() Wait {
		cancel()
		if !timer.Stop() {
			<-done
		}
		return seen
	})
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
}

// persist repeats an attempt that waits only briefly, until the session's patience ends. Between attempts
// it stands aside for as long again, so that those who had queued behind it go first.
func (i *identity) persist(ctx context.Context, brief time.Duration, attempt func() error) error {
	patience := i.patience
	i.patience = Patience{Limit: brief}
	defer func() { i.patience = patience }()
	wait, isTold := i.unknownWait(), false
	for start := time.Now(); ; {
		err := attempt()
		locked, ok := errors.AsType[*LockError](err)
		if !ok {
			return err
		}
		if locked.Wait != i.unknownWait() {
			wait = locked.Wait
		}
		waited := time.Since(start)
		if waited >= patience.Limit {
			return i.blame(ctx, &LockError{wait, patience.Limit})
		}
		if waited >= noticeAfter && !isTold && patience.Notify != nil {
			isTold = true
			patience.Notify(wait)
		}
		pause(ctx, min(brief, patience.Limit-waited))
	}
}
