package diff

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/lang"
)

// TableChange is how two versions of sources.lock differ on one table.
type TableChange struct {
	Connection string         `json:"connection"`
	Table      compiler.Table `json:"table"`
	// Change is added, removed or changed.
	Change  string   `json:"change"`
	Details []string `json:"details"`

	name compiler.SourceTable
}

// Lines spells the change.
func (c TableChange) Lines() []string {
	lines := []string{fmt.Sprintf("%s %s", c.Change, c.name)}
	for _, detail := range c.Details {
		lines = append(lines, "  "+detail)
	}
	return lines
}

// Locks compares two versions of sources.lock. Either may be nil.
func Locks(old, updated compiler.Lock) []TableChange {
	both := compiler.Lock{}
	maps.Copy(both, old)
	maps.Copy(both, updated)
	changes := []TableChange{}
	for _, name := range both.Tables() {
		change := TableChange{Connection: name.Connection, Table: name.Table(), Details: []string{}, name: name}
		switch {
		case old[name] == nil:
			change.Change = "added"
		case updated[name] == nil:
			change.Change = "removed"
		default:
			change.Change, change.Details = "changed", catalogChanges(*old[name], *updated[name])
			if len(change.Details) == 0 {
				continue
			}
		}
		changes = append(changes, change)
	}
	return changes
}

func catalogChanges(old, updated compiler.Catalog) (details []string) {
	if old.Engine != updated.Engine {
		details = append(details, fmt.Sprintf("engine: %s -> %s", engineOf(old), engineOf(updated)))
	} else if old.FoldsNames != updated.FoldsNames {
		details = append(details, fmt.Sprintf("names ignore letter case: %t -> %t", old.FoldsNames, updated.FoldsNames))
	}
	before, after := pinnedColumns(old), pinnedColumns(updated)
	for _, column := range old.Columns {
		if _, stays := after[column.Name]; !stays {
			details = append(details, "column removed: "+lang.QuoteName(column.Name))
		}
	}
	for _, column := range updated.Columns {
		name, now := lang.QuoteName(column.Name), after[column.Name]
		if was, existed := before[column.Name]; !existed {
			details = append(details, strings.TrimSpace("column added: "+name+" "+now))
		} else if was != now {
			details = append(details, fmt.Sprintf("column %s: %s -> %s", name, was, now))
		}
	}
	for _, key := range keysOnlyIn(old, updated) {
		details = append(details, "unique key removed: "+key)
	}
	for _, key := range keysOnlyIn(updated, old) {
		details = append(details, "unique key added: "+key)
	}
	return details
}

func engineOf(catalog compiler.Catalog) string {
	if catalog.Engine == "" {
		return compiler.CSVEngine
	}
	return catalog.Engine
}

// pinnedColumns spells what is pinned of each column, by name.
func pinnedColumns(catalog compiler.Catalog) map[string]string {
	columns := make(map[string]string, len(catalog.Columns))
	for _, column := range catalog.Columns {
		text := column.Type
		if column.Collation != "" {
			text += " collate " + column.Collation
		}
		if column.Inexact {
			text += " (inexact)"
		}
		if column.NotNull {
			text += " not null"
		}
		columns[column.Name] = text
	}
	return columns
}

func keysOnlyIn(catalog, other compiler.Catalog) (keys []string) {
	for _, key := range catalog.UniqueKeys {
		if !slices.ContainsFunc(other.UniqueKeys, func(k []string) bool { return slices.Equal(k, key) }) {
			keys = append(keys, strings.Join(key, ", "))
		}
	}
	slices.Sort(keys)
	return keys
}
