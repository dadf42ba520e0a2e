// Package diskimage reads the ISO 9660 and FAT volumes that clouds hand their
// configuration over on, without mounting them.
//
// Neither format has checksums, so a changed byte inside a file or a name
// cannot be seen. All else that can be checked is: whatever a format stores
// twice is compared, and a volume that is cut short, points outside itself,
// loops or uses a block twice is an error.
package diskimage

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
)

// A Format is a kind of file system or container, named as blkid or qemu-img
// names it.
type Format string

// The formats that can be read, and the one for a partition that holds
// nothing known. Scan recognises more: see signatures.
const (
	ISO9660 Format = "iso9660"
	FAT     Format = "vfat"
	Unknown Format = "unknown"
)

// ErrCorrupt is wrapped by each error that blames the image's content.
var ErrCorrupt = errors.New("truncated or corrupt image")

func corrupt(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrCorrupt, fmt.Sprintf(format, args...))
}

// A Volume is a whole image, or one of its partitions.
type Volume struct {
	Format Format
	// Label is what blkid reports as LABEL. Only readable volumes have one.
	Label string
	// BootLabel is FAT's second label, in the boot sector. Windows leaves it
	// behind when it renames a volume.
	BootLabel string
	// Partition counts from 1. It is 0 if there is no partition table.
	Partition int

	load func() (*tree, error)
}

// Readable reports whether the volume is of a format that Open reads.
func (v Volume) Readable() bool { return v.load != nil }

// Open reads and checks all of the volume's directories. The result reads file
// content from the image that was given to Scan, which must stay open.
func (v Volume) Open() (fs.FS, error) {
	if v.load == nil {
		return nil, fmt.Errorf("cannot read the %s format", v.Format)
	}
	t, err := v.load()
	if err != nil {
		return nil, err
	}
	return t, nil
}

// Scan lists the volumes of an image, reading little more than their headers.
// It returns none if the data is not a disk image at all.
func Scan(r io.ReaderAt, size int64) ([]Volume, error) {
	disk := region{r, 0, size}
	v, err := identify(disk)
	if err != nil {
		return nil, err
	}
	if v.Format != Unknown {
		return []Volume{v}, nil
	}
	parts, err := partitions(disk)
	if err != nil {
		return nil, err
	}
	var volumes []Volume
	for _, p := range parts {
		v, err := identify(p.region)
		if err != nil {
			return nil, err
		}
		v.Partition = p.number
		volumes = append(volumes, v)
	}
	return volumes, nil
}

func identify(r region) (Volume, error) {
	for _, probe := range []func(region) (Volume, error){probeSignature, probeISO, probeFAT} {
		if v, err := probe(r); err != nil || v.Format != "" {
			return v, err
		}
	}
	return Volume{Format: Unknown}, nil
}

// A region is a stretch of an image that reads cannot leave.
type region struct {
	image       io.ReaderAt
	start, size int64
}

func (r region) holds(offset, length int64) bool {
	return offset >= 0 && length >= 0 && offset <= r.size && length <= r.size-offset
}

func (r region) readInto(buf []byte, offset int64) error {
	if !r.holds(offset, int64(len(buf))) {
		return corrupt("%d bytes at offset %d lie past the end, at %d", len(buf), offset, r.size)
	}
	n, err := r.image.ReadAt(buf, r.start+offset)
	switch {
	case n == len(buf):
		return nil
	case err == nil || errors.Is(err, io.EOF):
		return corrupt("it ends early, at offset %d", r.start+offset+int64(n))
	}
	return err
}

func (r region) read(offset int64, length int) ([]byte, error) {
	buf := make([]byte, length)
	return buf, r.readInto(buf, offset)
}

// has reports whether the region holds magic at offset.
func (r region) has(offset int64, magic string) (bool, error) {
	if !r.holds(offset, int64(len(magic))) {
		return false, nil
	}
	buf, err := r.read(offset, len(magic))
	return err == nil && string(buf) == magic, err
}

// limit returns the region's first size bytes, which a header has promised.
func (r region) limit(size int64) (region, error) {
	if size > r.size {
		return r, corrupt("the volume needs %d bytes, but only %d are there", size, r.size)
	}
	r.size = size
	return r, nil
}
