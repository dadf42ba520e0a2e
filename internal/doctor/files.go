package doctor

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"netrender/diag"
	"netrender/internal/claims"
	"netrender/internal/cloudcfg"
	"netrender/internal/conffile"
	"netrender/internal/install"
	"netrender/internal/rootfs"
	"netrender/internal/target"
	"netrender/render"
)

// A group is the files that one program reads, and that configure a link.
type group struct {
	backend render.Backend
	dialect render.Dialect
	paths   []string
}

func (e *exam) groups() []*group {
	var groups []*group
	for _, f := range e.files {
		if f.Backend == "" || (len(f.Claims) == 0 && f.Err == nil && !e.installed[f.Path]) {
			continue
		}
		i := slices.IndexFunc(groups, func(g *group) bool { return g.backend == f.Backend && g.dialect == f.Dialect })
		if i < 0 {
			i, groups = len(groups), append(groups, &group{backend: f.Backend, dialect: f.Dialect})
		}
		groups[i].paths = append(groups[i].paths, f.Path)
	}
	return groups
}

// generator returns who a file's header or name says wrote it, or "".
func generator(f claims.File) string {
	first, _, _ := bytes.Cut(f.Data, []byte("\n"))
	switch {
	case bytes.Contains(first, []byte("cloud-init")), bytes.HasPrefix(first, []byte("# This file is generated from information provided by")):
		return "cloud-init"
	case bytes.HasSuffix(first, []byte(" automatically, do not edit.")):
		return strings.TrimSuffix(strings.TrimPrefix(string(first), "# Created by "), " automatically, do not edit.")
	case strings.Contains(f.Path, "cloud-init"):
		return "cloud-init" // its networkd files have no header
	}
	return ""
}

func (e *exam) checkFiles() {
	groups := e.groups()
	for _, g := range groups {
		e.fact("for %s: %s", g.backend, listFiles(g.paths))
	}
	closed := claims.ClosedFolders(e.root)
	for _, dir := range closed {
		e.unreadable(dir, fs.ErrPermission)
	}
	if len(groups)+len(closed) > 0 {
		return
	}
	writer, whyNot := e.writerAtBoot()
	switch {
	case e.Machine == nil && writer == "cloud-init" && e.recorded.instanceID.text != "" && e.rewriteReason() == "":
		level := Warning
		if cmp.Or(e.sourceID(), e.found.InstanceID) == e.recorded.instanceID.text {
			level = Problem
		}
		e.find(level, "no-files", "/etc", "no file configures a link, and cloud-init writes none for the instance that it has on record").
			advise("to have them written at the next boot, run in it: cloud-init clean")
	case e.Machine == nil && writer != "":
		e.fact("none yet: %s is to write them at boot", writer)
	case e.Machine != nil && e.hasAddress():
		e.find(Warning, "no-files", "/etc", "no file configures a link, so the addresses come from a default or from outside, as in a container").
			advise("to configure them, run: %s", e.reinstall())
	case writer != "":
		e.find(Problem, "no-files", "/etc", "no file configures a link, although %s should have written one", writer).
			advise("read its log (journalctl -b -u cloud-init-local -u %s), and see what it would find: %s", cloudcfg.BootUnit, e.command("explain"))
	default:
		e.find(Problem, "no-files", "/etc", "no file configures a link, and nothing will write one: %s", whyNot).
			advise("run: %s", e.reinstall())
	}
}

func (e *exam) checkBackends() {
	groups := e.groups()
	for _, g := range groups {
		e.checkReader(g)
	}
	if len(groups) == 0 {
		e.checkAnyBackend()
	}
	for _, f := range e.files {
		e.checkReadable(f)
	}
	for _, c := range claims.Among(e.oursFirst(), e.NICs) {
		advice := "keep one of the two"
		if e.installed[c.Held.File] && !e.installed[c.Rival.File] {
			advice = "remove this file, or run: "
			if c.Rival.File == conffile.Interfaces {
				advice = "remove that link's stanza, or run: "
			}
			advice += e.reinstall() + " --replace"
		}
		message := fmt.Sprintf("claims %s for %s, and %s claims it for %s", c.Link(), reader(c.Rival), c.Held.File, reader(c.Held))
		if c.Rival.Backend == c.Held.Backend {
			message = fmt.Sprintf("claims %s, and so does %s", c.Link(), c.Held.File)
		}
		e.find(Problem, "conflict", c.Rival.File, "%s", message).at(c.Rival.Line).advise("%s", advice)
	}
}

func reader(c claims.Claim) string {
	if c.Renames() {
		return "udev"
	}
	return string(c.Backend)
}

// oursFirst orders the claims so that a conflict is blamed on the other file.
func (e *exam) oursFirst() []claims.Claim {
	generated := map[string]bool{}
	for _, f := range e.files {
		generated[f.Path] = generator(f) != ""
	}
	rank := func(c claims.Claim) int {
		return slices.Index([]bool{e.installed[c.File], generated[c.File], true}, true)
	}
	return slices.SortedStableFunc(slices.Values(e.active), func(a, b claims.Claim) int { return rank(a) - rank(b) })
}

