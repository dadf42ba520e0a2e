// Package state is what one boot leaves for the next, and for "netrender status".
package state

import (
	"time"

	"netrender/diag"
	"netrender/model"
	"netrender/render"
)

// A State is the content of the file at Path.
type State struct {
	FormatVersion int `json:"format_version"`
	// Instance is nil unless a boot has set up the files that are there now.
	Instance *Instance `json:"instance,omitempty"`
	LastBoot *Boot     `json:"last_boot,omitempty"`
}

// An Instance is the machine that the network was set up for.
type Instance struct {
	// ID is empty if no datasource gave one.
	ID string `json:"id,omitempty"`
	// Source, Location and Backend are those of the boot that set it up.
	Source   string         `json:"source,omitempty"`
	Location string         `json:"location,omitempty"`
	Backend  render.Backend `json:"backend,omitempty"`
	// Renames are repeated at each boot.
	Renames []Rename `json:"renames,omitempty"`
}

// A Rename gives a name to the NIC for which all the rest holds.
type Rename struct {
	Name string    `json:"name"`
	MAC  model.MAC `json:"mac,omitzero"`
	// Pattern is a shell pattern for the NIC's name, and Drivers for its driver.
	Pattern string   `json:"pattern,omitempty"`
	Drivers []string `json:"drivers,omitempty"`
}

// A Boot is the record of one run.
type Boot struct {
	Started time.Time `json:"started"`
	Seconds float64   `json:"seconds"`
	Outcome Outcome   `json:"outcome"`
	// Reason tells a person why it came to that.
	Reason string `json:"reason"`
	// Error is set if a config could not be had, used or installed.
	Error string `json:"error,omitempty"`

	// Source is the kind of place that the config came from, or was to come
	// from, and Location is the file, drive or URL.
	Source      string `json:"source,omitempty"`
	Location    string `json:"location,omitempty"`
	InstanceID  string `json:"instance_id,omitempty"`
	NewInstance bool   `json:"new_instance"`

	Backend     render.Backend `json:"backend,omitempty"`
	Files       []File         `json:"files"`
	Diagnostics []Diagnostic   `json:"diagnostics"`
	Steps       []Step         `json:"steps"`
}

// An Outcome is what a boot did about the network's files.
type Outcome string

// The outcomes.
const (
	// Installed means that the files are those of the config that was found.
	Installed Outcome = "installed"
	// Unchanged means that an earlier boot has set up this instance.
	Unchanged Outcome = "unchanged"
	// Kept means that there was no usable config, and the files were left.
	Kept Outcome = "kept"
	// Fallback means that there was no usable config, and DHCP was written.
	Fallback Outcome = "fallback"
	Disabled Outcome = "disabled"
	// Failed means that nothing could be written, or that a signal came.
	Failed Outcome = "failed"
)

// A File is one of the network's files, with what the boot did to it.
type File struct {
	// Path starts with a slash, and is inside the root.
	Path string `json:"path"`
	// Action is one of an install's, such as "create" or "unchanged".
	Action string `json:"action"`
}

// A Step is a part of a boot.
type Step struct {
	Name    string  `json:"name"`
	Seconds float64 `json:"seconds"`
	Detail  string  `json:"detail,omitempty"`
}

// A Diagnostic is a diag.Diagnostic without the input's text, which may hold secrets.
type Diagnostic struct {
	Severity diag.Severity `json:"severity"`
	File     string        `json:"file,omitempty"`
	Line     int           `json:"line,omitempty"`
	Column   int           `json:"column,omitempty"`
	Message  string        `json:"message"`
	Advice   string        `json:"advice,omitempty"`
	Setting  string        `json:"setting,omitempty"`
}

// SetDiagnostics stores problems in b.
func (b *Boot) SetDiagnostics(problems diag.List) {
	b.Diagnostics = make([]Diagnostic, len(problems))
	for i, d := range problems {
		b.Diagnostics[i] = Diagnostic{d.Severity, d.Pos.File.Name(), d.Pos.Line, d.Pos.Column, d.Message, d.Advice, d.Setting}
	}
}

// Problems is the reverse of SetDiagnostics.
func (b *Boot) Problems() diag.List {
	var problems diag.List
	for _, d := range b.Diagnostics {
		pos := diag.Pos{Line: d.Line, Column: d.Column}
		if d.File != "" {
			pos.File = diag.NewFile(d.File, nil)
		}
		problems.Add(diag.Diagnostic{Severity: d.Severity, Pos: pos, Message: d.Message, Advice: d.Advice, Setting: d.Setting})
	}
	return problems
}
