package connector

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	mssql "github.com/microsoft/go-mssqldb"
	"github.com/microsoft/go-mssqldb/msdsn"
)

// These tests look at the driver's configuration and errors, and reach no server.

func TestSQLServerTLS(t *testing.T) {
	for url, want := range map[string]string{
		"db.invalid/d": "checked:db.invalid",
		"127.0.0.1/d":  "plain",
		"db.invalid/d?TrustServerCertificate=true":  "unchecked",
		"db.invalid/d?encrypt=disable":              "plain",
		"db.invalid/d?hostnameincertificate=other":  "checked:other",
		"localhost/d?encrypt=true":                  "checked:localhost",
		"db.invalid/d?encrypt=false":                "checked:db.invalid, login only",
		"db.invalid/d?trustservercertificate=false": "checked:db.invalid",
	} {
		config, _, err := sqlserverConfig(parse(t, "sqlserver://u@"+url).Server())
		must(t, err)
		got := describeTLS(config.TLSConfig)
		if config.Encryption == msdsn.EncryptionOff {
			got += ", login only"
		}
		if got != want {
			t.Errorf("%s gives %s; want %s", url, got, want)
		}
	}
}

func TestSQLServerURL(t *testing.T) {
	config, _, err := sqlserverConfig(parse(t, "mssql://CORP%5Cetl:p%40ss;w@db.invalid/Sales?instance=erp").Server())
	must(t, err)
	got := fmt.Sprintf("%s %s %s %s %d %s", config.User, config.Password, config.Host, config.Instance, config.Port, config.Database)
	if want := `CORP\etl p@ss;w db.invalid erp 0 Sales`; got != want {
		t.Errorf("the URL gives %s; want %s", got, want)
	}
	for _, setting := range []string{"database=d", "log=16", "password=hunter2", "encrypt=maybe", "connect-timeout=soon"} {
		_, _, err := sqlserverConfig(parse(t, "sqlserver://u:hunter2@db.invalid/d?"+setting).Server())
		if err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gives the error %v", setting, err)
		}
	}
}

func TestSQLServerErrors(t *testing.T) {
	db := &sqlserverDB{identity: &identity{user: "etl"}}
	explain := func(all ...mssql.Error) error {
		last := all[len(all)-1]
		last.All = all
		return db.explain(t.Context(), last, db.unknownWait())
	}
	denied := mssql.Error{Number: 229, Message: "SELECT was denied on orders"}
	if stored := Redacted(explain(denied)); !strings.Contains(stored, denied.Message) {
		t.Errorf("an error about a privilege is stored as %q", stored)
	}
	failed := explain(mssql.Error{Number: 245, Message: "could not convert 'a cell'"}, denied)
	if stored := Redacted(failed); strings.Contains(stored, "a cell") || !strings.Contains(failed.Error(), "a cell") {
		t.Errorf("%q is stored as %q", failed, stored)
	}
	if err := explain(mssql.Error{Number: sqlserverLockTimeout}, mssql.Error{Number: 3621}); !errors.Is(err, ErrLocked) {
		t.Errorf("a time-out gives %v", err)
	}
}
