package guest

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"

	"netrender/internal/lab/image"
)

// The most NICs and extra disks that a guest can have.
const (
	MaxNICs  = 10
	MaxDisks = 6
)

// The first PCI slot of each sort of device. The kernel numbers NICs in slot
// order, so those under test come before the upstream's.
const (
	nicSlot      = 6
	upstreamSlot = nicSlot + MaxNICs
	diskSlot     = upstreamSlot + MaxNICs
)

// A NIC is a virtio network card. The guest's n-th NIC, counting from 0, is
// wired to the interface "up<n>" in the upstream namespace.
type NIC struct {
	// MAC is the permanent address, with colons.
	MAC string `yaml:"mac"`
	// Name, if set, is the NIC's predictable name, such as "ens3", which udev
	// gives it unless a rule or .link file says otherwise. Without one the
	// n-th NIC keeps the kernel's name, "eth<n>".
	Name string `yaml:"name"`
}

// A Machine is the hardware that a guest boots on.
type Machine struct {
	NICs []NIC
	// Disks are the host's paths of raw images, such as ISO files. The guest
	// sees them read-only, as /dev/vdb, /dev/vdc and so on.
	Disks []string
	// SMBIOS holds values for QEMU's -smbios option, such as
	// "type=1,product=OpenStack Nova,uuid=...".
	SMBIOS []string
	// KernelArgs are added to the kernel's command line.
	KernelArgs string
}

// Check returns an error if the guest cannot have this hardware.
func (m Machine) Check() error {
	if len(m.NICs) > MaxNICs {
		return fmt.Errorf("the lab's guest has room for %d NICs, not %d", MaxNICs, len(m.NICs))
	}
	if len(m.Disks) > MaxDisks {
		return fmt.Errorf("the lab's guest has room for %d extra disks, not %d", MaxDisks, len(m.Disks))
	}
	for n, nic := range m.NICs {
		if err := nic.check(n); err != nil {
			return err
		}
	}
	return nil
}

// kernelArgs suit an emulated CPU that may stall for seconds on a busy host.
// Without address randomisation, QEMU reuses its translation of a library from
// one process to the next.
const kernelArgs = "console=ttyS0 quiet panic=-1 norandmaps nokaslr mitigations=off init_on_alloc=0 " +
	"no_timer_check tsc=reliable nosoftlockup rcupdate.rcu_cpu_stall_suppress=1 cryptomgr.notests " +
	"audit=0 apparmor=0 systemd.service_watchdogs=0 systemd.show_status=0"

// args returns QEMU's arguments, less those that name files of one run.
func (m Machine) args(img *image.Image) []string {
	args := []string{
		"-nodefaults", "-no-user-config", "-display", "none", "-no-reboot",
		"-machine", "pc", "-accel", Accelerator(), "-m", "512",
		"-kernel", img.Kernel, "-initrd", img.Initrd, "-append", strings.TrimSpace(kernelArgs + " " + m.KernelArgs),
		"-device", "virtio-serial-pci,addr=2,max_ports=2", "-device", "virtserialport,chardev=agent,nr=1",
		"-device", "virtio-blk-pci,addr=3,drive=root", "-device", "virtio-rng-pci,addr=4",
	}
	// A wire is a hub with two ports. No network back end leads out of QEMU.
	for n := range MaxNICs {
		far := nicDevice(fmt.Sprintf("up%d", n), upstreamSlot+n, fmt.Sprintf("%s%d", upstreamMACPrefix, n))
		args = append(args,
			"-netdev", fmt.Sprintf("hubport,id=wire-nic%d,hubid=%d", n, n),
			"-netdev", fmt.Sprintf("hubport,id=wire-up%d,hubid=%d", n, n),
			"-device", far)
	}
	for n, nic := range m.NICs {
		args = append(args, "-device", nic.device(n))
	}
	for n, path := range m.Disks {
		args = append(args, "-blockdev", diskNode(n, path), "-device", diskDevice(n))
	}
	for _, table := range m.SMBIOS {
		args = append(args, "-smbios", table)
	}
	return args
}

