package cli

import (
	"bufio"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"netrender"
	"netrender/diag"
	"netrender/internal/install"
	"netrender/model"
	"netrender/render"
)

func init() { register(renderCommand) }

type renderFlags struct {
	target  targetFlags
	install installFlags
	out     string
	write   bool
}

// installs is true for --write and --diff.
func (f *renderFlags) installs() bool { return f.write || f.install.DryRun }

func renderCommand(a *app) *cobra.Command {
	var f renderFlags
	cmd := &cobra.Command{
		Use:   "render SOURCE",
		Short: "Print, write or install the network files for a config",
		Long: `Renders SOURCE for one back end: the one that --renderer names, else that of
--distro, else the first that is enabled in --root or on this machine. With
--distro or --renderer and no --root, printing and --out read nothing of this
machine. If SOURCE is itself an image's root, that is the one that is probed.

The files are printed unless one of these is given:

  --out DIR   write them under DIR, and nothing else
  --write     install them into the root, all or none, in place of the last install
  --diff      show what --write would change, and exit 1 if anything

Nothing is brought up: the back end does that at the next boot, or see "apply".`,
		Example: `  netrender render network_data.json --distro rhel:9
  netrender render network-config --distro ubuntu --out files
  netrender render network-config --root /mnt/image --write --disable-cloud-init`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.render(cmd, args[0], &f) },
	}
	f.target.add(cmd)
	f.install.add(cmd)
	cmd.Flags().Var(checkedFlag{value: &f.out}, "out", "write the files under `DIR`")
	cmd.Flags().BoolVar(&f.write, "write", false, "install the files into the root")
	cmd.Flags().BoolVar(&f.install.DryRun, "diff", false, "show what --write would change")
	cmd.MarkFlagsMutuallyExclusive("out", "write", "diff")
	_ = cmd.MarkFlagDirname("out") // fails only for a flag that does not exist
	a.addFormatFlag(cmd)
	return cmd
}

// A rendering is all that one run of render came to.
type rendering struct {
	target   netrender.Target
	config   *model.Config
	disabled bool
	files    []render.File
	// report is empty without --write or --diff.
	report   netrender.Report
	problems diag.List
}

func (a *app) render(cmd *cobra.Command, source string, f *renderFlags) error {
	if f.install.Replace && !f.installs() {
		return usagef("--replace needs --write or --diff")
	}
	r, err := a.renderSource(cmd, source, f)
	if err != nil {
		return err
	}
	if refused := f.install.Strict && r.problems.Count(diag.Warning) > 0; !refused && !r.disabled {
		if err := r.store(f); err != nil {
			a.printDiagnostics(r.problems.Sorted())
			return err
		}
	}
	if err := a.checkDiagnostics(r.problems, f.install.Strict); err != nil {
		if a.json {
			err = errors.Join(err, a.printJSON(r.document(f, err)))
		}
		return err
	}
	if a.json {
		err = a.printJSON(r.document(f, nil))
	} else {
		err = a.printRendering(r, f)
	}
	if err == nil && f.install.DryRun && r.report.Changed() {
		return exit(exitCheck)
	}
	return err
}

func (a *app) renderSource(cmd *cobra.Command, source string, f *renderFlags) (*rendering, error) {
	// The probe comes first, as it knows the NICs. Its failure comes last, as
	// bad input is worth hearing of on any machine.
	r := &rendering{}
	nics := f.target.NICs
	t, probeErr := f.target.probe(f.installs())
	if t != nil {
		r.target, nics = *t, t.Options.NICs
	}
	in, err := a.load(cmd, source, nics)
	if err != nil {
		return nil, err
	}
	if image := in.Found.Root; image != "" && f.target.Root == "" {
		if f.installs() {
			return nil, usagef("%s is a system's root, so say with --root which system to install into", source)
		}
		if f.target.Distro == "" {
			// The question is what that system would get, not what this one would.
			f.target.Root = image
			return a.renderSource(cmd, source, f)
		}
	}
	if err := in.Diagnostics.Err(); err != nil {
		return nil, err
	}
	r.config = in.Config
	if off := in.Config.Disabled; off.Is(true) {
		r.disabled = true
		r.problems = slices.Concat(in.Diagnostics, diag.List{diag.Notef(off.Pos, "network configuration is disabled, so nothing is written")})
		return r, nil
	}
	if probeErr != nil {
		return nil, probeErr
	}
	result := netrender.Render(in.Config, t.Backend, t.Options)
	r.files, r.problems = result.Files, slices.Concat(in.Diagnostics, result.Diagnostics, t.Diagnostics)
	if f.install.DisableCloudInit && len(r.files) > 0 {
		r.files = install.WithCloudInitDropIn(r.files)
	}
	return r, r.problems.Err()
}

