package finding

import "slices"

// Kind describes the findings that have one code. SARIF, the language server and waivers all read it.
type Kind struct {
	Code     Code
	Severity Severity
	// Summary says in one sentence what is wrong, and Help what to do about it.
	Summary, Help string
}

// Kinds has a row for each Code. So does a table in docs/lint.md.
var Kinds = []Kind{
	{
		Syntax, Error, "The text is not in the language.",
		"Correct the statement. The message shows its form.",
	},
	{
		Type, Error, "A value, column or option does not fit the place where it stands.",
		"Change the value, or the type of the column. The message says what fits.",
	},
	{
		Undefined, Error, "A name or a statement that the spec needs is not declared.",
		"Correct the name, or declare it.",
	},
	{
		Duplicate, Error, "A name, a statement or a target stands twice.",
		"Remove or rename one of the two.",
	},
	{
		RuleCycle, Error, "Rules, feeds, lookups or computed columns depend on each other in a circle.",
		"Remove one link of the cycle that the message lists.",
	},
	{
		Secret, Error, "A connection holds a password.",
		"Take the URL out of the spec, and give it at run time.",
	},
	{
		UnknownValue, Error, "A test names a value that is outside its column's domain.",
		"Correct the value, or add it to the domain.",
	},
	{
		Gap, Error, "Some known rows match neither half.",
		"Add the rows to one half, by hand or with `gatec decide`, or let them wait in the trap with `allow gap`.",
	},
	{
		Overlap, Error, "Some known rows match both halves.",
		"Take the rows out of one of the two clauses.",
	},
	{
		OpenExclude, Error, "The exclude half matches values that nobody has seen, so a new one would be dropped.",
		"List the values, or add `COLUMN is known and`.",
	},
	{
		OpenInclude, Error, "The include half matches values that nobody has seen.",
		"List the values, or add `COLUMN is known and`.",
	},
	{
		SameOwner, Error, "A `dual key` feed lacks two different owners.",
		"Give each half its own `owner`.",
	},
	{
		TooComplex, Error, "The proof ran out of its budget, so the feed is unproved.",
		"Write the clauses as cases that do not overlap, or split the feed.",
	},
	{
		Drifted, Error, "Deployed SQL keeps other rows than its half says.",
		"Correct the SQL. If the SQL is right, change the half.",
	},
	{
		Unproved, Error, "Deployed SQL has a part that cannot be modelled, and that may decide which rows it keeps.",
		"Write that part as a test of a column against constants, or move it into another query.",
	},
	{
		Unsupported, Error, "An engine of the feed cannot hold a name, type or option exactly.",
		"Make the change that the message names, or use another engine.",
	},
	{
		MissingColumn, Error, "A feed reads a column that its table lacks in sources.lock.",
		"Correct the name, or run `gatec pin` if the source has gained the column.",
	},
	{
		SourceType, Error, "No value of a column's type in sources.lock fits its declared type.",
		"Declare the type that it has, or run `gatec pin` if the source has changed.",
	},
	{
		Unpinned, Warning, "A feed reads a table that sources.lock lacks.",
		"Run `gatec pin`.",
	},
	{
		NarrowType, Warning, "A column's type in sources.lock allows values that its declared type does not.",
		"Declare a type that holds them all, or waive the warning if the source has none.",
	},
	{
		DeadClause, Warning, "A clause matches no row.",
		"Correct it or remove it.",
	},
	{
		RedundantClause, Warning, "The other clauses of its half cover a clause.",
		"Remove it, or correct it if it was meant to match more.",
	},
	{
		LookalikeValue, Warning, "Two values differ only in letter case, spaces or Unicode form.",
		"Remove one. If the source has both, waive the warning in a feed that uses them.",
	},
	{
		NullRule, Warning, "Every null in a `?` column breaks a rule that does not test for null.",
		"Start the rule with `COLUMN is null or`, or with `COLUMN is not null and` if this is meant.",
	},
	{
		Unused, Warning, "A declaration or a waiver does nothing.",
		"Use it or remove it.",
	},
	{
		NoDomain, Warning, "A half lists values of a string column that has no domain, so nothing new can be trapped.",
		"List the known values in a domain, and make that the column's type.",
	},
	{
		ImplicitInclude, Warning, "The include half never mentions a domain column, so it admits each new known value.",
		"List the wanted values, or add `and COLUMN is known` to say that this is meant.",
	},
	{
		DroppedNull, Warning, "An imported extract drops rows with a null, and does not say so.",
		"Add `OR COLUMN IS NULL` to keep them, or `AND COLUMN IS NOT NULL` to say that this is meant.",
	},
}

// Kind describes a code. It is the zero Kind for text that is no code.
func (c Code) Kind() Kind {
	i := slices.IndexFunc(Kinds, func(kind Kind) bool { return kind.Code == c })
	if i < 0 {
		return Kind{}
	}
	return Kinds[i]
}
