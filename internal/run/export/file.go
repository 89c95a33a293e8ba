package export

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
)

// File is a batch's file as the log has it. Its paths are as the spec would write them.
type File struct {
	Batch, Sequence int64
	// Incremental is set if the file holds changes, which no later file will repeat.
	Incremental bool
	Path        string
	// Staged is where the file waits until it is published.
	Staged string
	// Format is as in csv, fixed.gz or parquet.
	Format string
	// OtherRecords counts the headings, headers and trailers.
	OtherRecords int64
	Digest
}

// Compare reads the file at path, and says how it differs from the log, if it does.
func (f *File) Compare(path string) (difference string, err error) {
	in, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer in.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, in); err != nil {
		return "", err
	}
	if _, err := in.Seek(0, io.SeekStart); err != nil {
		return "", err
	}
	sum := hex.EncodeToString(hash.Sum(nil))
	// A file that was changed may be past counting. Its checksum then tells.
	records, err := formatNamed(f.Format).count(in)
	rows := max(records-f.OtherRecords, 0)
	switch {
	case err == nil && rows != f.Rows:
		return fmt.Sprintf("its count of rows is %d, and the log has %d", rows, f.Rows), nil
	case sum != f.SHA256:
		return fmt.Sprintf("its SHA-256 is %s, and the log has %s", sum, f.SHA256), nil
	default:
		return "", err
	}
}
