package report

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"errors"
	"html/template"
	"io"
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

// WriteHTML writes the page. Its policy lets a browser run the page's own style and script, and fetch nothing.
func (p *Page) WriteHTML(w io.Writer) error {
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
		return err
	}
	p.arrange()
	// Filling in the feeds is most of a report's time, so it is shared out. One with a long list of held rows is
	// left to be written straight out.
	parts, errs := make([]bytes.Buffer, len(p.Feeds)), make([]error, len(p.Feeds))
	isLong := func(f *feed) bool { return f.Live != nil && len(f.Live.Small) > 0 }
	parallel.For(len(p.Feeds), func(i int) {
		if !isLong(p.Feeds[i]) {
			errs[i] = templates.ExecuteTemplate(&parts[i], "feed", p.Feeds[i])
		}
	})
	if err := errors.Join(errors.Join(errs...), templates.ExecuteTemplate(w, "top", p)); err != nil {
		return err
	}
	for i, f := range p.Feeds {
		if isLong(f) {
			err = templates.ExecuteTemplate(w, "feed", f)
		} else {
			_, err = parts[i].WriteTo(w)
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(p.linesErr, templates.ExecuteTemplate(w, "bottom", p))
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
