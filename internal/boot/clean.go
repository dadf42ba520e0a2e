package boot

import (
	"netrender/internal/boot/state"
	"netrender/internal/install"
	"netrender/internal/rootfs"
)

// Status returns the record of a root's last boot, or nil if there was none.
func Status(dir string) (*state.Boot, error) {
	root, err := rootfs.Open(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close() //nolint:errcheck // only read
	saved, err := state.Load(root)
	if err != nil {
		return nil, err
	}
	return saved.LastBoot, nil
}

// Cleaned tells what Clean did.
type Cleaned struct {
	// Forgot says that there was a state to remove.
	Forgot bool
	// Undone is the plan that undid the install, if that was asked for.
	Undone *install.Plan
	// FilesStay says that an install's files are still there.
	FilesStay bool
}

// Clean makes a root's next boot a first one. With configs it also undoes the
// install. The state goes first: an instance must not be on record without its files.
func Clean(dir string, configs bool) (Cleaned, error) {
	var c Cleaned
	root, err := rootfs.Open(dir)
	if err != nil {
		return c, err
	}
	defer root.Close() //nolint:errcheck // no file is open
	if c.Forgot, err = state.Remove(root); err == nil && configs {
		c.Undone, err = install.Uninstall(dir)
	}
	c.FilesStay = root.Exists(install.ManifestPath)
	return c, err
}
