package diskimage

import (
	"bytes"
	"math/bits"
	"strings"
)

// The layout is that of Microsoft's FAT specification.
const (
	fatFirstCluster = 2
	fat12MaxCount   = 4084
	// fatPage is how much of the table is read at once. It is a multiple of
	// three and four, so that no entry of any width crosses a page's end.
	fatPage = 12 << 10
)

// A fatLayout is what the boot sector says, with offsets and sizes in bytes.
type fatLayout struct {
	size int64
	// width is the number of bits in an entry of the table.
	width int64
	// tables are the offsets of the copies of the table that are kept current.
	tables    []int64
	tableSize int64
	// FAT12 and FAT16 have a fixed root directory; FAT32's starts at a cluster.
	fixedRoot   extent
	rootCluster int64
	data        int64
	clusterSize int64
	clusters    int64
}

func probeFAT(r region) (Volume, error) {
	const parameters = 90
	if !r.holds(0, parameters) {
		return Volume{}, nil
	}
	boot, err := r.read(0, parameters)
	if err != nil {
		return Volume{}, err
	}
	layout, err := parseFATLayout(boot)
	if err != nil {
		// The type string binds no reader, but it tells damage from other data.
		named := bytes.HasPrefix(boot[54:], []byte("FAT1")) || bytes.HasPrefix(boot[82:], []byte("FAT32"))
		if !named || (boot[0] != 0xeb && boot[0] != 0xe9) {
			return Volume{}, nil
		}
		return Volume{Format: FAT, load: func() (*tree, error) { return nil, err }}, nil
	}
	v := Volume{Format: FAT, BootLabel: layout.bootLabel(boot), load: func() (*tree, error) { return loadFAT(r, layout) }}
	// Damage that hides the label is reported by Open.
	if _, label, err := newFATReader(r, layout).readRoot(); err == nil {
		v.Label = label
	}
	return v, nil
}

func parseFATLayout(boot []byte) (fatLayout, error) {
	u16 := func(at int) int64 { return int64(le.Uint16(boot[at:])) }
	u32 := func(at int) int64 { return int64(le.Uint32(boot[at:])) }
	sector, perCluster, reserved, copies, media := u16(11), int64(boot[13]), u16(14), int64(boot[16]), boot[21]
	if sector < 512 || sector > 4096 || bits.OnesCount64(uint64(sector)) != 1 || bits.OnesCount8(boot[13]) != 1 ||
		reserved == 0 || copies == 0 || (media != 0xf0 && media < 0xf8) {
		return fatLayout{}, corrupt("the FAT boot sector is damaged")
	}
	l := fatLayout{size: u16(19) * sector, width: 16, tableSize: u16(22) * sector, clusterSize: perCluster * sector}
	if l.size == 0 {
		l.size = u32(32) * sector
	}
	if l.tableSize == 0 {
		l.width, l.tableSize, l.rootCluster = 32, u32(36)*sector, u32(44)
	}
	for i := range copies {
		// FAT32 can turn mirroring off and name the one table that is in use.
		if flags := u16(40); l.width != 32 || flags&0x80 == 0 || flags&0x0f == i {
			l.tables = append(l.tables, reserved*sector+i*l.tableSize)
		}
	}
	l.fixedRoot = extent{reserved*sector + copies*l.tableSize, u16(17) * fatEntrySize}
	l.data = l.fixedRoot.offset + (l.fixedRoot.length+sector-1)/sector*sector
	l.clusters = (l.size - l.data) / l.clusterSize
	if l.width == 16 && l.clusters <= fat12MaxCount {
		l.width = 12
	}
	// Like Linux, use only the clusters that the table has room for.
	l.clusters = min(l.clusters, l.tableSize*8/l.width-fatFirstCluster, l.badCluster()-fatFirstCluster)
	if l.clusters <= 0 || len(l.tables) == 0 || (l.width == 32) != (l.fixedRoot.length == 0) {
		return fatLayout{}, corrupt("the FAT boot sector describes an impossible volume")
	}
	return l, nil
}

// badCluster is the entry that marks a bad cluster. Those above it end a chain.
func (l fatLayout) badCluster() int64 { return 1<<min(l.width, 28) - 9 }

