package testdb

import (
	"crypto/rand"
	"strings"
	"syscall"
	"testing"
)

// Server is a PostgreSQL server of one test's own, which keeps a logical log and may be restarted.
type Server struct {
	own *ownPostgres
	// URL is that of its database postgres.
	URL string
}

// NewServer starts one, and stops it after the test.
func NewServer(t testing.TB) *Server {
	t.Helper()
	if postgresPrograms() == "" {
		missing(t, "postgres", "its server programs are not installed")
	}
	s := &Server{own: &ownPostgres{settings: []string{"-c", "wal_level=logical", "-c", "max_replication_slots=50"}}}
	t.Cleanup(s.own.stop)
	var err error
	if s.URL, err = s.own.url(); err != nil {
		t.Fatalf("starting PostgreSQL: %v", err)
	}
	return s
}

// Database makes an empty one, and returns its URL.
func (s *Server) Database(t testing.TB) string {
	t.Helper()
	name := "gatec_test_" + strings.ToLower(rand.Text()[:10])
	made := database{driver: "pgx", dataSource: s.URL}
	if err := made.exec("CREATE DATABASE " + name); err != nil {
		t.Fatalf("making a database: %v", err)
	}
	return strings.Replace(s.URL, "/postgres?", "/"+name+"?", 1)
}

// Restart shuts the server down, or makes it crash, and waits until it is back.
func (s *Server) Restart(crashes bool) error {
	signal := syscall.SIGINT
	if crashes {
		signal = syscall.SIGQUIT
	}
	if err := s.own.process.Signal(signal); err != nil {
		return err
	}
	<-s.own.exited
	return s.own.serve(s.own.server())
}
