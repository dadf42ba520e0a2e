package source

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"netrender/internal/diskimage"
	"netrender/internal/rootfs"
	"netrender/model"
)

// Options are what Read may need beside the SOURCE.
type Options struct {
	// Stdin is read for "-".
	Stdin io.Reader
	// NICs stand in for those of an image root, which has none to fall back on.
	NICs []model.NIC
	// Client and Policy serve a URL. The defaults are NewClient and DefaultPolicy.
	Client *http.Client
	Policy *Policy
}

// Read finds the config in a command's SOURCE: a file, "-", a seed or config
// drive as a folder, image or block device, a URL, or a root. The Result is
// never nil: beside an error, it holds what was seen before the failure.
func Read(ctx context.Context, arg string, opts Options) (*Result, error) {
	var f finding
	switch scheme, rest, hasScheme := strings.Cut(arg, "://"); {
	case arg == "-":
		arg = "standard input"
		f = readStream("<stdin>", opts.Stdin)
	case isHTTP(arg):
		f = readURL(ctx, arg, opts)
		arg = redact(arg)
	case scheme == "file":
		return readPath(rest, opts)
	case hasScheme && !strings.Contains(scheme, "/"):
		f = failedFile(bad("cannot fetch %s: only http and https URLs are supported", redact(arg)))
	default:
		return readPath(arg, opts)
	}
	return decide(Result{name: arg}, []finding{f})
}

func failedFile(err error) finding { return found(File, Failed, "").failing(err) }

func readPath(name string, opts Options) (*Result, error) {
	if info, err := os.Stat(name); err != nil || !info.IsDir() {
		return decide(Result{name: name}, []finding{readFile(name)})
	}
	// A folder that cannot be entered would look like one that holds nothing.
	if _, err := os.Stat(name + "/."); err != nil {
		return decide(Result{name: name}, []finding{failedFile(readError(name, err))})
	}
	if isRoot(name) {
		return ReadRoot(name, opts.NICs)
	}
	return decide(Result{name: name}, []finding{readFolder(folder{os.DirFS(name), ".", filepath.Clean(name), "/"})})
}

// isRoot does not follow a last symlink, which may be absolute within the root.
func isRoot(dir string) bool {
	return slices.ContainsFunc([]string{"etc/os-release", "usr/lib/os-release", "etc/cloud", "var/lib/cloud", "proc/cmdline"}, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	})
}

// ReadRoot is Read for a folder that is known to be a root, such as "/".
func ReadRoot(dir string, nics []model.NIC) (*Result, error) {
	root, err := rootfs.Open(dir)
	if err != nil {
		return decide(Result{name: dir}, []finding{failedFile(readError(dir, err))})
	}
	defer root.Close() //nolint:errcheck // only read
	m := NewMachine(root)
	m.NICs, m.WithoutCloudInit = nics, m.Config.BootEnabled
	r, err := m.Find()
	if r.Winner.Outcome != Disabled {
		r.Remarks = m.remarks()
	}
	return r, err
}

// readFolder reads a seed that the user named. Its symlinks are the user's own,
// so unlike a root's they may lead anywhere.
func readFolder(top folder) finding {
	if kind := top.layout(); kind != "" {
		return readGivenSeed(kind, top)
	}
	err := bad("%s is not a NoCloud seed, a config drive or an image root", top.name).
		advise("a seed has meta-data, a config drive has an openstack folder, and a root has etc/os-release")
	if top.has(networkDataFile) {
		err = err.advise("give %s, or the folder that holds \"openstack\"", top.locate(networkDataFile))
	} else if filepath.Base(top.name) == openStackDir {
		err = err.advise("give the folder above it")
	}
	return failedFile(err)
}

// readGivenSeed uses a seed even if cloud-init would pass it by, with a
// warning, since the user has asked what is in it.
func readGivenSeed(kind Kind, from store) finding {
	s, err := readSeed(kind, from)
	return givenSeed(kind, s, err)
}

