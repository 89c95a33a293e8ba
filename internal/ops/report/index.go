package report

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"
	"sync"
)

// feedIndex is what page.js searches, besides the trap.
type feedIndex struct {
	Name string `json:"name"`
	// Names are those of the feed's tables and owners.
	Names   []string      `json:"names"`
	Parent  string        `json:"parent,omitempty"`
	Columns []columnIndex `json:"columns,omitempty"`
}

// columnIndex gives a verdict for any value of a column.
type columnIndex struct {
	// Columns of two feeds hold the same kind of value if they share one of these three.
	Name   string `json:"name"`
	From   string `json:"from,omitempty"`
	Domain string `json:"domain,omitempty"`
	// List names the page's list of the values. Runs covers it in order, with a place in Verdicts and a length for each run.
	List     string   `json:"list,omitempty"`
	Runs     [][2]int `json:"runs,omitempty"`
	Verdicts []badge  `json:"verdicts,omitempty"`

	Prefixes []prefixIndex `json:"prefixes,omitempty"`
	Other    *badge        `json:"other,omitempty"`
}

type prefixIndex struct {
	Text    string `json:"text"`
	Verdict badge  `json:"verdict"`
}

// addValue notes the verdict of the list's next value.
func (c *columnIndex) addValue(verdict int) {
	if len(c.Runs) == 0 || c.Runs[len(c.Runs)-1][0] != verdict {
		c.Runs = append(c.Runs, [2]int{verdict, 0})
	}
	c.Runs[len(c.Runs)-1][1]++
}

// Index is the feed's index as JSON.
func (f *feed) Index() (string, error) {
	encoded, err := json.Marshal(f.index)
	return string(encoded), err
}

// valueLists has each list of values once, as many feeds may share a large domain.
type valueLists struct {
	mutex  sync.Mutex
	byName map[string]string
}

// add returns the list's name, which is empty if it has no values.
func (l *valueLists) add(labels []string) string {
	if len(labels) == 0 {
		return ""
	}
	lines := strings.Join(labels, "\n")
	hash := sha256.Sum256([]byte(lines))
	name := "values-" + hex.EncodeToString(hash[:8])
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.byName[name] = lines
	return name
}
