package decide

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/compiler/prove"
	"gatec/lang"
)

// CheckColumn says where to turn if a name is that of a private column, or of one that only an ancestor has.
func CheckColumn(feed *compiler.Feed, name string) error {
	if feed.Column(name) != nil {
		return nil
	}
	if slices.ContainsFunc(feed.Private, func(column *compiler.Column) bool { return column.Name == name }) {
		return fmt.Errorf("column %s is private, so no half can test it; decide on a column that is computed from it",
			lang.QuoteName(name))
	}
	for _, ancestor := range feed.Ancestors() {
		if ancestor.Column(name) != nil {
			return fmt.Errorf("%s is a column of feed %s, which %s follows; decide in %[2]s, and the rows of %[3]s go with it",
				lang.QuoteName(name), lang.QuoteName(ancestor.Name), lang.QuoteName(feed.Name))
		}
	}
	return nil
}

// checkReleases refuses to include values of a column with no domain if that took no edit. Such a value is never
// new, so any row with it that waits in the trap waits for something else. If no row can wait at all,
// repeating a decision is no error.
func (d *decision) checkReleases(before *compiler.Feed) error {
	feed := d.now()
	if feed != before || d.outcome != compiler.Included || feed.Column(d.subject.column).Domain != nil {
		return nil
	}
	var causes []string
	waived := prove.Columns(prove.Predicates(feed.AllowedGaps)...)
	for _, column := range feed.Columns {
		if column.Name != d.subject.column && (column.Domain != nil || slices.Contains(waived, column)) {
			causes = append(causes, "its "+lang.QuoteName(column.Name))
		}
	}
	if feed.Follows != nil {
		causes = append(causes, "its parent in feed "+lang.QuoteName(feed.Follows.Parent.Name))
	}
	message := "this would release nothing: no row waits because " + d.subject.where(feed)
	if causes == nil {
		if d.subject.isNamedIn(feed.Include) {
			return nil
		}
		return errors.New(message)
	}
	return fmt.Errorf("%s; such a row waits only for a decision on %s, which `gatec trap` shows",
		message, strings.Join(causes, " or "))
}

func (s subject) isNamedIn(half compiler.Half) (named bool) {
	compiler.Walk(anyClause(half.Clauses), func(p compiler.Predicate) {
		switch p := p.(type) {
		case *compiler.In:
			listed, _ := s.listedIn(p)
			named = named || p.Column.Name == s.column && len(listed) > 0
		case *compiler.IsNull:
			named = named || p.Column.Name == s.column && s.null
		}
	})
	return named && !half.Implied
}

// followersOf names the feeds whose rows go where those of a feed go.
func followersOf(project *compiler.Project, feed *compiler.Feed) (names []string) {
	for _, other := range project.Feeds {
		if other.Follows != nil && slices.Contains(other.Ancestors(), feed) {
			names = append(names, other.Name)
		}
	}
	return names
}
