package testdb

import (
	"database/sql"
	"net"
	"net/url"
	"os"
	"path"
	"testing"
)

func TestMain(m *testing.M) { Main(m) }

func TestDatabaseIsMadeAndDropped(t *testing.T) {
	for engine, describe := range databases {
		t.Run(engine, func(t *testing.T) {
			server, err := url.Parse(serverURL(t, engine))
			if err != nil {
				t.Fatal(err)
			}
			var same database
			t.Run("in use", func(t *testing.T) {
				given, err := url.Parse(URL(t, engine))
				if err != nil {
					t.Fatal(err)
				}
				if same = describe(*server, path.Base(given.Path)); same.exec(same.create) == nil {
					t.Error("the database did not exist")
				}
			})
			for _, statement := range []string{same.create, same.drop} {
				if err := same.exec(statement); err != nil {
					t.Errorf("after the test: %v", err)
				}
			}
		})
	}
}

func TestPostgresDoesNotSortByBytes(t *testing.T) {
	db, err := sql.Open("pgx", URL(t, "postgres"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var dictionaryOrder bool
	if err := db.QueryRow("SELECT 'a'::text < 'Z'").Scan(&dictionaryOrder); err != nil || !dictionaryOrder {
		t.Errorf("got %v, %v", dictionaryOrder, err)
	}
}

func TestOwnPostgresLeavesNothing(t *testing.T) {
	if postgresPrograms() == "" {
		t.Skip("PostgreSQL's server is not installed")
	}
	var server ownPostgres
	_, err := server.url()
	server.stop()
	if err != nil {
		t.Fatal(err)
	}
	if connection, err := net.Dial("tcp", server.address); err == nil {
		connection.Close()
		t.Error("the server still listens")
	}
	if _, err := os.Stat(server.dir); err == nil {
		t.Error("its folder is still there")
	}
}
