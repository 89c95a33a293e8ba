package dialect

import (
	"strconv"
	"strings"

	"gatec/compiler"
	"gatec/sqlgen/sql"
)

// Rebuild works in place, so that the table keeps its grants, policies, indexes and publications. The new values
// pass through spare columns, because ALTER COLUMN takes no subquery.
func (d postgres) Rebuild(r Rebuild) (prepare []string, apply [][]string) {
	table := TableName(d, r.Table)
	var adds, changes, drops []string
	var values []sql.Column
	for i, c := range r.changed() {
		spare := sql.Name("_gate_spare_" + strconv.Itoa(i))
		adds, drops = append(adds, "ADD COLUMN "+string(spare)+" "+c.Type), append(drops, "DROP COLUMN "+string(spare))
		values = append(values, c.Value.As(spare))
		changes = append(changes, sql.Statementf("ALTER COLUMN ? TYPE ? USING ?", c.Name, sql.Word(c.Type), spare))
		if !c.NotNull {
			changes = append(changes, "ALTER COLUMN "+string(c.Name)+" DROP NOT NULL")
		}
	}
	altered := func(actions []string) string {
		return "ALTER TABLE " + string(table) + " " + strings.Join(actions, ", ")
	}
	statements := []string{altered(adds), sql.Update(sql.Table(table), values, sql.Relation{})}
	if r.HasNewKey {
		dropKey := sql.Scalar(sql.Valuef("format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname)"),
			sql.Table("pg_constraint"), sql.Condf("conrelid = ? AND contype = 'p'", d.oid(table)))
		statements = append(statements, do(sql.Statementf("BEGIN EXECUTE COALESCE(?, ''); END", dropKey)))
	}
	return nil, [][]string{append(append(statements, altered(changes), altered(drops)), d.EnsurePrimaryKey(table, r.Key)...)}
}

func (postgres) FollowsRenames() bool { return true }

func (d postgres) DropColumn(table compiler.Table, column string) []string {
	return dropColumn(d, table, column)
}

func (d postgres) RenameColumn(table compiler.Table, old, name string) []string {
	return renameColumn(d, table, old, name)
}

func (d postgres) RenameTable(old, table compiler.Table) []string { return renameTable(d, old, table) }

func (d postgres) RenameView(old, view compiler.Table) []string { return renameTable(d, old, view) }

func (d postgres) EnsureIndex(table compiler.Table, name string, terms []IndexTerm) []string {
	return doIf(sql.IsNull(d.lookUp(Beside(table, name))), createIndex(d, "CREATE INDEX", table, name, terms))
}

func (d postgres) DropIndex(table compiler.Table, name string) []string {
	return []string{"DROP INDEX " + string(TableName(d, Beside(table, name)))}
}

func (d postgres) OwnIndexes(table compiler.Table) sql.Select {
	return ownIndexes("relname", sql.Table("pg_index JOIN pg_class ON oid = indexrelid"), sql.Condf("indrelid = ?", d.lookUp(table)))
}
