// Package reformat lays out spec files in place, and keeps their encoding.
package reformat

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/internal/edit/rewrite"
	"gatec/internal/parallel"
	"gatec/lang"
)

// Files formats the files, or with check only reads them. It returns those that change, and the syntax errors of those that it leaves.
func Files(ctx context.Context, paths []string, check bool) ([]string, []finding.Finding, error) {
	changed, findings, errs := make([]string, len(paths)), make([][]finding.Finding, len(paths)), make([]error, len(paths))
	parallel.For(len(paths), func(i int) {
		change := rewrite.Change{Path: paths[i]}
		if change.Old, errs[i] = compiler.ReadSpec(compiler.Disk{}, paths[i]); errs[i] != nil || ctx.Err() != nil {
			return
		}
		if change.New, findings[i], errs[i] = Spec(paths[i], change.Old); change.New == nil || bytes.Equal(change.Old, change.New) {
			return
		}
		if !check {
			errs[i] = rewrite.Files(change)
		}
		if errs[i] == nil {
			changed[i] = paths[i]
		}
	})
	changed = slices.DeleteFunc(changed, func(path string) bool { return path == "" })
	return changed, slices.Concat(findings...), errors.Join(errors.Join(errs...), ctx.Err())
}

// Spec returns the formatted bytes of a file, or else its syntax errors.
func Spec(path string, data []byte) ([]byte, []finding.Finding, error) {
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
