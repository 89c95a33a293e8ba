// Package rewrite replaces the contents of files that people also edit, so that none is ever seen half written.
package rewrite

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Change is new contents for a file that held Old when it was read.
type Change struct {
	Path     string
	Old, New []byte
}

// Files makes the changes, in their order. Every new file is on the disk before the first takes its name,
// so a full disk or a folder that cannot be written changes nothing. Modes and symbolic links stay as they are.
func Files(changes ...Change) error {
	var temporary, final []string
	defer func() {
		for _, path := range temporary {
			_ = os.Remove(path)
		}
	}()
	for _, change := range changes {
		path, err := filepath.EvalSymlinks(change.Path)
		if err != nil {
			return err
		}
		written, err := writeBeside(path, change)
		if written != "" {
			temporary, final = append(temporary, written), append(final, path)
		}
		if err != nil {
			return fmt.Errorf("cannot rewrite %s: %w", change.Path, err)
		}
	}
	for _, path := range final {
		if err := os.Rename(temporary[0], path); err != nil {
			return err
		}
		temporary = temporary[1:]
	}
	return nil
}

// File creates or replaces a file. It keeps an older one whole until the new one is, as a web server may be reading it.
func File(path string, content []byte) error {
	return Stream(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

func writeBeside(path string, change Change) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if current, err := os.ReadFile(path); err != nil {
		return "", err
	} else if !bytes.Equal(current, change.Old) {
		return "", errors.New("it has changed since it was read")
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".gatec-*.tmp")
	if err != nil {
		return "", err
	}
	_, err = file.Write(change.New)
	return file.Name(), errors.Join(err, file.Chmod(info.Mode().Perm()), file.Sync(), file.Close())
}
