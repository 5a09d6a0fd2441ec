package require

import (
	"errors"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/pinning"
)

// Swap replaces a module for one run, with a folder or a version.
type Swap struct {
	Text, Name string
	Dir        string
	Version    pinning.Version
}

// ParseSwaps reads NAME=PATH and NAME=VERSION. Paths start in base.
func ParseSwaps(base string, texts []string) ([]Swap, error) {
	var swaps []Swap
	for _, text := range texts {
		name, value, _ := strings.Cut(text, "=")
		s := Swap{Text: text, Name: strings.TrimPrefix(strings.TrimSpace(name), "module:")}
		value = strings.TrimSpace(value)
		version, notVersion := pinning.ParseVersion(value)
		_, notConstraint := pinning.Parse(pinning.Module, value)
		switch dir := fsutil.Abs(base, value); {
		case s.Name == "" || value == "":
			return nil, diag.Errorf("--source", "%q is not NAME=PATH or NAME=VERSION", text)
		case notVersion == nil && strings.Count(value, ".") >= 2:
			s.Version = version
		case notConstraint == nil:
			return nil, diag.Errorf("--source", "%q is a constraint, but a swap takes a path or one exact version such as 1.2.3", value).
				WithFix("to change a constraint, edit terraformModules or the call")
		case fsutil.IsDir(dir):
			s.Dir = dir
		default:
			return nil, diag.Errorf("--source", "%q is neither an existing folder nor an exact version such as 1.2.3", value)
		}
		swaps = append(swaps, s)
	}
	return swaps, nil
}

// Terms ask for its version.
func (s Swap) Terms() Terms {
	exact, _ := pinning.Parse(pinning.Module, s.Version.String()) // any version is a constraint
	return Terms{{Constraint: exact, Origin: Origin{Kind: CodeOverride, Where: "--source " + s.Text}}}
}

func (s Swap) matches(c Call) bool {
	return slices.ContainsFunc(append(c.Names(), c.Source.Source), func(name string) bool { return strings.EqualFold(name, s.Name) })
}

func checkSwaps(sets []*Set, context Context) error {
	var calls []Call
	var names, texts []string
	var errs []error
	for _, set := range sets {
		calls = append(calls, set.Calls...)
	}
	for _, c := range calls {
		names = append(names, c.Names()[0])
		if c.Swap != nil && c.Swap.Dir == "" && !c.Source.IsRegistry() {
			errs = append(errs, diag.Errorf("--source", "module %s is not from a registry, so it has no versions", c.Swap.Name).
				WithFix("give a path"))
		}
	}
	for _, s := range context.Swaps {
		texts = append(texts, s.Text)
		if !slices.ContainsFunc(calls, s.matches) {
			errs = append(errs, diag.Errorf("--source", "no stack calls a module %q", s.Name).WithFix("%s", diag.Choices(s.Name, names)))
		}
	}
	if len(errs) == 0 && len(texts) > 0 {
		context.Report(diag.Warningf("", "--source %s holds for this run only, and the locks are left alone", strings.Join(texts, ", ")))
	}
	return errors.Join(errs...)
}
