package settings

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"netrender/diag"
	"netrender/model"
)

// TestEveryFieldIsCovered fails for a field of the model that no setting in the
// catalogue changes on its own.
func TestEveryFieldIsCovered(t *testing.T) {
	uncovered := map[string]bool{}
	listFields(reflect.TypeFor[model.Config](), "Config", uncovered)
	// An ID is only a label, by which links refer to each other.
	delete(uncovered, "Link.ID")
	// A kind is not set on a link but is what the link is. Each has a place instead.
	delete(uncovered, "Link.Kind")
	for _, kind := range model.Kind("").All() {
		if !slices.ContainsFunc(append(slices.Clone(everywhere), netplanDevice), func(p place) bool {
			_, link := p.build()
			return link.Kind == kind
		}) {
			t.Errorf("no setting is tried on a link of kind %s", kind)
		}
	}

	for _, s := range catalogue() {
		configs := s.configs(s.on[0])
		for _, changed := range configs[1:] {
			fields := map[string]bool{}
			diffFields(reflect.ValueOf(*configs[0]), reflect.ValueOf(*changed), "Config", fields)
			if len(fields) != 1 {
				t.Errorf("%s, %s must change one field, and changes %v", s.group, s.name, slices.Sorted(maps.Keys(fields)))
				continue
			}
			maps.DeleteFunc(uncovered, func(field string, _ bool) bool { return fields[field] })
		}
	}
	for _, field := range slices.Sorted(maps.Keys(uncovered)) {
		t.Errorf("no setting changes %s: add one to the catalogue, and have each renderer write it or report it", field)
	}
}

// isLeaf reports whether a type is one setting, rather than a group of them.
func isLeaf(t reflect.Type) bool {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	return t.Kind() != reflect.Struct || t.PkgPath() != reflect.TypeFor[model.Config]().PkgPath() ||
		strings.Contains(t.Name(), "[") || t == reflect.TypeFor[model.Node]() || t == reflect.TypeFor[model.MAC]()
}

// scope names the fields within a type. The elements of lists go by their
// type, so that a route is the same thing wherever it is listed.
func scope(t reflect.Type, path string) string {
	if t.Kind() != reflect.Slice {
		return path
	}
	if t = t.Elem(); t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t.Name()
}

func listFields(t reflect.Type, path string, fields map[string]bool) {
	switch {
	case t == reflect.TypeFor[diag.Pos]():
	case isLeaf(t):
		fields[path] = true
	case t.Kind() == reflect.Struct:
		for f := range t.Fields() {
			listFields(f.Type, path+"."+f.Name, fields)
		}
	default:
		listFields(t.Elem(), scope(t, path), fields)
	}
}

func diffFields(a, b reflect.Value, path string, fields map[string]bool) {
	switch t := a.Type(); {
	case reflect.DeepEqual(a.Interface(), b.Interface()):
	case isLeaf(t), t.Kind() == reflect.Slice && a.Len() != b.Len():
		fields[path] = true
	case t.Kind() == reflect.Struct:
		for i := range t.NumField() {
			diffFields(a.Field(i), b.Field(i), path+"."+t.Field(i).Name, fields)
		}
	case t.Kind() == reflect.Slice:
		for i := range a.Len() {
			diffFields(a.Index(i), b.Index(i), scope(t, path), fields)
		}
	default:
		diffFields(a.Elem(), b.Elem(), path, fields)
	}
}

func TestCatalogueIsValid(t *testing.T) {
	for _, s := range catalogue() {
		for _, p := range s.on {
			for _, cfg := range s.configs(p) {
				if err := cfg.Validate().Err(); err != nil {
					t.Errorf("%s, %s on %s: %v", s.group, s.name, p, err)
				}
			}
		}
	}
}
