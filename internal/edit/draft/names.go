package draft

import (
	"strconv"
	"strings"
	"unicode"

	"gatec/compiler"
	"gatec/lang"
)

func words(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// plainName makes a name that needs no quotes in a spec, in a shell, or as a file's name.
func plainName(name string) string {
	name = strings.Join(words(name), "_")
	if name == "" || lang.QuoteName(name) != name || strings.EqualFold(name, "project") {
		name = "t_" + name
	}
	return name
}

// feedName is also the name of the target's table, so it leaves every engine room for a suffix such as __quarantine.
func feedName(table string) string {
	const longest = 48
	name := plainName(table)
	if strings.HasPrefix(strings.ToLower(name), "gatec_") {
		name = "t_" + name
	}
	return strings.ToValidUTF8(name[:min(len(name), longest)], "")
}

// columnName keeps the source's name where a spec can.
func columnName(name string, taken map[string]bool) string {
	isAwkward := func(r rune) bool { return r == '`' || r == '=' || !unicode.IsPrint(r) }
	if strings.ContainsFunc(name, isAwkward) || strings.HasPrefix(strings.ToLower(name), compiler.ReservedPrefix) {
		name = plainName(name)
	}
	return unused(name, taken)
}

// domainName turns a column's name, such as order_status, into OrderStatus.
func domainName(column string) string {
	var name strings.Builder
	for _, word := range words(column) {
		letters := []rune(word)
		name.WriteString(string(unicode.ToUpper(letters[0])) + string(letters[1:]))
	}
	return plainName(name.String())
}

func lastWord(name string) string {
	all := words(strings.ToLower(name))
	if len(all) == 0 {
		return name
	}
	return all[len(all)-1]
}

// unused numbers a name that is taken in any letter case, and takes it.
func unused(name string, taken map[string]bool) string {
	candidate := name
	for n := 2; taken[strings.ToLower(candidate)]; n++ {
		candidate = name + "_" + strconv.Itoa(n)
	}
	taken[strings.ToLower(candidate)] = true
	return candidate
}
