package sqlgen

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"slices"

	"gatec/compiler"
	"gatec/compiler/prove"
)

func fingerprint(describe func(io.Writer)) string {
	const length = 8
	hash := sha256.New()
	describe(hash)
	return hex.EncodeToString(hash.Sum(nil)[:length])
}

// describeClauses leaves out the clauses' order and reasons, which change no row's outcome.
func describeClauses(w io.Writer, clauses []compiler.Clause) {
	texts := each(clauses, func(c compiler.Clause) string { return prove.Format(c.When) })
	slices.Sort(texts)
	fmt.Fprintln(w, texts)
}

func (t *Target) targetGate() *prove.Gate {
	if t.gate == nil {
		gate := prove.TargetGate(t.feed)
		t.gate = &gate
	}
	return t.gate
}

// Fingerprint changes whenever the target's side of the spec may judge a row differently.
// It covers nothing of the source's side, so that a change there leaves load.sql as it was.
func (t *Target) Fingerprint() string {
	if t.fingerprint != "" {
		return t.fingerprint
	}
	t.fingerprint = fingerprint(func(w io.Writer) {
		feed := t.feed
		for _, c := range feed.Columns {
			fmt.Fprintln(w, c.Name, c.Type, c.Nullable, c.Domain != nil, slices.Index(feed.Key, c), slices.Index(feed.Modified, c), c == feed.Deletes.Of)
			if c.Format != nil {
				fmt.Fprintln(w, c.Format.Text)
			}
		}
		fmt.Fprintln(w, feed.Source.Zone, feed.Journal, feed.Deletes.Mode, feed.Deletes.Within)
		describeClauses(w, t.targetGate().Clauses)
		fmt.Fprintln(w, each(t.targetGate().Known, prove.Format))
		if feed.DeletedWhen != nil {
			fmt.Fprintln(w, prove.Format(feed.DeletedWhen))
		}
		for _, rule := range feed.Rules {
			fmt.Fprintln(w, rule.Name, prove.Format(rule.Check), rule.Else, each(rule.After, func(r *compiler.Rule) string { return r.Name }))
		}
	})
	return t.fingerprint
}

// Fingerprint changes whenever the source's side of the spec may send other rows or values.
func (s *Source) Fingerprint() string {
	return fingerprint(func(w io.Writer) {
		source := s.feed.Source
		fmt.Fprintln(w, source.Connection.Name, source.Table, source.CSV, each(s.feed.Columns, func(c *compiler.Column) string { return c.From }))
		fmt.Fprint(w, source.Totals)
		describeClauses(w, prove.SourceGate(s.feed))
	})
}
