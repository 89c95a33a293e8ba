package compiler_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gatec/compiler"
)

func values(prefix string, count int) string {
	list := make([]string, count)
	for i := range list {
		list[i] = fmt.Sprintf(`"%s_%d"`, prefix, i)
	}
	return strings.Join(list, ", ")
}

func feedText(i, valuesPerHalf int) string {
	return fmt.Sprintf(`domain P%[1]d string { %[2]s, %[3]s }
feed f%[1]d {
  source db: orders%[1]d
  target db: copy%[1]d
  columns { id int  product P%[1]d  country string  name string  amount decimal(12, 2)  opened date  modified timestamp  active bool }
  key id
  modified modified
  exclude { when product in [%[2]s] }
  include { when product in [%[3]s] }
  rule r0: amount > 0 else flag
  rule r1: amount > 1 else flag
  rule r2: amount > 2 else flag
}
`, i, values(fmt.Sprint("X", i), valuesPerHalf), values(fmt.Sprint("I", i), valuesPerHalf))
}

func BenchmarkLoad(b *testing.B) {
	for _, size := range [][2]int{{1, 20}, {1000, 20}, {10_000, 20}, {1, 5000}, {1, 50_000}} {
		b.Run(fmt.Sprintf("feeds=%d/values=%d", size[0], 2*size[1]), func(b *testing.B) {
			dir := b.TempDir()
			write := func(name, text string) {
				if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
					b.Fatal(err)
				}
			}
			write(compiler.ProjectFile, "connection db postgres\n")
			for i := range size[0] {
				write(fmt.Sprintf("f%d.gate", i), feedText(i, size[1]))
			}
			b.ReportAllocs()
			for b.Loop() {
				if _, findings, err := compiler.Load(dir); err != nil || len(findings) > 0 {
					b.Fatal(err, findings)
				}
			}
		})
	}
}
