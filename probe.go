package netrender

import (
	"netrender/diag"
	"netrender/internal/target"
	"netrender/model"
	"netrender/render"
)

// ErrNoBackend is the cause of Probe's error when the root has none of the
// back ends in the priority list.
var ErrNoBackend = target.ErrNoBackend

// ProbeOptions say what to render for. Backend wins, then Distro, then what the
// root has. The zero value probes the running machine.
type ProbeOptions struct {
	// Root is the folder of a mounted image or a chroot, or "/" for the
	// running machine. If it is empty while Distro or Backend is set, nothing
	// is read, and so the result is the same on every machine.
	Root string
	// Distro names the profile of a stock cloud image: "rhel:9", "ubuntu".
	Distro string
	// Backend chooses the back end outright.
	Backend render.Backend
	// Priority is the order in which to try back ends. The default is the
	// root's system_info.network.renderers, or else the back end of the root's
	// distro followed by [render.Backends].
	Priority []render.Backend
	// Creator is passed on as [render.Options.Creator].
	Creator string
	// NICs are passed on as [render.Options.NICs]. For the running machine,
	// its other NICs are added.
	NICs []model.NIC
}

// A Target is the system that files are rendered for and installed into.
type Target struct {
	// Backend and Options are the arguments for [Render].
	Backend render.Backend
	Options render.Options
	// Reason tells a person why Backend was chosen.
	Reason string
	// Root is the folder that was read. It is empty if none was, and there is
	// then nothing to install into.
	Root string
	// Distro is the name and version, such as "rhel:9", from the options or
	// else the root's os-release. Either part may be unknown.
	Distro string
	// Candidates are the back ends that were looked for, in order of priority.
	Candidates []Candidate
	// Diagnostics hold warnings about the choice, such as that the only back
	// end is not enabled.
	Diagnostics diag.List
}

// A Candidate is what a root shows of one back end.
type Candidate struct {
	Backend render.Backend `json:"backend"`
	Verdict Verdict        `json:"verdict"`
	// Evidence tells a person which files were found or missed.
	Evidence []string `json:"evidence"`
}

// A Verdict says whether a back end would read its files at boot.
type Verdict string

// The verdicts.
const (
	// VerdictEnabled is installed, and starts at boot.
	VerdictEnabled Verdict = "enabled"
	// VerdictDisabled is installed, but does not start at boot.
	VerdictDisabled Verdict = "disabled"
	// VerdictAbsent is not installed.
	VerdictAbsent Verdict = "absent"
)

// Probe chooses a back end, and gathers what its renderer must know. It reads
// the root and runs nothing in it. It takes the first candidate that is
// enabled, or else, with a warning, the first that is installed.
//
// If none is installed the error wraps [ErrNoBackend], and comes with a Target
// that has the evidence and no Backend.
func Probe(opts ProbeOptions) (*Target, error) {
	found, err := target.Probe(target.Options(opts))
	if found == nil {
		return nil, err
	}
	t := &Target{
		Backend: found.Backend, Options: found.Options, Reason: found.Reason,
		Root: found.Root, Distro: found.Distro, Diagnostics: found.Diagnostics,
	}
	for _, c := range found.Candidates {
		t.Candidates = append(t.Candidates, Candidate{c.Backend, Verdict(c.Verdict), c.Evidence})
	}
	return t, err
}
