package compiler

import (
	"gatec/compiler/finding"
	"gatec/compiler/value"
)

// HasWatermark reports whether the feed finds its changes by their modified times.
func (f *Feed) HasWatermark() bool { return f.Incremental && !f.FromLog }

// checkLog refuses a feed whose changes the source's log could not show.
func (f *feedCompiler) checkLog() {
	feed := f.feed
	if !feed.FromLog {
		return
	}
	refuse := func(format string, arguments ...any) {
		f.errorAt(f.stated["incremental"], finding.Type, "`incremental from log` "+format, arguments...).
			help("remove `from log`, and name a `modified` column")
	}
	if c := feed.Source.Connection; c != nil && c.Engine != "postgres" {
		refuse("reads PostgreSQL's log, and connection %s is %s", quote(c.Name), c.Engine)
	}
	if feed.Source.AcceptsRowSecurity {
		refuse("cannot tell when a policy hides other rows, so it does not go with `row_security`")
	}
	for _, c := range feed.Key {
		switch {
		case c.Lookup != nil || c.Computed != nil:
			refuse("needs a key of the table's own columns, and %s is not one", quote(c.Name))
		case c.Format != nil || c.Type.Kind == value.Timestamp && feed.Source.Zone != nil:
			refuse("needs a key that is read as it is stored, and %s has a format or a time zone", quote(c.Name))
		}
	}
}
