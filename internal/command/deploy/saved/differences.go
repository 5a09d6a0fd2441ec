package saved

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/command/deploy/inputs"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// Here is how this job sees the project.
type Here struct {
	// Label says how messages call a file of Inputs.
	Label func(name string) string
	// Moved returns JSON of the plan's as it would be here.
	Moved func([]byte) []byte
}

// Differences says, a line each, how a stack's inputs differ from those that it was planned with. It shows no value.
func (s Stack) Differences(now inputs.Inputs, here Here) []string {
	return slices.Concat(s.otherProviders(now), s.otherVariables(now, here), s.otherFiles(now, here))
}

func keysOf[V any](a, b map[string]V) []string {
	return sorted.Set(slices.Collect(maps.Keys(a)), slices.Collect(maps.Keys(b)))
}

func (s Stack) otherProviders(now inputs.Inputs) (lines []string) {
	for _, name := range keysOf(s.Providers, now.Providers) {
		if was, is := cmp.Or(s.Providers[name], "none"), cmp.Or(now.Providers[name], "none"); was != is {
			lines = append(lines, fmt.Sprintf("the version of provider %s is %s, and was %s", name, is, was))
		}
	}
	return lines
}

func (s Stack) otherVariables(now inputs.Inputs, here Here) (lines []string) {
	planned := jsondoc.FromValid(s.Variables)
	for _, name := range sorted.Set(planned.Keys(), s.Withheld, now.Variables.Keys()) {
		was, is := planned.Get(name).Compact(), now.Variables.Get(name).Compact()
		switch isWithheld := slices.Contains(s.Withheld, name); {
		case isWithheld && now.Variables.Get(name) == nil:
			lines = append(lines, fmt.Sprintf("variable %s is not kept in the file, and has to be given again", name))
		case !isWithheld && !now.IsEphemeral(name) && !bytes.Equal(was, is) && !bytes.Equal(here.Moved(was), is):
			lines = append(lines, fmt.Sprintf("variable %s has another value", name))
		}
	}
	return lines
}

func (s Stack) otherFiles(now inputs.Inputs, here Here) (lines []string) {
	for _, name := range keysOf(s.Files, now.Files) {
		was, wasThere := s.Files[name]
		is, isThere := now.Files[name]
		switch {
		case wasThere && isThere && was.Digest != is.Digest:
			lines = append(lines, here.Label(name)+" has changed")
		case !isThere && !was.IsDoubtful:
			lines = append(lines, here.Label(name)+" is gone")
		case !wasThere && !is.IsDoubtful:
			lines = append(lines, here.Label(name)+" is new")
		}
	}
	return lines
}
