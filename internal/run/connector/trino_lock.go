package connector

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"gatec/compiler"
	"gatec/sqlgen/session"
)

// trinoLock is a session's claim on a target: see session.TrinoLease. A claim becomes the lock when a query that
// carries it finds no other. That query is listed before it reads the list, so of two runs at least one sees the other.
type trinoLock struct {
	target        compiler.Table
	prefix, token string
	isHeld        bool
	// lost is set for good once another run may have had the lock.
	lost error
}

// trinoClaim is a row of session.Trino.Claims.
type trinoClaim struct {
	token      string
	counts     bool
	unfinished []string
}

func (c trinoClaim) isInTheWay() bool { return c.counts || len(c.unfinished) > 0 }

// rivals returns the claims that are older than this session's, and those that are younger.
func (db *trinoDB) rivals(ctx context.Context) (older, younger []trinoClaim, err error) {
	isPastOwn := false
	err = db.Query(ctx, trinoSQL().Claims(db.lock.target))(func(row Row) error {
		switch claim := (trinoClaim{row[0].Text, IsTrue(row[1]), strings.Fields(row[2].Text)}); {
		case claim.token == db.lock.token:
			isPastOwn = true
		case isPastOwn:
			younger = append(younger, claim)
		default:
			older = append(older, claim)
		}
		return nil
	})
	if err == nil && db.lock.token != "" && !isPastOwn {
		err = errors.New("this session's queries are not in system.runtime.queries under the source that it gave, so runs cannot be kept apart")
	}
	return older, younger, err
}

func (db *trinoDB) TryLock(ctx context.Context, target compiler.Table) (bool, error) {
	if !slices.Equal(target, db.lock.target) {
		db.release(ctx)
		rows, err := db.Query(ctx, trinoSQL().ClaimPrefix(target)).All()
		if err != nil {
			return false, err
		}
		db.lock = trinoLock{target: target, prefix: rows[0][0].Text}
	}
	for !db.lock.isHeld {
		older, younger, err := db.rivals(ctx)
		if err != nil {
			return false, err
		}
		if rivals := slices.Concat(older, younger); slices.ContainsFunc(rivals, trinoClaim.isInTheWay) {
			// Of two that claim at once, the older stays.
			if slices.ContainsFunc(older, trinoClaim.isInTheWay) {
				db.release(ctx)
			}
			return false, db.clearWay(ctx, rivals)
		}
		if db.lock.isHeld = db.lock.token != ""; !db.lock.isHeld {
			db.lock.token = rand.Text()
			db.link.setSource(db.lock.prefix + db.lock.token)
		}
	}
	return true, db.confirmLock(ctx)
}

// clearWay stops what dead runs have left running, and pauses so that waiting does not fill the server's history.
func (db *trinoDB) clearWay(ctx context.Context, rivals []trinoClaim) error {
	for _, rival := range rivals {
		for _, id := range rival.unfinished {
			if !rival.counts {
				// If this is refused, the query stays in the way until it ends, or the server finds it abandoned.
				_ = db.Exec(ctx, trinoSQL().Kill(id))
			}
		}
	}
	pause(ctx, time.Second)
	return ctx.Err()
}

var errLockLost = errors.New("the run lost touch with Trino for so long that another may have taken its lock")

// confirmLock comes before each write. After a silence that another run could have taken for death, it looks for one.
func (db *trinoDB) confirmLock(ctx context.Context) error {
	// The server keeps a finished query for 15 minutes, unless it is told otherwise.
	const remembered = 5 * time.Minute
	if !db.lock.isHeld || db.lock.lost != nil {
		return db.lock.lost
	}
	if silence := db.link.takeSilence(); silence > remembered {
		db.lock.lost = errLockLost
	} else if silence > session.TrinoLease/2 {
		_, younger, err := db.rivals(ctx)
		if db.lock.lost = err; len(younger) > 0 {
			db.lock.lost = errLockLost
		}
	}
	return db.lock.lost
}

// release can fail without harm, as the claim then runs out.
func (db *trinoDB) release(ctx context.Context) {
	if db.lock.token != "" {
		db.link.setSource(db.lock.prefix + db.lock.token + session.TrinoReleased)
		_ = db.ping(ctx)
		db.link.setSource(trinoIdleSource)
		db.lock.token, db.lock.isHeld = "", false
	}
}

// pulse sends a query whenever the session has been quiet for a while, as when it waits for a slow source.
func (db *trinoDB) pulse() (stop func()) {
	const interval = session.TrinoLease / 5
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		for ; ctx.Err() == nil; pause(ctx, interval/3) {
			if db.link.isQuiet(interval) {
				_ = db.ping(ctx) // A silence that results is noticed before the next write.
			}
		}
	}()
	return func() {
		cancel()
		<-done
	}
}
