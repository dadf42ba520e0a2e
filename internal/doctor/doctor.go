// Package doctor finds out why a machine's network is wrong, or whether an
// image's will be. It only reads, and needs no privileges: what it cannot read
// it reports as unknown.
package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"netrender/internal/claims"
	"netrender/internal/cloudcfg"
	"netrender/internal/install"
	"netrender/internal/rootfs"
	"netrender/internal/source"
	"netrender/internal/syntax"
	"netrender/internal/target"
	"netrender/internal/verify"
	"netrender/model"
)

// Options are what is known besides the root.
type Options struct {
	// Machine is the state of the running machine. It is nil for an image.
	Machine *verify.Snapshot
	// NICs are all that an image will have, or more of the running machine's.
	NICs []model.NIC
	// Source is the config that the system ought to have, if one was given.
	Source *Source
}

// A Source is a valid config, with the instance ID that came with it, if any.
type Source struct {
	Name       string
	Config     *model.Config
	InstanceID string
}

// A Report has one section for each question that could be asked.
type Report struct {
	Sections []*Section
}

// A Section answers one question.
type Section struct {
	// Topic is fixed, for scripts. Title is for people.
	Topic string `json:"topic"`
	Title string `json:"-"`
	// Facts are what was seen, whether or not anything is wrong.
	Facts    []string   `json:"facts"`
	Findings []*Finding `json:"findings"`
}

// A Finding is something that is, or may be, wrong.
type Finding struct {
	// Check is fixed, for scripts. docs/troubleshooting.md lists every one.
	Check string `json:"check"`
	Level Level  `json:"level"`
	// File is a path on this machine.
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
	Advice  string `json:"advice"`
}

// A Level says how much a Finding matters.
type Level string

// The levels.
const (
	// Problem breaks the network, or will.
	Problem Level = "problem"
	// Warning may be meant, or depends on what cannot be seen from here.
	Warning Level = "warning"
	// Unknown is evidence that could not be read.
	Unknown Level = "unknown"
)

// Count returns the number of findings at a level.
func (r *Report) Count(level Level) int {
	n := 0
	for _, s := range r.Sections {
		for _, f := range s.Findings {
			if f.Level == level {
				n++
			}
		}
	}
	return n
}

// An exam holds what several checks look at.
type exam struct {
	Options
	root      *rootfs.Root
	files     []claims.File
	active    []claims.Claim
	cloudInit *cloudcfg.Config
	// manifest has no files if nothing is installed, or if manifestErr is set.
	manifest    *install.Manifest
	manifestErr error
	installed   map[string]bool
	recorded    recorded
	// found is what cloud-init would find in the root now, and foundErr why that fails.
	found    *source.Result
	foundErr error
	// units caches unitOf.
	units map[string]string

	// section is the one being written.
	section *Section
}

// Examine runs every check.
func Examine(root *rootfs.Root, opts Options) *Report {
	e := &exam{Options: opts, root: root, cloudInit: cloudcfg.Load(root), installed: map[string]bool{}, units: map[string]string{}}
	if opts.Machine != nil {
		e.NICs = append(opts.Machine.NICs(), opts.NICs...)
	} else if len(e.NICs) == 0 && root.IsSketch() {
		// This /sys was copied. In a whole system it would be the build machine's.
		e.NICs = target.NICs(root)
	}
	e.files = claims.Scan(root, func(string) bool { return false })
	e.active = claims.Active(root, e.files, "")
	e.manifest, e.manifestErr = install.ReadManifest(root)
	e.manifest = cmp.Or(e.manifest, &install.Manifest{})
	for _, r := range e.manifest.Files {
		e.installed["/"+r.Path] = r.State == install.Installed
	}
	e.recorded = readRecorded(root, e.cloudInit.StateDir())
	machine := &source.Machine{Root: root, Config: e.cloudInit, NICs: e.NICs}
	if e.found = new(source.Result); e.cloudInit.Runs() && e.cloudInit.NetworkOff == "" {
		e.found, e.foundErr = machine.Find()
	}

	report := &Report{}
	for _, question := range []struct {
		topic, title string
		answer       func()
	}{
		{"files", "Were config files written?", e.checkFiles},
		{"links", "Did the back end bring the links up?", e.checkLinks},
		{"dns", "Who owns DNS?", e.checkDNS},
		{"backends", "Will the files be read?", e.checkBackends},
		{"generated", "Are the generated files intact?", e.checkGenerated},
		{"nics", "Do the files fit the NICs?", e.checkNICs},
		{"recorded", "What did cloud-init record?", e.checkRecorded},
		{"next-boot", "What happens at the next boot?", e.checkNextBoot},
	} {
		e.section = &Section{Topic: question.topic, Title: question.title, Facts: []string{}, Findings: []*Finding{}}
		if question.answer(); len(e.section.Facts)+len(e.section.Findings) > 0 {
			report.Sections = append(report.Sections, e.section)
		}
	}
	return report
}

func (e *exam) fact(format string, args ...any) {
	e.section.Facts = append(e.section.Facts, fmt.Sprintf(format, args...))
}

// find adds a finding about a file in the root, which may be "".
func (e *exam) find(level Level, check, file string, format string, args ...any) *Finding {
	f := &Finding{Check: check, Level: level, Message: fmt.Sprintf(format, args...)}
	if file != "" {
		f.File = e.root.Path(file)
	}
	e.section.Findings = append(e.section.Findings, f)
	return f
}

func (f *Finding) at(line int) *Finding {
	f.Line = line
	return f
}

func (f *Finding) advise(format string, args ...any) { f.Advice = fmt.Sprintf(format, args...) }

// unreadable reports evidence that is there and cannot be had.
func (e *exam) unreadable(file string, err error) {
	advice := "look at the file yourself"
	if errors.Is(err, fs.ErrPermission) {
		advice = "run doctor as root"
	}
	e.find(Unknown, "unreadable", file, "cannot be read: %v", rootfs.Cause(err)).advise("%s", advice)
}

// shellPath returns a file of the root as a word of a command.
func (e *exam) shellPath(file string) string { return syntax.ShellWord(e.root.Path(file)) }

// command is one of ours, for the root that is examined.
func (e *exam) command(words string) string {
	if e.root.IsHost() {
		return "netrender " + words
	}
	return "netrender " + words + " --root " + syntax.ShellWord(e.root.Dir())
}

// reinstall is the command that writes our files again. Without the flag, it
// would hand the network back to cloud-init.
func (e *exam) reinstall() string {
	command := e.command("render SOURCE") + " --write"
	if e.cloudInit.HasOwnDropIn || e.installed[cloudcfg.OwnDropIn] {
		command += " --disable-cloud-init"
	}
	return command
}

// listFiles is list, with no folder for a file that is beside the one before it.
func listFiles(paths []string) string {
	names := slices.Clone(paths)
	for i := 1; i < len(paths); i++ {
		if path.Dir(paths[i]) == path.Dir(paths[i-1]) {
			names[i] = path.Base(paths[i])
		}
	}
	return list(names)
}

// list joins a few items, and counts the rest.
func list(items []string) string {
	const most = 4
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most-1], ", "), len(items)-most+1)
	}
	return strings.Join(items, ", ")
}
