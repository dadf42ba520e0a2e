package parse

import (
	"slices"
	"strings"

	"netrender/diag"
	"netrender/internal/parse/azure"
	"netrender/internal/parse/openstack"
	"netrender/internal/parse/read"
	v1 "netrender/internal/parse/v1"
	v2 "netrender/internal/parse/v2"
	"netrender/internal/yamlnode"
	"netrender/model"
)

const whatIsRead = "give network config version 1 or 2, network_data.json, an interfaces file, Azure IMDS data or a VMware customization file"

// readDocument reads one of the formats that are YAML or JSON.
func readDocument(r *read.Reader, n *yamlnode.Node, opts Options) Format {
	n = unwrap(r, n)
	if n == nil || !isMapping(r, n) {
		return ""
	}
	r.Report(n.Repeats()...)
	root := r.Field("the config", n)
	if config := n.Get("config"); strings.EqualFold(config.String(), "disabled") {
		r.Config.Disabled = model.At(true, config.Pos)
		return ""
	}
	if config := n.Get("config"); config.Is(yamlnode.Scalar) {
		r.Field("config", config).Invalid("a list of entries", "write \"disabled\" to leave the network alone, or list the links")
		return ""
	}
	format := detect(r, root, opts.Kind)
	switch format {
	case V1:
		v1.Read(r, root, opts.NICs)
	case V2:
		v2.Read(r, root)
	case OpenStack:
		openstack.Read(r, root, opts.NICs)
	case Azure:
		azure.Read(r, root)
	}
	if cfg := r.Config; r.Errors() == 0 && len(cfg.Links)+len(cfg.Netplan) == 0 && cfg.DNS.IsZero() {
		r.Report(diag.Warnf(n.Pos, "the config defines no links").Advise("to leave the network alone, write \"config: disabled\""))
	}
	return format
}

// unwrap returns what is under the optional "network" key, or nil after an
// error that leaves nothing to read.
func unwrap(r *read.Reader, n *yamlnode.Node) *yamlnode.Node {
	wrapper, ok := n.Entry("network")
	// Beside "links", it is a slip for "networks".
	if !ok || n.Get("links") != nil {
		return n
	}
	r.Report(n.RepeatsOf("network")...)
	// The other keys of a cloud-config or of Azure's metadata are not ours.
	foreign := strings.HasPrefix(n.Pos.File.Line(1), "#cloud-config") || n.Get("compute") != nil
	inside := append(v2.Sections(), "version", "config", "renderer")
	errors := r.Errors()
	for _, f := range r.Field("", n).Entries() {
		switch {
		case f.Key == "network" || r.Stopped():
		case slices.Contains(inside, f.Key):
			r.Report(diag.Errorf(f.KeyPos, "%s is beside \"network\", but belongs inside it", f.Key).Advise("indent it, with all that it holds"))
		case !foreign:
			f.Unknown("the document, beside \"network\"", inside)
		}
	}
	if r.Errors() > errors && wrapper.Value.IsNull() {
		return nil
	}
	return unwrap(r, wrapper.Value)
}

func isMapping(r *read.Reader, n *yamlnode.Node) bool {
	switch {
	case len(n.Entries) > 0:
		return true
	case n.Kind == yamlnode.Null || n.Kind == yamlnode.Mapping:
		r.Report(diag.Errorf(n.Pos, "the network config is empty").Advise("to leave the network alone, write \"config: disabled\""))
	case n.Text == "disabled":
		r.Report(diag.Errorf(n.Pos, "\"disabled\" alone is not a network config").Advise("write \"config: disabled\""))
	case len(n.Items) > 0 && n.Items[0].Get("type") != nil:
		r.Report(diag.Errorf(n.Pos, "this list lacks the keys that go around it").Advise("put \"version: 1\" and \"config:\" above it"))
	default:
		r.Report(diag.Errorf(n.Pos, "this is not a network config: expected keys and values, but found %s", n.Kind).Advise(whatIsRead))
	}
	return false
}

// detect tells the format, and reports an error if it returns "".
func detect(r *read.Reader, root read.Field, kind string) Format {
	n := root.Node
	body := byKeys(n)
	bodyKind := string(body)
	if body == V1 || body == V2 || (body == "" && n.Get("version") != nil) {
		bodyKind = kindYAML
	}
	switch {
	case bodyKind == "":
		unrecognised(r, root)
		return ""
	case kind != "" && kind != bodyKind:
		r.Report(wrongKind(n.Pos, bodyKind, kind))
		return ""
	case bodyKind == kindYAML:
		return byVersion(r, n, body)
	}
	return body
}

// byKeys tells the format by the keys that only it has.
func byKeys(n *yamlnode.Node) Format {
	has := func(key string) bool { return n.Get(key) != nil }
	switch {
	case slices.ContainsFunc(v2.Sections(), has):
		return V2
	case has("config"):
		return V1
	case has("links") || n.Get("networks").Is(yamlnode.List) || n.Get("services").Is(yamlnode.List):
		return OpenStack
	case has("interface"):
		return Azure
	}
	return ""
}

func byVersion(r *read.Reader, n *yamlnode.Node, body Format) Format {
	version := n.Get("version")
	if version.IsNull() && body != "" {
		r.Report(diag.Warnf(n.Pos, "the config has no version; reading it as version %s", body[1:]).Advise("add \"version: %s\", which cloud-init requires", body[1:]))
		return body
	}
	stated := Format("v" + strings.TrimSuffix(strings.TrimSpace(version.Text), ".0"))
	switch {
	case stated != V1 && stated != V2:
		r.Report(diag.Errorf(version.Pos, "version %.20q is not a version of network config", version.Text).Advise("write \"version: 1\" or \"version: 2\""))
	case stated == V2 && body == V1:
		r.Report(diag.Errorf(version.Pos, "the version is 2, but the \"config\" list belongs to version 1").Advise("write \"version: 1\""))
	case stated == V1 && body == V2 && n.Get("config") == nil:
		r.Report(diag.Errorf(version.Pos, "the version is 1, but the sections of devices belong to version 2").Advise("write \"version: 2\""))
	default:
		return stated
	}
	// The body's own problems can still be found.
	return body
}

// unrecognised explains a mapping that has no key of any format.
func unrecognised(r *read.Reader, root read.Field) {
	known := append(v2.Sections(), "network", "version", "config", "links")
	const looked = 100
	entries := root.Entries()
	for _, f := range entries[:min(len(entries), looked)] {
		if near := read.Nearest(f.Key, known); near != "" && near != f.Key {
			f.Unknown("the document", known)
			return
		}
	}
	r.Report(diag.Errorf(root.Pos(), "this is not a network config: it has none of the keys network, version, config or links").Advise(whatIsRead))
}
