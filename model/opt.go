package model

import "netrender/diag"

// An Opt is a setting that may be left unset, which is not the same as zero or
// false: an unset setting leaves the back end's default in place.
type Opt[T comparable] struct {
	// Value is the zero value unless Set is true.
	Value T
	Set   bool
	// Pos is where the input gave the setting.
	Pos diag.Pos
}

// Some returns a setting that has no position, for configs built in Go.
func Some[T comparable](value T) Opt[T] { return Opt[T]{Value: value, Set: true} }

// At returns a setting that was read at pos.
func At[T comparable](value T, pos diag.Pos) Opt[T] { return Opt[T]{Value: value, Set: true, Pos: pos} }

// Is reports whether o is set to value.
func (o Opt[T]) Is(value T) bool { return o.Set && o.Value == value }

// Or returns o's value, or fallback if o is unset.
func (o Opt[T]) Or(fallback T) T {
	if o.Set {
		return o.Value
	}
	return fallback
}

// An Item is an element of a list, with the place where the input gave it.
type Item[T comparable] struct {
	Value T
	Pos   diag.Pos
}

// Items returns a list that has no positions, for configs built in Go.
func Items[T comparable](values ...T) []Item[T] {
	items := make([]Item[T], len(values))
	for i, value := range values {
		items[i].Value = value
	}
	return items
}

// Values returns the values of a list.
func Values[T comparable](items []Item[T]) []T {
	values := make([]T, len(items))
	for i, item := range items {
		values[i] = item.Value
	}
	return values
}
