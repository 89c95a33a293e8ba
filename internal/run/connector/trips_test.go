package connector

import (
	"io"
	"net"
	"sync/atomic"
	"testing"

	"gatec/compiler"
)

// relay stands between one client and a server, and counts how often the client speaks after the server has.
type relay struct {
	trips       atomic.Int64
	hasAnswered atomic.Bool
}

func (r *relay) serve(listener net.Listener, host string) {
	client, err := listener.Accept()
	if err != nil {
		return
	}
	defer client.Close()
	server, err := net.Dial("tcp", host)
	if err != nil {
		return
	}
	defer server.Close()
	go func() {
		_, _ = io.Copy(client, io.TeeReader(server, messageFunc(func([]byte) error {
			r.hasAnswered.Store(true)
			return nil
		})))
	}()
	_, _ = io.Copy(server, io.TeeReader(client, messageFunc(func([]byte) error {
		if r.hasAnswered.Swap(false) {
			r.trips.Add(1)
		}
		return nil
	})))
}

func TestOneRoundTripEach(t *testing.T) {
	onEach(t, []string{"postgres", "mariadb", "mysql"}, func(t *testing.T, engine string) {
		at, _ := newDatabase(t, engine, "CREATE TABLE t (id int PRIMARY KEY)")
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer listener.Close()
		var link relay
		server := at.Server()
		go link.serve(listener, server.Host)
		server.Host = listener.Addr().String()
		db := open(t.Context(), t, parse(t, server.String()), Update)
		link.trips.Store(0)
		check := func(name string, err error) {
			if trips := link.trips.Swap(0); trips != 1 || err != nil {
				t.Errorf("%s takes %d round trips (%v)", name, trips, err)
			}
		}
		_, err = DescribeAll(t.Context(), db, []compiler.Table{{"t"}, {"u"}})
		check("DescribeAll", err)
		check("Run", Run(t.Context(), db, steps("BEGIN", "INSERT INTO t VALUES (1)"), steps("DELETE FROM t", "COMMIT")))
		check("a snapshot", beginHeld(t.Context(), db, feedOf("t")))
	})
}
