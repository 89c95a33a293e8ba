package runner_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"gatec/compiler"
	"gatec/internal/run/runner"
	"gatec/internal/run/store"
	"gatec/internal/test/testdb"
)

// watch starts one, and counts its empty batches.
func (s *site) watch(every time.Duration) (empties *atomic.Int64, stop func()) {
	ctx, cancel := context.WithCancel(s.t.Context())
	empties = &atomic.Int64{}
	var running sync.WaitGroup
	running.Go(func() {
		runner.Watch(ctx, s.feeds, runner.Options{Book: s.book(), Jobs: 2, Patience: time.Minute}, every, func(_ *compiler.Feed, result store.Result) {
			if result.Err != nil {
				s.t.Error(result.Err)
			}
			if result.IsEmpty {
				empties.Add(1)
			}
		})
	})
	stop = func() {
		cancel()
		running.Wait()
	}
	s.t.Cleanup(stop)
	return empties, stop
}

// testIdleWatch has a table from the log, one that is read whole, and a file from the log.
func testIdleWatch(t *testing.T, server *testdb.Server) {
	folder := t.TempDir()
	const others = `
feed whole { source shop: sales  target dwh: whole  columns { id int  amount int }  key id  exclude { }  include { when true } }
feed file {
  source shop: sales
  target dwh: file "%s/sales-{batch}.csv" { updates resend }
  columns { id int  amount int }
  key id
  incremental from log
  exclude { }
  include { when true }
}`
	s := newSite(t, server, salesSpec+fmt.Sprintf(others, folder), salesTable+"; CREATE TABLE busy (n int)").setUp()
	empties, stop := s.watch(200 * time.Millisecond)
	eventually(t, "the feeds are idle", func() bool { return empties.Load() > 6 })
	s.change("INSERT INTO busy SELECT generate_series(1, 10000)")
	written := s.query(s.source, "SELECT pg_current_wal_flush_lsn()")[0]
	eventually(t, "the slots hold back none of another table's log", func() bool {
		s.change("CHECKPOINT")
		return len(s.query(s.source, "SELECT 1 FROM pg_replication_slots WHERE database = current_database() AND restart_lsn < '"+written+"'")) == 0
	})
	s.change("UPDATE sales SET amount = 77 WHERE id = 1")
	const logged = "SELECT feed, batch FROM gatec_batches WHERE status = 'ok'"
	eventually(t, "each feed has the change", func() bool { return len(s.query(s.target, logged)) >= 6 })
	seen := empties.Load()
	eventually(t, "the feeds are idle again", func() bool { return empties.Load() > seen+6 })
	stop()
	expect(t, "the log", strings.Join(s.query(s.target, "SELECT feed, batch FROM gatec_batches"), " "), "file|1 file|2 sales|1 sales|2 whole|1 whole|2")
	files, _ := filepath.Glob(filepath.Join(folder, "*.csv"))
	expect(t, "the number of files", len(files), 2)
	changes, err := os.ReadFile(files[len(files)-1])
	must(t, err)
	expect(t, "whether the last file has the change", strings.Contains(string(changes), "1,77"), true)
}
