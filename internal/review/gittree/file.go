package gittree

import (
	"bytes"
	"io"
	"io/fs"
	"time"
)

// entry is a name in a folder, as both fs.DirEntry and fs.FileInfo. A submodule is a folder whose id is a commit's.
type entry struct {
	name string
	mode fs.FileMode
	id   string
	size int64

	isSubmodule bool
}

func (e entry) isLink() bool { return e.mode == fs.ModeSymlink }

func (e entry) Name() string               { return e.name }
func (e entry) IsDir() bool                { return e.mode.IsDir() }
func (e entry) Type() fs.FileMode          { return e.mode }
func (e entry) Mode() fs.FileMode          { return e.mode }
func (e entry) Info() (fs.FileInfo, error) { return e, nil }
func (e entry) Size() int64                { return e.size }
func (entry) ModTime() time.Time           { return time.Time{} }
func (entry) Sys() any                     { return nil }

// file is an open file or folder.
type file struct {
	bytes.Reader
	entry  entry
	unread []entry
}

func (f *file) Stat() (fs.FileInfo, error) {
	info := f.entry
	info.size = f.Size()
	return info, nil
}

func (f *file) Close() error { return nil }

func (f *file) ReadDir(count int) (entries []fs.DirEntry, err error) {
	if count > 0 && len(f.unread) == 0 {
		return nil, io.EOF
	}
	for len(f.unread) > 0 && (count <= 0 || len(entries) < count) {
		entries, f.unread = append(entries, f.unread[0]), f.unread[1:]
	}
	return entries, nil
}
