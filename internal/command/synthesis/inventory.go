package synthesis

import (
	"maps"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/project/inventory"
	"github.com/tfsynth/tfsynth/internal/project/state"
)

// declareStates lists where each root's backend leads. A team that deploys only from CI has no run that could both read a state and commit,
// so this is all that a later job would know of the place which a change leaves.
// Whatever keeps it from that is left for a run that needs the inventory to report.
func declareStates(p part) {
	e := p.co.Environment
	folder := inventory.FolderFor(p.co.Project, e, p.previous.Path)
	if p.Frozen || folder != e.Name {
		return
	}
	names := p.stackNames()
	inv, err := inventory.Load(p.project.Dir, folder, p.moved.NamesAmong(names))
	declared := p.declaredStates()
	for _, name := range names {
		if entry, isKnown := declared[name]; isKnown && err == nil && entry.Place.Type != state.Local { // CI would not keep a file
			_, err = inv.Put(name, inv.Stacks[name].Declaring(entry))
		}
	}
}

// declaredStates has, for each selected root, where its backend leads in this environment, if that takes no flag.
func (p part) declaredStates() map[string]inventory.Entry {
	e := p.co.Environment
	entries := map[string]inventory.Entry{}
	settings, err := state.ReadDeclared(p.project.Dir, e.BackendConfig, e.Where, p.engine.Tofu)
	for _, s := range p.stacks {
		around := p.previous.Around(s.Name)
		around.Getenv = p.engine.Env.Get
		if entry, isKnown := inventory.DeclaredBy(s.Backend, e, settings, around); isKnown && err == nil && s.Selected && !s.IsModule() {
			entries[s.Name] = entry
		}
	}
	return entries
}

// warnOfRivals names the environments that share a state. Only a run that reads one knows all that decides it, so only that refuses.
func warnOfRivals(parts []part) {
	owners := map[string]string{}
	for _, p := range parts {
		e := p.co.Environment
		declared := p.declaredStates()
		for _, name := range slices.Sorted(maps.Keys(declared)) {
			l := declared[name].Location()
			if other := owners[l.Key()]; other != "" && other != e.Name {
				p.log.In("").Report(diag.Warningf("stack "+name, "environments %s and %s would share the state in %s", other, e.Name, l).
					WithFix("%s", declared[name].Place.PartingFix()))
			}
			owners[l.Key()] = e.Name
		}
	}
}
