// Package source finds the network config that cloud-init would use, and says
// why each other candidate lost.
//
// Read takes a command's SOURCE. A Machine searches a root in cloud-init's
// order; it contacts nothing, and leaves a metadata service to Result.Fetch.
package source

import (
	"strings"

	"netrender/diag"
	"netrender/internal/cloudcfg"
	"netrender/internal/parse"
	"netrender/internal/yamlnode"
	"netrender/model"
)

// A Kind is a sort of place that a config can come from. The values appear in
// JSON output.
type Kind string

// The kinds, in a machine's order of precedence after File.
const (
	File Kind = "file"
	// OffSwitch is whatever stops cloud-init before it looks at any source.
	OffSwitch    Kind = "off-switch"
	Cmdline      Kind = "kernel-cmdline"
	Initramfs    Kind = "initramfs"
	SystemConfig Kind = "system-config"
	NoCloud      Kind = "nocloud"
	ConfigDrive  Kind = "config-drive"
	OpenStack    Kind = "openstack"
	// OtherDatasources are those of cloud-init's that netrender cannot read.
	OtherDatasources Kind = "other-datasources"
	Fallback         Kind = "fallback"
)

// Title returns the kind's name in prose. A datasource's is cloud-init's own.
func (k Kind) Title() string {
	switch k {
	case Cmdline:
		return cloudcfg.CmdlineName
	case SystemConfig:
		return "cloud.cfg"
	case NoCloud:
		return "NoCloud"
	case ConfigDrive:
		return "ConfigDrive"
	case OpenStack:
		return "OpenStack"
	}
	return strings.ReplaceAll(string(k), "-", " ")
}

// An Outcome is what came of a candidate. The values appear in JSON output.
type Outcome string

// The outcomes. The first four end the search.
const (
	Used Outcome = "used"
	// Disabled means that the candidate says to leave the network alone.
	Disabled Outcome = "disabled"
	// Pending means that the answer lies with a service that was not asked.
	Pending Outcome = "pending"
	// Failed means that the candidate is there, but broken or unreadable.
	Failed Outcome = "failed"
	// Outranked means that it has an answer, but so has an earlier one.
	Outranked Outcome = "outranked"
	Empty     Outcome = "empty"
	// Skipped means that it was not looked at.
	Skipped Outcome = "skipped"
)

func (o Outcome) decides() bool { return o == Used || o == Disabled || o == Pending || o == Failed }

// A Verdict is one candidate's outcome, with the place or the reason.
type Verdict struct {
	Kind    Kind    `json:"kind"`
	Outcome Outcome `json:"outcome"`
	Detail  string  `json:"detail"`
}

// A Document is a network config that has not been parsed.
type Document struct {
	// Name is a path or a URL. A file in an image is "seed.iso:network-config".
	Name string
	// Data is the config's file as it was read. It is nil for a config that
	// netrender made, or merged from several files.
	Data []byte

	// kind is the parser's, where the place says what the format must be.
	kind string
	// node, if set, is parsed instead of Data.
	node *yamlnode.Node
}

// Parse reads the config. The NICs name the links that have only a MAC.
func (d *Document) Parse(nics []model.NIC) parse.Result {
	opts := parse.Options{Kind: d.kind, NICs: nics}
	if d.node != nil {
		return parse.ParseNode(d.node, opts)
	}
	return parse.Parse(d.Name, d.Data, opts)
}

// A Result is the outcome of a search.
type Result struct {
	// Winner is the verdict that ended the search. It is zero if none did.
	Winner Verdict
	// Document is set if the winner's outcome is Used.
	Document *Document
	// Verdicts cover every candidate, strongest first.
	Verdicts []Verdict

	// Datasource is the one that claims the machine, whether or not the config
	// comes from it. Seed is the folder, drive or URL that it has read.
	Datasource Kind
	Seed       string
	// InstanceID is empty without a datasource, or until Remote is fetched if
	// nothing local gives it.
	InstanceID string
	// Remote is the service that the datasource has yet to ask. If the winner
	// is not Pending, it could add only the instance ID.
	Remote *Remote

	// Root is the folder that was searched, if the source is a machine or image.
	Root string
	// Diagnostics are warnings and notes. Failures are returned as errors.
	Diagnostics diag.List
	// Remarks are notes on what a root will do with the config at boot. They
	// matter to an explanation, and not to a caller that uses the config itself.
	Remarks diag.List

	name     string
	general  diag.List
	findings []finding
}

