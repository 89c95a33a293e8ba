package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"
)

// formatFeeds lays out files that all need it, without writing them, so that each run has the same work.
func formatFeeds(full int) preparer {
	return func(_ context.Context, w *workspace) (contest, error) {
		feeds := makeFeeds(w.size(full), valuesPerHalf)
		format, peer := w.in("gate", w.gatec, "fmt", "--check"), w.in("cue", "cue", "fmt", "--check", "--files", ".")
		format.exit, peer.exit = 1, 1
		listsAll := func(stdout string) error { return expect("count of files", strings.Count(stdout, "\n"), len(feeds)) }
		crowded := func(f feedSpec) files {
			spec, name := f.cue(), fmt.Sprintf("f%d.cue", f.number)
			return files{name: strings.ReplaceAll(spec[name], ", ", ",")}
		}
		return contest{
			work:  "format " + count(len(feeds), "feed"),
			gatec: entrant{name: "gatec", commands: []command{format}, check: listsAll},
			peer:  entrant{name: "cue fmt", commands: []command{peer}, check: listsAll},
		}, w.write(map[string]files{"gate": project(feeds, feedSpec.gate), "cue": project(feeds, crowded)})
	}
}

// editFeed times from an edit to its findings. Each edit opens or closes a gap in one feed.
func editFeed(full int) preparer {
	return func(ctx context.Context, w *workspace) (contest, error) {
		feeds := makeFeeds(w.size(full), valuesPerHalf)
		if err := w.write(map[string]files{"gate": project(feeds, feedSpec.gate)}); err != nil {
			return contest{}, err
		}
		e, err := startEditor(ctx, w)
		if err != nil {
			return contest{}, err
		}
		sound := feeds[0].gate()["f0.gate"]
		texts, gaps := [2]string{sound, strings.Replace(sound, "{", `{ "new",`, 1)}, 0
		document := textDocument{URI: uri.File(w.path("gate/f0.gate")), LanguageID: "gate", Text: sound}
		edit := func(string) (time.Duration, error) {
			gaps = 1 - gaps
			start := time.Now()
			err := e.await(ctx, "textDocument/didChange", documentEvent{textDocument{URI: document.URI}, []textDocument{{Text: texts[gaps]}}}, gaps)
			return time.Since(start), err
		}
		return contest{work: "findings after an edit, among " + count(len(feeds), "feed"), gatec: entrant{name: "gatec", timeOfPart: edit}},
			e.await(ctx, "textDocument/didOpen", documentEvent{TextDocument: document}, 0)
	}
}

type textDocument struct {
	URI        uri.URI `json:"uri,omitempty"`
	LanguageID string  `json:"languageId,omitempty"`
	Text       string  `json:"text,omitempty"`
}

type documentEvent struct {
	TextDocument   textDocument   `json:"textDocument"`
	ContentChanges []textDocument `json:"contentChanges,omitempty"`
}

// editor is a client of `gatec lsp`.
type editor struct {
	conn jsonrpc2.Conn
	// findings has the size of each list that the server publishes.
	findings chan int
	timeout  time.Duration
}

func startEditor(ctx context.Context, w *workspace) (*editor, error) {
	server := exec.CommandContext(ctx, w.gatec, "lsp")
	in, inErr := server.StdinPipe()
	out, outErr := server.StdoutPipe()
	if err := errors.Join(inErr, outErr, server.Start()); err != nil {
		return nil, err
	}
	e := &editor{jsonrpc2.NewConn(jsonrpc2.NewStream(struct {
		io.Reader
		io.WriteCloser
	}{out, in})), make(chan int, 1), w.timeout}
	e.conn.Go(ctx, func(_ context.Context, request *jsonrpc2.Request) (any, error) {
		var published struct{ Diagnostics []struct{} }
		err := json.Unmarshal(request.Params(), &published)
		e.findings <- len(published.Diagnostics)
		return nil, err
	})
	w.cleanups = append(w.cleanups, func() error {
		_, err := e.conn.Call(ctx, "shutdown", nil, nil)
		return errors.Join(err, in.Close(), server.Wait())
	})
	_, err := e.conn.Call(ctx, "initialize", map[string]struct{}{"capabilities": {}}, nil)
	return e, err
}

func (e *editor) await(ctx context.Context, method string, event documentEvent, want int) error {
	if err := e.conn.Notify(ctx, method, event); err != nil {
		return err
	}
	select {
	case got := <-e.findings:
		return expect("count of findings", got, want)
	case <-e.conn.Done():
		return errors.New("the server stopped")
	case <-time.After(e.timeout):
		return fmt.Errorf("no findings in %v", e.timeout)
	}
}
