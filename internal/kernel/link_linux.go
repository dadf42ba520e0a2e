package kernel

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"unsafe"

	"github.com/vishvananda/netlink/nl"
	"golang.org/x/sys/unix"

	"netrender/model"
)

// readLinks decodes the messages itself, since netlink.Link lacks most of a
// bridge's options and all of its ports'.
func readLinks() ([]*Link, error) {
	messages, err := dump("links", func() ([][]byte, error) {
		request := nl.NewNetlinkRequest(unix.RTM_GETLINK, unix.NLM_F_DUMP)
		request.AddData(nl.NewIfInfomsg(unix.AF_UNSPEC))
		return request.Execute(unix.NETLINK_ROUTE, unix.RTM_NEWLINK)
	})
	if err != nil {
		return nil, err
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("opening a socket to ask about NICs: %w", err)
	}
	defer func() { _ = unix.Close(socket) }()

	links := make([]*Link, len(messages))
	for i, message := range messages {
		l := decodeLink(message)
		if l.Kind.Physical() {
			if info, err := unix.IoctlGetEthtoolDrvinfo(socket, l.Name); err == nil {
				l.Driver = unix.ByteSliceToString(info.Driver[:])
			}
			if !l.PermanentMAC.IsValid() {
				l.PermanentMAC = permanentMAC(socket, l.Name)
			}
		}
		links[i] = l
	}
	slices.SortFunc(links, func(a, b *Link) int { return cmp.Compare(a.Index, b.Index) })
	return links, nil
}

func decodeLink(message []byte) *Link {
	header := nl.DeserializeIfInfomsg(message)
	all := parseAttributes(message[header.Len():])
	info := parseAttributes(all[unix.IFLA_LINKINFO])
	l := &Link{
		Index:        int(header.Index),
		Name:         unix.ByteSliceToString(all[unix.IFLA_IFNAME]),
		Kind:         kindOf(unix.ByteSliceToString(info[unix.IFLA_INFO_KIND]), header.Type),
		MAC:          macOf(all[unix.IFLA_ADDRESS]),
		PermanentMAC: macOf(all[unix.IFLA_PERM_ADDRESS]),
		MTU:          uint32(number(all[unix.IFLA_MTU])),
		Up:           header.Flags&unix.IFF_UP != 0,
		Carrier:      header.Flags&unix.IFF_LOWER_UP != 0,
		MasterIndex:  int(number(all[unix.IFLA_MASTER])),
	}
	if _, elsewhere := all[unix.IFLA_LINK_NETNSID]; l.Kind == model.KindVLAN && !elsewhere {
		l.ParentIndex = int(number(all[unix.IFLA_LINK]))
	}
	for _, name := range attributeValues(all[unix.IFLA_PROP_LIST]) {
		l.AltNames = append(l.AltNames, unix.ByteSliceToString(name))
	}
	// The sysctls of IPv6 come as an array of 32-bit numbers, with the MTU third.
	inet6 := parseAttributes(parseAttributes(all[unix.IFLA_AF_SPEC])[unix.AF_INET6])
	if conf := inet6[unix.IFLA_INET6_CONF]; len(conf) >= 12 {
		l.IPv6MTU = uint32(number(conf[8:12]))
	}

	l.Options = decodeOptions(optionsOf(l.Kind), parseAttributes(info[unix.IFLA_INFO_DATA]))
	masterKind := model.Kind(unix.ByteSliceToString(info[unix.IFLA_INFO_SLAVE_KIND]))
	port := parseAttributes(info[unix.IFLA_INFO_SLAVE_DATA])
	l.PortOptions = decodeOptions(portOptionsOf(masterKind), port)
	if masterKind == model.KindBond && !l.PermanentMAC.IsValid() {
		l.PermanentMAC = macOf(port[unix.IFLA_BOND_SLAVE_PERM_HWADDR])
	}
	return l
}

func kindOf(kind string, hardware uint16) model.Kind {
	switch {
	case hardware == unix.ARPHRD_LOOPBACK:
		return model.KindLoopback
	case hardware == unix.ARPHRD_INFINIBAND && (kind == "" || kind == "ipoib"):
		return model.KindInfiniBand
	case kind == "" || kind == "veth" || kind == "dsa":
		return model.KindEthernet
	}
	return model.Kind(kind)
}

// attributes are the values in a netlink message, by type.
type attributes map[uint16][]byte

func parseAttributes(data []byte) attributes {
	list, _ := nl.ParseRouteAttr(data)
	all := make(attributes, len(list))
	for _, a := range list {
		all[a.Attr.Type&nl.NLA_TYPE_MASK] = a.Value
	}
	return all
}

// attributeValues returns the elements of a nested list.
func attributeValues(data []byte) [][]byte {
	list, _ := nl.ParseRouteAttr(data)
	values := make([][]byte, len(list))
	for i, a := range list {
		values[i] = a.Value
	}
	return values
}

func number(value []byte) uint64 {
	switch len(value) {
	case 1:
		return uint64(value[0])
	case 2:
		return uint64(binary.NativeEndian.Uint16(value))
	case 4:
		return uint64(binary.NativeEndian.Uint32(value))
	}
	return 0
}

func macOf(raw []byte) model.MAC {
	if !slices.ContainsFunc(raw, func(b byte) bool { return b != 0 }) {
		return model.MAC{}
	}
	return model.MACFromSlice(raw)
}

// permanentMAC asks ethtool, for kernels before 5.6, whose netlink does not tell.
func permanentMAC(socket int, name string) model.MAC {
	answer := struct {
		command, size uint32
		data          [32]byte
	}{command: unix.ETHTOOL_GPERMADDR, size: 32}
	request := struct {
		name [unix.IFNAMSIZ]byte
		data unsafe.Pointer
		_    [24]byte
	}{data: unsafe.Pointer(&answer)}
	copy(request.name[:], name)
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(socket), unix.SIOCETHTOOL, uintptr(unsafe.Pointer(&request))); errno != 0 {
		return model.MAC{}
	}
	return macOf(answer.data[:min(answer.size, 32)])
}
