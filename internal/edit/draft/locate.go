package draft

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gatec/internal/run/connector"
)

// Locate fills in From and Table from what a user typed: a URL, or the path of a CSV file, a folder of them or a SQLite file.
func (r *Request) Locate(from, table string) (err error) {
	isCSVFile := func(path string) bool { return strings.EqualFold(filepath.Ext(path), ".csv") }
	if from == "" {
		return errors.New("--table, --gate and --key need --from URL")
	}
	if path := strings.TrimPrefix(from, "csv:"); isCSVFile(path) && !strings.Contains(strings.TrimPrefix(path, filepath.VolumeName(path)), ":") {
		from, table = "csv:"+filepath.Dir(path), filepath.Base(path)
	}
	if info, err := os.Stat(from); err == nil && info.IsDir() {
		from = "csv:" + from
	} else if err == nil {
		from = "sqlite:" + from
	}
	if r.From, err = connector.ParseURL(from, ""); err != nil {
		return fmt.Errorf("--from: %w", err)
	}
	if r.Table = strings.Split(table, "."); r.From.IsCSV() {
		if r.Table = []string{table}; isCSVFile(table) {
			r.Table[0] = table[:len(table)-len(".csv")]
		}
	}
	if slices.Contains(r.Table, "") {
		return errors.New("--from needs --table, with the name of the table to start from")
	}
	return nil
}
