package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"
)

type extractPart string

const (
	wholeRun    extractPart = "the whole first run"
	writingOnly extractPart = "writing and syncing the file"
)

// fileExtract times a CSV file whose source and pool are on PostgreSQL. The peak memory is always the whole run's.
func fileExtract(rowsInFile int, part extractPart) preparer {
	return func(ctx context.Context, w *workspace) (contest, error) {
		const admittedPerThousand = 899
		shape := tableShape{rows: w.size(rowsInFile) * 1000 / admittedPerThousand}
		source, err := newOrdersSource(ctx, w, shape)
		if err != nil {
			return contest{}, err
		}
		pool, err := newPostgres(ctx, w)
		if err != nil {
			return contest{}, err
		}
		columns := list(shape.columns(), "NAME", ", ")
		copyTo := func(db *postgresDatabase, query, file string) command {
			psql := db.psql(`\copy (` + query + ` order by id) to '` + file + `' csv header`)
			psql.dir = w.path("gate")
			return psql
		}
		// psql shortens a bool to t or f, and otherwise writes what gatec must.
		wanted := "select " + strings.Replace(columns, "active", "active::text", 1) + " from orders where product like 'I%'"
		run := gatecRun(w, source.url, pool.url)
		run.env = append(run.env, pool.env...)
		gatec := entrant{
			name: "gatec", commands: []command{run},
			before: func() error { return pool.empty(ctx) },
			check: func(string) error {
				if _, err := copyTo(source.postgresDatabase, wanted, "wanted.csv").output(ctx); err != nil {
					return err
				}
				return expectSameFile(w.path("gate/orders.csv"), w.path("gate/wanted.csv"))
			},
		}
		if part == writingOnly {
			gatec.timeOfPart = writingTime
		}
		spec := strings.Replace(shape.spec("postgres", "postgres"), "target dwh: orders", `target dwh: file "orders.csv" { newline lf }`, 1)
		return contest{
			work:  fmt.Sprintf("CSV extract of %s from a pool on PostgreSQL, %s", count(w.size(rowsInFile), "row"), part),
			gatec: gatec,
			peer: entrant{
				name: `psql \copy from the pool`, commands: []command{copyTo(pool, "select "+columns+" from orders", "psql.csv")},
				// Without statistics, its query would get a worse plan than gatec's.
				before: func() error { return pool.exec(ctx, "analyze orders__all") },
			},
		}, w.write(map[string]files{"gate": {"project.gate": spec}})
	}
}

func writingTime(runJSON string) (time.Duration, error) {
	var report struct {
		Feeds [1]struct{ File struct{ Seconds float64 } }
	}
	err := json.Unmarshal([]byte(runJSON), &report)
	return time.Duration(report.Feeds[0].File.Seconds * float64(time.Second)), err
}

func expectSameFile(got, want string) error {
	var sums []string
	for _, path := range []string{got, want} {
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		sums = append(sums, fmt.Sprintf("%x", sha256.Sum256(content)))
	}
	return expect("checksum of the file", sums[0], sums[1])
}
