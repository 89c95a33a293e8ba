//go:build !unix

package connector

import (
	"io/fs"
	"os"
)

// Here a new file takes its permissions from its folder.

func canActAsOwner(_ string, info fs.FileInfo) bool { return info.Mode().Perm()&0o200 != 0 }

func copyOwner(*os.File, fs.FileInfo) {}
