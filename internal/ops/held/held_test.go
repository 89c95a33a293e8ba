package held

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"testing"

	"gatec/compiler/value"
	"gatec/internal/render"
	"gatec/sqlgen"
)

var errBroken = errors.New("the connection broke")

func rowsThenError(count int) Rows {
	return func(visit func(Row) error) error {
		for i := range count {
			if err := visit(Row{Key: render.Row{{Column: "id", Type: value.Type{Kind: value.Int}, Value: value.Of(strconv.Itoa(i))}}}); err != nil {
				return err
			}
		}
		return errBroken
	}
}

func TestEachRowIsWrittenOnce(t *testing.T) {
	for _, count := range []int{0, 1, alignedRows - 1, 2*alignedRows + 1} {
		listing := Listing{Feed: "f\n    }", Place: sqlgen.Trap, Held: 1, Groups: &Groups{}}
		var text strings.Builder
		if err := listing.Write(&text, rowsThenError(count)); !errors.Is(err, errBroken) || strings.Count(text.String(), "id = ") != count {
			t.Errorf("the text has %d of %d rows, and the error is %v", strings.Count(text.String(), "id = "), count, err)
		}

		text.Reset()
		document := NewJSON(&text)
		err := errors.Join(document.Add(listing, rowsThenError(count)), document.Add(listing, nil), document.Close())
		var read struct {
			Feeds []struct {
				Feed string
				Rows []struct{ Key struct{ ID int } }
			}
		}
		if err := json.Unmarshal([]byte(text.String()), &read); err != nil {
			t.Fatalf("%v in %.500s", err, &text)
		}
		if !errors.Is(err, errBroken) || len(read.Feeds) != 2 || len(read.Feeds[0].Rows) != count || read.Feeds[1].Feed != listing.Feed {
			t.Errorf("for %d rows, the error is %v and the JSON starts %.500s", count, err, &text)
		}
	}
}
