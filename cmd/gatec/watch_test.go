package main

import (
	"bufio"
	"cmp"
	"database/sql"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"gatec/internal/test/testdb"
)

const watchedSpec = `connection shop postgres
connection dwh postgres
domain Land string { "England", "Ireland" }
feed sales {
  source shop: sales
  lookup store: stores on store_id == store.id
  target dwh: sales
  columns { id int  land Land from store.land  amount int }
  key id
  incremental from log
  guard 100 percent
  exclude { when land == "Ireland" }
  include { when land == "England" }
  rule positive: amount > 0 else quarantine
}
feed lines {
  source shop: lines
  target dwh: lines
  columns { id int  sale_id int }
  key id
  follows sales on sale_id
  incremental from log
  guard 100 percent
}
`

// Store 0 and sale 0 never change, so that no batch retires every row, which the guard would refuse.
const (
	fillLines     = "INSERT INTO lines SELECT g, g / 2 FROM generate_series(0, 400) g"
	watchedTables = `CREATE TABLE stores (id int PRIMARY KEY, land text); CREATE TABLE sales (id int PRIMARY KEY, store_id int, amount int);
		CREATE TABLE lines (id int PRIMARY KEY, sale_id int);
		INSERT INTO stores SELECT g, 'England' FROM generate_series(0, 20) g;
		INSERT INTO sales SELECT g, g % 22, (g + 1) % 9 FROM generate_series(0, 200) g; ` + fillLines
)

func randomChange() string {
	id, other := 1+rand.IntN(220), 1+rand.IntN(220)
	if rand.IntN(300) == 0 {
		return "TRUNCATE lines; " + fillLines
	}
	changes := []string{
		fmt.Sprintf("UPDATE sales SET amount = %d WHERE id = %d", other%9, id),
		fmt.Sprintf("UPDATE sales SET id = %d WHERE id = %d", other, id),
		fmt.Sprintf("UPDATE sales SET store_id = %d WHERE id = %d", other%22, id),
		fmt.Sprintf("DELETE FROM sales WHERE id = %d", id),
		fmt.Sprintf("INSERT INTO sales VALUES (%d, %d, 1), (%d, 1, 2) ON CONFLICT DO NOTHING", id, other%22, other),
		fmt.Sprintf("UPDATE stores SET land = '%s' WHERE id = %d", []string{"England", "England", "Ireland", "Wales"}[other%4], 1+id%20),
		fmt.Sprintf("UPDATE lines SET sale_id = %d WHERE id = %d", other, id),
		fmt.Sprintf("DELETE FROM lines WHERE id = %d; INSERT INTO lines VALUES (%d, %d) ON CONFLICT DO NOTHING", id, other, id),
	}
	return changes[rand.IntN(len(changes))]
}

