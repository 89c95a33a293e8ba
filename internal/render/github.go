package render

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"gatec/compiler/finding"
)

// findingsForGitHub writes workflow commands, which GitHub Actions shows beside the lines of a pull request.
func findingsForGitHub(w io.Writer, findings []finding.Finding) error {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	var out strings.Builder
	for _, f := range findings {
		fmt.Fprintf(&out, "::%s ", f.Severity)
		if place := PlaceOf(f.Range); place.File != "" {
			fmt.Fprintf(&out, "file=%s,line=%d,endLine=%d,", property.Replace(Safe(filepath.ToSlash(place.File))), place.Line, place.EndLine)
			// GitHub takes columns only within one line.
			if place.Line == place.EndLine {
				fmt.Fprintf(&out, "col=%d,endColumn=%d,", place.Column, place.EndColumn)
			}
		}
		fmt.Fprintf(&out, "title=gatec %s::%s\n", f.Code, data.Replace(details(f)))
	}
	_, err := io.WriteString(w, out.String())
	return err
}
