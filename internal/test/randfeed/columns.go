package randfeed

// template is a column that a random feed may have.
type template struct {
	name, typ string
	// domain is the base type of the column's domain, which is named typ.
	domain string
	// constants may stand in predicates, and in the domain. They are spelt as in a spec.
	constants []string
	prefixes  []string
	ordered   bool
	// others, with the constants, leave no stretch of values untried that the constants could mark off.
	others []string
	misfit string
}

func templates() []template {
	return []template{
		{
			name: "country", typ: "Country", domain: "string",
			constants: []string{`"UK"`, `"uk"`, `"UKR"`, `"d'or"`, `""`}, prefixes: []string{`"U"`, `"UK"`},
			others: []string{"UK ", "US", "NA"},
		},
		{
			name: "`order`", typ: "Order", domain: "string",
			constants: []string{`"x\\"`, `"\\N"`, `"why?"`, `"é"`}, others: []string{"x", "e"},
		},
		{
			name: "store", typ: "Store", domain: "int", ordered: true,
			constants: []string{"-1", "0", "1", "5"}, others: []string{"-2", "2", "6"}, misfit: "1.5",
		},
		{
			name: "CustId", typ: "int", ordered: true,
			constants: []string{"0", "1", "9007199254740993", "9223372036854775807"},
			others:    []string{"-9223372036854775808", "9007199254740992", "9007199254740994"}, misfit: "abc",
		},
		{
			name: "`unit price`", typ: "decimal(4, 2)", ordered: true,
			constants: []string{"-99.99", "4.99", "5", "10.5"}, others: []string{"-0.01", "9.99", "99.99"}, misfit: "1.005",
		},
		{name: "active", typ: "bool", constants: []string{"true", "false"}, misfit: "2"},
		{
			name: "day", typ: "date", ordered: true,
			constants: []string{`"2024-02-28"`, `"2024-02-29"`, `"2025-01-01"`},
			others:    []string{"1969-12-31", "2024-03-01", "9999-12-31"}, misfit: "2023-02-29",
		},
		{
			name: "seen", typ: "timestamp", ordered: true,
			constants: []string{`"2024-01-01 00:00:00"`, `"2024-01-01T00:00:00.000001Z"`, `"2024-06-30 12:00:00"`},
			others:    []string{"2023-12-31 23:59:59.999999", "2024-01-01 00:00:00.000002", "2030-01-01 00:00:00"}, misfit: "noon",
		},
		{
			name: "code", typ: "string",
			constants: []string{`"A"`, `"A%"`, `"a_"`}, prefixes: []string{`""`, `"A"`, `"A%"`, `"a_"`},
			others: []string{"A ", "A%x", "a_b", "ab", ""},
		},
	}
}
