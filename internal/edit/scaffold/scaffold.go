// Package scaffold writes new projects.
package scaffold

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// File is one file of a new project.
type File struct {
	// Path has forward slashes, and is relative to the project's root.
	Path    string
	Content []byte
}

//go:embed all:starter
var starter embed.FS

// Starter returns a small project that runs as it is, from a CSV file into SQLite.
func Starter() ([]File, error) {
	var files []File
	err := fs.WalkDir(starter, "starter", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := starter.ReadFile(path)
		files = append(files, File{Path: strings.TrimPrefix(path, "starter/"), Content: content})
		return err
	})
	return files, err
}

// Write creates files under dir and returns their paths. It writes all of them or none, and overwrites
// nothing. A .gitignore that is already there is no obstacle: it stays as it is.
func Write(dir string, files []File) ([]string, error) {
	var fresh []File
	for _, file := range files {
		path := filepath.Join(dir, filepath.FromSlash(file.Path))
		if _, err := os.Lstat(path); err != nil {
			fresh = append(fresh, File{Path: path, Content: file.Content})
		} else if file.Path != ".gitignore" {
			return nil, fmt.Errorf("%s already exists, so nothing was written; choose another folder", path)
		}
	}
	var written []string
	for _, file := range fresh {
		if err := create(file); err != nil {
			for _, path := range written {
				err = errors.Join(err, os.Remove(path))
			}
			return nil, err
		}
		written = append(written, file.Path)
	}
	return written, nil
}

func create(file File) error {
	if err := os.MkdirAll(filepath.Dir(file.Path), 0o777); err != nil {
		return err
	}
	out, err := os.OpenFile(file.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = out.Write(file.Content)
	if err = errors.Join(err, out.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Path))
	}
	return nil
}
