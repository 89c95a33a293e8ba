package testdb

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// ownPostgres is a throw-away server that starts when it is first needed.
type ownPostgres struct {
	once    sync.Once
	address string
	err     error

	settings []string
	server   func() *exec.Cmd
	dir      string
	process  *os.Process
	exited   chan struct{}
}

// postgresPrograms returns the folder of the server's programs, or "".
func postgresPrograms() string {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // Debian keeps them off PATH.
	if len(found) > 0 {
		return filepath.Dir(found[len(found)-1])
	}
	if path, err := exec.LookPath("initdb"); err == nil {
		return filepath.Dir(path)
	}
	return ""
}

func (p *ownPostgres) url() (string, error) {
	p.once.Do(func() { p.err = p.start() })
	return "postgres://postgres@" + p.address + "/postgres?sslmode=disable", p.err
}

func (p *ownPostgres) start() (err error) {
	if p.dir, err = os.MkdirTemp("", "gatec-postgres-"); err != nil {
		return err
	}
	attributes, err := serverAttributes(p.dir)
	if err != nil {
		return err
	}
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(postgresPrograms(), name), append(args, "-D", "data")...)
		cmd.Dir, cmd.SysProcAttr = p.dir, attributes
		return cmd
	}
	if output, err := command("initdb", "--no-sync", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C").CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	if p.address, err = freeAddress(); err != nil {
		return err
	}
	host, port, _ := strings.Cut(p.address, ":")
	p.server = func() *exec.Cmd {
		usual := []string{"-h", host, "-p", port, "-k", "", "-c", "fsync=off", "-c", "full_page_writes=off", "-c", "lc_messages=C"}
		return command("postgres", append(usual, p.settings...)...)
	}
	return p.serve(p.server())
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// serve starts the server and waits until its log says that it is ready.
func (p *ownPostgres) serve(server *exec.Cmd) error {
	log, err := os.Create(filepath.Join(p.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	server.Stderr = log
	if err := server.Start(); err != nil {
		return err
	}
	p.process, p.exited = server.Process, make(chan struct{})
	go func() {
		_ = server.Wait()
		close(p.exited)
	}()
	for deadline := time.After(time.Minute); ; {
		var failure error
		select {
		case <-p.exited:
			failure = errors.New("the server stopped")
		case <-deadline:
			failure = errors.New("the server is not ready after a minute")
		case <-time.After(10 * time.Millisecond):
		}
		said, err := os.ReadFile(log.Name())
		if failure = errors.Join(failure, err); failure != nil {
			return fmt.Errorf("%w\n%s", failure, said)
		}
		if strings.Contains(string(said), "ready to accept connections") {
			return nil
		}
	}
}

func (p *ownPostgres) stop() {
	if p.process != nil {
		if err := p.process.Signal(os.Interrupt); err != nil {
			_ = p.process.Kill()
		}
		<-p.exited
	}
	if p.dir != "" {
		_ = os.RemoveAll(p.dir)
	}
}
