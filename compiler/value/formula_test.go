package value_test

import (
	"testing"

	"gatec/compiler/value"
)

func TestFormulas(t *testing.T) {
	for _, text := range []string{"=", "=1+1", "@SUM(A1)", "+cmd|' /C calc'!A0", "-2+Sheet!A1", "-1\n+x(", "+СУММ(1;2)", "-É(1)"} {
		if !value.IsFormula(text) {
			t.Errorf("%q is a formula", text)
		}
	}
	for _, text := range []string{"", "-5", "+44 (0) 20", "@ann", "- buy milk (2)", "a=1", " =1", "SUM(A1)", "-2×(3)", "+1!"} {
		if value.IsFormula(text) {
			t.Errorf("%q is no formula", text)
		}
	}
}
