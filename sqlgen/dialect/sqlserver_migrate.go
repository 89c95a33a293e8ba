package dialect

import (
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/sqlgen/sql"
)

// Rebuild leaves out the lengths of the old key, as CreateTable adds those of the new one.
func (d sqlserver) Rebuild(r Rebuild) (prepare []string, apply [][]string) {
	r.Columns = slices.DeleteFunc(slices.Clone(r.Columns), func(c Rebuilt) bool {
		return strings.HasPrefix(string(c.Name), "["+compiler.ReservedPrefix+"length_")
	})
	prepare, apply = replaceTable(d, r, d.RenameTable(r.Spare, r.Table))
	return each(prepare, ownBatch), apply
}

func (d sqlserver) DropColumn(table compiler.Table, column string) []string {
	return dropColumn(d, table, column)
}

func (d sqlserver) rename(old sql.Name, name, kind string) []string {
	return []string{sql.Statementf("EXEC sp_rename ?, ?, ?", d.Text(string(old)), d.Text(name), sql.Quoted(kind))}
}

func (d sqlserver) RenameColumn(table compiler.Table, old, name string) []string {
	return d.rename(TableName(d, table)+"."+d.Quote(old), name, "COLUMN")
}

func (d sqlserver) RenameTable(old, table compiler.Table) []string {
	return d.rename(TableName(d, old), ownName(table), "OBJECT")
}

func (d sqlserver) RenameView(old, view compiler.Table) []string { return d.RenameTable(old, view) }

// EnsureIndex only includes a long text, which cannot be in an index's key. It needs one column that can.
func (d sqlserver) EnsureIndex(table compiler.Table, name string, terms []IndexTerm) []string {
	keys := slices.DeleteFunc(slices.Clone(terms), func(term IndexTerm) bool { return term.IsLong })
	if len(keys) == 0 {
		return nil
	}
	create := createIndex(d, "CREATE INDEX", table, name, keys)
	if long := slices.DeleteFunc(slices.Clone(terms), func(term IndexTerm) bool { return !term.IsLong }); len(long) > 0 {
		create += " INCLUDE (" + indexColumns(long) + ")"
	}
	isThere := sql.Any(sql.Table("sys.indexes"), sql.Condf("object_id = ? AND name = ?", d.objectID(TableName(d, table)), d.Text(name)))
	return []string{onlyIf(sql.Not(isThere), ownBatch(create))}
}

func (d sqlserver) DropIndex(table compiler.Table, name string) []string {
	return []string{sql.Statementf("DROP INDEX ? ON ?", d.Quote(name), TableName(d, table))}
}

func (d sqlserver) OwnIndexes(table compiler.Table) sql.Select {
	return ownIndexes("name", sql.Table("sys.indexes"), sql.Condf("object_id = ?", d.objectID(TableName(d, table))))
}