func (r *rendering) store(f *renderFlags) error {
	if f.out != "" {
		return install.WriteDir(f.out, r.files)
	}
	if !f.installs() {
		return nil
	}
	report, err := netrender.Install(&r.target, r.files, f.install.InstallOptions)
	if report == nil {
		return err
	}
	// What is left is ErrStrict, which the warnings bring about again.
	r.report = *report
	r.problems.Add(report.Diagnostics...)
	return nil
}

func (a *app) printRendering(r *rendering, f *renderFlags) error {
	out, s := bufio.NewWriter(a.stdout), styleFor(a.stdout)
	switch {
	case r.disabled, f.out != "":
	case f.install.DryRun:
		for _, c := range r.report.Changes {
			fmt.Fprint(out, s.diff(c.Diff))
		}
	case f.write && r.report.Changed():
		a.printChanges(r.report.Changes)
		fmt.Fprintf(out, "installed %s for %s in %s; nothing was brought up\n", count(len(r.files), "file"), r.target.Backend, r.target.Root)
	case f.write:
		fmt.Fprintf(out, "nothing to change in %s\n", r.target.Root)
	default:
		for i, file := range r.files {
			if i > 0 {
				fmt.Fprintln(out)
			}
			fmt.Fprintf(out, "%s\n%s", s.bold(fmt.Sprintf("==> /%s (%04o) <==", file.Path, file.Mode)), file.Data)
		}
	}
	return out.Flush()
}

type renderDocument struct {
	FormatVersion int            `json:"format_version"`
	Error         string         `json:"error,omitempty"`
	Backend       render.Backend `json:"backend,omitempty"`
	Distro        string         `json:"distro,omitempty"`
	Root          string         `json:"root,omitempty"`
	Disabled      bool           `json:"disabled"`
	Files         []renderedFile `json:"files"`
	// Changed and Changes are only for --write and --diff.
	Changed     *bool        `json:"changed,omitzero"`
	Changes     []fileChange `json:"changes,omitzero"`
	Diagnostics diag.List    `json:"diagnostics"`
}

type renderedFile struct {
	Path string       `json:"path"`
	Mode install.Mode `json:"mode"`
	// Content is left out when the files go elsewhere, to keep secrets out of logs.
	Content string `json:"content,omitempty"`
}

type fileChange struct {
	Path   string           `json:"path"`
	Action netrender.Action `json:"action"`
	Diff   string           `json:"diff,omitempty"`
}

// document returns the JSON report. After a refusal it has no files or changes.
func (r *rendering) document(f *renderFlags, refusal error) renderDocument {
	doc := renderDocument{
		FormatVersion: formatVersion, Backend: r.target.Backend, Distro: r.target.Distro, Root: r.target.Root,
		Disabled: r.disabled, Files: []renderedFile{}, Diagnostics: orEmpty(r.problems.Sorted()),
	}
	if f.installs() {
		doc.Changed, doc.Changes = new(refusal == nil && r.report.Changed()), []fileChange{}
	}
	if refusal != nil {
		doc.Error = refusal.Error()
		return doc
	}
	for _, file := range r.files {
		entry := renderedFile{Path: file.Path, Mode: install.Mode(file.Mode)}
		if f.out == "" && !f.installs() {
			entry.Content = string(file.Data)
		}
		doc.Files = append(doc.Files, entry)
	}
	for _, c := range r.report.Changes {
		doc.Changes = append(doc.Changes, fileChange{c.Path, c.Action, c.Diff})
	}
	return doc
}
