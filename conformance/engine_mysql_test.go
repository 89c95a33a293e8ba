package conformance

import (
	"encoding/hex"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"gatec/testdb"
	"gatec/value"
)

// Both servers get the files that are built for mysql.
var _, _ = register(mysqlServer("mysql", 6, 4)), register(mysqlServer("mariadb", 18, 12))

func mysqlServer(name string, feeds, histories int) engine {
	return engine{
		name: name, dialect: "mysql", feeds: feeds, histories: histories,
		shell: func(t *testing.T, location, script string) *exec.Cmd { return mysqlShell(t, name, location, script) },
		columnType: func(t value.Type) string {
			return strings.NewReplacer("string", "text CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci", "int", "bigint",
				"bytes", "blob", "timestamp", "datetime(6)", "float", "double").Replace(t.String())
		},
		literal: func(t value.Type, text string) string {
			switch t.Kind {
			case value.Bool:
				return text
			case value.String:
				return "_utf8mb4 X'" + hex.EncodeToString([]byte(text)) + "'"
			case value.Bytes:
				return "X'" + hex.EncodeToString([]byte(text)) + "'"
			default:
				return "'" + text + "'"
			}
		},
		paddedType: "char(4)",
	}
}

// mysqlShell starts in a session that is as unlike gatec's own as a server's settings can make it.
func mysqlShell(t *testing.T, program, location, script string, options ...string) *exec.Cmd {
	const hostile = "SET sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES,PAD_CHAR_TO_FULL_LENGTH,HIGH_NOT_PRECEDENCE,TRADITIONAL', time_zone = '-08:00', autocommit = 0"
	server, err := url.Parse(location)
	must(t, err)
	input, err := os.Open(script)
	must(t, err)
	t.Cleanup(func() { _ = input.Close() })
	shell := exec.Command(testdb.Program(t, program), append([]string{
		"--no-defaults", "--host=" + server.Hostname(), "--port=" + server.Port(), "--user=" + server.User.Username(), "--database=" + server.Path[1:],
		"--default-character-set=latin1", "--init-command=" + hostile, "--batch", "--skip-column-names",
	}, options...)...)
	password, _ := server.User.Password()
	shell.Stdin, shell.Env = input, append(os.Environ(), "MYSQL_PWD="+password)
	return shell
}
