package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"strings"
)

// database is a scratch database on any engine, reached through that engine's own shell.
type database struct {
	// url is for gatec, and may hold a password.
	url   string
	shell func(script string) command
	empty func() error
	// definitions are those of the orders table.
	definitions string
	// bulkLoad fills that table from the files of the folder bulk, the fastest way that the server allows.
	bulkTool string
	bulkLoad command
}

type engine struct {
	name, title string
	create      func(ctx context.Context, w *workspace, role string) (database, error)
}

var engines = []engine{
	{"sqlite", "SQLite", sqliteDatabase},
	{"postgres", "PostgreSQL", anyPostgres},
	{"mysql", "MySQL", mysqlServer("mysql")},
	{"mariadb", "MariaDB", mysqlServer("mariadb")},
}

func (db database) exec(ctx context.Context, script string) error {
	_, err := db.shell(script).output(ctx)
	return err
}

// reset leaves an empty orders table, and nothing else.
func (db database) reset(ctx context.Context) error {
	if err := db.empty(); err != nil {
		return err
	}
	return db.exec(ctx, "create table orders ("+db.definitions+", primary key (id));")
}

func inBulkFolder(w *workspace, c command) command {
	c.dir = w.path("bulk")
	return c
}

func sqliteDatabase(_ context.Context, w *workspace, role string) (database, error) {
	name := role + ".db"
	shell := func(script string) command {
		return command{args: []string{"sqlite3", "-bail", w.path(name)}, stdin: script}
	}
	return database{
		url: "sqlite:" + w.path(name), shell: shell, empty: w.remover(name),
		definitions: strings.Replace(tableShape{}.fill("{definitions}"), "bigint", "integer", 1),
		bulkTool:    "sqlite3 .import", bulkLoad: inBulkFolder(w, shell(".import --csv orders.csv orders")),
	}, needProgram("sqlite3")
}

func anyPostgres(ctx context.Context, w *workspace, _ string) (database, error) {
	db, err := newPostgres(ctx, w)
	if err != nil {
		return database{}, err
	}
	address, _ := url.Parse(w.postgres) // newPostgres has checked it.
	address.Path = "/" + db.name
	return database{
		url: address.String(), shell: func(script string) command { return db.psql(script) }, empty: func() error { return db.empty(ctx) },
		definitions: tableShape{}.fill("{definitions}"),
		bulkTool:    `psql \copy`, bulkLoad: inBulkFolder(w, db.psql(`\copy orders from 'orders.csv' csv`)),
	}, nil
}

func mysqlServer(program string) func(context.Context, *workspace, string) (database, error) {
	return func(ctx context.Context, w *workspace, _ string) (database, error) {
		variable := "GATEC_TEST_" + strings.ToUpper(program)
		address, err := url.Parse(os.Getenv(variable))
		if err != nil || address.Host == "" {
			return database{}, fmt.Errorf("a URL in %s is %w (see scripts/engines)", variable, errMissing)
		}
		if err := needProgram(program); err != nil {
			return database{}, err
		}
		name := "gatec_bench_" + strings.ToLower(rand.Text()[:10])
		password, _ := address.User.Password()
		client := func(script string, options ...string) command {
			return command{stdin: script, env: []string{"MYSQL_PWD=" + password}, args: append([]string{
				program, "--no-defaults", "--protocol=tcp", "--host=" + address.Hostname(), "--port=" + cmp.Or(address.Port(), "3306"),
				"--user=" + address.User.Username(), "--batch", "--skip-column-names",
			}, options...)}
		}
		takesFiles, err := client("create database " + name + "; select @@local_infile;").output(ctx)
		if err != nil {
			return database{}, err
		}
		drop := "drop database " + name + ";"
		w.cleanups = append(w.cleanups, func() error {
			_, err := client(drop).output(context.WithoutCancel(ctx))
			return err
		})
		address.Path = "/" + name
		db := database{
			url: address.String(), shell: func(script string) command { return client(script, name) },
			definitions: strings.Replace(tableShape{}.fill("{definitions}"), "timestamp", "datetime(6)", 1),
			bulkTool:    "LOAD DATA LOCAL",
			bulkLoad:    inBulkFolder(w, client("load data local infile 'orders.csv' into table orders fields terminated by ',';", "--local-infile", name)),
		}
		db.empty = func() error { return db.exec(ctx, drop+"create database "+name+";") }
		if strings.TrimSpace(takesFiles) == "0" {
			db.bulkTool, db.bulkLoad = program+" restoring a dump (local_infile is off)", inBulkFolder(w, db.shell(""))
			db.bulkLoad.args = append([]string{"sh", "-c", `exec "$@" < orders.sql`, "sh"}, db.bulkLoad.args...)
		}
		return db, nil
	}
}
