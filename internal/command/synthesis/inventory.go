package synthesis

import (
	"github.com/tfsynth/tfsynth/internal/project/inventory"
	"github.com/tfsynth/tfsynth/internal/project/state"
)

// declareStates lists where each root's backend leads. A team that deploys only from CI has no run that could both read a state and commit,
// so this is all that a later job would know of the place which a change leaves.
// Whatever keeps it from that is left for a run that needs the inventory to report.
func declareStates(p part) {
	e := p.co.Environment
	folder := inventory.FolderFor(p.co.Project, e, p.previous.Path)
	settings, err := state.ReadDeclared(p.project.Dir, e.BackendConfig, e.Where, p.engine.Tofu)
	if err != nil || p.Frozen || folder != e.Name {
		return
	}
	var names []string
	for _, s := range p.stacks {
		names = append(names, s.Name)
	}
	inv, err := inventory.Load(p.project.Dir, folder, p.moved.NamesAmong(names))
	for _, s := range p.stacks {
		around := p.previous.Around(s.Name)
		around.Getenv = p.engine.Env.Get
		entry, isKnown := inventory.DeclaredBy(s.Backend, e, settings, around)
		if err == nil && isKnown && s.Selected && !s.IsModule() {
			_, err = inv.Put(s.Name, inv.Stacks[s.Name].Declaring(entry))
		}
	}
}
