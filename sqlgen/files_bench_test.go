package sqlgen_test

import (
	"testing"

	"gatec/compiler"
	"gatec/sqlgen"
)

func BenchmarkFiles(b *testing.B) {
	project, findings := compiler.CompileText("f.gate", `
connection db postgres
domain Product string { "a", "b", "c", "d" }
feed f {
  source db: s  target db: t
  columns { id int  product Product  country string  name string  amount decimal(12, 2)  opened date  modified timestamp  active bool }
  key id  modified modified
  exclude { when product in ["a", "b"] }
  include { when product in ["c", "d"] }
  rule r0: amount > 0 else flag  rule r1: amount > 1 else flag  rule r2: amount > 2 else flag
}`)
	if len(findings) > 0 {
		b.Fatal(findings[0].Message)
	}
	d := sqlgen.MustLookup("postgres")
	b.ReportAllocs()
	for b.Loop() {
		sqlgen.Files(project.Feeds[0], d, d)
	}
}
