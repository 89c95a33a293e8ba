// Package lang reads and writes the text of .gate files.
//
// The grammar of each statement is the participle tags in statement.go. Predicates, lists and columns,
// which make up the bulk of a large spec, are parsed by hand for speed. So are blocks, because participle
// stops at the first error, and a block has to go on with its next statement.
//
// A new statement needs a type in statement.go and a line in grammar.go. The formatter needs nothing.
package lang
