package plan

import (
	"cmp"
	"slices"
	"strings"

	"netrender/model"
)

// byName returns the links sorted by name. The input's order would not do: the
// devices of version 2 are keys of a mapping, which tools reorder at will.
func byName(links []*model.Link) []*model.Link {
	return slices.SortedFunc(slices.Values(links), func(a, b *model.Link) int {
		return cmp.Or(CompareNames(a.Name.Or(a.ID), b.Name.Or(b.ID)), cmp.Compare(a.ID, b.ID))
	})
}

// CompareNames orders names with the numbers in them by value: eth2 before eth10.
func CompareNames(a, b string) int {
	for a != "" && b != "" {
		numberA, numberB := leadingDigits(a), leadingDigits(b)
		if numberA == "" || numberB == "" {
			numberA, numberB = a[:1], b[:1]
		}
		if order := cmp.Or(cmp.Compare(len(numberA), len(numberB)), strings.Compare(numberA, numberB)); order != 0 {
			return order
		}
		a, b = a[len(numberA):], b[len(numberB):]
	}
	return cmp.Compare(len(a), len(b))
}

func leadingDigits(s string) string {
	end := 0
	for end < len(s) && '0' <= s[end] && s[end] <= '9' {
		end++
	}
	return s[:end]
}
