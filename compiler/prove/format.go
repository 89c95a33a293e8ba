package prove

import (
	"gatec/compiler"
	"gatec/compiler/value"
)

// Format forwards to compiler.Format.
func Format(p compiler.Predicate) string { return compiler.Format(p) }

// FormatValue forwards to compiler.FormatValue.
func FormatValue(t value.Type, v value.Value) string { return compiler.FormatValue(t, v) }
