package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"
)

const noChange loadPhase = "nothing changed"

// manyFeeds copies small tables. The peers have no gates, and always start from an empty database.
func manyFeeds(phase loadPhase, delay time.Duration) preparer {
	return func(ctx context.Context, w *workspace) (contest, error) {
		tables, shape := max(w.size(100), 2), tableShape{rows: 2000}
		source, gatec, err := newOrdersLoad(ctx, w, shape)
		if err != nil {
			return contest{}, err
		}
		head, feed, _ := strings.Cut(shape.spec("postgres", "postgres"), "feed ")
		spec, script := head+"feed "+feed, "drop table v2;"
		for i := 1; i < tables; i++ {
			spec += "feed " + strings.ReplaceAll(feed, "orders", fmt.Sprint("orders", i))
			script += fmt.Sprintf("create table orders%d (like orders including all); insert into orders%[1]d table orders;", i)
		}
		target, work := gatec.target, fmt.Sprintf("%s of %s, %s", count(tables, "feed"), count(shape.rows, "row"), phase)
		from, to := source.url, target.url
		if delay > 0 {
			work += fmt.Sprintf(", %s away", delay)
			if from, err = w.delayed(from, delay); err == nil {
				to, err = w.delayed(to, delay)
			}
		}
		gatec.load = gatecRun(w, from, to)
		gatec.load.env = append(gatec.load.env, target.env...)
		ours := gatec.entrant(ctx, source, firstLoad)
		peer := entrant{name: "pgcopydb clone", before: ours.before, commands: []command{{
			// It ends by signalling its whole process group.
			args: []string{"setsid", "--wait", "pgcopydb", "clone", "--restart", "--dir", w.path("pgcopydb"), "--source", from, "--target", to}, env: target.env,
		}}}
		peer.check = func(string) error {
			rows, err := target.psql(fmt.Sprint("select count(*) from orders", tables-1)).output(ctx)
			return errors.Join(err, expect("rows", strings.TrimSpace(rows), fmt.Sprint(shape.rows)))
		}
		if phase == noChange {
			peer.name = "pg_dump piped to psql"
			peer.commands[0].args = []string{"sh", "-c", `pg_dump "$0" | psql -Xq -v ON_ERROR_STOP=1 "$1"`, from, to}
			ours.before = func() error {
				if err := peer.before(); err != nil {
					return err
				}
				_, err := gatec.load.output(ctx)
				return errors.Join(err, target.exec(ctx, "vacuum analyze; checkpoint"))
			}
		}
		err = errors.Join(err, source.exec(ctx, script+"vacuum analyze"), w.write(map[string]files{"gate": {"project.gate": spec}}))
		return contest{work: work, gatec: ours, peer: peer}, err
	}
}

// delayed gives a URL that reaches the same server through a link on which a round trip takes so much longer.
func (w *workspace) delayed(location string, delay time.Duration) (string, error) {
	server, err := url.Parse(location)
	if err != nil {
		return "", err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	w.cleanups = append(w.cleanups, listener.Close)
	go func(host string) {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", host)
			if err != nil {
				_ = near.Close()
				continue
			}
			go carry(near, far, delay/2)
			go carry(far, near, delay/2)
		}
	}(server.Host)
	server.Host = listener.Addr().String()
	return server.String(), nil
}

// carry holds each packet back for a while, and does not slow a stream of them.
func carry(from, to net.Conn, delay time.Duration) {
	type packet struct {
		data []byte
		due  time.Time
	}
	const inFlight, size = 1024, 64 << 10
	packets := make(chan packet, inFlight)
	go func() {
		defer close(packets)
		buffer := make([]byte, size)
		for {
			n, err := from.Read(buffer)
			packets <- packet{append([]byte(nil), buffer[:n]...), time.Now().Add(delay)}
			if err != nil {
				return
			}
		}
	}()
	for p := range packets {
		time.Sleep(time.Until(p.due))
		_, _ = to.Write(p.data) // The other direction finds out that it has closed.
	}
	_ = to.Close()
}
