//go:build !linux

package testdb

import "syscall"

func serverAttributes(string) (*syscall.SysProcAttr, error) { return &syscall.SysProcAttr{}, nil }
