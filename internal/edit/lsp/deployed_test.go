package lsp_test

import "testing"

func TestDeployedSQL(t *testing.T) {
	e := startEditor(t, map[string]string{
		"sales.gate": `connection db postgres
feed sales { source db: sales  target db: copy  columns { id int }  key id
  exclude { when id < 0 }
  include { when id >= 0  deployed "load.sql" } }`,
		"load.sql": "SELECT * FROM landed WHERE id > 0",
	})
	e.open("sales.gate")
	if found := e.await("sales.gate", "drifted"); e.text("sales.gate", found[0].Range) != "when id >= 0" {
		t.Errorf("got %v", found)
	}
	e.await("load.sql", "drifted")
	e.save("load.sql", "SELECT * FROM landed WHERE id >= 0 LIMIT 5")
	e.notify("workspace/didChangeWatchedFiles", object{"changes": []object{{"uri": e.uri("load.sql"), "type": 2}}})
	e.await("sales.gate", "unproved")
	e.await("load.sql", "unproved")
}
