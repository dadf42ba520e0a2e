package diskimage

import (
	"slices"
	"strings"
)

const (
	fatEntrySize  = 32
	fatMaxDirSize = 65536 * fatEntrySize

	fatDeleted = 0xe5

	fatAttrLabel     = 0x08
	fatAttrDirectory = 0x10
	fatAttrLongName  = 0x0f
)

// A fatEntry is a directory entry, under its long name if it has one.
type fatEntry struct {
	name          string
	isDir         bool
	cluster, size int64
}

func (fat *fatReader) readRoot() (entries []fatEntry, label string, err error) {
	if fat.width == 32 {
		return fat.readDir(fat.rootCluster)
	}
	raw, err := fat.volume.read(fat.fixedRoot.offset, int(fat.fixedRoot.length))
	if err != nil {
		return nil, "", err
	}
	return fat.parseDir(raw)
}

func (fat *fatReader) readDir(cluster int64) (entries []fatEntry, label string, err error) {
	extents, size, err := fat.chain(cluster)
	if err != nil {
		return nil, "", err
	}
	if size > fatMaxDirSize {
		return nil, "", corrupt("a directory is larger than FAT allows")
	}
	var raw []byte
	for _, e := range extents {
		piece, err := fat.volume.read(e.offset, int(e.length))
		if err != nil {
			return nil, "", err
		}
		raw = append(raw, piece...)
	}
	return fat.parseDir(raw)
}

func (fat *fatReader) parseDir(raw []byte) (entries []fatEntry, label string, err error) {
	var long longName
	for b := range slices.Chunk(raw, fatEntrySize) {
		if b[0] == 0 {
			break
		}
		switch attributes := b[11]; {
		case b[0] == fatDeleted:
			long = longName{}
		case attributes&0x3f == fatAttrLongName:
			err = long.add(b)
		case attributes&fatAttrLabel != 0:
			// mtools gives a label in lower case a long name too.
			label, long = fatLabel(b[:11]), longName{}
		default:
			e := fatEntry{isDir: attributes&fatAttrDirectory != 0, cluster: int64(le.Uint16(b[26:])), size: int64(le.Uint32(b[28:]))}
			if fat.width == 32 {
				e.cluster |= int64(le.Uint16(b[20:])) << 16
			}
			e.name, err = long.take(b)
			entries = append(entries, e)
		}
		if err != nil {
			return nil, "", err
		}
	}
	if long.text != nil {
		return nil, "", corrupt("a long name belongs to no file")
	}
	return entries, label, nil
}

// fill makes entries the children of dir, and reads all that is below them.
func (fat *fatReader) fill(dir *node, entries []fatEntry, depth int) error {
	children := make([]*node, len(entries))
	for i, e := range entries {
		err := fat.count(depth)
		if err == nil && e.isDir {
			children[i], err = fat.subdirectory(e, depth+1)
		} else if err == nil {
			children[i], err = fat.file(e)
		}
		if err != nil {
			return err
		}
	}
	return dir.adopt(children)
}

func (fat *fatReader) subdirectory(e fatEntry, depth int) (*node, error) {
	entries, _, err := fat.readDir(e.cluster)
	if err != nil {
		return nil, err
	}
	if len(entries) < 2 || entries[0].name != "." || entries[0].cluster != e.cluster || entries[1].name != ".." {
		return nil, corrupt("the directory %q does not start with itself", e.name)
	}
	dir := &node{name: e.name, mode: dirMode}
	return dir, fat.fill(dir, entries[2:], depth)
}

func (fat *fatReader) file(e fatEntry) (*node, error) {
	n := &node{name: e.name, mode: fileMode, size: e.size}
	if e.size == 0 && e.cluster == 0 {
		return n, nil
	}
	extents, allocated, err := fat.chain(e.cluster)
	if err != nil {
		return nil, err
	}
	// Some writers give even an empty file one cluster.
	if slack := allocated - max(e.size, 1); slack < 0 || slack >= fat.clusterSize {
		return nil, corrupt("%q has %d bytes, but clusters for %d", e.name, e.size, allocated)
	}
	if e.size > 0 {
		extents[len(extents)-1].length -= allocated - e.size
		n.extents = extents
	}
	return n, nil
}

// A longName gathers the entries that come, last piece first, before a file's
// own. Each holds a checksum of the file's short name.
type longName struct {
	text     []byte
	missing  byte
	checksum byte
}

func (l *longName) add(b []byte) error {
	const lastPiece = 0x40
	order := b[0] &^ lastPiece
	if b[0]&lastPiece != 0 && l.text == nil {
		l.missing, l.checksum = order, b[13]
	}
	if order == 0 || order != l.missing || b[13] != l.checksum {
		return corrupt("the pieces of a long name are out of order")
	}
	l.missing--
	l.text = slices.Concat(b[1:11], b[14:26], b[28:32], l.text)
	return nil
}

// take returns the name of the file whose entry is b, and resets l.
func (l *longName) take(b []byte) (string, error) {
	long := *l
	*l = longName{}
	if long.text == nil {
		return shortName(b), nil
	}
	var sum byte
	for _, c := range b[:11] {
		sum = sum<<7 + sum>>1 + c
	}
	name, _, _ := strings.Cut(decodeUTF16(long.text, le), "\x00")
	if long.missing != 0 || sum != long.checksum {
		return "", corrupt("the long name %q does not fit its file", name)
	}
	return name, nil
}

// shortName reads an 8.3 name. Two flags say which half is in lower case.
func shortName(b []byte) string {
	const lowerBase, lowerExtension = 0x08, 0x10
	base, extension := fatLabel(b[:8]), fatLabel(b[8:11])
	if b[12]&lowerBase != 0 {
		base = strings.ToLower(base)
	}
	if b[12]&lowerExtension != 0 {
		extension = strings.ToLower(extension)
	}
	if extension == "" {
		return base
	}
	return base + "." + extension
}

// decodeOEM reads a short name's bytes as Latin-1. A volume does not record its
// code page, and the names that matter here are ASCII.
func decodeOEM(b []byte) string {
	runes := make([]rune, len(b))
	for i, c := range b {
		runes[i] = rune(c)
	}
	return string(runes)
}
