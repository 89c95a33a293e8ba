package diff

import (
	"strings"
	"testing"

	"gatec/compiler"
)

func TestNarrowingsThatRelease(t *testing.T) {
	const spec = `connection crm postgres connection partner sqlite "p.db"
feed f { source crm: t  target partner: t  columns { id int  n int  mail string  at timestamp }  key id  modified at  dual key
  exclude { owner "@a" when n < 0 }  include { owner "@b" when n >= 0 }  MORE }`
	table := func(idType string, key ...string) *compiler.Catalog {
		columns := []compiler.CatalogColumn{{Name: "id", Type: idType}, {Name: "n", Type: "integer"}}
		return &compiler.Catalog{Engine: "postgres", Columns: columns, UniqueKeys: [][]string{key}}
	}
	unique := table("bigint", "id")
	exclude, trap := []string{"n < 0", "n < 5", "n >= 0", "n >= 5"}, []string{"n >= 0", "n >= 5"}
	const once = "rule once: unique(mail) else quarantine"
	for name, c := range map[string]struct {
		more     string
		edits    []string
		was, is  *compiler.Catalog
		approval int
	}{
		"excluding, unpinned":               {"", exclude, nil, nil, 2},
		"excluding, with a unique key":      {"", exclude, unique, unique, 1},
		"a unique key that the author adds": {"", exclude, table("bigint", "n"), unique, 2},
		"a unique key of more columns":      {"", exclude, table("bigint", "id", "n"), table("bigint", "id", "n"), 2},
		"a unique key of text":              {"", exclude, table("text", "id"), table("text", "id"), 2},
		"excluding whole keys":              {"", []string{"n < 0", "n < 0 when id == 7", "n >= 0", "n >= 0 and id != 7"}, nil, nil, 1},
		"excluding a malformed copy":        {"", []string{"n < 0", "not (n >= 0)"}, nil, nil, 2},
		"trapping":                          {"", trap, nil, nil, 1},
		"trapping in a journal":             {"journal", trap, nil, nil, 2},
		"a unique rule":                     {once, trap, unique, unique, 2},
		"a unique rule that is rewritten":   {once, append([]string{"once: unique(mail)", "only: unique(mail) and true"}, trap...), unique, unique, 2},
		"a unique rule that fails":          {"rule once: unique(mail) else fail", trap, unique, unique, 2},
		"a unique rule that flags":          {"rule once: unique(mail) else flag", trap, unique, unique, 1},
		"a stricter rule beside it":         {once + " rule small: n < 9 else quarantine", []string{"n < 9", "n < 8"}, unique, unique, 2},
		"a first unique rule":               {"", []string{"key id", "key id " + once}, nil, nil, 1},
	} {
		load := func(text string, catalog *compiler.Catalog) *compiler.Project {
			project := compile(t, text)
			project.Feeds[0].Source.Pinned = catalog
			return project
		}
		old := strings.Replace(spec, "MORE", c.more, 1)
		f := Projects(load(old, c.was), load(strings.NewReplacer(c.edits...).Replace(old), c.is)).Feeds[0]
		if f.Needed != c.approval || len(f.Reasons) != c.approval-1 {
			t.Errorf("%s: it %s and needs %d, because %v", name, f.Verdict, f.Needed, f.Reasons)
		}
	}
}