// TestAWatchEndsLikeAFullRun kills gatec and restarts both servers under two writers. GATEC_KILLS says how often.
func TestAWatchEndsLikeAFullRun(t *testing.T) {
	kills, err := strconv.Atoi(cmp.Or(os.Getenv("GATEC_KILLS"), "6"))
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(err)
	servers, dir := []*testdb.Server{testdb.NewServer(t), testdb.NewServer(t)}, t.TempDir()
	open := func(location string) *sql.DB {
		db, err := sql.Open("pgx", location)
		check(err)
		t.Cleanup(func() { _ = db.Close() })
		return db
	}
	gatec := func(target string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), "gatec", args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GATEC_CONN_SHOP="+servers[0].URL, "GATEC_CONN_DWH="+target)
		return cmd
	}
	succeeds := func(cmd *exec.Cmd) {
		t.Helper()
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", cmd.Args, err, output)
		}
	}
	source, target := open(servers[0].URL), servers[1].URL
	_, err = source.ExecContext(t.Context(), watchedTables)
	check(err)
	check(os.WriteFile(filepath.Join(dir, "project.gate"), []byte(watchedSpec), 0o600))
	succeeds(gatec(target, "build", "--out", "sql"))
	for _, feed := range []string{"sales", "lines"} {
		script := filepath.Join(dir, "sql", feed, "source_setup.sql")
		succeeds(exec.CommandContext(t.Context(), testdb.Program(t, "psql"), "-Xq", "-v", "ON_ERROR_STOP=1", "-f", script, servers[0].URL))
	}

	// A write may fail, on a key that is taken, in a deadlock or in a restart.
	stop := make(chan struct{})
	var writers sync.WaitGroup
	for _, pause := range []string{"0.02", "0.7"} {
		writers.Go(func() {
			for {
				select {
				case <-stop:
					return
				case <-time.After(10 * time.Millisecond):
					_, _ = source.ExecContext(t.Context(), randomChange()+"; SELECT pg_sleep("+pause+"); "+randomChange())
				}
			}
		})
	}
	succeeds(gatec(target, "run"))
	const restartEvery = 5
	var watch *exec.Cmd
	for round := range kills + 1 {
		watch = gatec(target, "run", "--watch")
		output, err := watch.StdoutPipe()
		check(err)
		check(watch.Start())
		_, err = bufio.NewReader(output).ReadString('\n') // It has loaded a batch.
		check(err)
		time.Sleep(time.Duration(rand.IntN(300)) * time.Millisecond)
		if round%restartEvery == 0 {
			check(servers[round/restartEvery%2].Restart(rand.IntN(2) == 0))
			time.Sleep(time.Duration(rand.IntN(1200)) * time.Millisecond)
		}
		if round < kills {
			check(watch.Process.Kill())
			_ = watch.Wait()
		} else {
			go func() { _, _ = io.Copy(io.Discard, output) }()
		}
	}
	time.Sleep(2 * time.Second)
	close(stop)
	writers.Wait()

	twin := servers[1].Database(t)
	plain := t.TempDir()
	withoutLog := strings.ReplaceAll(watchedSpec, "incremental from log", "")
	check(os.WriteFile(filepath.Join(plain, "project.gate"), []byte(withoutLog), 0o600))
	succeeds(gatec(twin, "run", plain))
	want, got, watched := contentsOf(t, open(twin), notHeld), "", open(target)
	for deadline := time.Now().Add(time.Minute); got != want && time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		got = contentsOf(t, watched, notHeld)
	}
	if got != want {
		t.Errorf("the watched target has\n%s\nand a full run gives\n%s", got, want)
	}
	var byKeys, inFull int
	const plans = "SELECT count(*) FILTER (WHERE mode = 'incremental'), count(*) FILTER (WHERE mode = 'full') FROM gatec_batches"
	check(watched.QueryRowContext(t.Context(), plans).Scan(&byKeys, &inFull))
	if byKeys == 0 {
		t.Error("no batch has read from the log")
	}
	t.Logf("%d batches read keys, and %d every row", byKeys, inFull)
	check(watch.Process.Signal(syscall.SIGTERM))
	check(watch.Wait())

	before := contentsOf(t, watched, "")
	succeeds(gatec(target, "run", plain))
	if after := contentsOf(t, watched, ""); after != before {
		t.Errorf("a full run changes the watched target from\n%s\nto\n%s", before, after)
	}
}

// notHeld leaves out an earlier version that is live behind a held one, which a new target cannot have.
const notHeld = " WHERE id NOT IN (SELECT id FROM {T}__trap UNION SELECT id::bigint FROM {T}__quarantine)"

// contentsOf gives an error's text where the tables cannot be read yet.
func contentsOf(t *testing.T, db *sql.DB, liveFilter string) string {
	var parts []string
	for _, suffix := range []string{"", "__trap", "__quarantine"} {
		for table, columns := range map[string]string{"sales": "id, land, amount", "lines": "id, sale_id"} {
			part := fmt.Sprintf("SELECT '%[1]s' || (%[2]s)::text AS line FROM %[1]s", table+suffix, columns)
			if suffix == "" {
				part += strings.ReplaceAll(liveFilter, "{T}", table)
			}
			parts = append(parts, part)
		}
	}
	var contents string
	query := "SELECT string_agg(line, ' ' ORDER BY line) FROM (" + strings.Join(parts, " UNION ALL ") + ") AS lines"
	if err := db.QueryRowContext(t.Context(), query).Scan(&contents); err != nil {
		return err.Error()
	}
	return contents
}
