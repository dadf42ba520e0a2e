package rootfs

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// Exists reports whether there is anything at name, even a dangling symlink.
func (r *Root) Exists(name string) bool {
	_, err := r.Lstat(name)
	return err == nil
}

// IsFile reports whether name leads to a regular file.
func (r *Root) IsFile(name string) bool {
	info, err := r.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// IsDir reports whether name leads to a folder.
func (r *Root) IsDir(name string) bool {
	info, err := r.Stat(name)
	return err == nil && info.IsDir()
}

// IsExecutable reports whether name leads to a file that root could run.
func (r *Root) IsExecutable(name string) bool {
	info, err := r.Stat(name)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// IsSymlink reports whether name is itself a symlink.
func (r *Root) IsSymlink(name string) bool {
	info, err := r.Lstat(name)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

// IsMountPoint reports whether something is mounted on name, as a container's
// resolv.conf is. Such a file cannot be replaced, and is not the image's own.
func (r *Root) IsMountPoint(name string) bool {
	resolved, err := r.ResolveParent(name)
	return err == nil && isMountPoint(filepath.Join(r.real, resolved))
}

// FindProgram returns the path of a program in the usual folders, such as
// "/usr/sbin/ifup", or "" if the root lacks it.
func (r *Root) FindProgram(name string) string {
	for _, dir := range []string{"/usr/sbin", "/usr/bin", "/sbin", "/bin", "/usr/local/sbin", "/usr/local/bin"} {
		if candidate := dir + "/" + name; r.IsExecutable(candidate) {
			return candidate
		}
	}
	return ""
}

// IsSketch reports whether the root has no shell, and so is a few files that
// were copied from a system, or made to stand for one. That a program is
// missing from such a tree says little.
func (r *Root) IsSketch() bool { return r.FindProgram("sh") == "" }

// First returns the first name that fits the first pattern that any fits, or "".
func (r *Root) First(patterns ...string) string {
	for _, pattern := range patterns {
		if found := r.Match(pattern); len(found) > 0 {
			return found[0]
		}
	}
	return ""
}

// Match returns the sorted names that fit a shell pattern, in which any part
// may have wildcards. They start with a slash if the pattern does. As in the
// shell, a wildcard does not match a leading dot, and a folder that cannot be
// read has no matches.
func (r *Root) Match(pattern string) []string {
	found := []string{""}
	if path.IsAbs(pattern) {
		found[0] = "/"
	}
	parts := strings.Split(pattern, "/")
	for i, part := range parts {
		var next []string
		for _, dir := range found {
			if strings.ContainsAny(part, `*?[\`) {
				next = append(next, r.matchIn(dir, part)...)
			} else if name := path.Join(dir, part); i < len(parts)-1 || r.Exists(name) {
				// A folder that is missing has nothing for the next part to find.
				next = append(next, name)
			}
		}
		found = next
	}
	return found
}

// matchIn sorts only what fits: systemd's folders have hundreds of entries.
func (r *Root) matchIn(dir, pattern string) []string {
	folder, err := r.open(dir)
	if err != nil {
		return nil
	}
	defer folder.Close() //nolint:errcheck // only read
	var found []string
	names, _ := folder.Readdirnames(-1)
	for _, name := range names {
		hidden := strings.HasPrefix(name, ".") && !strings.HasPrefix(pattern, ".")
		if ok, _ := path.Match(pattern, name); ok && !hidden {
			found = append(found, path.Join(dir, name))
		}
	}
	slices.Sort(found)
	return found
}

// Owner returns the numeric user and group of a file.
func Owner(info fs.FileInfo) (uid, gid int) {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return int(stat.Uid), int(stat.Gid)
	}
	return 0, 0
}
