package value_test

import (
	"testing"

	"gatec/compiler/value"
)

func TestRefinedStringsHaveOneSpelling(t *testing.T) {
	strings, _ := value.ArrayOf(value.Type{})
	floats, _ := value.ArrayOf(value.Type{Kind: value.Float})
	for _, c := range []struct {
		of        value.Type
		raw, want string
	}{
		{value.UUIDType, "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
		{value.UUIDType, "a0eebc999c0b4ef8bb6d6bb9bd380a11", ""},
		{value.Type{Length: 2}, "é😀", "é😀"},
		{value.Type{Length: 2}, "ab ", ""},
		{value.JSONType, ` {"b":[1.50,-0.0,1E2,5e-3],"\u0061":"\/\n"} `, `{"a": "/\u000a", "b": [1.5, 0, 100, 0.005]}`},
		{value.JSONType, `123456789012345678901234567890.000000000000000001`, `123456789012345678901234567890.000000000000000001`},
		{value.JSONType, `[10e999999999999999999999,true,null]`, `[1e1000000000000000000000, true, null]`},
		{value.JSONType, `{"a":2,"a":1}`, `{"a": 2, "a": 1}`},
		{value.JSONType, `[1,]`, ""},
		{strings, `{"a","b c",null,"null","\"}"}`, `{a,"b c",NULL,"null","\"}"}`},
		{strings, `{a,`, `{a,`},
		{floats, `{1.50,1000000}`, `{1.5,1e+06}`},
	} {
		got, fits := c.of.Canonical(c.raw)
		if fits != (c.want != "") || fits != c.of.Fits(c.raw) || fits && got != c.want {
			t.Errorf("%s as %s is %s, %t; want %s", c.raw, c.of, got, fits, c.want)
		}
	}
}

func TestRepeatedKeys(t *testing.T) {
	for document, want := range map[string]bool{`[{"a":1,"\u0061":2}]`: true, `{"a":{"a":1},"b":{"a":1}}`: false} {
		if value.HasRepeatedKey(document) != want {
			t.Errorf("%s: want %t", document, want)
		}
	}
}
