package read

import (
	"slices"
	"strconv"

	"netrender/diag"
	"netrender/model"
)

// Name gives a link that has no ID yet a name, which is also its ID.
func (r *Reader) Name(link *model.Link, name string, pos diag.Pos) {
	link.Name = model.At(name, pos)
	r.setID(link, name)
}

// FreeID returns the first of stem+n, stem+(n+1) and so on that is no link's
// ID, with its number.
func (r *Reader) FreeID(stem string, n int) (string, int) {
	for r.byID[stem+strconv.Itoa(n)] != nil {
		n++
	}
	return stem + strconv.Itoa(n), n
}

// NameNICs gives each link that has no name that of the machine's NIC with its
// MAC. The rest get only an ID, so they are matched and need not be renamed:
// eth0 for a lone NIC, else nic0, nic1 and so on.
func (r *Reader) NameNICs(links []*model.Link, machine []model.NIC) {
	known := byMAC(machine)
	for _, link := range links {
		nic, ok := known[link.Match.MAC.Value]
		if ok && nic.MAC.IsInfiniBand() {
			link.Kind, link.Match.MAC.Value = model.KindInfiniBand, nic.MAC
		}
		if ok && !link.Name.Set {
			r.Name(link, nic.Name, link.Match.MAC.Pos)
		}
	}
	stem, next := "nic", 0
	if len(links) == 1 {
		stem = "eth"
	}
	for i, link := range links {
		if link.Name.Set {
			continue
		}
		var id string
		id, next = r.FreeID(stem, max(i, next))
		r.setID(link, id)
		if !link.Match.MAC.Set {
			// Its MAC was bad, and it is not to be reported as nameless too.
			link.Name = model.At(id, link.Pos)
		}
	}
}

// byMAC indexes NICs by their address. Neutron knows an InfiniBand port by six
// bytes: the first three and the last three of its GUID.
func byMAC(nics []model.NIC) map[model.MAC]model.NIC {
	known := map[model.MAC]model.NIC{}
	for _, nic := range slices.Backward(nics) {
		if raw := nic.MAC.AsSlice(); nic.MAC.IsInfiniBand() {
			known[model.MACFromSlice(slices.Concat(raw[12:15], raw[17:]))] = nic
		}
		if nic.MAC.IsValid() {
			known[nic.MAC] = nic
		}
	}
	return known
}
