package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestAlerts gives its script a webhook, $HOOK, which keeps the last message in posted.json.
func TestAlerts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Files: []string{"testdata/alert.txtar"},
		Cmds:  map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(env *testscript.Env) error {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				body, err := io.ReadAll(r.Body)
				if err != nil || strings.HasSuffix(r.URL.Path, "broken") || os.WriteFile(filepath.Join(env.WorkDir, "posted.json"), body, 0o600) != nil {
					w.WriteHeader(http.StatusInternalServerError)
				}
			}))
			env.Defer(server.Close)
			env.Setenv("HOOK", server.URL)
			return nil
		},
	})
}
