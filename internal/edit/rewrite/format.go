package rewrite

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/internal/parallel"
	"gatec/lang"
)

// Format lays out spec files in place, or with check only reads them. It returns those that change, and the syntax errors of those that it leaves.
func Format(ctx context.Context, paths []string, check bool) ([]string, []finding.Finding, error) {
	changed, findings, errs := make([]string, len(paths)), make([][]finding.Finding, len(paths)), make([]error, len(paths))
	parallel.For(len(paths), func(i int) {
		change := Change{Path: paths[i]}
		if change.Old, errs[i] = compiler.ReadSpec(compiler.Disk{}, paths[i]); errs[i] != nil || ctx.Err() != nil {
			return
		}
		if change.New, findings[i], errs[i] = Formatted(paths[i], change.Old); change.New == nil || bytes.Equal(change.Old, change.New) {
			return
		}
		if !check {
			errs[i] = Files(change)
		}
		if errs[i] == nil {
			changed[i] = paths[i]
		}
	})
	changed = slices.DeleteFunc(changed, func(path string) bool { return path == "" })
	return changed, slices.Concat(findings...), errors.Join(errors.Join(errs...), ctx.Err())
}

// Formatted returns the bytes of a file as laid out, in its own encoding, or else its syntax errors.
func Formatted(path string, data []byte) ([]byte, []finding.Finding, error) {
	file := lang.Parse(lang.NewSource(path, data))
	if len(file.Errors) > 0 {
		return nil, compiler.SyntaxFindings(compiler.Parse(path, data)), nil
	}
	text, err := lang.Format(file)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	data, err = lang.EncodeLike(data, text)
	return data, nil, err
}
