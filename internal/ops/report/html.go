package report

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"errors"
	"html/template"
	"strconv"
	"time"

	"gatec/internal/parallel"
)

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// HTML returns the page. Its policy lets a browser run the page's own style and script, and fetch nothing.
func (p *Page) HTML() ([]byte, error) {
	templates, err := template.New("page").Funcs(template.FuncMap{
		"style":  func() template.CSS { return template.CSS(style) },
		"script": func() template.JS { return template.JS(script) },
		"policy": func() string {
			return "default-src 'none'; img-src data:; style-src " + digest(style) + "; script-src " + digest(script)
		},
		"number": number,
		"time":   func(t time.Time) string { return t.UTC().Format(timeLayout) },
	}).Parse(layout)
	if err != nil {
		return nil, err
	}
	p.arrange()
	// Filling in the feeds is most of a report's time, so it is shared out.
	parts, errs := make([][]byte, len(p.Feeds)+2), make([]error, len(p.Feeds)+2)
	parallel.For(len(parts), func(i int) {
		var part bytes.Buffer
		switch i {
		case 0:
			errs[i] = templates.ExecuteTemplate(&part, "top", p)
		case len(parts) - 1:
			errs[i] = templates.ExecuteTemplate(&part, "bottom", p)
		default:
			errs[i] = templates.ExecuteTemplate(&part, "feed", p.Feeds[i-1])
		}
		parts[i] = part.Bytes()
	})
	return bytes.Join(parts, nil), errors.Join(errs...)
}

// digest hashes text as a browser reads it, which is without the carriage returns of a checkout on Windows.
func digest(text string) string {
	sum := sha256.Sum256(bytes.ReplaceAll([]byte(text), []byte("\r"), nil))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// number writes a count with commas between its thousands.
func number(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}
