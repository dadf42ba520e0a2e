// Package scenario reads the conformance suite's scenarios. Each is a txtar
// archive, whose parts docs/conformance.md describes.
package scenario

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"gopkg.in/yaml.v3"

	"netrender/internal/lab/expect"
	"netrender/internal/lab/guest"
	"netrender/internal/lab/upstream"
)

//go:embed suite/*.txtar
var suite embed.FS

// A Scenario is an input, a machine to boot it on, and the state to expect.
type Scenario struct {
	Name string
	// InputName is the input's name in the archive, and Kind is what
	// net-convert's -k calls its format.
	InputName, Kind string
	Input           []byte
	Setup
	Stages []expect.Stage
}

// Setup is the part "lab.yaml".
type Setup struct {
	NICs     []guest.NIC        `yaml:"nics"`
	Upstream []upstream.Segment `yaml:"upstream"`
	// KnownNICs tells the renderer the NICs' names, as --mac does.
	KnownNICs bool `yaml:"known-nics"`
	// NoResolvconf takes the resolvconf program away from ifupdown.
	NoResolvconf bool `yaml:"no-resolvconf"`
	// Apply configures the running guest with "netrender apply", rather than
	// starting it with the files in place.
	Apply bool `yaml:"apply"`
	// Hold is how long the state must last, where the point is that something
	// does not happen.
	Hold time.Duration `yaml:"hold"`
}

// Builtin returns the scenarios that come with netrender.
func Builtin() ([]*Scenario, error) {
	files, err := fs.Sub(suite, "suite")
	if err != nil {
		return nil, err
	}
	return Load(files)
}

// Load returns the scenarios of the *.txtar files in a folder, by name.
func Load(folder fs.FS) ([]*Scenario, error) {
	entries, err := fs.ReadDir(folder, ".")
	if err != nil {
		return nil, err
	}
	var scenarios []*Scenario
	for _, entry := range entries {
		if path.Ext(entry.Name()) != ".txtar" {
			continue
		}
		data, err := fs.ReadFile(folder, entry.Name())
		if err != nil {
			return nil, err
		}
		s, err := Parse(strings.TrimSuffix(entry.Name(), ".txtar"), data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Name(), err)
		}
		scenarios = append(scenarios, s)
	}
	if len(scenarios) == 0 {
		return nil, errors.New("no *.txtar file")
	}
	slices.SortFunc(scenarios, func(a, b *Scenario) int { return strings.Compare(a.Name, b.Name) })
	return scenarios, nil
}

// Parse reads one scenario.
func Parse(name string, data []byte) (*Scenario, error) {
	s := &Scenario{Name: name}
	kinds := map[string]string{"network-config": "yaml", "network_data.json": "network_data.json", "interfaces": "eni"}
	var setup, expected []byte
	for _, file := range txtar.Parse(data).Files {
		switch {
		case file.Name == "lab.yaml" && setup == nil:
			setup = file.Data
		case file.Name == "expect" && expected == nil:
			expected = file.Data
		case kinds[file.Name] != "" && s.Input == nil:
			s.InputName, s.Kind, s.Input = file.Name, kinds[file.Name], file.Data
		default:
			return nil, fmt.Errorf("the part %q is unknown, or one too many", file.Name)
		}
	}
	if len(s.Input) == 0 || len(setup) == 0 {
		return nil, errors.New("a scenario has the parts lab.yaml, expect, and one of network-config, network_data.json and interfaces")
	}
	if err := s.parseSetup(setup); err != nil {
		return nil, fmt.Errorf("lab.yaml: %w", err)
	}
	if err := s.parseExpected(string(expected)); err != nil {
		return nil, fmt.Errorf("expect: %w", err)
	}
	return s, nil
}

func (s *Scenario) parseSetup(data []byte) error {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	if err := decoder.Decode(&s.Setup); err != nil {
		return err
	}
	for _, segment := range s.Upstream {
		for _, n := range segment.NICs {
			if n < 0 || n >= len(s.NICs) {
				return fmt.Errorf("the upstream has NIC %d, but the NICs are numbered 0 to %d", n, len(s.NICs)-1)
			}
		}
	}
	_, err := upstream.Script(s.Upstream...)
	return errors.Join(err, guest.Machine{NICs: s.NICs}.Check())
}

func (s *Scenario) parseExpected(text string) (err error) {
	if s.Stages, err = expect.Parse(text, len(s.NICs)); err != nil {
		return err
	}
	for _, stage := range s.Stages {
		for _, check := range stage.Checks {
			for name := range check.Limits {
				if _, err := guest.ParseBackend(name); err != nil {
					return fmt.Errorf("%s: %w", check.Text, err)
				}
			}
		}
	}
	return nil
}
