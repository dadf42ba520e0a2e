package diskimage_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"netrender/internal/diskimage"
	"netrender/internal/diskimage/imagetest"
	"netrender/internal/rootfs/roottest"
)

// table returns an MBR's sector. An entry is a type, a start and a length.
func table(entries ...[3]uint32) []byte {
	sector := make([]byte, 512)
	for i, e := range entries {
		b := sector[446+16*i:]
		b[4] = byte(e[0])
		binary.LittleEndian.PutUint32(b[8:], e[1])
		binary.LittleEndian.PutUint32(b[12:], e[2])
	}
	copy(sector[510:], "\x55\xaa")
	return sector
}

func TestMBRWithLogicalPartitions(t *testing.T) {
	fat := imagetest.NoCloudFAT12.Bytes(t)
	n := uint32(len(fat) / 512)
	blank := make([]byte, 512)
	disk := slices.Concat(
		table([3]uint32{0x83, 1, 1}, [3]uint32{0x05, 2, n + 3}), blank,
		table([3]uint32{0x83, 1, 1}, [3]uint32{0x05, 2, n + 1}), blank,
		table([3]uint32{0x01, 1, n}), fat)
	volumes := scan(t, disk)
	if len(volumes) != 3 || volumes[0].Format != diskimage.Unknown || volumes[1].Partition != 5 || volumes[2].Partition != 6 {
		t.Fatalf("got %+v", volumes)
	}
	check(t, volumes[2], "CIDATA", imagetest.NoCloud())

	loop := slices.Concat(table([3]uint32{0x05, 1, 1}), table([3]uint32{}, [3]uint32{0x05, 0, 1}))
	for name, bad := range map[string][]byte{"cut": disk[:len(disk)-1], "loop": loop, "no GPT": table([3]uint32{0xee, 1, 1})} {
		if _, err := diskimage.Scan(bytes.NewReader(bad), int64(len(bad))); !errors.Is(err, diskimage.ErrCorrupt) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestMBRFromMtools(t *testing.T) {
	dir := roottest.Dir(t, roottest.Files{"disk": string(make([]byte, 4<<20))})
	disk, config := filepath.Join(dir, "disk"), filepath.Join(dir, "mtoolsrc")
	if err := os.WriteFile(config, []byte(`drive p: file="`+disk+`" partition=1`+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("MTOOLSRC", config)
	imagetest.Run(t, "mpartition", "-I", "p:")
	imagetest.Run(t, "mpartition", "-c", "-b", "2048", "-l", "4096", "p:")
	imagetest.Run(t, "mformat", "-T", "4096", "-h", "2", "-s", "8", "-v", "CIDATA", "-i", disk+"@@1M", "::")
	imagetest.CopyIn(t, disk+"@@1M", imagetest.NoCloud())
	v := scan(t, slurp(t, disk))[0]
	if v.Partition != 1 {
		t.Errorf("partition is %d", v.Partition)
	}
	checkFS(t, v, "CIDATA", imagetest.NoCloud())
}

func TestGPTFromXorriso(t *testing.T) {
	fat := imagetest.FAT(t, 12, "CIDATA", imagetest.NoCloud())
	disk := slurp(t, imagetest.ISO(t, "xorrisofs", "x", roottest.Files{"a": "b"}, "-append_partition", "2", "0x0c", fat, "-appended_part_as_gpt"))
	clear(disk[16*2048 : 17*2048]) // without this descriptor, only the GPT is left
	volumes := scan(t, disk)
	i := slices.IndexFunc(volumes, diskimage.Volume.Readable)
	if i < 0 || volumes[i].Partition != 2 {
		t.Fatalf("got %+v", volumes)
	}
	checkFS(t, volumes[i], "CIDATA", imagetest.NoCloud())

	for name, at := range map[string]int{"header": 512 + 72, "entry": 1024 + 128 + 32} {
		bad := slices.Clone(disk)
		bad[at]++
		if _, err := diskimage.Scan(bytes.NewReader(bad), int64(len(bad))); !errors.Is(err, diskimage.ErrCorrupt) {
			t.Errorf("damaged %s: got %v", name, err)
		}
	}
}
