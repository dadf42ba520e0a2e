package source

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"netrender/diag"
	"netrender/internal/cloudcfg"
)

// datasources returns a finding for each datasource, in the order of the list.
// The first to claim the machine is its datasource, even with no network config.
func (m *Machine) datasources() []finding {
	drives := scanDrives(m.Root)
	defer drives.close()
	listed, others, listName := m.datasourceList()
	var findings []finding
	var claimant Kind
	for _, kind := range listed {
		var f finding
		switch kind {
		case NoCloud:
			f = m.noCloud(drives)
		case ConfigDrive:
			f = m.configDrive(drives)
		default:
			f = m.openStack()
		}
		if f.claims && claimant != "" {
			f = found(kind, Outranked, cmp.Or(f.seed, f.Detail)+"; "+claimant.Title()+" comes first")
		}
		if f.claims {
			claimant = kind
		}
		findings = append(findings, f)
	}
	for _, kind := range readableDatasources() {
		if !slices.Contains(listed, kind) {
			findings = append(findings, found(kind, Skipped, "not in "+listName))
		}
	}
	if claimant == "" && (len(others) > 0 || listName == "") {
		findings = append(findings, otherDatasources(others, len(listed) == 0, listName))
	}
	return findings
}

func readableDatasources() []Kind { return []Kind{NoCloud, ConfigDrive, OpenStack} }

// forcedDatasource returns the name in the command line's ds=, or "".
func (m *Machine) forcedDatasource() string {
	c := m.Config.Cmdline
	name, _, _ := strings.Cut(cmp.Or(c.Value("ds"), c.Value("ci.ds"), c.Value("ci.datasource")), ";")
	return name
}

// datasourceList returns the datasources to try, those that netrender cannot,
// and where the list is set. That is "" for cloud-init's own list of them all.
func (m *Machine) datasourceList() (listed []Kind, others []string, listName string) {
	names := m.Config.Datasources.Value
	switch forced := m.forcedDatasource(); {
	case forced != "":
		names, listName = []string{forced}, "ds= on the "+cloudcfg.CmdlineName
	case m.Config.Datasources.Set:
		listName = "the datasource_list of " + m.Config.Datasources.File()
	default:
		return readableDatasources(), nil, ""
	}
	for _, name := range names {
		i := slices.IndexFunc(readableDatasources(), func(k Kind) bool {
			return strings.EqualFold(k.Title(), strings.TrimSuffix(name, "-net"))
		})
		if i < 0 && !strings.EqualFold(name, "None") {
			others = append(others, name)
		} else if i >= 0 && !slices.Contains(listed, readableDatasources()[i]) {
			listed = append(listed, readableDatasources()[i])
		}
	}
	return listed, others, listName
}

func otherDatasources(names []string, alone bool, listName string) finding {
	const shown = 3
	list := strings.Join(names[:min(shown, len(names))], ", ")
	if len(names) == 0 {
		list = "Azure, Ec2, GCE"
	}
	if len(names) == 0 || len(names) > shown {
		list += " and others"
	}
	f := found(OtherDatasources, Skipped, "only cloud-init reads "+list)
	if alone {
		f.warnings.Add(diag.Warnf(diag.Pos{}, "%s names %s, which only cloud-init reads and which may have a network config", listName, list))
	}
	return f
}

// firstSeed returns the first complete seed among some folders and then some
// drives. Its place is "" if there is none.
func (m *Machine) firstSeed(kind Kind, dirs []string, drives []*drive) (seed, error) {
	var warnings diag.List
	places := make([]func() (folder, error), 0, len(dirs)+len(drives))
	for _, dir := range dirs {
		// Some images ship with an empty seed folder.
		if top := folderIn(m.Root, dir); top.layout() == kind {
			places = append(places, func() (folder, error) { return top, nil })
		} else if _, err := m.Root.ReadDir(dir); errors.Is(err, fs.ErrPermission) {
			return seed{}, readError(top.name, err)
		}
	}
	for _, d := range drives {
		places = append(places, d.open)
	}
	for _, open := range places {
		top, err := open()
		if err != nil {
			return seed{warnings: warnings}, err
		}
		s, err := readSeed(kind, top)
		if s.warnings = append(warnings, s.warnings...); err != nil || len(s.lacks) == 0 {
			return s, err
		}
		warnings = s.warnings
		warnings.Add(s.incomplete())
	}
	return seed{warnings: warnings}, nil
}

// sortDrives returns the drives with a label, and those without it that hold
// kind's files. Partitions need the label: every EFI system has a FAT one.
func sortDrives(set *driveSet, kind Kind, label string) (labelled, mislabelled []*drive) {
	for _, d := range set.drives {
		if hasLabel(d.Volume, label) {
			labelled = append(labelled, d)
		}
	}
	if len(labelled) > 0 {
		return labelled, nil
	}
	for _, d := range set.drives {
		if d.isPartition {
			continue
		}
		if top, err := d.open(); err == nil && top.layout() == kind {
			mislabelled = append(mislabelled, d)
		}
	}
	return nil, mislabelled
}

// unclaimed is the finding of a datasource that leaves the machine to others.
func unclaimed(kind Kind, detail string, s seed) finding {
	f := found(kind, Empty, detail)
	f.warnings = s.warnings
	return f
}

// broken is the finding of a datasource that is there but cannot be read.
func broken(kind Kind, s seed, err error) finding {
	f := unclaimed(kind, "", s).failing(err)
	f.claims, f.seed = true, s.place
	return f
}

func (m *Machine) configDrive(set *driveSet) finding {
	labelled, mislabelled := sortDrives(set, ConfigDrive, configDriveLabel)
	dirs := []string{m.Config.StateDir() + "/seed/config_drive", "/config-drive"}
	s, err := m.firstSeed(ConfigDrive, dirs, append(labelled, mislabelled...))
	for _, d := range mislabelled {
		s.warnings.Add(wrongLabel(d.name, d.Volume, ConfigDrive, configDriveLabel))
	}
	switch mode := cmp.Or(s.mode, m.Config.ConfigDrive.Mode.Value); {
	case err != nil:
		return broken(ConfigDrive, s, err)
	case s.place == "" && len(s.warnings) > 0:
		return unclaimed(ConfigDrive, "no complete seed", s)
	case s.place == "":
		return unclaimed(ConfigDrive, "no seed folder, and "+set.absent(configDriveLabel), s)
	case mode == "disabled", mode == "pass":
		return unclaimed(ConfigDrive, s.place+" is set aside by dsmode: "+mode, s)
	}
	return s.finding(ConfigDrive)
}
