// Package sorted puts things in an order that does not depend on chance.
package sorted

import (
	"cmp"
	"maps"
	"slices"
)

// Set returns what is in any of the lists, in ascending order, and each once.
func Set[T cmp.Ordered](lists ...[]T) []T {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}

// Keys returns those of either map, as a Set.
func Keys[V any](a, b map[string]V) []string {
	return Set(slices.Collect(maps.Keys(a)), slices.Collect(maps.Keys(b)))
}

// AfterNeeds puts each item after those of them that it needs, and otherwise keeps their order. In a cycle, one need is not met.
func AfterNeeds[T comparable](all []T, needs func(T) []T) (order []T) {
	waiting := map[T]bool{}
	for _, item := range all {
		waiting[item] = true
	}
	var place func([]T)
	place = func(items []T) {
		for _, item := range items {
			if waiting[item] {
				waiting[item] = false
				place(needs(item))
				order = append(order, item)
			}
		}
	}
	place(all)
	return order
}
