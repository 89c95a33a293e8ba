package store

import (
	"context"
	"errors"
	"io/fs"
	"strconv"

	"gatec/internal/run/connector"
	"gatec/internal/run/export"
	"gatec/sqlgen"
)

// Files is what a run of a file extract left on disk.
type Files struct {
	// File is this batch's, if it was published.
	File *FileReport `json:"file,omitempty"`
	// Recovered is that of an earlier batch, which was pending.
	Recovered *FileReport `json:"recovered_file,omitempty"`
	BadFile   string      `json:"bad_file,omitempty"`
	LogFile   string      `json:"log_file,omitempty"`
}

// FileReport describes a published file.
type FileReport struct {
	Path     string `json:"path"`
	Batch    int64  `json:"batch"`
	Sequence int64  `json:"sequence"`
	export.Digest
	// Seconds is how long it took to write and sync the file from the pool.
	Seconds float64 `json:"seconds,omitempty"`
}

// LoggedFile is a file as the log has it.
type LoggedFile struct {
	export.File
	IsPending bool
}

// PendingRow is a file as a row of sqlgen's LoggedFiles.
func PendingRow(f *export.File) []string {
	number, mode := func(n int64) string { return strconv.FormatInt(n, 10) }, sqlgen.FullMode
	if f.Incremental {
		mode = sqlgen.IncrementalMode
	}
	return []string{number(f.Batch), number(f.Sequence), sqlgen.Pending, mode, f.Path, f.Staged, f.Format, number(f.Rows), number(f.OtherRecords), number(f.Bytes), f.SHA256}
}

// LoggedFiles returns the last files, newest first, or all of them if most is 0.
func (t *Target) LoggedFiles(ctx context.Context, most int) (files []LoggedFile, err error) {
	if log, err := connector.Describe(ctx, t.DB, t.SQL.SharedTable(sqlgen.FilesTable)); err != nil || !log.Exists() {
		return nil, err
	}
	err = t.DB.Query(ctx, t.SQL.LoggedFiles(most))(func(row connector.Row) (err error) {
		number := func(i int) int64 {
			n, bad := strconv.ParseInt(row[i].Text, 10, 64)
			err = errors.Join(err, bad)
			return n
		}
		files = append(files, LoggedFile{IsPending: row[2].Text == sqlgen.Pending, File: export.File{
			Batch: number(0), Sequence: number(1), Incremental: row[3].Text == sqlgen.IncrementalMode, Path: row[4].Text, Staged: row[5].Text,
			Format: row[6].Text, OtherRecords: number(8), Digest: export.Digest{Rows: number(7), Bytes: number(9), SHA256: row[10].Text},
		}})
		return err
	})
	return files, err
}

// SentThrough is the batch up to which the receiver has all rows.
func (t *Target) SentThrough(ctx context.Context) (int64, error) {
	rows, err := t.DB.Query(ctx, t.SQL.SentThrough()).All()
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(rows[0][0].Text, 10, 64)
}

// FileState is what became of a logged file.
type FileState string

// The states.
const (
	FileIntact FileState = "intact"
	// FileShipped is no longer in its folder, which is no fault.
	FileShipped FileState = "shipped"
	FileChanged FileState = "changed"
	FilePending FileState = "pending"
)

// FileCheck compares one file with the log, whose figures it has.
type FileCheck struct {
	FileReport
	State      FileState `json:"state"`
	Difference string    `json:"difference,omitempty"`
}

// IsFault reports whether the file needs a person.
func (c FileCheck) IsFault() bool { return c.State == FileChanged || c.State == FilePending }

// CheckFiles compares the feed's last file, and each earlier one that is still in its folder, with its logged
// count and checksum. The newest comes first. A feed that writes to a table has none.
func (t *Target) CheckFiles(ctx context.Context) (checks []FileCheck, err error) {
	if t.Feed.Target.File == nil {
		return nil, nil
	}
	files, err := t.LoggedFiles(ctx, 0)
	if err != nil {
		return nil, err
	}
	replaced := map[string]bool{}
	for i, file := range files {
		path := t.Feed.Target.File.Locate(file.Path)
		if replaced[path] {
			continue
		}
		replaced[path] = true
		check := FileCheck{FileReport: FileReport{Path: path, Batch: file.Batch, Sequence: file.Sequence, Digest: file.Digest}, State: FileIntact}
		if file.IsPending {
			check.State, check.Difference = FilePending, "the next run finishes its publication"
		} else if check.Difference, err = file.Compare(path); errors.Is(err, fs.ErrNotExist) {
			check.State = FileShipped
		} else if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		} else if check.Difference != "" {
			check.State = FileChanged
		}
		if i == 0 || check.State != FileShipped {
			checks = append(checks, check)
		}
	}
	return checks, nil
}
