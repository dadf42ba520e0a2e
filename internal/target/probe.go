// Package target works out what files are to be rendered for: which back end,
// in which dialect, and beside what a root already holds. It has a table of
// distros for when there is no root at hand, and a probe for when there is.
//
// The probe only reads, so it is safe on an image of any architecture.
package target

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"netrender/diag"
	"netrender/internal/rootfs"
	"netrender/internal/syntax"
	"netrender/model"
	"netrender/render"
)

// ErrNoBackend means that the root has none of the candidates.
var ErrNoBackend = errors.New("no network back end")

// Options are the user's choices. See netrender.ProbeOptions.
type Options struct {
	Root     string
	Distro   string
	Backend  render.Backend
	Priority []render.Backend
	Creator  string
	NICs     []model.NIC
}

// A Target is the answer. See netrender.Target.
type Target struct {
	Profile
	Root        string
	Reason      string
	Candidates  []Candidate
	Diagnostics diag.List
}

// Probe chooses a back end. With ErrNoBackend it also returns what it saw.
func Probe(opts Options) (*Target, error) {
	t, err := fromOptions(opts)
	if err != nil {
		return nil, err
	}
	t.Root = opts.Root
	if t.Root == "" && t.Backend == "" {
		t.Root = "/"
	}
	if t.Root != "" {
		err = t.probe(opts)
		if err != nil && !errors.Is(err, ErrNoBackend) {
			return nil, err
		}
	}
	t.Options.Creator = opts.Creator
	t.Options.NICs = mergeNICs(opts.NICs, t.Options.NICs)
	return t, err
}

func fromOptions(opts Options) (*Target, error) {
	for _, backend := range opts.Priority {
		if _, err := ParseBackend(string(backend)); err != nil {
			return nil, err
		}
	}
	t := &Target{}
	var err error
	if opts.Distro != "" {
		if t.Profile, err = LookupProfile(opts.Distro); err != nil {
			return nil, err
		}
		t.Reason = "the back end of " + t.Distro
	}
	if opts.Backend != "" {
		t.Backend, err = ParseBackend(string(opts.Backend))
		t.Reason = "asked for by name"
	}
	return t, err
}

func (t *Target) probe(opts Options) error {
	root, err := rootfs.Open(t.Root)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // only read
	own := identify(root)
	if opts.Distro == "" {
		t.Distro, t.Options = own.Distro, own.Options
	}
	if root.IsHost() {
		t.Options.NICs = NICs(root)
	}
	order, from := t.priority(root, opts.Priority, own)
	if t.Backend != "" && !slices.Contains(order, t.Backend) {
		order = append(slices.Clone(order), t.Backend)
	}
	for _, backend := range order {
		t.Candidates = append(t.Candidates, Examine(root, backend, t.Options.Dialect))
	}
	if t.Backend == "" {
		if err := t.choose(from); err != nil {
			return err
		}
	}
	return t.readOptions(root)
}

// priority returns the order of the candidates, and where that comes from.
func (t *Target) priority(root *rootfs.Root, given []render.Backend, own Profile) ([]render.Backend, string) {
	if len(given) > 0 {
		return unique(given), "the priority list that was given"
	}
	if listed, file := t.cloudInitPriority(root); len(listed) > 0 {
		return unique(listed), "system_info.network.renderers of " + file
	}
	if own.Backend != "" {
		return unique(append([]render.Backend{own.Backend}, render.Backends()...)), "the order for " + own.Distro
	}
	return render.Backends(), "the default order"
}

func unique(backends []render.Backend) []render.Backend {
	var list []render.Backend
	for _, backend := range backends {
		if !slices.Contains(list, backend) {
			list = append(list, backend)
		}
	}
	return list
}

func (t *Target) choose(from string) error {
	for _, c := range t.Candidates {
		if c.Verdict == Enabled {
			t.Backend, t.Reason = c.Backend, "the first that is enabled, in "+from
			return nil
		}
	}
	var evidence strings.Builder
	for _, c := range t.Candidates {
		if c.Verdict == Disabled {
			t.Backend, t.Reason = c.Backend, "the first that is installed, in "+from
			t.Diagnostics.Add(c.Warning())
			return nil
		}
		fmt.Fprintf(&evidence, "\n  %s: %s", c.Backend, strings.Join(c.Evidence, "; "))
	}
	return fmt.Errorf("%w in %s:%s", ErrNoBackend, t.Root, &evidence)
}

// Warning says that nothing will read the files of c, which is not Enabled.
func (c Candidate) Warning() diag.Diagnostic {
	if c.Verdict == Absent {
		return diag.Warnf(diag.Pos{}, "nothing will read the files for %s: %s", c.Backend, strings.Join(c.Evidence, "; ")).
			Advise("install that back end, or let the probe choose another")
	}
	return diag.Warnf(diag.Pos{}, "nothing will read the files for %s at boot: %s", c.Backend, c.Evidence[len(c.Evidence)-1]).
		Advise("%s", c.Remedy)
}

// readOptions replaces what the profile assumes with what the root has.
func (t *Target) readOptions(root *rootfs.Root) error {
	t.Options.ForeignResolvConf = root.IsSymlink(syntax.ResolvConf) || root.IsMountPoint(syntax.ResolvConf)
	t.Options.NoResolvconf = root.FindProgram("resolvconf") == ""
	if reader := examineIfcfg(root); reader.Verdict != Absent {
		t.Options.NetworkScripts = reader.Service == networkScriptsUnit
	}
	t.Options.Present = map[string][]byte{}
	for _, name := range syntax.SharedPaths() {
		if !root.IsFile(name) || (name == syntax.ResolvConf && t.Options.ForeignResolvConf) {
			continue
		}
		data, err := root.ReadFile(name)
		if err != nil {
			return err
		}
		t.Options.Present[name] = data
	}
	return nil
}
