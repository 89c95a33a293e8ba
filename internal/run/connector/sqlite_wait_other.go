//go:build !linux

package connector

// keepReadersOut leaves the driver's lock as it is, where that is not one that can be freed alone.
func keepReadersOut(uintptr, bool) {}
