package deploy

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/tfsynth/tfsynth/internal/carry"
	"github.com/tfsynth/tfsynth/internal/config"
	"github.com/tfsynth/tfsynth/internal/modtree"
	"github.com/tfsynth/tfsynth/internal/require"
	"github.com/tfsynth/tfsynth/internal/stack"
	"github.com/tfsynth/tfsynth/internal/trace"
)

// checkPaths is for an output that was not made with this run's variables, which may choose other files than it has.
func (r *run) checkPaths(ctx context.Context) error {
	if !r.SkippedSynth || r.action == Output {
		return nil
	}
	tree := modtree.New(r.Engine, r.Project.Dir, false)
	var errs []error
	for _, t := range r.chosen {
		if len(t.config.Variables) == 0 || t.unreadable != nil || stack.FromCDKTF(r.Out.Document(t.name)) {
			continue
		}
		root, err := r.traced(ctx, tree, t)
		if err != nil {
			return err
		}
		errs = append(errs, carry.CheckGiven(root, t.folder, r.sourceOf(t), stack.NeverCopied(r.Out.Path)))
	}
	return errors.Join(errs...)
}

func (r *run) traced(ctx context.Context, tree *modtree.Tree, t *target) (*trace.Instance, error) {
	set, err := require.FromFolder(t.config, require.UserFile, require.Engine{Tofu: r.Engine.Tofu})
	if err != nil {
		return nil, err
	}
	targets := modtree.Targets{}
	for _, call := range set.Calls {
		if !call.Computed {
			targets[call.Name] = modtree.TargetOf(call, t.folder, r.Out.Label(t.name))
		}
	}
	reached, err := tree.Reach(ctx, []modtree.Targets{targets})
	if err != nil {
		return nil, err
	}
	root := &trace.Module{Blocks: config.NewReader(r.Engine.Tofu, nil).Outline(t.config.Files), Calls: tree.Traced(reached[0].Called)}
	return trace.Root(root, trace.Inputs{Given: t.variables.Possible(t.folder, [][]string{nil})}), nil
}

// sourceOf returns the folder in which a stack's paths start before it is synthesized.
func (r *run) sourceOf(t *target) string {
	for _, plain := range r.Project.Stacks {
		if plain.Name == t.name {
			return filepath.Dir(r.Project.Path(plain.Path))
		}
	}
	return r.Project.Dir
}
