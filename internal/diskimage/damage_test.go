package diskimage_test

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"slices"
	"testing"

	"netrender/internal/diskimage"
	"netrender/internal/diskimage/imagetest"
	"netrender/internal/rootfs/roottest"
)

var errNoVolume = errors.New("no volume")

func readImage(r io.ReaderAt, size int) (roottest.Files, error) {
	volumes, err := diskimage.Scan(r, int64(size))
	if err != nil {
		return nil, err
	}
	if len(volumes) == 0 {
		return nil, errNoVolume
	}
	return contents(volumes[0])
}

var smallSamples = []imagetest.Sample{imagetest.NoCloudRockRidge, imagetest.ConfigDriveJoliet, imagetest.NoCloudFAT12}

func TestTruncation(t *testing.T) {
	for _, sample := range append(smallSamples, imagetest.ConfigDriveFAT16) {
		image := sample.Bytes(t)
		for size := len(image) - 1; size >= 0; size -= 1 + size/64 {
			_, err := readImage(bytes.NewReader(image[:size]), size)
			// Too little to recognise is no volume; anything more is named as damage.
			if !errors.Is(err, diskimage.ErrCorrupt) && (!errors.Is(err, errNoVolume) || size > 16*2048+6) {
				t.Fatalf("%s cut to %d bytes: got %v", sample, size, err)
			}
		}
	}
}

func TestDeviceShorterThanItClaims(t *testing.T) {
	image := imagetest.NoCloudFAT12.Bytes(t)
	cut := bytes.Index(image, []byte("mii-monitor"))
	if _, err := readImage(bytes.NewReader(image[:cut]), len(image)); !errors.Is(err, diskimage.ErrCorrupt) {
		t.Errorf("got %v", err)
	}
}

// unchecked returns the offsets that the format gives no way to check: the
// files' content and, in FAT, the low bytes of each size and the boot sector's
// counts of clusters and root entries, which move the data but not the tables.
func unchecked(image []byte, files roottest.Files, isFAT bool) map[int]bool {
	offsets := map[int]bool{13: isFAT, 17: isFAT, 18: isFAT}
	for at := 0; at < len(image); at += 32 {
		for _, text := range files {
			if bytes.HasPrefix(image[at:], []byte(text)) {
				for i := range len(text) {
					offsets[at+i] = true
				}
			}
		}
		if isFAT && image[at+11] == 0x20 && bytes.Contains(image[at:at+8], []byte("~")) {
			offsets[at+28], offsets[at+29] = true, true
		}
	}
	return offsets
}

// A changed byte may rename a file, but no name may lead to other content.
func TestCorruption(t *testing.T) {
	for _, sample := range smallSamples {
		t.Run(string(sample), func(t *testing.T) {
			t.Parallel()
			image := sample.Bytes(t)
			want, err := readImage(bytes.NewReader(image), len(image))
			if err != nil {
				t.Fatal(err)
			}
			skip, refused := unchecked(image, want, sample == imagetest.NoCloudFAT12), 0
			for at, original := range image {
				if near := image[max(0, at-4):min(at+4, len(image))]; skip[at] || slices.Max(near) == 0 {
					continue
				}
				for _, image[at] = range []byte{original ^ 1, original ^ 0x80, 0, 0xff} {
					if !sameOrRefused(t, image, at, want) {
						refused++
					}
				}
				image[at] = original
			}
			if refused < 100 {
				t.Errorf("only %d changes were refused", refused)
			}
		})
	}
}

// sameOrRefused reports whether the image could be read.
func sameOrRefused(t *testing.T, image []byte, at int, want roottest.Files) bool {
	got, err := readImage(bytes.NewReader(image), len(image))
	if err != nil {
		return false
	}
	for name, text := range got {
		if original, known := want[name]; known && text != original {
			t.Errorf("byte %d set to %#x: %s holds %.40q", at, image[at], name, text)
		}
	}
	return true
}

// The fuzzer's input is written over the start of a sample's metadata. Whole
// images are too large, and too nearly all zeros, for it to make progress on.
func fuzzSamples(f *testing.F, start, length int, samples ...imagetest.Sample) {
	var images [][]byte
	for i, sample := range samples {
		images = append(images, sample.Bytes(f))
		for at := 0; at < length; at += 512 {
			if piece := bytes.TrimRight(images[i][start+at:][:512], "\x00"); len(piece) > 0 {
				f.Add(uint8(i), uint16(at), piece)
			}
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, at uint16, patch []byte) {
		image := slices.Clone(images[int(which)%len(images)])
		copy(image[start+int(at)%length:], patch)
		volumes, _ := diskimage.Scan(bytes.NewReader(image), int64(len(image)))
		for _, v := range volumes {
			if fsys, err := v.Open(); err == nil {
				checkSizes(t, fsys)
			}
		}
	})
}

func checkSizes(t *testing.T, fsys fs.FS) {
	err := fs.WalkDir(fsys, ".", func(name string, _ fs.DirEntry, err error) error {
		if data, readErr := fs.ReadFile(fsys, name); readErr == nil {
			if info, err := fs.Stat(fsys, name); err != nil || info.Size() != int64(len(data)) {
				t.Errorf("%s gave %d bytes, but Stat says %v, %v", name, len(data), info, err)
			}
		}
		return err
	})
	if err != nil {
		t.Errorf("a volume that opened cannot be listed: %v", err)
	}
}

func FuzzISO(f *testing.F) {
	fuzzSamples(f, 16*2048, 16*2048, imagetest.NoCloudRockRidge, imagetest.ConfigDriveJoliet)
}

func FuzzFAT(f *testing.F) { fuzzSamples(f, 0, 32<<10, imagetest.NoCloudFAT12) }

func FuzzScan(f *testing.F) {
	f.Add(imagetest.NoCloudFAT32.Bytes(f)[:1024])
	f.Add(slices.Concat(table([3]uint32{0x05, 1, 2}), table([3]uint32{0x01, 1, 1}), make([]byte, 512)))
	f.Add(slices.Concat(table([3]uint32{0xee, 1, 1}), []byte("EFI PART"), make([]byte, 1024)))
	f.Fuzz(func(t *testing.T, image []byte) {
		volumes, err := diskimage.Scan(bytes.NewReader(image), int64(len(image)))
		if err != nil && !errors.Is(err, diskimage.ErrCorrupt) {
			t.Errorf("an error that blames nothing: %v", err)
		}
		for _, v := range volumes {
			if fsys, err := v.Open(); err == nil {
				checkSizes(t, fsys)
			}
		}
	})
}
