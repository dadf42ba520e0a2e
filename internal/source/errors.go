package source

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"syscall"

	"netrender/diag"
	"netrender/internal/diskimage"
	"netrender/internal/rootfs"
)

// An Error is why a source cannot be used. Every error that this package
// returns is one.
type Error struct {
	diag.Diagnostic
	// Unreachable says that the source could not be got at, rather than that
	// what it holds is bad.
	Unreachable bool

	cause error
}

func (e *Error) Error() string {
	if where := e.Pos.String(); where != "" {
		return where + ": " + e.Message
	}
	return e.Message
}

// Unwrap returns the error of the file system, the network or the context.
func (e *Error) Unwrap() error { return e.cause }

// bad and unreachable take fmt.Errorf's arguments.
func bad(format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	return &Error{Diagnostic: diag.Errorf(diag.Pos{}, "%v", err), cause: errors.Unwrap(err)}
}

func unreachable(format string, args ...any) *Error {
	e := bad(format, args...)
	e.Unreachable = true
	return e
}

func (e *Error) advise(format string, args ...any) *Error {
	e.Diagnostic = e.Advise(format, args...)
	return e
}

// readError sorts a failure to read a file or a device.
func readError(name string, err error) *Error {
	e := unreachable("cannot read %s: %w", name, rootfs.Cause(err))
	switch {
	case errors.Is(err, fs.ErrPermission):
		return e.advise("run as root, or make it readable")
	case errors.Is(err, diskimage.ErrCorrupt):
		e.Unreachable = false
		return e.advise("copy or build the image again")
	case !isSystemError(err), errors.Is(err, fs.ErrNotExist):
		e.Unreachable = false
	}
	return e
}

// isSystemError reports whether the machine is at fault, rather than the name.
func isSystemError(err error) bool {
	var errno syscall.Errno
	return errors.As(err, &errno) &&
		!slices.Contains([]syscall.Errno{syscall.EISDIR, syscall.ENOTDIR, syscall.ELOOP, syscall.ENAMETOOLONG, syscall.EINVAL}, errno)
}
