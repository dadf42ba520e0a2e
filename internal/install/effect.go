package install

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"netrender/diag"
	"netrender/internal/claims"
	"netrender/internal/cloudcfg"
	"netrender/internal/conffile"
	"netrender/internal/rootfs"
	"netrender/internal/syntax"
	"netrender/internal/target"
	"netrender/render"
)

// CloudInitDropIn turns off cloud-init's networking, and leaves the rest of
// cloud-init working.
var CloudInitDropIn = cloudcfg.OwnDropIn[1:]

func isDropIn(f render.File) bool { return f.Path == CloudInitDropIn }

// WithCloudInitDropIn returns files, still sorted, with CloudInitDropIn.
func WithCloudInitDropIn(files []render.File) []render.File {
	if slices.ContainsFunc(files, isDropIn) {
		return files
	}
	files = append(slices.Clone(files), render.File{
		Path: CloudInitDropIn, Mode: 0o644,
		Data: []byte("# Created by netrender automatically, do not edit.\n#\nnetwork:\n  config: disabled\n"),
	})
	slices.SortStableFunc(files, func(a, b render.File) int { return cmp.Compare(a.Path, b.Path) })
	return files
}

// checkEffect warns of each reason why the files would not take effect. It
// judges before anything is written, so that a strict install can refuse.
func (p *planner) checkEffect(files []render.File, opts Options) {
	if opts.Backend != "" {
		if c := target.Examine(p.root, opts.Backend, opts.Dialect); c.Verdict != target.Enabled {
			p.Diagnostics.Add(c.Warning())
		}
	}
	for _, f := range files {
		if d, ok := Unsourced(p.root, "/"+f.Path); ok {
			p.Diagnostics.Add(d)
		}
	}
	p.checkDNS(files, opts.Backend)
	p.checkOwners()
	p.checkLabels()
	p.checkCloudInit(files)
}

// checkDNS leaves ifupdown to its renderer, which can write resolv.conf instead.
func (p *planner) checkDNS(files []render.File, backend render.Backend) {
	if (backend != render.Networkd && backend != render.Netplan) || conffile.Unit(p.root, claims.ResolvedUnit).EnabledBy != "" {
		return
	}
	for _, u := range claims.UncarriedDNS(p.root, claims.Read(files)) {
		p.Diagnostics.Add(diag.Warnf(p.at(u.File), "%s", u.Message).Advise("%s", u.Advice))
	}
}

// Unsourced warns if file is in interfaces.d and ifupdown would not read it.
func Unsourced(root *rootfs.Root, file string) (diag.Diagnostic, bool) {
	if !strings.HasPrefix(file, conffile.Interfaces+".d/") {
		return diag.Diagnostic{}, false
	}
	_, reads := conffile.ENIFiles(root)
	pos := diag.Pos{File: diag.NewFile(root.Path(conffile.Interfaces), nil)}
	return diag.Warnf(pos, "no source line takes in %s, so ifupdown will not read it", file).
		Advise("add the line: source %s", file), !reads(file)
}

// present returns the paths that end up holding a file, and that pass a test.
func (p *planner) present(test func(Change) bool) []string {
	var names []string
	for _, c := range p.Changes {
		if c.after != nil && c.after.link == "" && test(c) {
			names = append(names, c.Path)
		}
	}
	return names
}

func (p *planner) checkOwners() {
	if p.session.lock == nil {
		return // whoever previews need not be who installs
	}
	names := p.present(func(c Change) bool {
		return os.Geteuid() != 0 && (c.Action != Unchanged || c.before.owner.uid != 0)
	})
	if len(names) > 0 {
		p.Diagnostics.Add(diag.Warnf(diag.Pos{}, "%s will not be owned by root", some(names)).
			Advise("NetworkManager ignores such files, and their owner could change them: install as root, or pack the image with root as the owner"))
	}
}

func (p *planner) checkLabels() {
	data, _ := p.root.ReadFile("/etc/selinux/config")
	mode := conffile.Shell("", data).Last("", "SELINUX").Value
	if (mode != "enforcing" && mode != "permissive") || p.root.Exists("/.autorelabel") {
		return
	}
	// The running policy labels new files. Another system's may not suit an image.
	if p.root.IsHost() && p.root.Exists("/sys/fs/selinux/enforce") {
		return
	}
	names := p.present(func(c Change) bool { return c.after.label == "" || strings.Contains(c.after.label, ":unlabeled_t") })
	if len(names) > 0 {
		p.Diagnostics.Add(relabelWarning(p.root, names))
	}
}

func relabelWarning(root *rootfs.Root, names []string) diag.Diagnostic {
	return diag.Warnf(diag.Pos{}, "%s will have no SELinux label, which can keep the back end from reading", some(names)).
		Advise("relabel the image with setfiles, or have it done at the next boot: touch %s", syntax.ShellWord(root.Path(".autorelabel")))
}

func (p *planner) checkCloudInit(files []render.File) {
	if slices.ContainsFunc(files, isDropIn) {
		return
	}
	c := cloudcfg.Load(p.root)
	losesDropIn := slices.ContainsFunc(p.Changes, func(c Change) bool { return c.Path == CloudInitDropIn && c.Action == Remove })
	staysOff := c.NetworkOff != "" && (!losesDropIn || c.NetworkOff != p.root.Path(CloudInitDropIn))
	if !c.Runs() || staysOff {
		return
	}
	p.Diagnostics.Add(diag.Warnf(diag.Pos{}, "cloud-init is enabled, and will overwrite these files when it sees a new instance").
		Advise("pass --disable-cloud-init, which turns off only its networking"))
}

// some names the first of a list of files, and counts the rest.
func some(names []string) string {
	switch len(names) {
	case 1:
		return "/" + names[0]
	case 2:
		return "/" + names[0] + " and /" + names[1]
	}
	return fmt.Sprintf("/%s and %d other files", names[0], len(names)-1)
}
