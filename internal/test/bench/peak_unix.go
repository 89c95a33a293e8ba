//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

// peakBytes is the largest resident size of the process, or of any one of its children.
func peakBytes(state *os.ProcessState) int64 {
	unit := 1024
	if runtime.GOOS == "darwin" {
		unit = 1
	}
	return int64(int(state.SysUsage().(*syscall.Rusage).Maxrss) * unit)
}
