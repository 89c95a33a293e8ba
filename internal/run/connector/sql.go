package connector

import (
	"gatec/compiler/value"
	"gatec/sqlgen"
	"gatec/sqlgen/session"
)

func namesOf(engine string) session.Names { return sqlgen.NamesOf(sqlgen.MustLookup(engine)) }

func sqliteSQL() session.SQLite { return session.SQLite{Names: namesOf("sqlite")} }

func postgresSQL() session.Postgres { return session.Postgres{Names: namesOf("postgres")} }

func mysqlSQL() session.MySQL { return session.MySQL{Names: namesOf("mysql")} }

func sqlserverSQL() session.SQLServer { return session.SQLServer{Names: namesOf("sqlserver")} }

func trinoSQL() session.Trino { return session.Trino{Names: namesOf("trino")} }

func fieldNames(inlet sqlgen.Inlet) (names []string) {
	for _, field := range inlet.Fields {
		names = append(names, field.Name)
	}
	return names
}

func fieldTypes(inlet sqlgen.Inlet) (types []value.Type) {
	for _, field := range inlet.Fields {
		types = append(types, field.Type)
	}
	return types
}
