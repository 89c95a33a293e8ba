package main

import (
	"context"
	"strings"
)

// parquetExtract times the writing of a Parquet file from a pool on PostgreSQL, against that of the same rows as CSV.
func parquetExtract(rowsInFile int) preparer {
	return func(ctx context.Context, w *workspace) (contest, error) {
		if err := needProgram("duckdb"); err != nil {
			return contest{}, err
		}
		asCSV, err := fileExtract(rowsInFile, writingOnly)(ctx, w)
		if err != nil {
			return contest{}, err
		}
		asCSV.gatec.name = "gatec, as CSV"
		asParquet := asCSV.gatec
		run := asParquet.commands[0]
		run.dir = w.path("parquet")
		asParquet.name, asParquet.commands = "gatec", []command{run}
		asParquet.check = func(string) error {
			_, err := w.in("parquet", "duckdb", "-c", "COPY (FROM 'orders.parquet') TO 'orders.csv'").output(ctx)
			return err
		}
		// The peer runs second, and its own check writes the rows that are wanted.
		checkCSV := asCSV.gatec.check
		asCSV.gatec.check = func(stdout string) error {
			if err := checkCSV(stdout); err != nil {
				return err
			}
			return expectSameFile(w.path("parquet/orders.csv"), w.path("gate/wanted.csv"))
		}
		spec := strings.Replace(tableShape{}.spec("postgres", "postgres"), "target dwh: orders", `target dwh: file "orders.parquet"`, 1)
		return contest{work: strings.Replace(asCSV.work, "CSV", "Parquet", 1), gatec: asParquet, peer: asCSV.gatec},
			w.write(map[string]files{"parquet": {"project.gate": spec}})
	}
}

// parquetLoad times a first load of DuckDB's Parquet file into SQLite, against that of the same rows as CSV.
func parquetLoad(rows int) preparer {
	return func(ctx context.Context, w *workspace) (contest, error) {
		if err := needProgram("duckdb"); err != nil {
			return contest{}, err
		}
		fromCSV, err := csvLoad(rows)(ctx, w)
		if err != nil {
			return contest{}, err
		}
		const convert = "COPY (FROM read_csv('orders.csv', types = {'amount': 'DECIMAL(12, 2)'})) TO 'orders.parquet'"
		if _, err := w.in("gate", "duckdb", "-c", convert).output(ctx); err != nil {
			return contest{}, err
		}
		fromParquet := fromCSV.gatec
		fromParquet.commands = []command{gatecRun(w, "parquet:"+w.path("gate"), "sqlite:"+w.path("out/gatec.db"))}
		fromCSV.gatec.name = "gatec, from CSV"
		return contest{work: strings.Replace(fromCSV.work, "CSV", "Parquet", 1), gatec: fromParquet, peer: fromCSV.gatec}, nil
	}
}
