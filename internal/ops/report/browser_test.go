package report_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"gatec/internal/ops/report"
	"gatec/internal/test/testdb"
)

func TestMain(m *testing.M) { testdb.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sights is what testdata/probe.html saw, by the part of the page.
type sights map[string][]string

func htmlOf(t *testing.T, page *report.Page) string {
	t.Helper()
	var html strings.Builder
	must(t, page.WriteHTML(&html))
	return html.String()
}

// browse opens a page in Chromium, wide and light, and on a phone and dark. It makes the searches, prints the last,
// follows a link, and goes back. The page must ask its server for nothing.
func browse(t *testing.T, page *report.Page, searches ...string) (seen sights) {
	t.Helper()
	chromium, html := testdb.Program(t, "chromium"), htmlOf(t, page)
	posted, hasPosted := make(chan sights, 1), make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			http.ServeFile(w, r, "testdata/probe.html")
		case "/report.html":
			_, _ = io.WriteString(w, html)
		case "/seen":
			var seen sights
			if err := json.NewDecoder(r.Body).Decode(&seen); err != nil {
				t.Error(err)
			}
			posted <- seen
			close(hasPosted)
		case "/hold":
			select {
			case <-hasPosted:
			case <-r.Context().Done():
			}
		default:
			t.Errorf("the page asked for %s", r.URL)
		}
	}))
	defer server.Close()
	// Chromium's helpers may still write here after it has ended, which would fail t.TempDir.
	profile, err := os.MkdirTemp("", "gatec-chromium") //nolint:usetesting // See above.
	must(t, err)
	defer os.RemoveAll(profile)
	args := strings.Fields("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --dump-dom")
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	browser := exec.CommandContext(ctx, chromium, append(args, "--user-data-dir="+profile, server.URL+"/?"+url.Values{"find": searches}.Encode())...)
	var log strings.Builder
	browser.Stderr, browser.WaitDelay = &log, 10*time.Second
	err = browser.Run()
	if len(posted) == 0 {
		t.Fatalf("the probe did not finish: %v\n%s", err, &log)
	}
	seen = <-posted
	seen.want(t, "error")
	seen.want(t, "active", "script")
	seen.want(t, "overflow", "false", "false")
	seen.want(t, "lost")
	seen.want(t, "broken")
	seen.want(t, "refolded", "true")
	return seen
}

func (s sights) want(t *testing.T, part string, texts ...string) {
	t.Helper()
	if !slices.Equal(s[part], texts) {
		t.Errorf("%s:\n got %.2000q\nwant %q", part, s[part], texts)
	}
}

func (s sights) wantAmong(t *testing.T, part string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(strings.Join(s[part], "\n"), text) {
			t.Errorf("%s: no %q in %.2000q", part, text, s[part])
		}
	}
}
