package render

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"

	"gatec/compiler/finding"
)

type (
	junitSuites struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}
	junitSuite struct {
		Name     string      `xml:"name,attr"`
		Tests    int         `xml:"tests,attr"`
		Failures int         `xml:"failures,attr"`
		Cases    []junitCase `xml:"testcase"`
	}
	junitCase struct {
		Class   string        `xml:"classname,attr"`
		Name    string        `xml:"name,attr"`
		File    string        `xml:"file,attr,omitempty"`
		Failure *junitFailure `xml:"failure"`
		Output  string        `xml:"system-out,omitempty"`
	}
	junitFailure struct {
		Type    finding.Code `xml:"type,attr"`
		Message string       `xml:"message,attr"`
		Text    string       `xml:",chardata"`
	}
)

// writeJUnit writes a case for each finding, and one that passes for each feed that has none.
func (r Report) writeJUnit(w io.Writer) error {
	suite := junitSuite{Name: "gatec lint"}
	hasFindings, uses := map[string]bool{}, map[string]int{}
	for _, f := range r.Findings {
		hasFindings[f.Feed] = true
		place, text := PlaceOf(f.Range), excerpts{plain}.finding(f)
		c := junitCase{Class: Safe(cmp.Or(f.Feed, "project")), Name: Safe(fmt.Sprintf("%s at %s", f.Code, place)), File: Safe(place.File)}
		// Viewers keep only one of the cases that share a name.
		if uses[c.Name]++; uses[c.Name] > 1 {
			c.Name += fmt.Sprintf(" (%d)", uses[c.Name])
		}
		if f.Severity == finding.Error || r.Strict {
			c.Failure = &junitFailure{f.Code, Safe(f.Message), text}
			suite.Failures++
		} else {
			c.Output = text
		}
		suite.Cases = append(suite.Cases, c)
	}
	for _, feed := range r.Feeds {
		if !hasFindings[feed] {
			suite.Cases = append(suite.Cases, junitCase{Class: Safe(feed), Name: "lint"})
		}
	}
	suite.Tests = len(suite.Cases)
	document, err := xml.MarshalIndent(junitSuites{Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, document)
	}
	return err
}
