package export

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/command/relocate"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// stateOverrideFile corrects the paths of a local backend that stands in a file of the user's.
const stateOverrideFile = "state_override.tf"

// move makes the paths in the stack's blocks lead, from its export, where they led from its output folder.
// It returns them with the terraform block for stateOverrideFile, if that is needed.
func (s Stack) move(m relocate.Move, blocks []*config.Block) (all []*config.Block, overriding *config.Block, err error) {
	root := relocate.Root{
		Blocks:  blocks,
		Others:  config.NewReader(s.Tofu, nil).Outline(s.User.Files),
		Calls:   s.Calls,
		Inputs:  s.Inputs,
		Sources: map[string]string{},
	}
	isOutside := func(source string) bool {
		return addr.IsLocal(source) && !filepath.IsLocal(source) || filepath.IsAbs(source) && fsutil.Contains(m.Project, source)
	}
	for _, call := range config.OfType(blocks, grammar.Module) {
		if source := call.Get("source").Str(); isOutside(source) {
			root.Sources[call.Labels[0]] = addr.AsLocal(m.Path(fsutil.Abs(m.From, source)))
		}
	}
	changed, err := m.Root(root)
	errs := []error{err}
	for _, problem := range changed {
		errs = append(errs, problem.WithFix("keep the folder's path out of that value; for a relative one, "+
			"an export that lies as deep in the project as %s will do", s.FolderLabel))
	}
	for _, call := range s.Set.Beside.Calls {
		if source := call.Source.Source; isOutside(source) && fsutil.Abs(m.From, source) != fsutil.Abs(m.To, source) {
			const message = "module %s lies outside the stack's folder, so a copy of this file would not find it"
			errs = append(errs, diag.Errorf(call.Where, message, call.Name).
				WithFix(`list the module's folder under "include" and name the copy, or export to a folder that is as deep as the stack's`))
		}
	}
	if s.IsModule() && !fsutil.Contains(m.To, m.Project) && s.mentionsPathIn(m.Project) {
		m.Report(diag.Warningf(s.Where(nil), "the module refers to a path in the project, which its callers will not have").
			WithFix("make the file an asset"))
	}
	if !s.IsModule() && s.Place.Type == state.Local {
		blocks, overriding, err = s.keepState(m, blocks)
	}
	return blocks, overriding, errors.Join(append(errs, err)...)
}

func (s Stack) mentionsPathIn(dir string) (found bool) {
	s.Doc.EachString(func(n *jsondoc.Node) {
		found = found || strings.Contains(relocate.WithSlashes(n.Text), relocate.WithSlashes(dir)+"/")
	})
	return found
}

func (s Stack) keepState(m relocate.Move, blocks []*config.Block) (all []*config.Block, overriding *config.Block, err error) {
	backend, err := m.LocalBackend(s.Place, s.Where(nil))
	if err != nil {
		return nil, nil, err
	}
	settings := &config.Block{Type: grammar.Terraform, Blocks: []*config.Block{backend}}
	for _, b := range config.OfType(blocks, grammar.Terraform) {
		b.Drop(grammar.Backend, grammar.Cloud)
	}
	switch theirs := s.Set.Beside.Backends; {
	case len(theirs) == 0:
		return append(blocks, settings), nil, nil
	case theirs[0].Replaces:
		return nil, nil, diag.Errorf(theirs[0].Origin.Where, "a copy of this local backend would lead to another state").
			WithFix("move it out of the override file")
	}
	return blocks, settings, nil
}