// upstreamMACPrefix is how the guest tells the far end of a wire.
const upstreamMACPrefix = "02:6c:61:62:ff:0"

// nicDevice gives a speed and duplex, without which 802.3ad does not start.
func nicDevice(id string, slot int, mac string) string {
	return fmt.Sprintf("virtio-net-pci,id=%s,netdev=wire-%s,addr=%x,mac=%s,speed=1000,duplex=full,romfile=", id, id, slot, mac)
}

func (c NIC) device(n int) string { return nicDevice(fmt.Sprintf("nic%d", n), nicSlot+n, c.MAC) }

func (c NIC) check(n int) error {
	switch {
	case !regexp.MustCompile(`^[0-9a-f][02468ace](:[0-9a-f]{2}){5}$`).MatchString(c.MAC):
		return fmt.Errorf("a NIC of the lab's guest cannot have the MAC %q: it needs a unicast Ethernet address", c.MAC)
	case strings.HasPrefix(c.MAC, upstreamMACPrefix):
		return fmt.Errorf("the MAC %s is reserved for the lab's upstream network", c.MAC)
	case !regexp.MustCompile(`^[\w.-]{0,15}$`).MatchString(c.Name):
		return fmt.Errorf("a NIC of the lab's guest cannot have the name %q", c.Name)
	case regexp.MustCompile(`^eth\d+$`).MatchString(c.Name) && c.Name != KernelName(n):
		return fmt.Errorf("the NIC at index %d cannot start as %s: the kernel calls it %s", n, c.Name, KernelName(n))
	}
	return nil
}

// KernelName returns what the kernel calls the n-th NIC.
func KernelName(n int) string { return fmt.Sprintf("eth%d", n) }

// SlotName returns the name that udev works out from the n-th NIC's PCI slot.
// A rule that runs udev's net_id for itself finds this one, not [NIC.Name].
func SlotName(n int) string { return fmt.Sprintf("ens%d", nicSlot+n) }

// nameRules returns the udev rules that stand in for the firmware's names.
func nameRules(nics []NIC) File {
	rules := "# The names that the firmware suggests.\n"
	for n, nic := range nics {
		if nic.Name != "" && nic.Name != KernelName(n) {
			source := cmp.Or(map[string]string{"eno": "ONBOARD", "enp": "PATH"}[nic.Name[:min(len(nic.Name), 3)]], "SLOT")
			rules += fmt.Sprintf("SUBSYSTEM==\"net\", KERNELS==\"0000:00:%02x.0\", ENV{ID_NET_NAME_%s}=\"%s\"\n", nicSlot+n, source, nic.Name)
		}
	}
	return File{Path: "etc/udev/rules.d/77-lab-nics.rules", Data: []byte(rules)}
}

func diskNode(n int, path string) string {
	return fmt.Sprintf("driver=file,node-name=disk%d,read-only=on,filename=%s", n, escapeOption(path))
}

func diskDevice(n int) string {
	return fmt.Sprintf("virtio-blk-pci,id=drive%d,drive=disk%d,addr=%x", n, n, diskSlot+n)
}

// escapeOption doubles commas, which otherwise end the value of a QEMU option.
func escapeOption(value string) string { return strings.ReplaceAll(value, ",", ",,") }

// Accelerator returns "kvm" where it can work, and otherwise "tcg", which is
// QEMU's software emulation. $NETRENDER_LAB_ACCEL overrides the choice.
func Accelerator() string {
	if accel := os.Getenv("NETRENDER_LAB_ACCEL"); accel != "" {
		return accel
	}
	// Some sandboxes have /dev/kvm on a CPU that offers no virtualisation.
	cpu, _ := os.ReadFile("/proc/cpuinfo")
	if runtime.GOARCH != "amd64" || !regexp.MustCompile(`(?m)^flags\b.* (vmx|svm)\b`).Match(cpu) {
		return "tcg"
	}
	device, err := os.OpenFile("/dev/kvm", os.O_RDWR, 0)
	if err != nil {
		return "tcg"
	}
	_ = device.Close()
	return "kvm"
}
