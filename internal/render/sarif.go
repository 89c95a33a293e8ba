package render

import (
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"gatec/compiler/finding"
	"gatec/lang"
)

// The parts of SARIF 2.1.0 that findings need.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name    string      `json:"name"`
				Version string      `json:"version,omitempty"`
				Rules   []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
	}
	sarifRule struct {
		ID            finding.Code `json:"id"`
		Short         sarifMessage `json:"shortDescription"`
		Full          sarifMessage `json:"fullDescription"`
		Help          sarifMessage `json:"help"`
		Configuration struct {
			Level finding.Severity `json:"level"`
		} `json:"defaultConfiguration"`
	}
	sarifResult struct {
		RuleID           finding.Code     `json:"ruleId"`
		Level            finding.Severity `json:"level"`
		Message          sarifMessage     `json:"message"`
		Locations        []sarifLocation  `json:"locations,omitempty"`
		RelatedLocations []sarifLocation  `json:"relatedLocations,omitempty"`
	}
	sarifMessage struct {
		Text string `json:"text"`
	}
	sarifLocation struct {
		ID       int `json:"id,omitempty"`
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region sarifRegion `json:"region"`
		} `json:"physicalLocation"`
		Message sarifMessage `json:"message,omitzero"`
	}
	sarifRegion struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn"`
		EndLine     int `json:"endLine"`
		EndColumn   int `json:"endColumn"`
	}
)

func (r Report) writeSARIF(w io.Writer) error {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	driver := &run.Tool.Driver
	driver.Name, driver.Version, driver.Rules = "gatec", r.Version, []sarifRule{}
	for _, f := range r.Findings {
		if !slices.ContainsFunc(driver.Rules, func(rule sarifRule) bool { return rule.ID == f.Code }) {
			driver.Rules = append(driver.Rules, sarifRuleOf(f.Code.Kind()))
		}
		result := sarifResult{RuleID: f.Code, Level: f.Severity, Message: sarifText(details(f))}
		if f.Range.Source != nil {
			result.Locations = []sarifLocation{sarifPlace(f.Range)}
		}
		for i, related := range f.Related {
			if related.Range.Source != nil {
				location := sarifPlace(related.Range)
				location.ID, location.Message = i+1, sarifText(related.Message)
				result.RelatedLocations = append(result.RelatedLocations, location)
			}
		}
		run.Results = append(run.Results, result)
	}
	return JSON(w, sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

func sarifRuleOf(kind finding.Kind) sarifRule {
	rule := sarifRule{
		ID:    kind.Code,
		Short: sarifText(kind.Summary),
		Full:  sarifText(kind.Summary + " " + kind.Help),
		Help:  sarifText(kind.Help),
	}
	rule.Configuration.Level = kind.Severity
	return rule
}

// sarifText keeps a value from being read as a link, which SARIF spells [text](target) even in plain text.
func sarifText(text string) sarifMessage {
	return sarifMessage{strings.ReplaceAll(text, "](", `\](`)}
}

func sarifPlace(r lang.Range) (location sarifLocation) {
	place := PlaceOf(r)
	address := url.URL{Path: filepath.ToSlash(place.File)}
	if filepath.IsAbs(place.File) {
		address.Scheme, address.Path = "file", "/"+strings.TrimPrefix(address.Path, "/")
	}
	location.Physical.Artifact.URI = address.String()
	location.Physical.Region = sarifRegion{place.Line, place.Column, place.EndLine, place.EndColumn}
	return location
}
