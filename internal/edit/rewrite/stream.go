package rewrite

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Stream is File for contents that may not fit in memory.
func Stream(path string, write func(io.Writer) error) error {
	if linked, err := filepath.EvalSymlinks(path); err == nil {
		path = linked
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	// Unlike os.CreateTemp, this leaves the mode of a new file to the umask.
	temporary := filepath.Join(filepath.Dir(path), ".gatec-"+rand.Text()+".tmp")
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(temporary)
	if old, statErr := os.Stat(path); statErr == nil {
		err = file.Chmod(old.Mode().Perm())
	}
	out := bufio.NewWriter(file)
	if err := errors.Join(err, write(out), out.Flush(), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}
