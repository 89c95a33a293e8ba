package connector

import "golang.org/x/sys/unix"

// keepReadersOut takes or frees the PENDING byte of SQLite's locking protocol. That byte only turns new readers
// away: a writer still has RESERVED, and changes nothing until it has every reader's bytes to itself.
func keepReadersOut(file uintptr, isOn bool) {
	const pendingByte = 0x40000000
	lock := unix.Flock_t{Type: unix.F_UNLCK, Start: pendingByte, Len: 1}
	if isOn {
		lock.Type = unix.F_WRLCK
	}
	_ = unix.FcntlFlock(file, unix.F_OFD_SETLK, &lock) // The next try asks again.
}
