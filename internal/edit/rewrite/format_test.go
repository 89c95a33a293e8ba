package rewrite

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestFormat(t *testing.T) {
	const untidy, tidy, broken = "set  A=[1,2]\r\n", "set A = [1, 2]\r\n", "set  B="
	dir := t.TempDir()
	paths := []string{filepath.Join(dir, "a.gate"), filepath.Join(dir, "b.gate")}
	if err := errors.Join(os.WriteFile(paths[0], []byte(untidy), 0o644), os.WriteFile(paths[1], []byte(broken), 0o644)); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		check bool
		want  string
	}{{true, untidy}, {false, tidy}} {
		changed, findings, err := Format(t.Context(), paths, step.check)
		if err != nil || !slices.Equal(changed, paths[:1]) || len(findings) != 1 {
			t.Fatalf("with check %v: changed %v, findings %v, error %v", step.check, changed, findings, err)
		}
		for i, want := range []string{step.want, broken} {
			if got, _ := os.ReadFile(paths[i]); string(got) != want {
				t.Errorf("with check %v: %s holds %q, not %q", step.check, paths[i], got, want)
			}
		}
	}
}
