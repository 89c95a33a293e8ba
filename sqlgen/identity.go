package sqlgen

import (
	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/sqlgen/sql"
)

// identity is the key of a row under `key none`. The digest is of canonical text, so that it stays the same on every
// route and when the source changes a column's type. Rows that share one by chance still get numbers of their own.
func (s *Source) identity(c *compiler.Column) sql.Value {
	r, colon := s.row(), sql.Quoted(":")
	parts := []sql.Value{colon}
	for _, input := range c.Inputs() {
		text := s.d.Show(input.Type, s.raw(input))
		if s.needsConverting(input) || !input.Type.Kind.IsText() {
			text = sql.Coalesce(s.d.Show(input.Type, s.d.Spell(input.Type, r.value(input))), text)
		}
		text = s.d.Exact(text)
		parts = append(parts, sql.Coalesce(s.d.Concat(s.d.Exact(s.intText(s.d.ByteLength(text))), colon, text), colon))
	}
	const digits = 32
	digest := s.d.Substring(s.d.Digest(s.d.Concat(parts...)), one, sql.Int(digits))
	// Nothing of a private column may leave the source, so those only keep the numbers of equal rows steady.
	order := each(filter(s.feed.Private, func(c *compiler.Column) bool { return !isComputed(c) }), func(c *compiler.Column) sql.Value {
		own := s.as("s").Col(s.name(c))
		if c.Type.Kind == value.String {
			own = s.d.Exact(own)
		}
		return s.d.Grouping(c.Type, own)
	})
	if len(order) == 0 {
		order = []sql.Value{digest}
	}
	return s.d.Concat(digest, sql.Quoted("-"), s.intText(sql.Over("ROW_NUMBER()", []sql.Value{digest}, order)))
}
