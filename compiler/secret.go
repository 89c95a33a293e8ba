package compiler

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"gatec/lang"
)

// passwordPattern finds a password after a URL's user, after the user of a MySQL DSN, or as a setting.
var passwordPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)://[^:/\s]*:([^\n]+)@|^"[^:/\s]+:([^\n]+)@(?:tcp|unix)\(|` +
		`(?:password|passwd|pwd|accesstoken|secret|extra_credentials)\s*=\s*([^\n]*[^\n\r"])`)
})

// portAndUser is what only looks like a password in postgres://host:5432/db?user=me@example.com.
var portAndUser = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d+/\w*\?user=[\w.-]*$`) })

// findPassword returns the place of a password in text. It errs on the long side, as a password may hold any character.
func findPassword(text string) (lang.Extent, bool) {
	// Most lines need no closer look.
	if lower := strings.ToLower(text); !slices.ContainsFunc([]string{"://", "@tcp", "@unix", "passw", "pwd", "token", "secret", "credentials"}, func(hint string) bool { return strings.Contains(lower, hint) }) {
		return lang.Extent{}, false
	}
	var found lang.Extent
	for _, match := range passwordPattern().FindAllStringSubmatchIndex(text, -1) {
		for group := 2; group < len(match); group += 2 {
			if match[group] < 0 || group == 2 && portAndUser().MatchString(text[match[2]:match[3]]) {
				continue
			}
			if found.End == 0 {
				found.Start = match[group]
			}
			found.End = match[group+1]
		}
	}
	return found, found.End > 0
}

// Parse parses the bytes of a spec file for Compile. Each byte of a connection's password becomes * in the file's
// Source, so no finding can show it; a tool that rewrites the file must not start from that text.
func Parse(path string, data []byte) *lang.File {
	file := lang.Parse(lang.NewSource(path, data))
	text := file.Source.Text
	var masked []byte
	mask := func(start, end int) {
		if password, ok := findPassword(text[start:end]); ok {
			if masked == nil {
				masked = []byte(text)
			}
			copy(masked[start+password.Start:], strings.Repeat("*", password.End-password.Start))
		}
	}
	for _, statement := range file.Statements {
		if connection, ok := statement.(*lang.Connection); ok {
			mask(connection.Engine.Start, connection.Engine.End)
			if connection.Default != nil {
				mask(connection.Default.Start, connection.Default.End)
			}
		}
	}
	// Next to a syntax error, any line may be a connection that was not recognised.
	if start := 0; len(file.Errors) > 0 && len(text) <= lang.MaxFileSize {
		for line := range strings.Lines(text) {
			mask(start, start+len(line))
			start += len(line)
		}
	}
	if masked != nil {
		file.Source.Text = string(masked)
		for _, err := range file.Errors {
			covered := text[err.Start:err.End]
			if covered == file.Source.Text[err.Start:err.End] {
				continue
			}
			// No message repeats a string, but one may repeat a name.
			if err.Mend = nil; !strings.Contains(covered, "://") || covered[0] == '`' {
				err.Message, err.Help = "this is not a well-formed string", "write it in straight double quotes, without the password"
			}
		}
	}
	return file
}
