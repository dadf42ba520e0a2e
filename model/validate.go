package model

import (
	"slices"

	"netrender/diag"
)

// MaxLinks is the most links that a config may have.
const MaxLinks = 16384

// Validate returns every problem with c: errors for what no machine could be
// given, and warnings for what would probably not do what was meant. All text
// in a config without errors is safe to write into any back end's files.
func (c *Config) Validate() diag.List {
	_, problems := check(c)
	return problems
}

// Usable returns a copy of c without the links and settings that Validate
// rejects, and without what depended on them. The copy has no errors.
func (c *Config) Usable() *Config {
	for {
		// Removing one link can strand another, so repeat until nothing goes.
		rest, problems := check(c)
		if !problems.HasErrors() {
			return rest
		}
		c = rest
	}
}

// A checker collects problems. Its methods work on a copy of the config, from
// which they remove whatever they reject.
type checker struct {
	problems diag.List
}

func check(c *Config) (*Config, diag.List) {
	var k checker
	rest := *c
	if len(rest.Links) > MaxLinks {
		k.problems.Add(diag.Errorf(diag.Pos{}, "there are %d links, and the limit is %d", len(rest.Links), MaxLinks))
		rest.Links = rest.Links[:MaxLinks]
	}
	rest.Links = k.links(rest.Links)
	rest.DNS = k.dns(rest.DNS)
	rest.Routes = filter(rest.Routes, k.route)
	rest.Netplan = filter(rest.Netplan, k.node)
	return &rest, k.problems
}

// reject records an error and returns false, for use as a filter's result.
func (k *checker) reject(d diag.Diagnostic) bool {
	k.problems.Add(d)
	return false
}

// filter returns the elements that ok accepts, leaving list as it was.
func filter[T any](list []T, ok func(T) bool) []T {
	for i, first := range list {
		if ok(first) {
			continue
		}
		kept := slices.Clone(list[:i])
		for _, next := range list[i+1:] {
			if ok(next) {
				kept = append(kept, next)
			}
		}
		return kept
	}
	return list
}

// require unsets o, with an error, if it is set and ok is false. The message
// is "<setting> <value> <fault>".
func require[T comparable](k *checker, setting string, o *Opt[T], ok bool, fault string) {
	if o.Set && !ok {
		k.reject(diag.Errorf(o.Pos, "%s %v %s", setting, o.Value, fault))
		*o = Opt[T]{}
	}
}

// requireText is require for text, which fault judges: it returns "" for good text.
func requireText(k *checker, setting string, o *Opt[string], fault func(string) string) {
	if o.Set && !k.text(setting, Item[string]{o.Value, o.Pos}, fault) {
		*o = Opt[string]{}
	}
}

func (k *checker) text(setting string, item Item[string], fault func(string) string) bool {
	if why := fault(item.Value); why != "" {
		return k.reject(diag.Errorf(item.Pos, "%s %q %s", setting, item.Value, why))
	}
	return true
}

type enum[T any] interface {
	~string
	All() []T
}

func requireEnum[T enum[T]](k *checker, setting string, o *Opt[T]) {
	if o.Set && !slices.Contains(o.Value.All(), o.Value) {
		k.reject(diag.Errorf(o.Pos, "%q is not a %s", o.Value, setting).Advise("use one of %v", o.Value.All()))
		*o = Opt[T]{}
	}
}

func (k *checker) node(n Node) bool {
	if n.Key == "" || n.Shape > Mapping {
		return k.reject(diag.Errorf(n.Pos, "a netplan setting needs a key and a known shape"))
	}
	return true
}
