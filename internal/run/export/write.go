// Package export writes a feed's rows as a file, and gets that file to its name whole or not at all.
// It knows nothing of databases: the runner brings the rows, and keeps the log of files.
// docs/extracts.md states the rules.
package export

import (
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"io"
)

// Digest identifies a file's contents.
type Digest struct {
	// Rows leaves out the headings, headers and trailers.
	Rows   int64  `json:"rows"`
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256"`
}

// Written is what the log needs to check a file later.
type Written struct {
	Digest
	// OtherRecords counts the headings, headers and trailers.
	OtherRecords int64
}

const bufferSize = 256 << 10

// Write streams a file. If it fails on a row, a file of text has every record before that one.
func Write(out io.Writer, contents Contents) (Written, error) {
	rows := newRowSource(contents)
	file := &measuredWriter{out: out, hash: sha256.New()}
	records, err := formatNamed(formatName(rows.layout)).write(file, rows)
	digest := Digest{Rows: rows.count, Bytes: file.bytes, SHA256: hex.EncodeToString(file.hash.Sum(nil))}
	return Written{Digest: digest, OtherRecords: records - rows.count}, err
}

// measuredWriter sizes and hashes what passes through it.
type measuredWriter struct {
	out   io.Writer
	hash  hash.Hash
	bytes int64
}

func (w *measuredWriter) Write(data []byte) (int, error) {
	n, err := w.out.Write(data)
	w.hash.Write(data[:n])
	w.bytes += int64(n)
	return n, err
}
