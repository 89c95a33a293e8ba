package lsp

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/internal/render"
	"gatec/lang"
)

// publish sends the findings of each file in which they have changed.
func (s *server) publish(ctx context.Context) {
	s.lock.Lock()
	var updates []*protocol.PublishDiagnosticsParams
	for _, p := range s.projects {
		if p.unpublished {
			updates = append(updates, p.updates()...)
		}
	}
	s.projects = slices.DeleteFunc(s.projects, func(p *project) bool { return len(p.files) == 0 })
	s.lock.Unlock()
	// A file that has moved between projects is cleared by one and filled by the other.
	slices.SortStableFunc(updates, func(a, b *protocol.PublishDiagnosticsParams) int {
		return min(1, len(a.Diagnostics)) - min(1, len(b.Diagnostics))
	})
	for _, update := range updates {
		_ = s.conn.Notify(ctx, protocol.MethodTextDocumentPublishDiagnostics, update) // Serve sees a broken connection.
	}
}

func (p *project) updates() (updates []*protocol.PublishDiagnosticsParams) {
	byPath := map[string][]protocol.Diagnostic{}
	for _, f := range p.lint() {
		byPath[f.Range.Source.Path] = append(byPath[f.Range.Source.Path], diagnostic(f))
	}
	for path := range p.published {
		if byPath[path] == nil {
			updates = append(updates, &protocol.PublishDiagnosticsParams{URI: uriOf(path), Diagnostics: []protocol.Diagnostic{}})
		}
	}
	published := make(map[string]string, len(byPath))
	for path, diagnostics := range byPath {
		// An open document always gets its findings, as an editor moves the old ones about while it is edited.
		published[path] = fmt.Sprint(diagnostics)
		if published[path] != p.published[path] || p.files[path].stamp == (stamp{}) {
			updates = append(updates, &protocol.PublishDiagnosticsParams{URI: uriOf(path), Diagnostics: diagnostics})
		}
	}
	for path, file := range p.files {
		if file.stamp == (stamp{}) && byPath[path] == nil && p.published[path] == "" {
			updates = append(updates, &protocol.PublishDiagnosticsParams{URI: uriOf(path), Diagnostics: []protocol.Diagnostic{}})
		}
	}
	p.published, p.unpublished = published, false
	return updates
}

func diagnostic(f finding.Finding) protocol.Diagnostic {
	message := f.Message
	if len(f.Example) > 0 {
		message += "\nexample: " + render.Row(f.Example).String()
	}
	message += "\nhelp: " + cmp.Or(f.Help, f.Code.Kind().Help)
	d := protocol.Diagnostic{
		Range: rangeOf(f.Range), Severity: protocol.DiagnosticSeverityError,
		Code: protocol.String(f.Code), Source: protocol.NewOptional("gatec"), Message: protocol.String(message),
	}
	if f.Severity == finding.Warning {
		d.Severity = protocol.DiagnosticSeverityWarning
	}
	for _, related := range f.Related {
		if related.Range.Source != nil {
			d.RelatedInformation = append(d.RelatedInformation, protocol.DiagnosticRelatedInformation{
				Location: locationOf(related.Range), Message: related.Message,
			})
		}
	}
	return d
}

// codeActions offers the fixes of the findings on the chosen lines, and of the gaps that point at them,
// such as at a value of a domain.
func (s *server) codeActions(params *protocol.CodeActionParams) []protocol.CodeAction {
	actions := []protocol.CodeAction{}
	path := pathOf(params.TextDocument.URI)
	p := s.projectOf[path]
	if p == nil {
		return actions
	}
	chosen := func(at lang.Range) bool {
		return at.Source != nil && at.Source.Path == path &&
			rangeOf(at).Start.Line <= params.Range.End.Line && params.Range.Start.Line <= rangeOf(at).End.Line
	}
	const mostActions = 60
	for _, f := range p.lint() {
		pointsHere := f.Code == finding.Gap && slices.ContainsFunc(f.Related, func(r finding.Related) bool { return chosen(r.Range) })
		if len(actions) >= mostActions || !chosen(f.Range) && !pointsHere {
			continue
		}
		for _, fix := range slices.Concat(f.Fixes, addToDomain(p.model, f)) {
			if f.Code == finding.Gap && !chosen(f.Range) {
				fix.Title += " of " + lang.QuoteName(f.Feed)
			}
			edit := &protocol.WorkspaceEdit{Changes: map[uri.URI][]protocol.TextEdit{}}
			for _, e := range fix.Edits {
				document := uriOf(e.Range.Source.Path)
				edit.Changes[document] = append(edit.Changes[document], protocol.TextEdit{Range: rangeOf(e.Range), NewText: e.Text})
			}
			actions = append(actions, protocol.CodeAction{
				Title: fix.Title, Kind: new(protocol.CodeActionKindQuickFix),
				Diagnostics: []protocol.Diagnostic{diagnostic(f)}, Edit: edit,
			})
		}
	}
	return actions
}

func addToDomain(model *compiler.Project, f finding.Finding) []finding.Fix {
	for _, domain := range model.Domains {
		if f.Code == finding.UnknownValue && domain.CSV == "" && f.Related[len(f.Related)-1].Range == domain.Range {
			constant := f.Range.Text()
			return []finding.Fix{{
				Title: "Add " + constant + " to domain " + lang.QuoteName(domain.Name),
				Edits: lang.AddItems(domain.List, []string{constant}),
			}}
		}
	}
	return nil
}

// format leaves a document with syntax errors as it is. The findings say why.
func (s *server) format(params *protocol.DocumentFormattingParams) []protocol.TextEdit {
	text := s.open[pathOf(params.TextDocument.URI)]
	formatted, err := lang.Format(lang.Parse(&lang.Source{Text: lang.Decode([]byte(text))}))
	encoded, _ := lang.EncodeLike([]byte(text), formatted)
	if err != nil || string(encoded) == text {
		return []protocol.TextEdit{}
	}
	whole := lang.Range{Source: &lang.Source{Text: text}, End: len(text)}
	return []protocol.TextEdit{{Range: rangeOf(whole), NewText: string(encoded)}}
}
