// Package netplan renders a config as netplan's YAML.
package netplan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"netrender/diag"
	"netrender/internal/plan"
	"netrender/internal/syntax"
	"netrender/model"
	"netrender/render"
)

const (
	path = "etc/netplan/50-cloud-init.yaml"
	// patchPorts is the section of the links that the machine's "openvswitch"
	// key defines, and that have no definition of their own.
	patchPorts = "openvswitch"
)

// Render returns /etc/netplan/50-cloud-init.yaml. It is a [render.Renderer].
//
// The keys and devices that only netplan knows are written back as they were
// read. The file can hold secrets, so only its owner may read it.
func Render(cfg *model.Config, opts render.Options) render.Result {
	return plan.Render(cfg, opts, plan.Format{Backend: render.Netplan, Write: write})
}

func write(p *plan.Plan) {
	var file syntax.YAML
	network := file.Add("network")
	network.Set("version", "2")
	addKeys(network, p.Config.Netplan)

	ids := definitionIDs(p)
	for _, l := range p.Links {
		if l.NetplanSection == patchPorts {
			continue
		}
		d := device{Link: l, plan: p, ids: ids, networkManager: usesNetworkManager(p.Config, l)}
		d.write(network.Map(section(l)))
	}
	p.LoseHomelessDNS()
	p.NoteRenameClashes()
	noteRivalDefaults(p)
	p.AddFile(path, 0o600, &file)
}

func section(l *plan.Link) string {
	switch l.Kind {
	case model.KindBond, model.KindBridge, model.KindVLAN:
		return string(l.Kind) + "s"
	case model.KindNetplan:
		return l.NetplanSection
	}
	return "ethernets"
}

// definitionIDs returns the key that each link is defined under. Without a
// match, netplan takes the key for the link's name. With one it is a label,
// which has to be unique.
func definitionIDs(p *plan.Plan) map[*plan.Link]string {
	ids := make(map[*plan.Link]string, len(p.Links))
	// Within a section, this key chooses the daemon.
	taken := map[string]bool{"renderer": true}
	for _, l := range p.Links {
		if !l.Match.IsZero() {
			continue
		}
		if taken[l.Device] {
			p.Diagnostics.Add(diag.Errorf(l.Pos, "netplan cannot define a link named %q", l.Device).Advise("give the link another name"))
		}
		ids[l], taken[l.Device] = l.Device, true
	}
	for _, l := range p.Links {
		if l.Match.IsZero() {
			continue
		}
		id := l.ID
		for n := 2; taken[id]; n++ {
			id = l.ID + "-" + strconv.Itoa(n)
		}
		ids[l], taken[id] = id, true
	}
	return ids
}

// usesNetworkManager reports whether the input has netplan configure l through
// NetworkManager, rather than through its default, systemd-networkd.
func usesNetworkManager(cfg *model.Config, l *plan.Link) bool {
	for _, n := range slices.Concat(l.Netplan, cfg.Netplan) {
		if n.Key == "renderer" {
			return n.Text == "NetworkManager"
		}
	}
	return false
}

// addKeys writes opaque entries into a mapping, merging those that are there
// already. They are sorted, so that the input's order does not reach the file.
func addKeys(y *syntax.YAML, nodes []model.Node) {
	for _, n := range slices.SortedStableFunc(slices.Values(nodes), func(a, b model.Node) int { return cmp.Compare(a.Key, b.Key) }) {
		addNode(y, n)
	}
}

func addNode(y *syntax.YAML, n model.Node) {
	switch n.Shape {
	case model.List:
		list := y.List(n.Key).Keep()
		for _, element := range n.Children {
			addNode(list, element)
		}
	case model.Mapping:
		addKeys(y.Map(n.Key).Keep(), n.Children)
	default:
		y.Set(n.Key, n.Text)
	}
}

// set writes a setting unless it is unset.
func set[T comparable](y *syntax.YAML, key string, o model.Opt[T]) {
	if !o.Set {
		return
	}
	if text, isText := any(o.Value).(string); isText {
		y.SetText(key, text)
		return
	}
	y.Set(key, fmt.Sprint(o.Value))
}
