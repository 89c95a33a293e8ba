package changelog

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pglogrepl"

	"gatec/compiler/value"
	"gatec/internal/run/connector"
	"gatec/sqlgen/logsql"
)

// Past these limits the changes are forgotten, and every row is read.
const (
	mostKeys  = 50_000
	mostBytes = 2 << 20
)

// valueSet holds lists of text, each joined by a character that PostgreSQL's text cannot have.
type valueSet map[string]struct{}

const separator = "\x00"

func (s valueSet) add(values []string) { s[strings.Join(values, separator)] = struct{}{} }

func (s valueSet) lists() [][]string {
	lists := make([][]string, 0, len(s))
	for joined := range s {
		lists = append(lists, strings.Split(joined, separator))
	}
	return lists
}

// trail is what the log has shown of one link: the old and new values of the columns by which its rows are found.
type trail struct {
	link  *logsql.Link
	table uint32
	// columns is nil if the log cannot say which of the feed's rows a change is about.
	columns []string
	values  valueSet
}

// decoder takes pgoutput's messages in the order of their commits.
type decoder struct {
	moment
	// from is the target's position. The slot may be further back.
	from pglogrepl.LSN
	// reached is the commit of the first transaction that the snapshot cannot see, or else the end of the log.
	// Later keys are read too, which does no harm, and again by the next run.
	reached   pglogrepl.LSN
	confirmed pglogrepl.LSN
	// isLost is set once it is not known which keys have changed.
	isLost bool

	trails      []*trail
	layouts     map[uint32][]string
	isOld       bool
	count, size int
}

func (d *decoder) take(row connector.Row) error {
	if row[0].State == value.Null {
		d.confirmed = parseLSN(row[1].Text)
		return nil
	}
	if d.isLost && row[0].Text[0] != byte(pglogrepl.MessageTypeBegin) {
		return nil
	}
	message, err := pglogrepl.Parse([]byte(row[0].Text))
	if err != nil {
		return fmt.Errorf("the source's log has a message that cannot be read: %w", err)
	}
	switch m := message.(type) {
	case *pglogrepl.BeginMessage:
		d.isOld = m.FinalLSN < d.from
		if !d.isOld && !d.snapshot.sees(m.Xid) {
			d.reached = min(d.reached, m.FinalLSN)
		}
	case *pglogrepl.RelationMessage:
		d.layouts[m.RelationID] = nil
		for _, column := range m.Columns {
			d.layouts[m.RelationID] = append(d.layouts[m.RelationID], column.Name)
		}
	case *pglogrepl.InsertMessage:
		d.note(m.RelationID, m.Tuple)
	case *pglogrepl.UpdateMessage:
		d.note(m.RelationID, m.OldTuple)
		keepUnchanged(m.NewTuple, m.OldTuple)
		d.note(m.RelationID, m.NewTuple)
	case *pglogrepl.DeleteMessage:
		d.note(m.RelationID, m.OldTuple)
	case *pglogrepl.TruncateMessage:
		d.isLost = d.isLost || !d.isOld
	}
	return nil
}

// keepUnchanged fills in the long values that an update has left as they were, and that the log has only in the old row.
func keepUnchanged(updated, old *pglogrepl.TupleData) {
	for i, column := range updated.Columns {
		if column.DataType == pglogrepl.TupleDataTypeToast && old != nil && i < len(old.Columns) &&
			old.Columns[i].DataType == pglogrepl.TupleDataTypeText {
			updated.Columns[i] = old.Columns[i]
		}
	}
}

func (d *decoder) note(table uint32, row *pglogrepl.TupleData) {
	if d.isOld || row == nil {
		return
	}
	for _, t := range d.trails {
		if t.table != table {
			continue
		}
		values, isWhole := d.valuesOf(t, row)
		if !isWhole {
			d.isLost = true
			return
		}
		before := len(t.values)
		t.values.add(values)
		if len(t.values) > before {
			d.count++
			for _, text := range values {
				d.size += len(text)
			}
		}
		d.isLost = d.isLost || d.count > mostKeys || d.size > mostBytes
	}
}

func (d *decoder) valuesOf(t *trail, row *pglogrepl.TupleData) (values []string, isWhole bool) {
	for _, name := range t.columns {
		place := slices.Index(d.layouts[t.table], name)
		if place < 0 || place >= len(row.Columns) || row.Columns[place].DataType != pglogrepl.TupleDataTypeText {
			return nil, false
		}
		text := row.Columns[place].Data
		if !d.isUTF8 && slices.ContainsFunc(text, func(b byte) bool { return b >= utf8.RuneSelf }) {
			return nil, false
		}
		values = append(values, string(text))
	}
	return values, values != nil
}
