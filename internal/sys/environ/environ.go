// Package environ holds environment variables as a value, so that each run in a process can have its own.
package environ

import (
	"iter"
	"runtime"
	"slices"
	"strings"
)

// Vars are each NAME=VALUE, as os.Environ gives them. Of a repeated name the last counts.
type Vars []string

// All yields the names and values in order.
func (v Vars) All() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for _, variable := range v {
			if name, value, _ := strings.Cut(variable, "="); !yield(name, value) {
				return
			}
		}
	}
}

// Lookup is os.LookupEnv for these.
func (v Vars) Lookup(wanted string) (found string, isSet bool) {
	for name, value := range v.All() {
		if name == wanted || runtime.GOOS == "windows" && strings.EqualFold(name, wanted) {
			found = value
			isSet = true
		}
	}
	return found, isSet
}

// Get is "" for a variable that is not set.
func (v Vars) Get(name string) string {
	value, _ := v.Lookup(name)
	return value
}

// With returns a copy in which a variable has a value.
func (v Vars) With(name, value string) Vars {
	others := slices.DeleteFunc(slices.Clone(v), func(variable string) bool { return strings.HasPrefix(variable, name+"=") })
	return append(others, name+"="+value)
}