func (l fatLayout) bootLabel(boot []byte) string {
	const hasLabel = 0x29
	extended := boot[38:]
	if l.width == 32 {
		extended = boot[66:]
	}
	if label := fatLabel(extended[5:16]); extended[0] == hasLabel && label != "NO NAME" {
		return label
	}
	return ""
}

func fatLabel(b []byte) string { return strings.TrimRight(decodeOEM(b), " \x00") }

type fatReader struct {
	*tree
	fatLayout
	pages map[int64]*tablePage
}

// A tablePage is a piece of the allocation table.
type tablePage struct {
	entries []byte
	// claimed marks the clusters that some chain has used.
	claimed []bool
}

func newFATReader(r region, l fatLayout) *fatReader {
	return &fatReader{&tree{volume: r, root: &node{mode: dirMode}, foldCase: true}, l, map[int64]*tablePage{}}
}

func loadFAT(r region, l fatLayout) (*tree, error) {
	r, err := r.limit(l.size)
	if err != nil {
		return nil, err
	}
	fat := newFATReader(r, l)
	// The table's first entry is a media byte, which shows that the boot
	// sector has led to the right place.
	first, err := fat.page(0)
	if err != nil {
		return nil, err
	}
	if first.entries[0] < 0xf0 {
		return nil, corrupt("the allocation table is not where the boot sector says")
	}
	entries, _, err := fat.readRoot()
	if err != nil {
		return nil, err
	}
	return fat.tree, fat.fill(fat.root, entries, 0)
}

// page reads a piece of the table, and checks that its copies agree.
func (fat *fatReader) page(index int64) (*tablePage, error) {
	if p := fat.pages[index]; p != nil {
		return p, nil
	}
	used := ((fat.clusters+fatFirstCluster)*fat.width + 7) / 8
	p := &tablePage{claimed: make([]bool, fatPage*8/fat.width)}
	for i, table := range fat.tables {
		entries, err := fat.volume.read(table+index*fatPage, int(min(fatPage, used-index*fatPage)))
		if err != nil {
			return nil, err
		}
		// The two reserved entries hold flags that some systems set in one copy.
		skip := int64(0)
		if index == 0 {
			skip = fatFirstCluster * fat.width / 8
		}
		if i > 0 && !bytes.Equal(entries[skip:], p.entries[skip:]) {
			return nil, corrupt("the copies of the allocation table differ")
		}
		p.entries = entries
	}
	fat.pages[index] = p
	return p, nil
}

// claim marks a cluster as used, and returns its entry in the table.
func (fat *fatReader) claim(cluster int64) (int64, error) {
	if cluster < fatFirstCluster || cluster >= fat.clusters+fatFirstCluster {
		return 0, corrupt("a file leads to cluster %d, which is free or does not exist", cluster)
	}
	perPage := fatPage * 8 / fat.width
	p, err := fat.page(cluster / perPage)
	if err != nil {
		return 0, err
	}
	i := cluster % perPage
	if p.claimed[i] {
		return 0, corrupt("cluster %d is used twice", cluster)
	}
	p.claimed[i] = true
	entry := p.entries[i*fat.width/8:]
	switch fat.width {
	case 12:
		return int64(le.Uint16(entry)>>(4*(i%2))) & 0xfff, nil
	case 16:
		return int64(le.Uint16(entry)), nil
	}
	return int64(le.Uint32(entry) & 0x0fffffff), nil
}

// chain follows the clusters from first to the end, and returns their extents
// and their total size.
func (fat *fatReader) chain(first int64) (extents []extent, size int64, err error) {
	for cluster := first; size == 0 || cluster <= fat.badCluster(); size += fat.clusterSize {
		offset := fat.data + (cluster-fatFirstCluster)*fat.clusterSize
		if cluster, err = fat.claim(cluster); err != nil {
			return nil, 0, err
		}
		if last := len(extents) - 1; last >= 0 && extents[last].offset+extents[last].length == offset {
			extents[last].length += fat.clusterSize
		} else {
			extents = append(extents, extent{offset, fat.clusterSize})
		}
	}
	return extents, size, nil
}
