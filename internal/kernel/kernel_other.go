//go:build !linux

package kernel

import (
	"errors"

	"netrender/model"
)

var errNotLinux = errors.New("this command works on the running kernel's network, and needs Linux")

// Read needs Linux.
func Read() (*State, error) { return nil, errNotLinux }

// ReadLinks needs Linux.
func ReadLinks() (*State, error) { return nil, errNotLinux }

// SetUp needs Linux.
func (*Link) SetUp(bool) error { return errNotLinux }

// SetName needs Linux.
func (*Link) SetName(string) error { return errNotLinux }

// RemoveAltName needs Linux.
func (*Link) RemoveAltName(string) error { return errNotLinux }

// SetMTU needs Linux.
func (*Link) SetMTU(uint32) error { return errNotLinux }

// SetMAC needs Linux.
func (*Link) SetMAC(model.MAC) error { return errNotLinux }

// SetMaster needs Linux.
func (*Link) SetMaster(*Link) error { return errNotLinux }

// Delete needs Linux.
func (*Link) Delete() error { return errNotLinux }

// Recreate needs Linux.
func (*Link) Recreate(*Link) error { return errNotLinux }

// AddAddress needs Linux.
func (*Link) AddAddress(Address) error { return errNotLinux }

// RemoveAddress needs Linux.
func (*Link) RemoveAddress(Address) error { return errNotLinux }

// AddRoute needs Linux.
func AddRoute(*Link, Route) error { return errNotLinux }

// RemoveRoute needs Linux.
func RemoveRoute(*Link, Route) error { return errNotLinux }

// AddRule needs Linux.
func AddRule(Rule) error { return errNotLinux }

// RemoveRule needs Linux.
func RemoveRule(Rule) error { return errNotLinux }
