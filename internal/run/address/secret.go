package address

import (
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// IsLoopback reports whether a host is this machine, so that nothing sent to it crosses a network.
func IsLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.Unmap().IsLoopback() || strings.EqualFold(host, "localhost")
}

// beforePassword is what comes before the password in a URL, also where a path's cleaning has left one slash.
const beforePassword = `(?i)((?:\w://|\b(?:postgres|postgresql|mysql|mariadb|sqlserver|mssql|trino|https?):/?)[^\s:/@]*:)`

var (
	// secretSetting finds a secret as libpq, JDBC and ODBC spell it. Nothing says where its value ends.
	secretSetting = lazyPattern(`(?i)((?:password|passwd|pwd|accesstoken|extra_credentials) ?=)(?:[^=].*|$)`)
	secretInURL   = lazyPattern(beforePassword + `.+@`)
	// In a sentence, a URL ends at a space.
	secretInSentence = lazyPattern(beforePassword + `\S+(@)`)
	// secretInDSN finds one as Go's MySQL driver spells it.
	secretInDSN = lazyPattern(`(\w:)\S+(@(?:tcp|unix)\()`)
)

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// HasSecret reports whether text that was meant as a path or a name is a URL or connection string with a password.
func HasSecret(text string) bool {
	return strings.ContainsAny(text, "=@") && (Conceal(text) != text || secretInURL().MatchString(text))
}

// Conceal hides the passwords of any URLs or connection strings in a message.
func Conceal(text string) string {
	text = secretInSentence().ReplaceAllString(text, "${1}***${2}")
	text = secretInDSN().ReplaceAllString(text, "${1}***${2}")
	return secretSetting().ReplaceAllString(text, "${1}***")
}

// misplacesSecret holds where a password has slipped into a part of a URL that is printed, or that a server repeats.
func misplacesSecret(server *url.URL) bool {
	settings, err := url.ParseQuery(server.RawQuery)
	if err != nil {
		return true
	}
	_, hasPassword := server.User.Password()
	parts := []string{server.User.Username(), server.Host, server.Path}
	for name, values := range settings {
		if !HasSecret(name + "=x") {
			parts = append(append(parts, values...), name)
		}
	}
	return slices.ContainsFunc(parts, HasSecret) || !hasPassword && strings.Contains(server.User.Username(), ":") ||
		strings.Contains(server.Path, "@") && strings.Contains(server.Path, ":")
}
