package diskimage

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"unicode/utf16"
)

// The layout is ECMA-119's.
const (
	isoSector          = 2048
	isoFirstDescriptor = 16 * isoSector
	isoMaxDescriptors  = 64
	isoRecordHeader    = 33

	isoPrimary       = 1
	isoSupplementary = 2
	isoTerminator    = 255

	isoFlagDirectory   = 0x02
	isoFlagAssociated  = 0x04
	isoFlagMultiExtent = 0x80
)

// isoDescriptors are the volume descriptors that matter. joliet may be nil.
type isoDescriptors struct{ primary, joliet []byte }

func probeISO(r region) (Volume, error) {
	if found, err := r.has(isoFirstDescriptor+1, "CD001"); !found {
		return Volume{}, err
	}
	d, err := readISODescriptors(r)
	return Volume{Format: ISO9660, Label: d.label(), load: func() (*tree, error) {
		if err != nil {
			return nil, err
		}
		return loadISO(r, d)
	}}, nil
}

func readISODescriptors(r region) (isoDescriptors, error) {
	var d isoDescriptors
	for i := range int64(isoMaxDescriptors) {
		b, err := r.read(isoFirstDescriptor+i*isoSector, isoSector)
		switch {
		case err != nil:
			return d, err
		case string(b[1:6]) != "CD001":
			return d, corrupt("volume descriptor %d is damaged", i)
		case b[0] == isoPrimary && d.primary == nil:
			d.primary = b
		case b[0] == isoSupplementary && slices.Contains([]string{"%/@", "%/C", "%/E"}, string(b[88:91])):
			d.joliet = b
		case b[0] == isoTerminator && d.primary == nil:
			return d, corrupt("there is no primary volume descriptor")
		case b[0] == isoTerminator:
			return d, nil
		}
	}
	return d, corrupt("the volume descriptors do not end")
}

// label prefers Joliet's label, which keeps its case, unless that one was cut
// to fit its 16 characters.
func (d isoDescriptors) label() string {
	if d.primary == nil {
		return ""
	}
	label := strings.TrimRight(string(d.primary[40:72]), " \x00")
	if d.joliet != nil && len(label) <= 16 {
		if wide := strings.TrimRight(decodeUTF16(d.joliet[40:72], be), " \x00"); wide != "" {
			return wide
		}
	}
	return label
}

func decodeUTF16(b []byte, order binary.ByteOrder) string {
	units := make([]uint16, len(b)/2)
	for i := range units {
		units[i] = order.Uint16(b[2*i:])
	}
	return string(utf16.Decode(units))
}

// bothEndian reads a number that is stored little-endian and then big-endian.
func bothEndian(b []byte) (int64, error) {
	if le.Uint32(b) != be.Uint32(b[4:]) {
		return 0, corrupt("the two copies of a number differ")
	}
	return int64(le.Uint32(b)), nil
}

// An isoReader reads one of a volume's directory hierarchies.
type isoReader struct {
	*tree
	joliet, rockRidge bool
	// suspSkip is the number of bytes before each record's Rock Ridge entries.
	suspSkip int
	// visited holds the directory sectors that were read, to stop loops.
	visited map[int64]bool
}

// loadISO takes names from Rock Ridge, else Joliet, else ISO 9660 itself, as
// Linux does.
func loadISO(r region, d isoDescriptors) (*tree, error) {
	blocks, err := bothEndian(d.primary[80:])
	if err != nil {
		return nil, err
	}
	if le.Uint16(d.primary[128:]) != isoSector || be.Uint16(d.primary[130:]) != isoSector {
		return nil, corrupt("the block size is not %d", isoSector)
	}
	if r, err = r.limit(blocks * isoSector); err != nil {
		return nil, err
	}
	iso := &isoReader{tree: &tree{volume: r, root: &node{mode: dirMode}}, visited: map[int64]bool{}}
	root, err := iso.parseRecord(d.primary[156:190])
	if err != nil {
		return nil, err
	}
	if err := iso.detectRockRidge(root.offset); err != nil {
		return nil, err
	}
	if !iso.rockRidge && d.joliet != nil {
		iso.joliet = true
		if root, err = iso.parseRecord(d.joliet[156:190]); err != nil {
			return nil, err
		}
	}
	iso.foldCase = !iso.rockRidge
	return iso.tree, iso.readDir(iso.root, root.offset, 0)
}

// An isoRecord is a directory record.
type isoRecord struct {
	extent
	flags      byte
	identifier []byte
	systemUse  []byte
	// scattered is set if the content is not simply the bytes of the extent.
	scattered bool
}

