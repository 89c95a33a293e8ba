package main

import (
	"fmt"

	"gatec/internal/render"
	"gatec/internal/run/store"
)

// addFiles tells of what a feed's run left on disk.
func (r *runReport) addFiles(name string, files store.Files) {
	tell := func(what string, file *store.FileReport) {
		if file != nil && !r.wantsJSON {
			fmt.Fprintf(r.cmd.OutOrStdout(), "%s: %s %s: %s, sha256 %s\n", name, what, render.Safe(file.Path), render.Count(file.Rows, "row"), file.SHA256)
		}
	}
	tell("published the pending", files.Recovered)
	tell("published", files.File)
	if files.LogFile != "" {
		r.cmd.PrintErrf("note: %s: see %s\n", name, render.Safe(files.LogFile))
	}
}
