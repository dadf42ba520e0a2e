// Package explain tells how a source becomes a machine's network: which config
// wins, what it says, which back end gets it, and what is written and lost.
package explain

import (
	"slices"

	"netrender"
	"netrender/diag"
	"netrender/internal/compat"
	"netrender/internal/install"
	"netrender/internal/parse"
	"netrender/internal/source"
	"netrender/model"
	"netrender/render"
)

// A Report is the whole story. It is also the JSON output, so no list is nil.
type Report struct {
	Source Source `json:"source"`
	// Links have each link after those that it is built on.
	Links []Link `json:"links"`
	// DNS is the machine's, which applies after each link's own.
	DNS    DNS    `json:"dns"`
	Target Target `json:"target"`
	Files  []File `json:"files"`
	// Lost are the settings that the files lack, CloudInit is what cloud-init
	// would do worse with the same input, and Diagnostics are all the rest.
	Lost        diag.List `json:"lost"`
	CloudInit   diag.List `json:"cloud_init"`
	Diagnostics diag.List `json:"diagnostics"`
	// BroughtUpBy names the reader of the files. It is empty if there are no
	// files, or if the root shows that nothing will read them.
	BroughtUpBy string `json:"brought_up_by"`

	// document is the winning config's name, and rendered says that it got as
	// far as the renderer.
	document string
	rendered bool
	// compared says that CloudInit was worked out, which takes the config's text.
	compared bool
}

// Source is where the config comes from.
type Source struct {
	// Verdict is the winner's. Its fields are empty if nothing won.
	source.Verdict
	Format     parse.Format     `json:"input_format"`
	Datasource source.Kind      `json:"datasource"`
	InstanceID string           `json:"instance_id"`
	Verdicts   []source.Verdict `json:"verdicts"`

	// remote is the service that has the instance ID.
	remote string
}

// Target is the back end, and why.
type Target struct {
	Backend    render.Backend        `json:"backend"`
	Distro     string                `json:"distro"`
	Root       string                `json:"root"`
	Reason     string                `json:"reason"`
	Candidates []netrender.Candidate `json:"candidates"`
}

// A File is one that would be written.
type File struct {
	Path string       `json:"path"`
	Mode install.Mode `json:"mode"`
	Size int          `json:"size"`
}

// New tells as much as can be told. The target may lack a back end, and the
// search a config. A config with errors is not described, since what is left
// of it would mislead; the errors are in Diagnostics.
func New(found *source.Result, t *netrender.Target) *Report {
	r := &Report{
		Source: Source{Verdict: found.Winner, Datasource: found.Datasource, InstanceID: found.InstanceID, Verdicts: found.Verdicts},
		Links:  []Link{}, DNS: describeDNS(model.DNS{}), Files: []File{},
		Target: Target{t.Backend, t.Distro, t.Root, t.Reason, append([]netrender.Candidate{}, t.Candidates...)},
		Lost:   diag.List{}, CloudInit: diag.List{}, Diagnostics: diag.List{},
	}
	if found.Remote != nil {
		r.Source.remote = found.Remote.String()
	}
	// Why there is no config is in the verdicts already.
	parsed, err := found.Parse(t.Options.NICs)
	problems := slices.Concat(parsed.Diagnostics, found.Remarks, t.Diagnostics)
	r.Source.Format = parsed.Format
	switch {
	case err != nil, problems.HasErrors():
	case parsed.Config.Disabled.Is(true):
		r.Source.Outcome = source.Disabled
		r.Source.Verdicts = slices.Clone(found.Verdicts)
		r.Source.Verdicts[slices.Index(found.Verdicts, found.Winner)].Outcome = source.Disabled
	default:
		r.document = found.Document.Name
		r.Links, r.DNS = describeLinks(parsed.Config, t.Options.NICs), describeDNS(parsed.Config.DNS)
		if t.Backend != "" {
			problems.Add(r.render(found.Document, parsed.Config, t)...)
		}
	}
	r.addProblems(problems)
	return r
}

func (r *Report) render(doc *source.Document, cfg *model.Config, t *netrender.Target) diag.List {
	result := netrender.Render(cfg, t.Backend, t.Options)
	r.rendered = !result.Diagnostics.HasErrors()
	for _, f := range result.Files {
		r.Files = append(r.Files, File{f.Path, install.Mode(f.Mode), len(f.Data)})
	}
	if len(r.Files) > 0 {
		r.BroughtUpBy = reader(t)
	}
	if r.compared = len(doc.Data) > 0; r.compared {
		r.CloudInit.Add(compat.Check(doc.Name, doc.Data, cfg, t.Backend, t.Options.Dialect).Sorted()...)
	}
	return result.Diagnostics
}

func (r *Report) addProblems(problems diag.List) {
	// The probe and the search each read cloud.cfg, so their warnings about it
	// are equal in all but the pointer to the file.
	seen := map[string]bool{}
	for _, d := range problems.Sorted() {
		switch text := d.String(); {
		case seen[text]:
		case d.Setting != "" && d.Severity != diag.Error:
			r.Lost.Add(d)
		default:
			r.Diagnostics.Add(d)
		}
		seen[d.String()] = true
	}
}

// Errors returns what Text leaves out, or nil.
func (r *Report) Errors() error {
	return slices.DeleteFunc(slices.Clone(r.Diagnostics), func(d diag.Diagnostic) bool { return d.Severity != diag.Error }).Err()
}

// reader names what reads a back end's files at boot.
func reader(t *netrender.Target) string {
	for _, c := range t.Candidates {
		if c.Backend == t.Backend && c.Verdict != netrender.VerdictEnabled {
			return ""
		}
	}
	switch {
	case t.Backend == render.NetworkManager:
		return "NetworkManager"
	case t.Backend == render.Netplan:
		return "the daemon that netplan configures"
	case t.Backend == render.Networkd:
		return "systemd-networkd"
	case t.Backend == render.ENI:
		return "ifupdown's networking service"
	case t.Options.Dialect == render.SUSE:
		return "wicked"
	case t.Options.NetworkScripts:
		return "network-scripts' network service"
	}
	return "NetworkManager's ifcfg-rh plugin"
}
