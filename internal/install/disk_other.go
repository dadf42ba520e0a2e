//go:build !linux

package install

import (
	"errors"
	"os"
	"syscall"
)

func getLabel(*os.File) string { return "" }

func setLabel(*os.File, string) error { return errors.ErrUnsupported }

func syncFileSystem(*os.File) error { return syscall.Sync() }
