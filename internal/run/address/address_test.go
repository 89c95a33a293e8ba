package address

import (
	"cmp"
	"strings"
	"testing"
)

func TestPasswordIsNeverShown(t *testing.T) {
	for location, isValid := range map[string]bool{
		"postgres://u:hunter2@h/d":                          true,
		"postgres://u:a@hunter2 b@h/d":                      true,
		"postgres://h/d?user=u&password=hunter2":            true,
		"postgres://u%40corp@h/d?options=-c%20work_mem%3D9": true,
		"postgres://u@h/d;password=hunter2":                 false,
		"postgres://u@h/d&Password=hunter2":                 false,
		"postgres://u@h/d password=hunter2":                 false,
		"postgres://u;pwd=hunter2@h/d":                      false,
		"postgres://u%3Ahunter2@h/d":                        false,
		"postgres://u:1/hunter2@h/d":                        false,
		"postgres://h/u%3Ahunter2%40d":                      false,
		"postgres://h/d?sslmode=require;password=hunter2":   false,
		"postgres://h/d?user=u?password=hunter2":            false,
		"mysql://u:hunter2@tcp(h:3306)/d":                   false,
		"host=h password=hunter2":                           false,
		"sqlite:postgres://u:hunter2@h/d":                   false,
		"csv:host=h password=hunter2":                       false,
	} {
		address, err := ParseURL(location, "")
		shown := address.String()
		if err != nil {
			shown = err.Error()
		}
		if (err == nil) != isValid || strings.Contains(shown, "hunter2") {
			t.Errorf("%s gives %s", location, shown)
		}
	}
}

func TestConceal(t *testing.T) {
	for text, want := range map[string]string{
		"stat postgres:/u:hun@ter2@h/d: no such file":  "stat postgres:/u:***@h/d: no such file",
		`unknown command "d=mysql://u:hunter2@h"`:      `unknown command "d=mysql://u:***@h"`,
		"open u:hunter2@tcp(h)/d":                      "open u:***@tcp(h)/d",
		"open host=h password='hunter 2'":              "open host=h password=***",
		"mysql://h:3306/d: denied for 'u'@'localhost'": "",
		`when password == "x"`:                         "",
	} {
		if got := Conceal(text); got != cmp.Or(want, text) {
			t.Errorf("%s becomes %s", text, got)
		}
	}
}
