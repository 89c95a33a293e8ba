// Package lsp is the language server. It answers from the same parser, compiler, prover and formatter as the commands.
package lsp

import (
	"context"
	"errors"
	"io"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// server takes messages one at a time, in their order. Findings are worked out beside that, so that
// the edits made in the meantime are checked together.
type server struct {
	conn    jsonrpc2.Conn
	version string
	// edited wakes the goroutine that publishes findings.
	edited chan struct{}
	exit   context.CancelFunc

	lock sync.Mutex
	// open holds the text of each open document, by its path.
	open map[string]string
	// projectOf holds the project of each open document.
	projectOf map[string]*project
	projects  []*project
	canWatch  bool
	shutDown  bool
}

// Serve speaks the protocol on a stream until the client says to exit, or goes.
func Serve(ctx context.Context, stream io.ReadWriteCloser, version string) error {
	ctx, exit := context.WithCancel(ctx)
	defer exit()
	s := &server{
		conn:    jsonrpc2.NewConn(jsonrpc2.NewStream(stream), jsonrpc2.WithCodec(codec{})),
		version: version, edited: make(chan struct{}, 1), exit: exit,
		open: map[string]string{}, projectOf: map[string]*project{},
	}
	s.conn.Go(ctx, s.handle)
	for {
		select {
		case <-s.edited:
			s.publish(ctx)
			continue
		case <-ctx.Done():
		case <-s.conn.Done():
			if err := s.conn.Err(); err != nil && !errors.Is(err, io.EOF) {
				return err
			}
		}
		s.lock.Lock()
		defer s.lock.Unlock()
		if !s.shutDown {
			return errors.New("the editor left without asking the server to shut down")
		}
		return nil
	}
}

// codec knows the protocol's union types.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }

func (s *server) handle(ctx context.Context, request *jsonrpc2.Request) (any, error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	switch request.Method() {
	case protocol.MethodInitialize:
		return answer(request, s.initialize)
	case protocol.MethodInitialized:
		if s.canWatch {
			go s.watchFiles(jsonrpc2.DetachContext(ctx))
		}
	case protocol.MethodShutdown:
		s.shutDown = true
	case protocol.MethodExit:
		s.exit()
	case protocol.MethodTextDocumentDidOpen:
		notice(request, s.didOpen)
	case protocol.MethodTextDocumentDidChange:
		notice(request, s.didChange)
	case protocol.MethodTextDocumentDidClose:
		notice(request, s.didClose)
	case protocol.MethodTextDocumentDidSave, protocol.MethodWorkspaceDidChangeWatchedFiles:
		s.rescan()
	case protocol.MethodTextDocumentCompletion:
		return answer(request, s.completion)
	case protocol.MethodTextDocumentHover:
		return answer(request, s.hover)
	case protocol.MethodTextDocumentDefinition:
		return answer(request, s.definition)
	case protocol.MethodTextDocumentCodeAction:
		return answer(request, s.codeActions)
	case protocol.MethodTextDocumentFormatting:
		return answer(request, s.format)
	default:
		if request.IsCall() {
			return nil, jsonrpc2.ErrMethodNotFound
		}
	}
	return nil, nil
}

// paramsOf works on a copy, because what it decodes may point into a buffer that the connection uses again.
func paramsOf[P any](request *jsonrpc2.Request) (*P, error) {
	params := new(P)
	return params, protocol.Unmarshal(request.Clone().Params(), params)
}

func answer[P, R any](request *jsonrpc2.Request, method func(*P) R) (any, error) {
	params, err := paramsOf[P](request)
	if !request.IsCall() {
		return nil, nil
	} else if err != nil {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, err.Error())
	}
	return method(params), nil
}

// notice drops a notification that it cannot read, as there is no one to answer.
func notice[P any](request *jsonrpc2.Request, method func(*P)) {
	if params, err := paramsOf[P](request); err == nil {
		method(params)
	}
}

func (s *server) initialize(params *protocol.InitializeParams) *protocol.InitializeResult {
	if workspace := params.Capabilities.Workspace; workspace != nil && workspace.DidChangeWatchedFiles != nil {
		dynamic := workspace.DidChangeWatchedFiles.DynamicRegistration
		s.canWatch = dynamic != nil && *dynamic
	}
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "gatec", Version: protocol.NewOptional(s.version)},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync: &protocol.TextDocumentSyncOptions{
				OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindFull), Save: protocol.Boolean(true),
			},
			CompletionProvider:         &protocol.CompletionOptions{TriggerCharacters: []string{`"`, "[", "."}},
			HoverProvider:              protocol.Boolean(true),
			DefinitionProvider:         protocol.Boolean(true),
			CodeActionProvider:         protocol.Boolean(true),
			DocumentFormattingProvider: protocol.Boolean(true),
		},
	}
}

// watchFiles asks to hear of changes made outside the editor. If the client refuses, they show at the next save.
func (s *server) watchFiles(ctx context.Context) {
	params := &protocol.RegistrationParams{Registrations: []protocol.Registration{{
		ID: "files", Method: protocol.MethodWorkspaceDidChangeWatchedFiles,
		RegisterOptions: protocol.LSPAny(`{"watchers": [{"globPattern": "**/*.{gate,csv,sql}"}, {"globPattern": "**/sources.lock"}]}`),
	}}}
	_, _ = s.conn.Call(ctx, protocol.MethodClientRegisterCapability, params, nil)
}

func (s *server) didOpen(params *protocol.DidOpenTextDocumentParams) {
	s.open[pathOf(params.TextDocument.URI)] = params.TextDocument.Text
	s.rescan()
}

func (s *server) didChange(params *protocol.DidChangeTextDocumentParams) {
	path := pathOf(params.TextDocument.URI)
	for _, change := range params.ContentChanges {
		if whole, ok := change.(*protocol.TextDocumentContentChangeWholeDocument); ok && s.projectOf[path] != nil {
			s.open[path] = whole.Text
			s.projectOf[path].edit(path, whole.Text)
		}
	}
	s.wake()
}

func (s *server) didClose(params *protocol.DidCloseTextDocumentParams) {
	delete(s.open, pathOf(params.TextDocument.URI))
	s.rescan()
}

func (s *server) wake() {
	select {
	case s.edited <- struct{}{}:
	default:
	}
}

// unsaved starts the path of a document that is not a file.
const unsaved = "\x00"

func pathOf(document uri.URI) string {
	if document.IsFile() {
		return document.FsPath()
	}
	return unsaved + document.String()
}

func uriOf(path string) uri.URI {
	if path[:1] == unsaved {
		return uri.URI(path[1:])
	}
	return uri.File(path)
}