// Parse reads the winning config, and puts the Result's diagnostics before its
// own. The error says why there is no config; "disabled" counts as one.
func (r *Result) Parse(nics []model.NIC) (parse.Result, error) {
	var parsed parse.Result
	switch r.Winner.Outcome {
	case Used:
		parsed = r.Document.Parse(nics)
	case Disabled:
		parsed.Config = &model.Config{Disabled: model.At(true, diag.Pos{File: diag.NewFile(r.Winner.Detail, nil)})}
	default:
		return parse.Result{Config: &model.Config{}, Diagnostics: r.Diagnostics}, r.whyNoConfig()
	}
	parsed.Diagnostics = append(append(diag.List{}, r.Diagnostics...), parsed.Diagnostics...)
	return parsed, nil
}

func (r *Result) whyNoConfig() error {
	switch {
	case r.Winner.Outcome == Failed:
		return r.failure()
	case r.Winner.Outcome == Pending:
		return unreachable("the config of %s would come from %s, which was not contacted", r.name, r.Remote).
			advise("give the URL as SOURCE to fetch it")
	case r.Root != "":
		return bad("%s holds no network config, and no NIC is known for the fallback", r.name).
			advise("`netrender explain %s` lists the places that were searched", r.name)
	}
	return bad("%s holds no network config: %s", r.name, r.Verdicts[0].Detail).
		advise("cloud-init would fall back to DHCP on the first NIC")
}

// A finding is what one candidate holds, before precedence is applied.
type finding struct {
	Verdict
	doc      *Document
	err      error
	warnings diag.List

	// claims is set for a datasource that takes the machine as its own.
	claims           bool
	seed, instanceID string
	remote           *Remote
}

func found(kind Kind, outcome Outcome, detail string) finding {
	return finding{Verdict: Verdict{kind, outcome, detail}}
}

func (f finding) failing(err error) finding {
	f.Outcome, f.Detail, f.err, f.doc = Failed, err.Error(), err, nil
	return f
}

// offering makes doc the finding's answer, unless it is empty. A doc that does
// not parse is an answer too, and the parser has the better words for it.
func (f finding) offering(doc *Document) finding {
	tree := doc.node
	if tree == nil && doc.kind != kindENI {
		tree, _ = yamlnode.Parse(doc.Name, doc.Data)
	}
	switch inner := cloudcfg.Unwrap(tree); {
	case cloudcfg.Disabled(tree) != nil:
		f.Outcome, f.Detail = Disabled, cloudcfg.Disabled(tree).Pos.File.Name()
	case inner.Is(yamlnode.Null), inner.Is(yamlnode.Mapping) && len(inner.Entries) == 0:
		f.Outcome, f.Detail = Empty, doc.Name+" is empty"
	default:
		f.Outcome, f.Detail, f.doc = Used, doc.Name, doc
	}
	return f
}

// decide applies precedence: the first candidate with an answer wins, and
// sources are never merged. A broken one ends the search too, since going on
// would give the machine a network that nobody asked for.
func decide(base Result, findings []finding) (*Result, error) {
	r := &Result{Root: base.Root, name: base.name, general: base.general, findings: findings}
	r.Diagnostics.Add(base.general...)
	for _, f := range findings {
		r.Diagnostics.Add(f.warnings...)
		if f.claims {
			r.Datasource, r.Seed, r.InstanceID, r.Remote = f.Kind, f.seed, f.instanceID, f.remote
		}
		switch {
		case !f.Outcome.decides():
		case r.Winner.Outcome == "":
			r.Winner, r.Document = f.Verdict, f.doc
		case f.Outcome == Failed:
			r.Diagnostics.Add(diag.Warnf(diag.Pos{}, "%s is outranked, and could not be used: %v", f.Kind.Title(), f.err))
		case f.Outcome == Disabled:
			f.Outcome, f.Detail = Outranked, f.Detail+", which says disabled"
		default:
			f.Outcome = Outranked
		}
		r.Verdicts = append(r.Verdicts, f.Verdict)
	}
	return r, r.failure()
}

// failure returns the winner's error, if it failed.
func (r *Result) failure() error {
	for _, f := range r.findings {
		if f.Outcome.decides() {
			return f.err
		}
	}
	return nil
}
