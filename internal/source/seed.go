package source

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"netrender/diag"
	"netrender/internal/yamlnode"
)

const (
	metaDataFile      = "meta-data"
	userDataFile      = "user-data"
	networkConfigFile = "network-config"

	openStackDir     = "openstack"
	networkDataFile  = "network_data.json"
	version1MetaData = "meta.js"

	kindENI = "eni"
)

// A seed is what a datasource's files say about the network.
type seed struct {
	place   string
	network *Document
	// legacy is ENI text, which counts only if there is no other config.
	legacy *Document
	// mode is dsmode, and from is NoCloud's seedfrom.
	instanceID, mode, from string
	// lacks names the things without which cloud-init passes the seed by.
	lacks    []string
	warnings diag.List
}

// finding returns the seed as the answer of a datasource.
func (s seed) finding(kind Kind) finding {
	wanted := networkDataFile
	if kind == NoCloud {
		wanted, s.instanceID = networkConfigFile, cmp.Or(s.instanceID, "nocloud")
	}
	f := found(kind, Empty, "no "+wanted+" in "+cmp.Or(s.place, "any seed"))
	f.claims, f.seed, f.instanceID, f.warnings = true, s.place, s.instanceID, s.warnings
	if s.network != nil {
		f = f.offering(s.network)
	}
	if f.Outcome == Empty && s.legacy != nil {
		f = f.offering(s.legacy)
	}
	return f
}

// incomplete returns the warning for a seed that lacks something.
func (s seed) incomplete() diag.Diagnostic {
	d := diag.Warnf(diag.Pos{}, "cloud-init ignores %s: it has no %s", s.place, strings.Join(s.lacks, " and no "))
	if slices.Contains(s.lacks, userDataFile) || slices.Contains(s.lacks, metaDataFile) {
		return d.Advise("a NoCloud seed needs both meta-data and user-data, even if they are empty")
	}
	return d.Advise(`a config drive needs openstack/latest/meta_data.json, with a "uuid"`)
}

// readSeed reads the layout of a datasource.
func readSeed(kind Kind, from store) (seed, error) {
	if kind == NoCloud {
		return readNoCloud(from)
	}
	s, err := readOpenStack(from, pickVersion(from.list(openStackDir)), true)
	if f, ok := from.(folder); ok && err == nil && len(s.lacks) > 0 && f.has(version1MetaData) {
		return readVersion1(from)
	}
	return s, err
}

func readNoCloud(from store) (seed, error) {
	s := seed{place: from.locate("")}
	meta, err := readOptional(from, metaDataFile)
	if err != nil {
		return s, err
	}
	if meta == nil {
		s.lacks = append(s.lacks, metaDataFile)
	} else if err := s.setMetaData(meta); err != nil {
		return s, err
	}
	if s.network, err = readOptional(from, networkConfigFile); err != nil {
		return s, err
	}
	// User data that cannot be read is no reason to go without a network.
	if user, err := readOptional(from, userDataFile); user != nil {
		s.warnings.Add(networkInUserData(user, networkConfigFile)...)
	} else if err == nil {
		s.lacks = append(s.lacks, userDataFile)
	}
	if f, ok := from.(folder); ok && s.network == nil {
		s.warnings.Add(misnamedConfig(f)...)
	}
	return s, nil
}

func (s *seed) setMetaData(doc *Document) error {
	meta, err := doc.mapping()
	s.instanceID, s.mode, s.from = meta.Get("instance-id").String(), meta.Get("dsmode").String(), meta.Get("seedfrom").String()
	if text := meta.Get("network-interfaces").String(); text != "" {
		s.legacy = &Document{Name: doc.Name + " (network-interfaces)", Data: []byte(text), kind: kindENI}
	}
	return err
}

// pickVersion returns the newest version of OpenStack's metadata that both
// sides know. It is not "latest", whose format may change, unless it must be.
func pickVersion(offered []string) string {
	for _, version := range []string{
		"2018-08-27", "2017-02-22", "2016-10-06", "2016-06-30", "2015-10-15", "2013-10-17", "2013-04-04", "2012-08-10",
	} {
		if slices.Contains(offered, version) {
			return version
		}
	}
	return "latest"
}

// readOpenStack reads a config drive or a metadata service. Looking for
// mistakes costs more reads, which a slow service makes a boot wait for.
func readOpenStack(from store, version string, findMistakes bool) (seed, error) {
	s, dir := seed{place: from.locate("")}, path.Join(openStackDir, version)
	meta, err := readMapping(from, dir+"/meta_data.json")
	if err != nil {
		return s, err
	}
	s.instanceID, s.mode = meta.Get("uuid").String(), meta.Get("meta", "dsmode").String()
	if meta == nil {
		s.lacks = []string{dir + "/meta_data.json"}
	} else if s.instanceID == "" {
		s.lacks = []string{`"uuid" in ` + dir + "/meta_data.json"}
	}
	if s.network, err = readOptional(from, dir+"/"+networkDataFile); err != nil {
		return s, err
	}
	if s.network != nil {
		s.network.kind = networkDataFile
	} else if pointer := meta.Get("network_config", "content_path"); !pointer.IsNull() {
		if s.legacy, err = readContent(from, pointer); err != nil {
			return s, err
		}
	}
	if findMistakes {
		s.warnings = openStackMistakes(from, version, s.network == nil)
	}
	return s, nil
}

// readMapping returns nil for a file that is not there.
func readMapping(from store, name string) (*yamlnode.Node, error) {
	doc, err := readOptional(from, name)
	if doc == nil {
		return nil, err
	}
	return doc.mapping()
}

// readContent reads the ENI text that meta_data.json points to, as Proxmox's does.
func readContent(from store, pointer *yamlnode.Node) (*Document, error) {
	name := openStackDir + path.Clean("/"+pointer.String())
	doc, err := readOptional(from, name)
	if err != nil {
		return nil, err
	}
	if doc == nil {
		return nil, &Error{Diagnostic: diag.Errorf(pointer.Pos, "network_config points to %s, which is not there", from.locate(name))}
	}
	doc.kind = kindENI
	return doc, nil
}

// readVersion1 reads the layout that config drives had before 2012.
func readVersion1(from store) (seed, error) {
	s := seed{place: from.locate("")}
	meta, err := readMapping(from, version1MetaData)
	if err != nil {
		return s, err
	}
	s.instanceID = cmp.Or(meta.Get("instance-id").String(), "iid-dsconfigdrive")
	if s.legacy, err = readOptional(from, "etc/network/interfaces"); s.legacy != nil {
		s.legacy.kind = kindENI
	}
	return s, err
}