func (e *exam) checkReader(g *group) {
	c := target.Examine(e.root, g.backend, g.dialect)
	startedByNetplan := g.backend == render.Networkd && e.uses(render.Netplan)
	if c.Verdict == target.Enabled || startedByNetplan {
		e.factReader(c)
		return
	}
	these := "this file is"
	if len(g.paths) > 1 {
		these = fmt.Sprintf("this file and %d more are", len(g.paths)-1)
	}
	if c.Verdict == target.Absent {
		e.find(Problem, "backend-absent", g.paths[0], "%s for %s, which is not installed: %s", these, g.backend, strings.Join(c.Evidence, "; ")).
			advise("install it, or remove what is for it and run: %s", e.reinstall())
		return
	}
	e.find(Problem, "backend-disabled", g.paths[0], "%s for %s, which is turned off: %s", these, g.backend, c.Evidence[len(c.Evidence)-1]).
		advise("%s", c.Remedy)
}

// factReader is brief, since explain has the evidence.
func (e *exam) factReader(c target.Candidate) {
	switch {
	case c.Verdict != target.Enabled:
		e.fact("%s is started by netplan", c.Backend)
	case c.Service == "":
		e.fact("%s is installed, and runs at every boot", c.Backend)
	default:
		e.fact("%s is installed, and %s is enabled", c.Backend, c.Service)
	}
}

// uses reports whether a back end is enabled and has a link to start.
func (e *exam) uses(backend render.Backend) bool {
	return slices.ContainsFunc(e.active, func(c claims.Claim) bool { return c.Backend == backend })
}

func (e *exam) checkAnyBackend() {
	t, err := target.Probe(target.Options{Root: e.root.Dir()})
	if err != nil && !errors.Is(err, target.ErrNoBackend) {
		e.unreadable("/etc", err)
		return
	}
	level := Problem
	if e.Machine != nil && e.hasAddress() {
		level = Warning
	}
	i := slices.IndexFunc(t.Candidates, func(c target.Candidate) bool { return c.Backend == t.Backend })
	switch {
	case i < 0:
		e.find(level, "backend-absent", "/", "no network back end is installed").
			advise("install NetworkManager, netplan, systemd-networkd, ifupdown or wicked")
	case t.Candidates[i].Verdict != target.Enabled:
		e.find(level, "backend-disabled", "/etc/systemd/system", "%s is installed, but no back end is enabled", t.Backend).
			advise("%s", t.Candidates[i].Remedy)
	default:
		e.factReader(t.Candidates[i])
	}
}

// checkReadable finds the files that their back end would refuse or skip.
func (e *exam) checkReadable(f claims.File) {
	switch {
	case f.Err != nil && f.Data == nil:
		e.unreadable(f.Path, f.Err)
	case f.Err != nil:
		cause := f.Err.Error()
		if failure, ok := errors.AsType[*diag.Failure](f.Err); ok {
			// The finding has the file, and validate will give the place.
			cause = failure.Diagnostics[0].Message
		}
		e.find(Problem, "invalid-file", f.Path, "%s cannot parse this, and then applies none of its files: %s", f.Backend, cause).
			advise("mend or remove it; to see where, run: netrender validate %s", e.shellPath(f.Path))
	case f.Backend == render.ENI && len(f.Claims) > 0:
		if d, ok := install.Unsourced(e.root, f.Path); ok {
			level := Warning // it may be a copy that was set aside
			if e.installed[f.Path] || !e.uses(render.ENI) {
				level = Problem
			}
			e.find(level, "not-sourced", conffile.Interfaces, "%s", d.Message).advise("%s", d.Advice)
		}
	}
	e.checkPermissions(f)
}

func (e *exam) checkPermissions(f claims.File) {
	info, err := e.root.Stat(f.Path)
	etc, etcErr := e.root.Stat("/etc")
	if err != nil || etcErr != nil {
		return
	}
	// In a tree that a user unpacked, that user stands for root.
	rootUID, rootGID := rootfs.Owner(etc)
	uid, gid := rootfs.Owner(info)
	switch mode := info.Mode().Perm(); {
	case f.Backend == render.NetworkManager && (len(f.Claims) > 0 || f.Err != nil):
		if mode&0o077 != 0 {
			e.find(Problem, "keyfile-mode", f.Path, "has mode %04o, and NetworkManager ignores a keyfile that others can use", mode).
				advise("run: chmod 600 %s", e.shellPath(f.Path))
		}
		if uid != 0 && uid != rootUID {
			e.find(Problem, "keyfile-owner", f.Path, "belongs to user %d, and NetworkManager ignores a keyfile that is not root's", uid).
				advise("run: chown 0:0 %s", e.shellPath(f.Path))
		}
	case f.Backend == render.Networkd && mode&0o004 == 0 && uid == rootUID && gid == rootGID:
		e.find(Problem, "networkd-mode", f.Path, "has mode %04o, and systemd-networkd, which does not run as root, cannot read it", mode).
			advise("run: chmod 644 %s", e.shellPath(f.Path))
	}
}
