package draft

import (
	"errors"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/glob"
	"github.com/tfsynth/tfsynth/overrides"
)

// outcome is what became of one override across the stacks.
type outcome struct {
	entry   overrides.Entry
	setting string
	applied bool
	misses  []*overrides.Miss
}

// Override applies the override file. An entry that applies in no stack is a miss, and an error.
func Override(drafts []Draft, p *project.Project, groups []project.OverrideGroup, report func(*diag.Diagnostic)) ([]Draft, []Miss, error) {
	names := Names(drafts)
	var misses []Miss
	var all []*outcome
	byStack := map[string][]*outcome{}
	for _, group := range groups {
		matched := glob.Filter(group.Pattern, names)
		if len(matched) == 0 {
			misses = append(misses, unmatched(group, names)...)
			continue
		}
		for _, entry := range group.Entries {
			o := &outcome{entry: entry, setting: settingOf(group, entry)}
			all = append(all, o)
			for _, name := range matched {
				byStack[name] = append(byStack[name], o)
			}
		}
	}
	overridden, failures := make([]Draft, len(drafts)), make([]error, len(drafts))
	for i, d := range drafts {
		overridden[i], failures[i] = d.overridden(p, byStack[d.Name])
		overridden[i].warnOfNumberKeys(report)
	}
	if err := errors.Join(failures...); err != nil {
		return nil, nil, err
	}
	const mostHints = 20 // each compares the name with every block of its type
	for _, o := range all {
		if !o.applied {
			misses = append(misses, Miss{Setting: o.setting, Diagnostic: o.explain(len(misses) < mostHints)})
		}
	}
	return overridden, misses, nil
}

func settingOf(group project.OverrideGroup, entry overrides.Entry) string {
	return "override " + group.Pattern + " " + entry.Path.String()
}

// unmatched has a miss for the group and for each of its entries, since another environment may have the stack and lack the path.
func unmatched(group project.OverrideGroup, names []string) []Miss {
	problem := diag.Errorf(group.Where, "no stack matches %q", group.Pattern).WithFix("%s", diag.Choices(group.Pattern, names))
	misses := []Miss{{Setting: "override " + group.Pattern, Diagnostic: problem}}
	for _, entry := range group.Entries {
		misses = append(misses, Miss{Setting: settingOf(group, entry), Diagnostic: problem})
	}
	return misses
}

func (d Draft) overridden(p *project.Project, outcomes []*outcome) (Draft, error) {
	if len(outcomes) == 0 {
		return d, nil
	}
	entries := make([]overrides.Entry, len(outcomes))
	for i, o := range outcomes {
		entries[i] = o.entry
	}
	result, misses, err := overrides.Apply(d.Doc.Compact(), entries)
	if err != nil {
		var errs []error
		for _, problem := range diag.Flatten(err) {
			problem.Message = "in stack " + d.Name + ", " + problem.Message
			errs = append(errs, problem)
		}
		return d, errors.Join(errs...)
	}
	d.Stack = d.Editable()
	for i, o := range outcomes {
		if misses[i] != nil {
			o.misses = append(o.misses, misses[i])
		} else {
			o.applied = true
			d.Overrides = append(d.Overrides, o.entry)
		}
	}
	d.Doc = jsondoc.FromValid(result)
	if d.Kind == stack.Plain {
		d.Doc.InheritLines(d.FromApp.Doc)
	}
	if err := d.Normalize(); err != nil {
		return d, errors.Join(err, diag.Errorf(entries[0].Where, "the overrides leave stack %s in that state", d.Name))
	}
	d.completeProviders(p)
	return d, nil
}

// warnOfNumberKeys tells where a.0 has made an object, since nearly everyone means a list.
func (d Draft) warnOfNumberKeys(report func(*diag.Diagnostic)) {
	for _, entry := range d.Overrides {
		for _, i := range entry.Path.BareNumbers() {
			if keys := entry.Path.Keys()[:i+1]; d.Doc.GainedKey(d.FromApp.Doc, keys) {
				const message = "%s is not an array, so this creates the key %q in it"
				report(diag.Warningf(entry.Where, message, overrides.PathOf(keys[:i]...), keys[i]).
					WithFix("for a list, set the whole array; for a key, write [%q]", keys[i]))
			}
		}
	}
}

func (o *outcome) explain(hint bool) *diag.Diagnostic {
	deepest := slices.MaxFunc(o.misses, func(a, b *overrides.Miss) int { return len(a.Path.Keys()) - len(b.Path.Keys()) })
	d := diag.Errorf(o.entry.Where, "%s applies in no stack, because %s does not exist", o.entry.Path, deepest.Path).
		WithFix("to add a block, end the path at its name")
	best := -1
	for _, miss := range o.misses {
		if !hint || len(miss.Path.Keys()) < len(deepest.Path.Keys()) {
			continue
		}
		if nearest, edits := miss.Nearest(); nearest != "" && (best < 0 || edits < best) {
			best = edits
			d = d.WithFix("the nearest is %s; to add a block, end the path at its name", nearest)
		}
	}
	return d
}
