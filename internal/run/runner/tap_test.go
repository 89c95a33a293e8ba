package runner_test

import (
	"bytes"
	"io"
	"net"
	"net/url"
	"sync"
	"testing"
)

// tap stands before a server, and notes what its clients do.
type tap struct {
	url string

	mutex           sync.Mutex
	sent            []byte
	sessions, trips int
}

type writerFunc func([]byte)

func (f writerFunc) Write(data []byte) (int, error) {
	f(data)
	return len(data), nil
}

func newTap(t *testing.T, location string) *tap {
	server, err := url.Parse(location)
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	host, link := server.Host, &tap{}
	server.Host = listener.Addr().String()
	link.url = server.String()
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go link.relay(client, host)
		}
	}()
	return link
}

func (l *tap) relay(client net.Conn, host string) {
	defer client.Close()
	server, err := net.Dial("tcp", host)
	if err != nil {
		return
	}
	defer server.Close()
	hasAnswered := true
	locked := func(note func([]byte)) io.Writer {
		return writerFunc(func(data []byte) {
			l.mutex.Lock()
			defer l.mutex.Unlock()
			note(data)
		})
	}
	l.mutex.Lock()
	l.sessions++
	l.mutex.Unlock()
	go func() {
		defer client.Close()
		_, _ = io.Copy(client, io.TeeReader(server, locked(func([]byte) { hasAnswered = true })))
	}()
	_, _ = io.Copy(server, io.TeeReader(client, locked(func(data []byte) {
		if hasAnswered {
			l.trips++
		}
		l.sent, hasAnswered = append(l.sent, data...), false
	})))
}

func (l *tap) hasCarried(text string) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return bytes.Contains(l.sent, []byte(text))
}

// reset gives the counts so far, and forgets all.
func (l *tap) reset() (sessions, trips int) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	sessions, trips = l.sessions, l.trips
	l.sessions, l.trips, l.sent = 0, 0, nil
	return sessions, trips
}
