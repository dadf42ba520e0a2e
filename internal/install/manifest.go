package install

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"

	"netrender/internal/rootfs"
	"netrender/render"
)

// Where an install keeps its state, relative to the root.
const (
	StateDir     = "var/lib/netrender"
	ManifestPath = StateDir + "/manifest.json"
	// BackupDir holds, each under its own path, the files that were there first.
	BackupDir = StateDir + "/backups"
	// EditedDir holds the last edited copy of each file that was overwritten.
	EditedDir = StateDir + "/edited"
)

const formatVersion = 1

// A Manifest is the record of what is installed, and of how to undo it.
type Manifest struct {
	FormatVersion int            `json:"format_version"`
	Backend       render.Backend `json:"backend,omitempty"`
	// Files are sorted by path.
	Files []Record `json:"files"`
	// Directories were created for the files.
	Directories []string `json:"directories,omitempty"`
}

// A Record is one path that an install has changed.
type Record struct {
	Path  string `json:"path"`
	State State  `json:"state"`
	// SHA256 is of the content that was written, if any was.
	SHA256 string `json:"sha256,omitempty"`
	Mode   Mode   `json:"mode,omitempty"`
	// Keys are what is ours of a shared file.
	Keys []Key `json:"keys,omitempty"`
	// Original is nil if there was nothing at the path.
	Original *Original `json:"original,omitempty"`
}

// State says why a path is in the manifest.
type State string

// The states.
const (
	// Installed is a file of the last install.
	Installed State = "installed"
	// Stale is a file that is no longer wanted, and that had to be left.
	Stale State = "stale"
	// Displaced is someone else's file that claimed one of our links.
	Displaced State = "displaced"
)

// A Key is a setting in a shared file.
type Key struct {
	Name string `json:"name"`
	// Text is the lines that were written, and Was those that they replaced.
	Text string `json:"text"`
	Was  string `json:"was"`
}

// An Original describes what was at a path first. A file's content is in BackupDir.
type Original struct {
	Symlink string `json:"symlink,omitempty"`
	Mode    Mode   `json:"mode"`
	UID     int    `json:"uid"`
	GID     int    `json:"gid"`
	Label   string `json:"selinux_label,omitempty"`
}

// A Mode is permission bits, written in octal: "0644".
type Mode fs.FileMode

func (m Mode) String() string { return fmt.Sprintf("%04o", uint32(m)) }

// MarshalText returns the same text as String.
func (m Mode) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText reads what MarshalText writes.
func (m *Mode) UnmarshalText(text []byte) error {
	bits, err := strconv.ParseUint(string(text), 8, 9)
	*m = Mode(bits)
	return err
}

// Digest returns the SHA-256 of data, as a Record has it.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// ReadManifest returns the root's manifest, which has no files if nothing is installed.
func ReadManifest(root *rootfs.Root) (*Manifest, error) {
	m := &Manifest{FormatVersion: formatVersion}
	if _, err := load(root, ManifestPath, m); err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for _, r := range m.Files {
		if checkPath(r.Path) != nil || seen[r.Path] || !slices.Contains([]State{Installed, Stale, Displaced}, r.State) {
			return nil, damaged(root, ManifestPath, fmt.Errorf("the record of %q makes no sense", r.Path))
		}
		seen[r.Path] = true
	}
	return m, nil
}

// Has reports whether the last install wrote the file at path.
func (m *Manifest) Has(path string) bool {
	return slices.ContainsFunc(m.Files, func(r Record) bool { return r.Path == path && r.State == Installed })
}

// Interrupted reports whether an install was cut short and awaits repair, or
// is running now.
func Interrupted(root *rootfs.Root) bool {
	return root.Exists(journalName) || root.Exists(committedName)
}

// load reads a stored format. The version is read first and alone, since a
// newer format may differ in any other way.
func load[T Manifest | journal](root *rootfs.Root, name string, into *T) (found bool, err error) {
	data, err := root.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("cannot read %s: %w", root.Path(name), rootfs.Cause(err))
	}
	var head struct {
		FormatVersion int `json:"format_version"`
	}
	switch err := json.Unmarshal(data, &head); {
	case err != nil:
		return false, damaged(root, name, err)
	case head.FormatVersion < 1:
		return false, damaged(root, name, errors.New("it has no format_version"))
	case head.FormatVersion > formatVersion:
		return false, fmt.Errorf("%s has format version %d, and this netrender reads only up to %d: use a newer netrender",
			root.Path(name), head.FormatVersion, formatVersion)
	}
	if err := json.Unmarshal(data, into); err != nil {
		return false, damaged(root, name, err)
	}
	return true, nil
}

func damaged(root *rootfs.Root, name string, cause error) error {
	return fmt.Errorf("%s is damaged (%w): move %s away to start afresh, and keep it for its backups", root.Path(name), cause, root.Path(StateDir))
}

func encode[T Manifest | journal](value *T) []byte {
	data, _ := json.MarshalIndent(value, "", "  ") // these types always encode
	return append(data, '\n')
}
