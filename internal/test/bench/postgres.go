package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// postgresDatabase is a scratch database, reached through psql.
type postgresDatabase struct {
	name string
	// url and serverURL hold no password, as they stand in command lines. env holds it.
	url, serverURL string
	env            []string
	// schema is set when only that part of the database is meant.
	schema string
}

// inSchema is a schema of the database, as a target of its own.
func (db *postgresDatabase) inSchema(name string) *postgresDatabase {
	part := *db
	part.schema, part.env = name, append(slices.Clone(db.env), "PGOPTIONS=-c search_path="+name)
	return &part
}

// newPostgres makes an empty database, which is dropped after the case.
func newPostgres(ctx context.Context, w *workspace) (*postgresDatabase, error) {
	if w.postgres == "" {
		return nil, fmt.Errorf("a PostgreSQL server is %w (see scripts/engines)", errMissing)
	}
	if err := needProgram("psql"); err != nil {
		return nil, err
	}
	address, err := url.Parse(w.postgres)
	if err != nil {
		return nil, errors.New("the PostgreSQL server's URL is malformed")
	}
	db := &postgresDatabase{name: "gatec_bench_" + strings.ToLower(rand.Text()[:10]), env: []string{"PGTZ=UTC"}}
	if password, ok := address.User.Password(); ok {
		address.User, db.env = url.User(address.User.Username()), append(db.env, "PGPASSWORD="+password)
	}
	db.serverURL = address.String()
	address.Path = "/" + db.name
	db.url = address.String()
	if err := db.empty(ctx); err != nil {
		return nil, err
	}
	w.cleanups = append(w.cleanups, func() error { return db.onServer(context.WithoutCancel(ctx), db.dropStatement()) })
	return db, nil
}

func (db *postgresDatabase) dropStatement() string {
	return "drop database if exists " + db.name + " with (force);"
}

func (db *postgresDatabase) empty(ctx context.Context) error {
	if db.schema != "" {
		return db.exec(ctx, "set client_min_messages = warning; drop schema if exists "+db.schema+" cascade; create schema "+db.schema)
	}
	return db.onServer(ctx, db.dropStatement()+"create database "+db.name+";")
}

func (db *postgresDatabase) onServer(ctx context.Context, script string) error {
	server := postgresDatabase{url: db.serverURL, env: db.env}
	return server.exec(ctx, script)
}

func (db *postgresDatabase) psql(script string, env ...string) command {
	return command{args: []string{"psql", "-X", "-q", "-At", "-v", "ON_ERROR_STOP=1", "-d", db.url}, env: append(env, db.env...), stdin: script}
}

func (db *postgresDatabase) exec(ctx context.Context, script string) error {
	_, err := db.psql(script).output(ctx)
	return err
}
