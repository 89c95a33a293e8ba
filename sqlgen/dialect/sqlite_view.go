package dialect

import (
	"slices"

	"gatec/compiler"
	"gatec/sqlgen/sql"
)

// EnsureView sets two pragmas, without which no table can be altered while a view lacks one that it reads.
func (d sqlite) EnsureView(view LiveView) []string {
	name, meanwhile := TableName(d, view.Table), view.Meanwhile
	pragmas := func(state string) []string {
		return []string{"PRAGMA legacy_alter_table = " + state, "PRAGMA writable_schema = " + state}
	}
	if len(meanwhile) > 0 {
		meanwhile = slices.Concat(pragmas("ON"), meanwhile, pragmas("OFF"))
	}
	create := sql.Statementf("CREATE VIEW ? AS?", name, sql.Below(view.query(d, bareNull)))
	return slices.Concat([]string{"DROP VIEW IF EXISTS " + string(name)}, meanwhile, []string{create}, view.Found.Attachments)
}

func (d sqlite) SurveyView(view LiveView) ViewSurvey {
	name := d.Text(ownName(view.Table))
	statements := func(where sql.Cond) string {
		return sql.Select{Columns: sql.Unnamed(sql.Literal("sql")), From: sql.Table("sqlite_master"), Where: where}.String()
	}
	return ViewSurvey{
		Readers:     statements(sql.Condf("(type = 'trigger' OR type = 'view' AND name <> ?1 COLLATE NOCASE) AND instr(lower(sql), lower(?1))", name)),
		Attachments: statements(sql.Condf("type = 'trigger' AND tbl_name = ? COLLATE NOCASE", name)),
	}
}

func (d sqlite) Columns(table compiler.Table) sql.Select {
	return sql.Select{Columns: catalogColumns("lower(name)", "type"), From: sql.Relationf("pragma_table_info(?)", d.Text(ownName(table)))}
}

func (d sqlite) NullColumns(view compiler.Table) sql.Select {
	q := d.Columns(view)
	q.Where = sql.Condf("type = ''")
	return q
}

func (d sqlite) Refuse(reason sql.Value) []string {
	const table sql.Name = "gatec_refusal"
	create := createTemporary(table, sql.Select{Columns: []sql.Column{reason.As("error")}})
	return slices.Concat([]string{create}, d.StopIf(table, nil), d.DropScratch([]sql.Name{table}))
}
