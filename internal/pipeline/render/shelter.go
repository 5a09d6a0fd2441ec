package render

import (
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/pipeline/outdir"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// shelterFor returns where a stack's named workspaces go instead of its folder, or the zero value.
// A stack that has never had one keeps the backend that its app gave it. Last is its place in the last output.
func (c Context) shelterFor(declared, last state.Place, writes bool) outdir.Shelter {
	if !declared.Exposed(c.Project, c.Previous.Path) {
		return outdir.Shelter{}
	}
	shelter := outdir.Shelter{
		From: fsutil.Abs(c.Project, declared.Settings[state.WorkspaceDir]),
		To:   fsutil.Abs(c.Project, declared.Sheltered(c.Project, c.Previous.Path).Settings[state.WorkspaceDir]),
	}
	hasUnmoved := len(shelter.Workspaces()) > 0
	isWanted := !last.IsZero() && !last.Exposed(c.Project, c.Previous.Path)
	switch {
	case writes:
		isWanted = isWanted || hasUnmoved || fsutil.IsDir(shelter.To) || c.workspace() != state.DefaultWorkspace
	case c.Elsewhere && c.OnlyIfMoved:
		isWanted = !hasUnmoved && fsutil.IsDir(shelter.To)
	case c.Elsewhere:
		isWanted = !hasUnmoved // only a run that writes the output moves them
	}
	if !isWanted {
		return outdir.Shelter{}
	}
	return shelter
}

// shelter takes the named workspaces of a local backend in the stack's document out of the output folder. That is no change of backend.
func (c Context) shelter(s *Rendered) {
	s.Shelter = c.shelterFor(s.Place, s.Last, c.Writes)
	settings := s.Doc.Get(grammar.Terraform, "backend", state.Local)
	if s.Shelter.To == "" || !settings.Is(jsondoc.Object) || len(s.Set.Beside.Backends) > 0 {
		s.Shelter = outdir.Shelter{}
		return
	}
	settings.Set(state.WorkspaceDir, jsondoc.NewString(s.Shelter.To))
	before := s.Place
	s.Place = before.Sheltered(c.Project, c.Previous.Path)
	for _, earlier := range []*state.Place{&s.Last, &s.Former} {
		if earlier.Type == state.Local && earlier.Keeps(before, state.Named) {
			*earlier = earlier.WithWorkspacesIn(s.Place.Settings[state.WorkspaceDir])
		}
	}
}

// followShelters redirects the reads that name a folder which workspaces have left.
func (c Context) followShelters(stacks []Rendered) {
	moved := map[string]string{}
	for _, s := range stacks {
		shelter := s.Shelter
		if !s.Selected {
			shelter = c.shelterFor(s.Place, c.Previous.LastPlace(s.Name, state.Backend{}), false)
		}
		if shelter.To != "" {
			moved[shelter.From] = shelter.To
		}
	}
	if len(moved) == 0 {
		return
	}
	for i, s := range stacks {
		for name, read := range stack.RemoteStates(s.Doc, c.Previous.Around(s.Name)) {
			to := moved[fsutil.Abs(c.Project, read.Place.Settings[state.WorkspaceDir])]
			path := []string{grammar.Data, grammar.RemoteState, name, "config", state.WorkspaceDir}
			if to != "" && s.Selected && s.Doc.Get(path...) != nil {
				stacks[i].Stack = stacks[i].Editable(grammar.Data)
				stacks[i].Doc.Get(path...).Text = grammar.Escape(to)
			}
		}
	}
}