// parseRecord reads the record at the start of b.
func (iso *isoReader) parseRecord(b []byte) (isoRecord, error) {
	length := int(b[0])
	if length <= isoRecordHeader || length > len(b) || b[32] == 0 || isoRecordHeader+int(b[32]) > length {
		return isoRecord{}, corrupt("a directory record has an impossible length")
	}
	block, err := bothEndian(b[2:])
	if err != nil {
		return isoRecord{}, err
	}
	size, err := bothEndian(b[10:])
	if err != nil {
		return isoRecord{}, err
	}
	nameEnd := isoRecordHeader + int(b[32])
	rec := isoRecord{
		extent:     extent{block * isoSector, size},
		flags:      b[25],
		identifier: b[isoRecordHeader:nameEnd],
		systemUse:  b[min(nameEnd+nameEnd%2, length):length],
		scattered:  b[1] != 0 || b[26] != 0 || b[27] != 0 || b[25]&isoFlagMultiExtent != 0,
	}
	// An empty file may claim any block.
	if size > 0 && !iso.volume.holds(rec.offset, size) {
		return isoRecord{}, corrupt("a file lies past the end of the volume")
	}
	return rec, nil
}

// selfRecord returns the "." record that starts the directory at offset.
func (iso *isoReader) selfRecord(offset int64) (isoRecord, error) {
	sector, err := iso.volume.read(offset, isoSector)
	if err != nil {
		return isoRecord{}, err
	}
	self, err := iso.parseRecord(sector)
	if err == nil && (self.offset != offset || self.length == 0 || string(self.identifier) != "\x00") {
		err = corrupt("the directory at offset %d does not start with itself", offset)
	}
	return self, err
}

// records returns a directory's records after "." and "..".
func (iso *isoReader) records(offset int64, depth int) ([]isoRecord, error) {
	self, err := iso.selfRecord(offset)
	if err != nil {
		return nil, err
	}
	var records []isoRecord
	for at := offset; at < offset+self.length; at += isoSector {
		if iso.visited[at] {
			return nil, corrupt("the directory at offset %d is reached twice", offset)
		}
		iso.visited[at] = true
		sector, err := iso.volume.read(at, int(min(isoSector, offset+self.length-at)))
		if err = errors.Join(err, iso.count(depth)); err != nil {
			return nil, err
		}
		// Records never cross a sector's end, and zeros fill what is left.
		for ; !allZero(sector); sector = sector[sector[0]:] {
			rec, err := iso.parseRecord(sector)
			if err = errors.Join(err, iso.count(depth)); err != nil {
				return nil, err
			}
			records = append(records, rec)
		}
	}
	if len(records) < 2 || string(records[1].identifier) != "\x01" {
		return nil, corrupt("the directory at offset %d has no parent", offset)
	}
	return records[2:], nil
}

func (iso *isoReader) readDir(dir *node, offset int64, depth int) error {
	records, err := iso.records(offset, depth)
	if err != nil {
		return err
	}
	var children []*node
	for i, rec := range records {
		// Associated files are Macintosh resource forks.
		if rec.flags&isoFlagAssociated != 0 || (i > 0 && records[i-1].flags&isoFlagMultiExtent != 0) {
			continue
		}
		child, err := iso.readEntry(rec, depth)
		if err != nil {
			return err
		}
		if child != nil {
			children = append(children, child)
		}
	}
	return dir.adopt(children)
}

// readEntry returns nil for a directory that Rock Ridge shows elsewhere.
func (iso *isoReader) readEntry(rec isoRecord, depth int) (*node, error) {
	var rr rockRidge
	if iso.rockRidge {
		var err error
		if rr, err = iso.readRockRidge(rec.systemUse); err != nil || rr.relocated {
			return nil, err
		}
	}
	n := &node{name: rr.name, mode: fileMode}
	if n.name == "" {
		n.name = iso.recordName(rec)
	}
	switch {
	case rr.childDir != 0:
		n.mode = dirMode
		return n, iso.readDir(n, rr.childDir, depth+1)
	case rec.flags&isoFlagDirectory != 0:
		n.mode = dirMode
		return n, iso.readDir(n, rec.offset, depth+1)
	case rr.target != "":
		n.mode, n.target = symlinkMode, rr.target
	case rr.compressed:
		n.unreadable = errors.New("files compressed with zisofs are not supported")
	case rec.scattered:
		n.unreadable = errors.New("files that are interleaved, in several extents or with extended attributes are not supported")
	case rec.length > 0:
		n.size, n.extents = rec.length, []extent{rec.extent}
	}
	return n, nil
}

// recordName drops the version and the empty extension of "README.;1".
func (iso *isoReader) recordName(rec isoRecord) string {
	name := strings.ToLower(string(rec.identifier))
	if iso.joliet {
		name = decodeUTF16(rec.identifier, be)
	}
	return strings.TrimSuffix(strings.TrimSuffix(name, ";1"), ".")
}
