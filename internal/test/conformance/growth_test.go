package conformance

import (
	"regexp"
	"strconv"
	"testing"

	"gatec/internal/run/runner"
	"gatec/sqlgen"
)

// The sqlite3 shell counts the steps of each statement, which unlike its time are the same on any machine.
func TestWorkGrowsWithTheRowsWhateverTheirKeys(t *testing.T) {
	t.Parallel()
	e := embeddedEngine(t)
	s := site{e, newDatabase(t, e), newDatabase(t, e)}
	stepsOfSecondLoad := func(options, key string, rows int) (steps int) {
		r := s.rig(t, byFiles).declare(gated(`"B"`, `"A"`, "n int  at timestamp", "modified at "+options)).createSource(asText)
		_, err := r.has(numbered(rows, key+"|A|%d|2024-03-01 10:00:00")...).load(runner.Options{})
		must(t, err)
		files := r.files()
		r.runFile(files, "stage.sql")
		must(t, r.fillStages(files, false))
		r.target.exec(t, r.stored().SQL.MarkWhole())
		output := r.runFile([]sqlgen.File{{Name: "counted", Text: ".stats vmstep\n" + textOf(files, "load.sql")}}, "counted")
		for _, match := range regexp.MustCompile(`VM-steps: (\d+)`).FindAllStringSubmatch(output, -1) {
			n, _ := strconv.Atoi(match[1])
			steps += n
		}
		return steps
	}
	for _, options := range []string{"", "incremental deletes ignore", `journal deleted when n < 0  rule one: unique(v) else quarantine`} {
		for _, key := range []string{null, "7"} {
			few, many := stepsOfSecondLoad(options, key, 100), stepsOfSecondLoad(options, key, 400)
			if few == 0 || many > 5*few {
				t.Errorf("with %q and the key %s, four times the rows take %d steps in place of %d", options, key, many, few)
			}
		}
	}
}
