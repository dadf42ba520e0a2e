package source

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"

	"netrender/internal/diskimage"
	"netrender/internal/rootfs"
	"netrender/internal/rootfs/sysfs"
)

const (
	noCloudLabel     = "cidata"
	configDriveLabel = "config-2"
)

func usualLabel(kind Kind) string {
	if kind == NoCloud {
		return noCloudLabel
	}
	return configDriveLabel
}

// A drive is a volume that may hold a seed.
type drive struct {
	diskimage.Volume
	name        string
	isPartition bool
	open        func() (folder, error)
}

func newDrive(name string, v diskimage.Volume) *drive {
	if v.Partition > 0 {
		name = fmt.Sprintf("%s (partition %d)", name, v.Partition)
	}
	return &drive{v, name, v.Partition > 0, sync.OnceValues(func() (folder, error) {
		fsys, err := v.Open()
		if err != nil {
			return folder{}, readError(name, err)
		}
		top := folder{fsys, ".", name, ":"}
		if top.layout() == "" {
			err = shortNames(top)
		}
		return top, err
	})}
}

// A driveSet is a machine's ISO 9660 and FAT volumes at one moment.
type driveSet struct {
	// drives are in reverse order of name, as cloud-init tries them.
	drives []*drive
	// denied counts the devices that this user may not read.
	denied int
	files  []*os.File
}

// scanDrives reads each device's label itself, so it need not wait for udev.
// udev's links add the label of a device that cannot be read.
func scanDrives(root *rootfs.Root) *driveSet {
	labels := map[string]string{}
	for _, dir := range root.Match("/sys/class/block/*") {
		// A floppy drive with no disk takes seconds to say so.
		if name := path.Base(dir); sysfs.Value(root, dir+"/size") != "0" && !strings.HasPrefix(name, "fd") {
			labels["dev/"+strings.ReplaceAll(name, "!", "/")] = ""
		}
	}
	for _, link := range root.Match("/dev/disk/by-label/*") {
		// A device node that /sys does not list belongs to an image, and its
		// number would lead to a disk of the machine that is looking at it.
		device, err := root.Resolve(link)
		if _, listed := labels[device]; err == nil && (listed || root.IsFile(device)) {
			labels[device] = path.Base(link)
		}
	}
	set := &driveSet{}
	for _, device := range slices.Backward(slices.Sorted(maps.Keys(labels))) {
		set.add(root, device, labels[device])
	}
	return set
}

func (set *driveSet) add(root *rootfs.Root, device, knownLabel string) {
	name := root.Path(device)
	volumes, isBlock, err := set.scan(root, device)
	if errors.Is(err, fs.ErrPermission) {
		set.denied++
	}
	if err != nil && knownLabel != "" {
		set.drives = append(set.drives, &drive{diskimage.Volume{Label: knownLabel}, name, true, func() (folder, error) {
			return folder{}, readError(name, err)
		}})
	}
	for _, v := range volumes {
		// The kernel lists a real disk's partitions as devices of their own.
		if v.Readable() && (v.Partition == 0 || !isBlock) {
			d := newDrive(name, v)
			d.isPartition = d.isPartition || root.Exists("/sys/class/block/"+path.Base(device)+"/partition")
			set.drives = append(set.drives, d)
		}
	}
}

// scan also takes a regular file, which stands for a device in a fake root.
func (set *driveSet) scan(root *rootfs.Root, device string) (volumes []diskimage.Volume, isBlock bool, err error) {
	info, err := root.Stat(device)
	if err != nil || (!isBlockDevice(info) && !info.Mode().IsRegular()) {
		return nil, false, err
	}
	resolved, err := root.Resolve(device)
	if err != nil {
		return nil, false, err
	}
	// Without O_NONBLOCK, opening a CD drive closes its tray and waits for a disc.
	file, err := root.OS().OpenFile(resolved, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, false, err
	}
	set.files = append(set.files, file)
	volumes, err = scanFile(file)
	return volumes, isBlockDevice(info), err
}

func (set *driveSet) close() {
	for _, file := range set.files {
		_ = file.Close() // only read
	}
}

// absent says that there is no drive with a label, as far as can be seen.
func (set *driveSet) absent(label string) string {
	if set.denied > 0 {
		return "no " + label + " drive that this user can see"
	}
	return "no drive labelled " + label
}
