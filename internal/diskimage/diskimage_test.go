package diskimage_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"netrender/internal/diskimage"
	"netrender/internal/diskimage/imagetest"
	"netrender/internal/rootfs/roottest"
)

func scan(t testing.TB, image []byte) []diskimage.Volume {
	t.Helper()
	volumes, err := diskimage.Scan(bytes.NewReader(image), int64(len(image)))
	if err != nil {
		t.Fatal(err)
	}
	return volumes
}

func slurp(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// contents returns every file and symlink of a volume.
func contents(v diskimage.Volume) (roottest.Files, error) {
	fsys, err := v.Open()
	if err != nil {
		return nil, err
	}
	files := roottest.Files{}
	return files, fs.WalkDir(fsys, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		if d.Type() == fs.ModeSymlink {
			target, err := fs.ReadLink(fsys, name)
			files[name] = roottest.Link(target)
			return err
		}
		data, err := fs.ReadFile(fsys, name)
		files[name] = string(data)
		return err
	})
}

func check(t *testing.T, v diskimage.Volume, label string, want roottest.Files) fs.FS {
	t.Helper()
	if v.Label != label {
		t.Errorf("label is %q, want %q", v.Label, label)
	}
	got, err := contents(v)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("files (-want +got):\n%s", diff)
	}
	fsys, err := v.Open()
	if err != nil {
		t.Fatal(err)
	}
	return fsys
}

func checkFS(t *testing.T, v diskimage.Volume, label string, want roottest.Files) {
	t.Helper()
	if err := fstest.TestFS(check(t, v, label, want), slices.Collect(maps.Keys(want))...); err != nil {
		t.Error(err)
	}
}

// awkward has sizes either side of each block's end, directories of several
// blocks, and names that 8.3 cannot hold.
func awkward() roottest.Files {
	files := imagetest.ConfigDrive()
	for _, size := range []int{0, 1, 511, 512, 513, 2047, 2048, 2049, 9000} {
		var text strings.Builder
		for i := 0; text.Len() < size; i++ {
			fmt.Fprintf(&text, "%d:%d ", size, i)
		}
		files[fmt.Sprintf("sizes/%d-bytes", size)] = text.String()[:size]
	}
	for i := range 40 {
		files[fmt.Sprintf("many/a file with a long name, number %d.json", i)] = fmt.Sprint(i)
	}
	for _, name := range []string{"lower.txt", "UPPER.TXT", "MiXed.Txt", "thirteen-char", ".hidden", "naïve-ネット"} {
		files[name] = name
	}
	return files
}

func TestSamples(t *testing.T) {
	for _, c := range []struct {
		sample imagetest.Sample
		format diskimage.Format
		label  string
		files  roottest.Files
	}{
		{imagetest.NoCloudRockRidge, diskimage.ISO9660, "cidata", imagetest.NoCloud()},
		{imagetest.ConfigDriveJoliet, diskimage.ISO9660, "config-2", imagetest.ConfigDrive()},
		{imagetest.NoCloudFAT12, diskimage.FAT, "CIDATA", imagetest.NoCloud()},
		{imagetest.ConfigDriveFAT16, diskimage.FAT, "CONFIG-2", imagetest.ConfigDrive()},
		{imagetest.NoCloudFAT32, diskimage.FAT, "CIDATA", imagetest.NoCloud()},
	} {
		t.Run(string(c.sample), func(t *testing.T) {
			v := scan(t, c.sample.Bytes(t))[0]
			if v.Format != c.format || v.Partition != 0 {
				t.Errorf("got %s in partition %d", v.Format, v.Partition)
			}
			checkFS(t, v, c.label, c.files)
		})
	}
}

func TestISO(t *testing.T) {
	for _, c := range [][]string{
		{"genisoimage", "-J"}, {"genisoimage", "-r"}, {"genisoimage", "-J", "-r"},
		{"xorrisofs", "-J", "--norock"}, {"xorrisofs", "-r"}, {"xorrisofs", "-J", "-r"},
	} {
		t.Run(strings.Join(c, ""), func(t *testing.T) {
			image := imagetest.ISO(t, c[0], "config-2", awkward(), append(c[1:], "-input-charset", "utf-8")...)
			checkFS(t, scan(t, slurp(t, image))[0], "config-2", awkward())
		})
	}
}

func TestISOWithoutExtensionsHasShortNames(t *testing.T) {
	image := imagetest.ISO(t, "genisoimage", "cidata", roottest.Files{"meta-data": "a", "dir/x.txt": "b"})
	checkFS(t, scan(t, slurp(t, image))[0], "cidata", roottest.Files{"meta_dat": "a", "dir/x.txt": "b"})
}

