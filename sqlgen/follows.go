package sqlgen

import (
	"slices"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/sqlgen/sql"
)

// The source's side of `follows`. A child's query holds its parent's, so the two agree within one snapshot. The parent's
// feed has read an earlier one, and whatever has changed since can only leave a child in the trap, or out.

// excludedParentColumn is null unless the row's parent is excluded.
const excludedParentColumn sql.Name = "_gate_excluded_parent"

// CanExclude reports whether the source's gate can stop any row of a feed.
func CanExclude(feed *compiler.Feed) bool {
	return slices.ContainsFunc(append(feed.Ancestors(), feed), func(f *compiler.Feed) bool { return len(f.Exclude.Clauses) > 0 })
}

func (s Selection) followsExclusion() bool {
	return s.gate != eitherSide && s.source.parent != nil && CanExclude(s.source.parent.feed)
}

func (s Selection) hasExcludedParent() sql.Cond {
	if !s.followsExclusion() {
		return sql.False
	}
	return sql.NotNull(s.source.as("s").Col(excludedParentColumn)).Because("The row follows feed " + s.source.note(s.source.parent.feed.Name) + ".")
}

// followedBy lists the columns that hold the parent's key.
func (s *Source) followedBy() []*compiler.Column {
	if s.feed.Follows == nil {
		return nil
	}
	return s.feed.Follows.On
}

// withExcludedParent adds excludedParentColumn to the rows, as s.
func (s *Source) withExcludedParent(rows sql.Relation) sql.Relation {
	alias, p := s.as("s"), s.as("p")
	var parentKey []sql.Column
	var on []sql.Cond
	for i, c := range s.followedBy() {
		key, name := s.parent.feed.Key[i], numbered("_gate_parent_", i)
		parentKey = append(parentKey, s.parent.link(key, c.Type, s.needsConverting(c)).As(name))
		on = append(on, s.equal(c.Type, p.Col(name), s.link(c, key.Type, s.parent.needsConverting(key))))
	}
	excluded := s.parent.whollyExcluded(parentKey)
	if s.d.Capabilities().NeedsIndexes {
		excluded = s.d.Fence(excluded)
	}
	return sql.Derived(sql.Select{
		Columns: []sql.Column{alias.All(), p.Col(parentKey[0].Name).As(excludedParentColumn)},
		From:    rows, Joins: []sql.Join{sql.LeftJoin(sql.Derived(excluded).As(p), on...)},
	}).As(alias)
}

// link is what a column, in the layers, is compared by with the one on the other side of `follows`.
// A key that does not fit its type still ties children to their parent.
func (s *Source) link(c *compiler.Column, other value.Type, isOtherConverted bool) sql.Value {
	own := s.computedRow().cell(c)
	switch {
	case c.Type.Kind == value.String:
		return s.d.Grouping(c.Type, own.Bare)
	case c.Type.Kind == value.Decimal && c.Type.Precision < other.Precision:
		return s.d.Widened(own.Value, c.Type, other)
	case c.Type.Kind == value.Decimal, !s.needsConverting(c) && !isOtherConverted:
		return s.d.Grouping(c.Type, own.Value)
	}
	text := sql.Coalesce(s.d.Show(c.Type, s.d.Spell(c.Type, own.valid())), s.d.Show(c.Type, s.raw(c)))
	return s.d.Grouping(stringType, s.d.Exact(text))
}

// whollyExcluded gives, once each, the keys that the source has and of which it sends no row.
func (s *Source) whollyExcluded(key []sql.Column) sql.Select {
	rows := Selection{source: s, Columns: s.feed.Key, gate: stopped, isLinked: true}.rows()
	q := rows.query
	q.Columns = key
	if s.HasUniqueKey() {
		q.Where = sql.And(q.Where, rows.isSelected)
		return q
	}
	const stoppedColumn sql.Name = "_gate_stopped"
	k, names := s.as("k"), sql.NamesOf(key)
	q.Columns = append(slices.Clone(key), sql.Flag(rows.isSelected).As(stoppedColumn))
	return sql.Select{
		Columns: k.Copy(names...), From: sql.Derived(q).As(k),
		GroupBy: s.apart(k.Cols(names)...), Having: sql.IsSet(sql.Call("MIN", k.Col(stoppedColumn))),
	}
}
