package boot

import (
	"errors"
	"fmt"
	"slices"

	"netrender"
	"netrender/diag"
	"netrender/internal/activate"
	"netrender/internal/boot/state"
	"netrender/internal/install"
	"netrender/internal/kernel"
	"netrender/internal/plan"
	"netrender/internal/source"
	"netrender/model"
	"netrender/render"
)

// setUp installs the config that was found, or as much of it as can be used.
func (r *run) setUp(found *source.Result) error {
	cfg, err := r.usableConfig(found.Document)
	if err != nil {
		return err
	}
	renames, err := r.write(cfg)
	if err != nil {
		return err
	}
	reason := "a new instance"
	switch b := &r.log.boot; {
	case b.InstanceID == "":
		reason = "with no instance ID, every boot installs the config"
	case !b.NewInstance:
		reason = "updates.network.when asks for it at every boot"
	}
	r.saved.Instance = r.log.instance(renames)
	r.log.conclude(state.Installed, reason)
	return nil
}

// usableConfig waits for a config's NICs, and returns it less what is wrong with
// it, unless that would leave the machine without a network.
func (r *run) usableConfig(doc *source.Document) (*model.Config, error) {
	links, err := r.awaitNICs(doc.Parse(nil).Config, r.Wait)
	if err != nil {
		return nil, err
	}
	// OpenStack's links take their names from the NICs, which are only now known.
	done := r.log.step("parse")
	parsed := doc.Parse(links.NICs())
	p := plan.New(parsed.Config, links.NICs())
	absent := activate.AbsentNICs(p, links, diag.Warning)
	done(string(parsed.Format))

	mistake, hasMistake := firstError(parsed.Diagnostics)
	for _, d := range parsed.Diagnostics {
		if d.Severity == diag.Error {
			d.Severity, d.Message = diag.Warning, "skipped: "+d.Message
		}
		r.log.add(d)
	}
	r.log.add(absent...)

	switch {
	case connects(p, links, hasMistake):
		return parsed.Config, nil
	case hasMistake:
		return nil, badInput{fmt.Errorf("%s has no usable network: %s", doc.Name, mistake.Message)}
	case len(absent) > 0:
		return nil, badInput{fmt.Errorf("%s has no usable network: %s", doc.Name, absent[0].Message)}
	}
	return nil, badInput{fmt.Errorf("%s configures no NIC of this machine", doc.Name)}
}

func firstError(problems diag.List) (diag.Diagnostic, bool) {
	i := slices.IndexFunc(problems, func(d diag.Diagnostic) bool { return d.Severity == diag.Error })
	if i < 0 {
		return diag.Diagnostic{}, false
	}
	return problems[i], true
}

// connects reports whether a plan gives this machine an address on a NIC that it
// has. A config that asks for no address at all is taken at its word, unless a
// part of it was skipped. On a machine with no NIC, any is worth waiting for.
func connects(p *plan.Plan, links *kernel.State, hasMistake bool) bool {
	addressed := func(l *plan.Link) bool {
		return l.Kind != model.KindLoopback && (l.HasAddress() || l.Kind == model.KindNetplan)
	}
	needsAddress := hasMistake || slices.ContainsFunc(p.Links, addressed)
	bound, hasNICs := links.Bind(p), len(links.NICs()) > 0
	return slices.ContainsFunc(p.Links, func(l *plan.Link) bool {
		return l.Kind != model.KindLoopback && (addressed(l) || !needsAddress) && (!hasNICs || standsOnNIC(l, bound))
	})
}

// write renames the NICs and installs the files of cfg. It returns the renames
// for later boots to repeat.
func (r *run) write(cfg *model.Config) ([]state.Rename, error) {
	if r.ctx.Err() != nil {
		return nil, r.stopped()
	}
	done := r.log.step("probe")
	target, err := netrender.Probe(netrender.ProbeOptions{Root: r.Root})
	if err != nil {
		return nil, err
	}
	done(fmt.Sprintf("%s: %s", target.Backend, target.Reason))
	r.log.boot.Backend = target.Backend
	r.log.add(target.Diagnostics...)

	// A NIC that is only in the way gets another name, which the files must know.
	stated := plan.New(cfg, nil)
	r.rename(stated, nil)
	links, err := kernel.ReadLinks()
	if err != nil {
		return nil, err
	}
	target.Options.NICs = links.NICs()

	done = r.log.step("render")
	rendered := netrender.Render(cfg, target.Backend, target.Options)
	done("")
	r.log.add(rendered.Diagnostics...)
	if d, failed := firstError(rendered.Diagnostics); failed {
		return nil, badInput{fmt.Errorf("the config cannot be written for %s: %s", target.Backend, d.Message)}
	} else if len(rendered.Files) == 0 {
		return nil, badInput{fmt.Errorf("%s can express nothing of the config", target.Backend)}
	}
	r.rename(plan.New(cfg, target.Options.NICs), rendered.Files)
	return renamesOf(stated), r.install(target, rendered.Files)
}

func (r *run) install(target *netrender.Target, files []render.File) error {
	done := r.log.step("install")
	session, err := r.begin()
	if err != nil {
		return err
	}
	defer session.Close()
	changes, err := session.Plan(files, install.Options{
		Backend: target.Backend, Dialect: target.Options.Dialect, NICs: target.Options.NICs,
		DisableCloudInit: r.root.IsDir("/etc/cloud"),
	})
	if err == nil {
		err = changes.Commit()
	}
	if err != nil {
		return err
	}
	done("")
	r.log.add(changes.Diagnostics...)
	for _, c := range changes.Changes {
		r.log.file("/"+c.Path, string(c.Action))
	}
	r.handOver(target.Backend, changes)
	return nil
}

// begin takes the install's lock, which install.Begin would wait minutes for.
func (r *run) begin() (*install.Session, error) {
	type result struct {
		session *install.Session
		err     error
	}
	ctx, cancel := r.lastStretch()
	defer cancel()
	got, finished := within(ctx, func() result {
		session, err := install.Begin(r.Root)
		return result{session, err}
	})
	switch {
	case finished:
		return got.session, got.err
	case r.ctx.Err() != nil:
		return nil, r.stopped()
	}
	return nil, errors.New("time ran out while another netrender was installing files")
}

// repair finishes or undoes an install that lost its power, for a boot that
// goes on with the files that are there.
func (r *run) repair() error {
	if !install.Interrupted(r.root) {
		return nil
	}
	session, err := r.begin()
	if err != nil {
		return err
	}
	session.Close()
	r.log.add(diag.Notef(diag.Pos{}, "an earlier install was cut short, and has been repaired"))
	return nil
}
