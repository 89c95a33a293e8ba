package main

import (
	"net"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestUnreachableDatabase gives its script $SERVER, the address of one that hangs up on everyone.
func TestUnreachableDatabase(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			caller, err := listener.Accept()
			if err != nil {
				return
			}
			_ = caller.Close()
		}
	}()
	testscript.Run(t, testscript.Params{
		Files: []string{"testdata/unreachable.txtar"},
		Cmds:  map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(env *testscript.Env) error {
			env.Setenv("SERVER", listener.Addr().String())
			return nil
		},
	})
}
