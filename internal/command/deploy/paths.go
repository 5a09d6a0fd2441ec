package deploy

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/trace"
	"github.com/tfsynth/tfsynth/internal/pipeline/carry"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/pipeline/modtree"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project"
)

// checkPaths is for an output that was not made with this run's variables, which may choose other files than it has.
func checkPaths(ctx context.Context, co *checkout.Checkout, chosen target.Stacks) error {
	tree := modtree.New(co.Engine, co.Project.Dir, false)
	var errs []error
	for _, s := range chosen {
		if len(s.Config.Variables) == 0 || s.Unreadable != nil || stack.FromCDKTF(s.Document()) {
			continue
		}
		root, err := traced(ctx, co, tree, s)
		if err != nil {
			return err
		}
		errs = append(errs, carry.CheckGiven(root, s.Folder, sourceOf(co.Project, s), stack.NeverCopied(co.Out.Path)))
	}
	return errors.Join(errs...)
}

func traced(ctx context.Context, co *checkout.Checkout, tree *modtree.Tree, s *target.Stack) (*trace.Instance, error) {
	set, err := require.FromFolder(s.Config, require.UserFile, require.Engine{Tofu: co.Engine.Tofu})
	if err != nil {
		return nil, err
	}
	targets := modtree.Targets{}
	for _, call := range set.Calls {
		if !call.Computed {
			targets[call.Name] = modtree.TargetOf(call, s.Folder, co.Out.Label(s.Name))
		}
	}
	reached, err := tree.Reach(ctx, []modtree.Targets{targets})
	if err != nil {
		return nil, err
	}
	blocks := config.NewReader(co.Engine.Tofu, nil).Outline(s.Config.Files)
	root := &trace.Module{Blocks: blocks, Calls: tree.Traced(reached[0].Called)}
	return trace.Root(root, trace.Inputs{Given: s.Variables.Possible(s.Folder, [][]string{nil})}), nil
}

// sourceOf returns the folder in which a stack's paths start before it is synthesized.
func sourceOf(p *project.Project, s *target.Stack) string {
	for _, plain := range p.Stacks {
		if plain.Name == s.Name {
			return filepath.Dir(p.Path(plain.Path))
		}
	}
	return p.Dir
}
