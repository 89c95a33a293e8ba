package export

import (
	"errors"
	"io"
	"os"
	"runtime"
)

// Disk is every way in which this package changes the file system, so that a test can make any step fail.
type Disk interface {
	MakeFolder(path string) error
	// Create makes a file that does not exist, and that is not for all to read.
	Create(path string) (Output, error)
	Rename(from, to string) error
	Remove(path string) error
	// SyncFolder makes the names in a folder survive a power cut.
	SyncFolder(path string) error
}

// Output is a file that is being written.
type Output interface {
	io.WriteCloser
	Sync() error
}

// OS is the real Disk.
type OS struct{}

// MakeFolder implements Disk.
func (OS) MakeFolder(path string) error { return os.MkdirAll(path, 0o750) }

// Create implements Disk. The group may read, as a shipping script often runs as another user.
func (OS) Create(path string) (Output, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o640)
}

// Rename implements Disk.
func (OS) Rename(from, to string) error { return os.Rename(from, to) }

// Remove implements Disk.
func (OS) Remove(path string) error { return os.Remove(path) }

// SyncFolder implements Disk.
func (OS) SyncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil // It has no such call.
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
