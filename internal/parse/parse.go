// Package parse turns the bytes of any input format into a validated model.
//
// This package decodes the bytes and tells the format by its content. Each
// format has a subpackage, and package read holds what they share.
package parse

import (
	"cmp"
	"slices"
	"strings"

	"netrender/diag"
	"netrender/internal/parse/eni"
	"netrender/internal/parse/read"
	"netrender/internal/parse/vmware"
	"netrender/internal/yamlnode"
	"netrender/model"
)

// A Format is a way of writing a network config.
type Format string

// The formats.
const (
	V1        Format = "v1"
	V2        Format = "v2"
	OpenStack Format = "network_data.json"
	ENI       Format = "eni"
	Azure     Format = "azure-imds"
	VMware    Format = "vmware-imc"
)

// kindYAML is either version of network config. The other kinds are formats.
const kindYAML = "yaml"

// Kinds returns the values of Options.Kind, which are cloud-init's.
func Kinds() []string {
	return []string{string(ENI), string(OpenStack), kindYAML, string(Azure), string(VMware)}
}

// Options say what is known about an input beforehand.
type Options struct {
	// Kind is one of Kinds, or "" to tell the format by the content.
	Kind string
	// NICs name the links that an input identifies only by their MAC.
	NICs []model.NIC
}

// A Result is what an input says.
type Result struct {
	// Config is never nil, and always passes validation. If Diagnostics holds
	// errors, it is the part of the input that they do not touch.
	Config *model.Config
	// Format is empty if it could not be told, and for "config: disabled".
	Format Format
	// Diagnostics are all of the input's problems, in the order of its lines.
	Diagnostics diag.List
}

// Parse reads an input, which messages call name.
func Parse(name string, data []byte, opts Options) Result {
	if opts.Kind != "" && !slices.Contains(Kinds(), opts.Kind) {
		return refuse(diag.Errorf(diag.Pos{}, "unknown kind of input %q", opts.Kind).Advise("use one of: %s", strings.Join(Kinds(), ", ")))
	}
	text, err := yamlnode.Decode(data)
	if err != nil {
		return refuse(diag.Errorf(diag.Pos{File: diag.NewFile(name, nil)}, "%v", err).Advise("check that this is the right file, and all of it"))
	}
	file := diag.NewFile(name, text)
	var lineFormat Format
	switch {
	case eni.Detect(text):
		lineFormat = ENI
	case vmware.Detect(text):
		lineFormat = VMware
	}
	start := diag.Pos{File: file, Line: 1, Column: 1}
	switch kind := Format(cmp.Or(opts.Kind, string(lineFormat))); {
	case lineFormat != "" && kind != lineFormat:
		return refuse(wrongKind(start, string(lineFormat), opts.Kind))
	case kind != ENI && kind != VMware:
	case lineFormat == "" && isDocument(file, text):
		// ParseNode says which kind it is instead.
	case kind == ENI:
		r := read.New()
		eni.Read(r, file, text)
		return finish(r, ENI)
	default:
		r := read.New()
		vmware.Read(r, file, text, opts.NICs)
		return finish(r, VMware)
	}
	root, problems := yamlnode.ParseText(file, text)
	if root == nil {
		return refuse(problems...)
	}
	return ParseNode(root, opts)
}

// ParseNode reads a config that is part of a larger document, such as
// cloud.cfg. The node may have the "network" key around it or not.
func ParseNode(n *yamlnode.Node, opts Options) Result { //nolint:revive // It is the twin of Parse.
	if n == nil {
		n = new(yamlnode.Node)
	}
	r := read.New()
	return finish(r, readDocument(r, n, opts))
}

// isDocument reports whether text is a YAML or JSON mapping.
func isDocument(file *diag.File, text []byte) bool {
	root, _ := yamlnode.ParseText(file, text)
	return root.Is(yamlnode.Mapping)
}

func finish(r *read.Reader, format Format) Result {
	cfg, problems := r.Finish()
	return Result{Config: cfg, Format: format, Diagnostics: problems}
}

func refuse(problems ...diag.Diagnostic) Result {
	return Result{Config: new(model.Config), Diagnostics: problems}
}

func wrongKind(pos diag.Pos, found, wanted string) diag.Diagnostic {
	return diag.Errorf(pos, "this input is of kind %s, not %s", found, wanted).Advise("give the kind as %s", found)
}
