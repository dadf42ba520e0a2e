package diskimage

// signatures are the formats that are recognised only so that an error can
// say what was given. Containers come first, since they hold the others.
var signatures = [...]struct {
	format    Format
	offset    int64
	magic     string
	container bool
}{
	{"qcow2", 0, "QFI\xfb", true},
	{"vmdk", 0, "KDMV", true},
	{"vhdx", 0, "vhdxfile", true},
	{"vpc", 0, "conectix", true},
	{"vdi", 0x40, "\x7f\x10\xda\xbe", true},
	{"xfs", 0, "XFSB\x00", false},
	{"squashfs", 0, "hsqs", false},
	{"crypto_LUKS", 0, "LUKS\xba\xbe", false},
	{"LVM2_member", 512, "LABELONE\x01\x00", false},
	{"btrfs", 0x10040, "_BHRfS_M", false},
}

// Container reports whether f wraps a disk, as a hypervisor's formats do.
func (f Format) Container() bool {
	for _, s := range signatures {
		if s.format == f {
			return s.container
		}
	}
	return false
}

func probeSignature(r region) (Volume, error) {
	for _, s := range signatures {
		if found, err := r.has(s.offset, s.magic); err != nil || found {
			return Volume{Format: s.format}, err
		}
	}
	return probeExt(r)
}

// probeExt recognises ext2, ext3 and ext4. Their magic is only two bytes, which
// a FAT or UTF-8 text could hold by chance, so the block size must fit too.
func probeExt(r region) (Volume, error) {
	const superblock, logBlockSize, magic = 1024, 24, 56
	if !r.holds(superblock, magic+2) {
		return Volume{}, nil
	}
	b, err := r.read(superblock, magic+2)
	if err != nil || le.Uint16(b[magic:]) != 0xef53 || le.Uint32(b[logBlockSize:]) > 6 {
		return Volume{}, err
	}
	return Volume{Format: "ext4"}, nil
}
