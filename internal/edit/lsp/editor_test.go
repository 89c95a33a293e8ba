package lsp_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"gatec/internal/edit/lsp"
)

// TestMain lets the test binary be the server too, so that the tests drive it over its standard streams.
func TestMain(m *testing.M) {
	if os.Getenv("GATEC_TEST_LSP") == "" {
		os.Exit(m.Run())
	}
	if err := lsp.Serve(context.Background(), struct {
		io.ReadCloser
		io.Writer
	}{os.Stdin, os.Stdout}, "test"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

type (
	object   = map[string]any
	position struct {
		Line      int `json:"line"`
		Character int `json:"character"`
	}
	span struct {
		Start position `json:"start"`
		End   position `json:"end"`
	}
	textEdit struct {
		Range   span
		NewText string
	}
	diagnostic struct {
		Range         span
		Code, Message string
	}
	message struct {
		ID     json.RawMessage
		Method string
		Params struct {
			URI         string
			Diagnostics []diagnostic
		}
		Result, Error json.RawMessage
	}
)

// editor is a client that shares no code with the server.
type editor struct {
	testing.TB
	dir      string
	in       io.WriteCloser
	out      *textproto.Reader
	texts    map[string]string
	findings map[string][]diagnostic
	watching bool
}

func startEditor(tb testing.TB, files map[string]string) *editor {
	e := &editor{TB: tb, dir: filepath.Join(tb.TempDir(), "my specs"), texts: map[string]string{}, findings: map[string][]diagnostic{}}
	for name, text := range files {
		e.save(name, text)
	}
	server := exec.Command(os.Args[0])
	server.Env, server.Stderr = append(os.Environ(), "GATEC_TEST_LSP=1"), os.Stderr
	e.in, _ = server.StdinPipe()
	out, _ := server.StdoutPipe()
	e.out = textproto.NewReader(bufio.NewReader(out))
	e.must(server.Start())
	hung := time.AfterFunc(time.Minute, func() { _ = server.Process.Kill() })
	tb.Cleanup(func() {
		defer hung.Stop()
		e.call("shutdown", nil, new(any))
		e.send(object{"method": "exit"})
		e.must(server.Wait())
	})
	e.call("initialize", object{"capabilities": object{"workspace": object{"didChangeWatchedFiles": object{"dynamicRegistration": true}}}}, new(any))
	e.notify("initialized", object{})
	return e
}

func (e *editor) must(err error) {
	if e.Helper(); err != nil {
		e.Fatal(err)
	}
}

func (e *editor) save(name, text string) {
	path := filepath.Join(e.dir, name)
	e.must(os.MkdirAll(filepath.Dir(path), 0o700))
	e.must(os.WriteFile(path, []byte(text), 0o600))
	e.texts[name] = text
}

func (e *editor) uri(name string) string {
	return "file://" + strings.ReplaceAll(filepath.ToSlash(e.dir), " ", "%20") + "/" + name
}

func (e *editor) name(uri string) string { return strings.TrimPrefix(uri, e.uri("")) }

func (e *editor) send(m object) {
	m["jsonrpc"] = "2.0"
	body, _ := json.Marshal(m)
	_, err := fmt.Fprintf(e.in, "Content-Length: %d\r\n\r\n%s", len(body), body)
	e.must(err)
}

func (e *editor) notify(method string, params object) {
	e.send(object{"method": method, "params": params})
}

func (e *editor) receive() (m message) {
	e.Helper()
	header, err := e.out.ReadMIMEHeader()
	e.must(err)
	length, _ := strconv.Atoi(header.Get("Content-Length"))
	body := make([]byte, length)
	_, err = io.ReadFull(e.out.R, body)
	e.must(err)
	e.must(json.Unmarshal(body, &m))
	switch m.Method {
	case "textDocument/publishDiagnostics":
		e.findings[e.name(m.Params.URI)] = m.Params.Diagnostics
	case "client/registerCapability":
		e.watching = true
		e.send(object{"id": m.ID, "result": nil})
	}
	return m
}

func (e *editor) call(method string, params object, result any) {
	e.Helper()
	e.send(object{"id": 1, "method": method, "params": params})
	m := e.receive()
	for m.Method != "" {
		m = e.receive()
	}
	if m.Error != nil {
		m.Result = m.Error
	}
	e.must(json.Unmarshal(m.Result, result))
}

// await reads until a file has findings with just these codes.
func (e *editor) await(name string, codes ...string) []diagnostic {
	e.Helper()
	for {
		found, published := e.findings[name]
		var got []string
		for _, d := range found {
			got = append(got, d.Code)
		}
		if published && fmt.Sprint(got) == fmt.Sprint(codes) {
			return found
		}
		e.receive()
	}
}

func (e *editor) open(name string) {
	e.notify("textDocument/didOpen", object{"textDocument": object{"uri": e.uri(name), "languageId": "gate", "version": 1, "text": e.texts[name]}})
}

func (e *editor) change(name, text string) {
	e.texts[name] = text
	e.notify("textDocument/didChange", object{"textDocument": object{"uri": e.uri(name), "version": 2}, "contentChanges": []object{{"text": text}}})
}

// at returns the parameters for the place of the | in a piece of a file.
func (e *editor) at(name, piece string) object {
	e.Helper()
	offset := strings.Index(e.texts[name], strings.Replace(piece, "|", "", 1))
	if offset < 0 {
		e.Fatalf("%s lacks %q", name, piece)
	}
	lines := strings.Split(e.texts[name][:offset+strings.Index(piece, "|")], "\n")
	here := position{len(lines) - 1, len(utf16.Encode([]rune(lines[len(lines)-1])))}
	return object{"textDocument": object{"uri": e.uri(name)}, "position": here, "range": span{here, here}, "context": object{"diagnostics": []object{}, "triggerKind": 1}}
}

func (e *editor) offset(name string, at position) int {
	lines := strings.SplitAfter(e.texts[name], "\n")
	return len(strings.Join(lines[:at.Line], "")) + len(string(utf16.Decode(utf16.Encode([]rune(lines[at.Line]))[:at.Character])))
}

func (e *editor) text(name string, at span) string {
	return e.texts[name][e.offset(name, at.Start):e.offset(name, at.End)]
}

func (e *editor) apply(name string, edit textEdit) {
	text := e.texts[name]
	e.change(name, text[:e.offset(name, edit.Range.Start)]+edit.NewText+text[e.offset(name, edit.Range.End):])
}