func givenSeed(kind Kind, s seed, err error) finding {
	if len(s.lacks) > 0 && err == nil {
		s.warnings.Add(s.incomplete())
	}
	f := s.finding(kind)
	switch {
	case err != nil:
		f.instanceID = s.instanceID
		return f.failing(err)
	case isHTTP(s.from):
		return s.pending(s.from)
	case s.from != "":
		return f.failing(bad("the meta-data of %s says to use the seed at %s instead", s.place, redact(s.from)).
			advise("give that seed as SOURCE"))
	}
	return f
}

func readFile(name string) finding {
	file, err := os.Open(name)
	if err != nil {
		return failedFile(readError(name, err))
	}
	defer file.Close() //nolint:errcheck // only read
	info, err := file.Stat()
	if err != nil {
		return failedFile(readError(name, err))
	}
	if !isBlockDevice(info) && (!info.Mode().IsRegular() || info.Size() <= smallFile) {
		return readStream(name, file)
	}
	volumes, err := scanFile(file)
	switch {
	case err != nil:
		return failedFile(readError(name, err))
	case len(volumes) > 0:
		return readImage(name, volumes)
	case isBlockDevice(info):
		return failedFile(bad("%s holds no ISO 9660 or FAT file system", name))
	}
	return readStream(name, io.NewSectionReader(file, 0, info.Size()))
}

// smallFile is the size up to which one read is quicker than a search for
// file systems' headers.
const smallFile = 1 << 20

func isBlockDevice(info fs.FileInfo) bool { return info.Mode().Type() == fs.ModeDevice }

// scanFile seeks to find the size, which a block device does not report.
func scanFile(file *os.File) ([]diskimage.Volume, error) {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	return diskimage.Scan(file, size)
}

func readStream(name string, r io.Reader) finding {
	data, err := readLimited(r)
	if errors.Is(err, errTooLarge) {
		// The start of a disk is enough to tell what it is.
		if volumes, _ := diskimage.Scan(bytes.NewReader(data), int64(len(data))); len(volumes) > 0 {
			return failedFile(bad("%s is a disk image too large to read from a stream", name).advise("give it as a file"))
		}
	}
	if err != nil {
		return failedFile(readError(name, err))
	}
	return readBytes(name, data)
}

// readBytes takes an image or a config. What a plain file says is left to the
// parser, so that it is read only once.
func readBytes(name string, data []byte) finding {
	volumes, err := diskimage.Scan(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return failedFile(readError(name, err))
	}
	if len(volumes) > 0 {
		return readImage(name, volumes)
	}
	f := found(File, Used, name)
	f.doc = &Document{Name: name, Data: data}
	if base := strings.TrimSuffix(filepath.Base(name), filepath.Ext(name)); base == userDataFile || base == "user_data" {
		f.warnings = networkInUserData(f.doc, "the seed's "+networkConfigFile)
	}
	return f
}

// readImage uses the volume with a seed's label, else the first with its files.
func readImage(name string, volumes []diskimage.Volume) finding {
	var drives []*drive
	for _, v := range volumes {
		d := newDrive(name, v)
		if hasLabel(v, noCloudLabel) || hasLabel(v, configDriveLabel) {
			drives = append([]*drive{d}, drives...)
		} else if v.Readable() {
			drives = append(drives, d)
		}
	}
	for _, d := range drives {
		top, err := d.open()
		if err != nil {
			return failedFile(err)
		}
		kind := top.layout()
		if kind == NoCloud && hasLabel(d.Volume, configDriveLabel) && top.has(openStackDir) {
			kind = ConfigDrive
		}
		if kind == "" {
			continue
		}
		f := readGivenSeed(kind, top)
		if label := usualLabel(kind); !hasLabel(d.Volume, label) {
			f.warnings.Add(wrongLabel(d.name, d.Volume, kind, label))
		}
		return f
	}
	return failedFile(notASeed(name, volumes))
}