func TestRockRidge(t *testing.T) {
	long := strings.Repeat("n", 240)
	files := roottest.Files{
		"a/b/c/d/e/f/g/h/i/j/deep": "relocated",
		long:                       "continued",
		"dated/file":               "text",
		"latest":                   roottest.Link("dated"),
		"dated/up":                 roottest.Link("../" + long),
		"dated/absolute":           roottest.Link("/latest/./file"),
		"escape":                   roottest.Link("../../dated/file"),
		"loop":                     roottest.Link("loop"),
	}
	for _, c := range [][]string{{"genisoimage", "-r"}, {"xorrisofs", "-r", "-rr_reloc_dir", "moved"}} {
		t.Run(c[0], func(t *testing.T) {
			fsys := check(t, scan(t, slurp(t, imagetest.ISO(t, c[0], "x", files, c[1:]...)))[0], "x", files)
			for name, want := range map[string]string{"latest/file": "text", "latest/up": "continued", "dated/absolute": "text", "escape": "text"} {
				if got, err := fs.ReadFile(fsys, name); string(got) != want {
					t.Errorf("%s holds %q, %v; want %q", name, got, err, want)
				}
			}
			if _, err := fs.ReadFile(fsys, "loop"); err == nil || !strings.Contains(err.Error(), "too many levels") {
				t.Errorf("a symlink to itself gave %v", err)
			}
		})
	}
}

func TestCompressedFileIsRefused(t *testing.T) {
	image := filepath.Join(t.TempDir(), "z.iso")
	dir := roottest.Dir(t, roottest.Files{"big": strings.Repeat("text ", 9000)})
	imagetest.Run(t, "xorriso", "-outdev", image, "-map", dir, "/", "-set_filter", "--zisofs", "/big", "--")
	if _, err := contents(scan(t, slurp(t, image))[0]); err == nil || !strings.Contains(err.Error(), "zisofs") {
		t.Errorf("got %v", err)
	}
}

func TestFAT(t *testing.T) {
	for _, bits := range []int{12, 16, 32} {
		t.Run(fmt.Sprint(bits), func(t *testing.T) {
			image := imagetest.FAT(t, bits, "CIDATA", roottest.Files{"a deleted file": "x", "kept": "y"})
			// The hole leaves a deleted long name, and splits the next file.
			imagetest.Run(t, "mdel", "-i", image, "::a deleted file")
			files := awkward()
			files["!fragmented"] = strings.Repeat("0123456", 300)
			imagetest.CopyIn(t, image, files)
			files["kept"] = "y"
			data := slurp(t, image)
			if !bytes.Contains(data[:90], fmt.Appendf(nil, "FAT%d", bits)) {
				t.Fatal("mformat chose another width")
			}
			checkFS(t, scan(t, data)[0], "CIDATA", files)
		})
	}
}

func TestFATWithLargeSectorsAndManyTablePages(t *testing.T) {
	image := filepath.Join(t.TempDir(), "seed.img")
	imagetest.Run(t, "mkfs.vfat", "-C", "-F", "16", "-S", "1024", "-s", "1", "-n", "cidata", image, "16384")
	files := roottest.Files{"big": strings.Repeat("0123456789abc", 600_000), "last": "after the first page"}
	imagetest.CopyIn(t, image, files)
	check(t, scan(t, slurp(t, image))[0], "cidata", files)
}

func TestFATIgnoresCaseAndKeepsBothLabels(t *testing.T) {
	image := imagetest.NoCloudFAT12.Bytes(t)
	copy(image[43:], "OLD        ")
	v := scan(t, image)[0]
	if v.BootLabel != "OLD" {
		t.Errorf("boot label is %q", v.BootLabel)
	}
	if _, err := fs.Stat(check(t, v, "CIDATA", imagetest.NoCloud()), "Meta-Data"); err != nil {
		t.Error(err)
	}
}

func TestOtherFormats(t *testing.T) {
	for _, format := range []diskimage.Format{"qcow2", "vmdk", "vdi", "vpc", "vhdx", "ext4"} {
		t.Run(string(format), func(t *testing.T) {
			image := filepath.Join(t.TempDir(), "disk")
			if format == "ext4" {
				imagetest.Run(t, "mkfs.ext4", "-q", image, "1M")
			} else {
				imagetest.Run(t, "qemu-img", "create", "-f", string(format), image, "1M")
			}
			v := scan(t, slurp(t, image))[0]
			if _, err := v.Open(); err == nil || v.Readable() || v.Format != format || format.Container() == (format == "ext4") {
				t.Errorf("got %+v, %v", v, err)
			}
		})
	}
}

func TestOtherDataIsNoImage(t *testing.T) {
	for _, data := range []string{"", "version: 2\n", strings.Repeat("# comment\n", 9000), strings.Repeat("\x00", 70000)} {
		if volumes := scan(t, []byte(data)); len(volumes) != 0 {
			t.Errorf("%.12q: got %+v", data, volumes)
		}
	}
}

type failingDevice struct{}

func (failingDevice) ReadAt([]byte, int64) (int, error) { return 0, fs.ErrPermission }

func TestReadErrorIsNotCorruption(t *testing.T) {
	if _, err := diskimage.Scan(failingDevice{}, 1<<20); !errors.Is(err, fs.ErrPermission) || errors.Is(err, diskimage.ErrCorrupt) {
		t.Errorf("got %v", err)
	}
}
