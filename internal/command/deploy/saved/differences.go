package saved

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/command/deploy/inputs"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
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
	return slices.Concat(s.otherProviders(now), s.otherVariables(now, here), s.otherEnv(now), s.otherFiles(now, here))
}

func (s Stack) otherProviders(now inputs.Inputs) (lines []string) {
	for _, name := range sorted.Keys(s.Providers, now.Providers) {
		if was, is := cmp.Or(s.Providers[name], "none"), cmp.Or(now.Providers[name], "none"); was != is {
			lines = append(lines, fmt.Sprintf("the version of provider %s is %s, and was %s", name, is, was))
		}
	}
	return lines
}

func (s Stack) otherVariables(now inputs.Inputs, here Here) (lines []string) {
	planned := jsondoc.FromValid(s.Variables)
	for _, name := range sorted.Set(planned.Keys(), now.Variables.Keys()) {
		was, is := planned.Get(name).Compact(), now.Variables.Get(name).Compact()
		isKept := !slices.Contains(s.Withheld, name) && !now.IsEphemeral(name)
		if isKept && !bytes.Equal(was, is) && !bytes.Equal(here.Moved(was), is) {
			lines = append(lines, fmt.Sprintf("variable %s has another value", name))
		}
	}
	return lines
}

// EnvOf returns the value for Stack.Env.
func EnvOf(in inputs.Inputs) map[string]string {
	digests := map[string]string{}
	for name, value := range in.Env.Members() {
		digests[name] = fsutil.Key(value.Text)
	}
	return digests
}

func (s Stack) otherEnv(now inputs.Inputs) (lines []string) {
	present := EnvOf(now)
	for _, name := range sorted.Keys(s.Env, present) {
		if s.Env[name] != present[name] {
			lines = append(lines, fmt.Sprintf("the environment's env has another value for %s", name))
		}
	}
	return lines
}

// Missing names the variables that the file does not keep, and that are not given again.
func (s Stack) Missing(now inputs.Inputs) []string {
	return slices.DeleteFunc(slices.Clone(s.Withheld), func(name string) bool { return now.Variables.Get(name) != nil })
}

func (s Stack) otherFiles(now inputs.Inputs, here Here) (lines []string) {
	for _, name := range sorted.Keys(s.Files, now.Files) {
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
