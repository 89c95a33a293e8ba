//go:build unix

package connector

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// canActAsOwner reports whether this process can write a file, and make others of the same owner beside it.
func canActAsOwner(path string, info fs.FileInfo) bool {
	const mayWrite = 2
	user := os.Geteuid()
	isOwner := user == 0 || user == int(info.Sys().(*syscall.Stat_t).Uid)
	return isOwner && syscall.Access(path, mayWrite) == nil && syscall.Access(filepath.Dir(path), mayWrite) == nil
}

// copyOwner gives a file another's group and owner, as far as this process may.
func copyOwner(file *os.File, from fs.FileInfo) {
	const unchanged = -1
	owner := from.Sys().(*syscall.Stat_t)
	_ = file.Chown(unchanged, int(owner.Gid))
	_ = file.Chown(int(owner.Uid), unchanged)
}
