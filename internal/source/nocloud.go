package source

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"netrender/diag"
	"netrender/internal/cloudcfg"
	"netrender/internal/yamlnode"
)

// noCloud gathers NoCloud's seeds. It reads them all: the first to set a key of
// the metadata wins, but the last to have a network config does.
func (m *Machine) noCloud(set *driveSet) finding {
	const serial = "system-serial-number"
	var all seed
	named := all.addParameters(cloudcfg.Cmdline(m.DMI(serial)))
	named = all.addParameters(m.Config.Cmdline) || named
	if _, err := m.Root.ReadFile(dmiDir + dmiFile(serial)); errors.Is(err, fs.ErrPermission) {
		all.warnings.Add(diag.Notef(diag.Pos{}, "only root can read the DMI serial number, which may name a NoCloud seed"))
	}

	seeds := m.Config.StateDir() + "/seed/"
	inFolder, err := m.firstSeed(NoCloud, []string{seeds + "nocloud", seeds + "nocloud-net"}, nil)
	if all.add(inFolder); err != nil {
		return broken(NoCloud, all, err)
	}
	all.from = cmp.Or(m.Config.NoCloud.SeedFrom.Value, all.from)
	inline, err := inlineSeed(m.Config.NoCloud)
	if all.add(inline); err != nil {
		return broken(NoCloud, all, err)
	}

	label := m.Config.NoCloud.Label.Or(noCloudLabel)
	absent := "fs_label turns drives off"
	if label != "" {
		absent = set.absent(label)
		labelled, mislabelled := sortDrives(set, NoCloud, label)
		onDrive, err := m.firstSeed(NoCloud, nil, labelled)
		if all.add(onDrive); err != nil {
			return broken(NoCloud, all, err)
		}
		if len(labelled) > 0 {
			absent = "no complete seed on " + labelled[0].name
		}
		for _, d := range mislabelled {
			all.warnings.Add(wrongLabel(d.name, d.Volume, NoCloud, label))
		}
	}

	switch {
	case all.mode == "disabled":
		return unclaimed(NoCloud, "set aside by dsmode: disabled", all)
	case all.from != "":
		return m.followSeedFrom(all)
	case all.place == "" && !named:
		return unclaimed(NoCloud, "no seed folder, and "+absent, all)
	}
	return all.finding(NoCloud)
}

func (s *seed) add(later seed) {
	s.instanceID, s.mode, s.from = cmp.Or(s.instanceID, later.instanceID), cmp.Or(s.mode, later.mode), cmp.Or(s.from, later.from)
	s.legacy = cmp.Or(s.legacy, later.legacy)
	s.place = cmp.Or(later.place, s.place)
	// An empty file replaces nothing.
	if doc := later.network; s.network == nil || (doc != nil && (len(doc.Data) > 0 || doc.node != nil)) {
		s.network = doc
	}
	s.warnings.Add(later.warnings...)
}

// addParameters reads "ds=nocloud;i=ID;s=URL", and reports whether it is there.
func (s *seed) addParameters(line cloudcfg.Cmdline) bool {
	fields := strings.Split(line.Value("ds"), ";")
	if name := strings.ToLower(fields[0]); name != "nocloud" && name != "nocloud-net" {
		return false
	}
	var given seed
	for _, field := range fields[1:] {
		switch key, value, _ := strings.Cut(field, "="); key {
		case "i", "instance-id":
			given.instanceID = value
		case "s", "seedfrom":
			given.from = value
		case "dsmode":
			given.mode = value
		}
	}
	s.add(given)
	return true
}

// inlineSeed reads a seed that is written out in the system config.
func inlineSeed(c cloudcfg.NoCloud) (seed, error) {
	if c.MetaData == nil || c.UserData == nil {
		return seed{}, nil
	}
	s := seed{place: c.MetaData.Pos.File.Name()}
	if !c.NetworkConfig.IsNull() {
		s.network = inlineFile(c.NetworkConfig, networkConfigFile)
	}
	s.warnings = networkInUserData(inlineFile(c.UserData, userDataFile), networkConfigFile)
	err := s.setMetaData(inlineFile(c.MetaData, metaDataFile))
	return s, err
}

// inlineFile takes a file's text, or the same written as a mapping.
func inlineFile(n *yamlnode.Node, name string) *Document {
	doc := &Document{Name: n.Pos.File.Name() + " (" + name + ")"}
	if n.Is(yamlnode.Scalar) {
		doc.Data = []byte(n.Text)
	} else {
		doc.node = n
	}
	return doc
}

func (m *Machine) followSeedFrom(local seed) finding {
	from := m.expandDMI(local.from)
	if isHTTP(from) {
		return local.pending(from)
	}
	dir := strings.TrimPrefix(from, "file://")
	if !strings.HasPrefix(dir, "/") {
		return broken(NoCloud, local, bad("cannot use seedfrom %s: only absolute paths and file, http and https URLs are supported", redact(from)))
	}
	if strings.Contains(dir, "%s") {
		return local.followed(patternFolder{folderIn(m.Root, "/"), dir})
	}
	return local.followed(folderIn(m.Root, dir))
}

// pending is the finding of a seed that points to a URL.
func (s seed) pending(url string) finding {
	remote := &Remote{Kind: NoCloud, URLs: []string{url}, Policy: DefaultPolicy(), local: s}
	remote.Retries = 10
	f := found(NoCloud, Pending, remote.String())
	f.claims, f.seed, f.instanceID, f.remote, f.warnings = true, s.place, s.instanceID, remote, s.warnings
	return f
}

// followed reads the seed that s points to. That one's network config replaces
// any other, even if it has none.
func (s seed) followed(from store) finding {
	s.warnings = slices.Clip(s.warnings) // other fetches share them
	pointed, err := readNoCloud(from)
	if err == nil && len(pointed.lacks) > 0 {
		err = bad("seedfrom points to %s, which has no %s", pointed.place, strings.Join(pointed.lacks, " and no ")).
			advise("%s", pointed.incomplete().Advice)
	}
	if s.network != nil && pointed.network == nil && err == nil {
		s.warnings.Add(diag.Warnf(diag.Pos{}, "%s is not used: the seed that seedfrom points to replaces it, even with nothing", s.network.Name))
	}
	s.network = nil
	if s.add(pointed); err != nil {
		return broken(NoCloud, s, err)
	}
	return s.finding(NoCloud)
}

// A patternFolder is a seed whose files are named by a pattern with "%s".
type patternFolder struct {
	folder
	pattern string
}

func (p patternFolder) read(name string) ([]byte, error) {
	return p.folder.read(p.fill(name))
}

func (p patternFolder) locate(name string) string {
	return p.folder.locate(p.fill(cmp.Or(name, "%s")))
}

func (p patternFolder) fill(name string) string {
	return strings.TrimPrefix(strings.ReplaceAll(p.pattern, "%s", name), "/")
}
