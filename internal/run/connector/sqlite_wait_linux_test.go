package connector

import (
	"errors"
	"testing"
	"time"
)

func TestSQLiteWriterLetsReadersIn(t *testing.T) {
	t.Parallel()
	at, analyst := newDatabase(t, "sqlite", "CREATE TABLE t (id int)", "BEGIN", "SELECT * FROM t")
	reader := open(WithPatience(t.Context(), Patience{Limit: 10 * time.Second}), t, at, Read)
	waiting, done := make(chan Wait, 1), make(chan error)
	writer := open(WithPatience(t.Context(), Patience{Limit: time.Minute, Notify: func(w Wait) { waiting <- w }}), t, at, Update)
	go func() { done <- writer.Exec(t.Context(), "INSERT INTO t VALUES (1)") }()
	<-waiting
	if count, err := countRows(t.Context(), reader); count != 0 || err != nil {
		t.Errorf("a new reader sees %d rows (%v)", count, err)
	}
	execute(t, analyst, "COMMIT")
	must(t, <-done)

	execute(t, analyst, "BEGIN", "SELECT * FROM t")
	hasty := open(WithPatience(t.Context(), Patience{}), t, at, Update)
	const outgrowsCache = "BEGIN; INSERT INTO t SELECT zeroblob(2000000) FROM (VALUES (1), (2), (3))"
	if err := hasty.Exec(t.Context(), outgrowsCache); !errors.Is(err, ErrLocked) {
		t.Errorf("the error is %v", err)
	}
}
