package held

import (
	"errors"
	"io"
	"os"
)

// Spooled passes output through a file, so that a pager cannot keep a query open, and a run waiting behind it.
func Spooled(w io.Writer, write func(io.Writer) error) error {
	file, err := os.CreateTemp("", "gatec-rows")
	if err != nil {
		return err
	}
	if os.Remove(file.Name()) != nil { // Where an open file can be removed, even a broken pipe leaves none behind.
		defer os.Remove(file.Name())
	}
	defer file.Close()
	writeErr := write(file)
	if _, err = file.Seek(0, io.SeekStart); err == nil {
		_, err = io.Copy(w, file)
	}
	return errors.Join(writeErr, err)
}
