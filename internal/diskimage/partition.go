package diskimage

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
)

var le, be = binary.LittleEndian, binary.BigEndian

const (
	mbrSector     = 512
	maxPartitions = 1024
)

type partition struct {
	number int
	region
}

// partitions reads an MBR or a GPT. It returns none if there is neither.
func partitions(disk region) ([]partition, error) {
	entries, err := readMBR(disk, 0)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(entries, func(e mbrEntry) bool { return e.kind == 0xee }) {
		return readGPT(disk)
	}
	var primary, logical []partition
	for i, e := range entries {
		switch {
		case e.unused():
		case e.extended():
			logical, err = readLogical(disk, e.first)
		default:
			primary, err = appendPartition(primary, disk, i+1, e.first, e.count, mbrSector)
		}
		if err != nil {
			return nil, err
		}
	}
	return append(primary, logical...), nil
}

func appendPartition(parts []partition, disk region, number int, first, count, sector uint64) ([]partition, error) {
	sectors := uint64(disk.size) / sector
	if first > sectors || count > sectors-first {
		return nil, corrupt("partition %d ends past the end of the disk", number)
	}
	return append(parts, partition{number, region{disk.image, int64(first * sector), int64(count * sector)}}), nil
}

type mbrEntry struct {
	kind         byte
	first, count uint64
}

func (e mbrEntry) unused() bool   { return e.kind == 0 || e.count == 0 }
func (e mbrEntry) extended() bool { return e.kind == 0x05 || e.kind == 0x0f || e.kind == 0x85 }

// readMBR returns the four entries of the table in a sector, or none if the
// sector holds no table.
func readMBR(disk region, sector uint64) ([]mbrEntry, error) {
	offset := int64(sector * mbrSector)
	if found, err := disk.has(offset+510, "\x55\xaa"); !found {
		return nil, err
	}
	table, err := disk.read(offset+446, 64)
	if err != nil {
		return nil, err
	}
	var entries []mbrEntry
	for b := range slices.Chunk(table, 16) {
		if b[0]&0x7f != 0 { // the boot flag is 0x00 or 0x80
			return nil, nil
		}
		entries = append(entries, mbrEntry{b[4], uint64(le.Uint32(b[8:])), uint64(le.Uint32(b[12:]))})
	}
	return entries, nil
}

// readLogical follows the chain of tables in an extended partition. Each holds
// a partition, counted from itself, and the next table, counted from the first.
func readLogical(disk region, first uint64) ([]partition, error) {
	var parts []partition
	sector := first
	for range maxPartitions {
		entries, err := readMBR(disk, sector)
		if err != nil || entries == nil {
			return parts, err
		}
		if e := entries[0]; !e.unused() {
			if parts, err = appendPartition(parts, disk, 5+len(parts), sector+e.first, e.count, mbrSector); err != nil {
				return nil, err
			}
		}
		if !entries[1].extended() {
			return parts, nil
		}
		sector = first + entries[1].first
	}
	return nil, corrupt("the chain of logical partitions does not end")
}

func readGPT(disk region) ([]partition, error) {
	for _, sector := range []int64{512, 4096} {
		found, err := disk.has(sector, "EFI PART")
		if err != nil {
			return nil, err
		}
		if found {
			return readGPTEntries(disk, sector)
		}
	}
	return nil, corrupt("the MBR announces a GPT, but there is none")
}

func readGPTEntries(disk region, sector int64) ([]partition, error) {
	header, err := disk.read(sector, int(sector))
	if err != nil {
		return nil, err
	}
	length, sum := int64(le.Uint32(header[12:])), le.Uint32(header[16:])
	clear(header[16:20])
	if length < 92 || length > sector || crc32.ChecksumIEEE(header[:length]) != sum {
		return nil, corrupt("the GPT header fails its checksum")
	}
	first, count, size := le.Uint64(header[72:]), le.Uint32(header[80:]), le.Uint32(header[84:])
	if count > maxPartitions || size < 128 || size > 4096 || first > uint64(disk.size/sector) {
		return nil, corrupt("the GPT header describes an impossible table")
	}
	table, err := disk.read(int64(first)*sector, int(count*size))
	if err != nil {
		return nil, err
	}
	if crc32.ChecksumIEEE(table) != le.Uint32(header[88:]) {
		return nil, corrupt("the GPT fails its checksum")
	}
	var parts []partition
	for i := range int(count) {
		entry := table[i*int(size):]
		if allZero(entry[:16]) {
			continue
		}
		first, last := le.Uint64(entry[32:]), le.Uint64(entry[40:])
		if parts, err = appendPartition(parts, disk, i+1, first, last-first+1, uint64(sector)); err != nil {
			return nil, err
		}
	}
	return parts, nil
}

func allZero(b []byte) bool { return !slices.ContainsFunc(b, func(c byte) bool { return c != 0 }) }
