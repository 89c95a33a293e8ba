package lsp

import "go.lsp.dev/protocol"

func (s *server) definition(params *protocol.DefinitionParams) []protocol.Location {
	c := s.cursorAt(params.TextDocumentPositionParams)
	if c == nil {
		return nil
	}
	if d, ok := c.referent(); ok {
		return []protocol.Location{locationOf(d.Range)}
	}
	if column := c.comparedColumn(); column != nil && column.Domain != nil && c.atConstant() {
		if i, listed := column.Domain.Index(column.Type.Read(c.token.Value()).Text); listed {
			return []protocol.Location{locationOf(column.Domain.Values[i].Range)}
		}
	}
	return nil
}
