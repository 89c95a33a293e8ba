package export

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
)

// The formats.
const (
	CSV   = "csv"
	Fixed = "fixed"
)

// File is a batch's file as the log has it. Its paths are as the spec would write them.
type File struct {
	Batch, Sequence int64
	// Incremental is set if the file holds changes, which no later file will repeat.
	Incremental bool
	Path        string
	// Staged is where the file waits until it is published.
	Staged string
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
	hash, records := sha256.New(), recordCounter{hasQuotes: f.Format == CSV}
	if _, err := bufio.NewReaderSize(in, bufferSize).WriteTo(io.MultiWriter(hash, &records)); err != nil {
		return "", err
	}
	switch rows, sum := max(records.count-f.OtherRecords, 0), hex.EncodeToString(hash.Sum(nil)); {
	case rows != f.Rows:
		return fmt.Sprintf("its count of rows is %d, and the log has %d", rows, f.Rows), nil
	case sum != f.SHA256:
		return fmt.Sprintf("its SHA-256 is %s, and the log has %s", sum, f.SHA256), nil
	default:
		return "", nil
	}
}

// recordCounter counts the line ends that are not inside a value.
type recordCounter struct {
	hasQuotes, inQuotes bool
	count               int64
}

func (c *recordCounter) Write(text []byte) (int, error) {
	for _, b := range text {
		if b == '"' && c.hasQuotes {
			c.inQuotes = !c.inQuotes
		} else if b == '\n' && !c.inQuotes {
			c.count++
		}
	}
	return len(text), nil
}
