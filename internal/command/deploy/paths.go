package deploy

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/lang/trace"
	"github.com/tfsynth/tfsynth/internal/pipeline/carry"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project"
)

// checkPaths is for an output that was not made with this run's variables, which may choose other files than it has.
func checkPaths(ctx context.Context, co *checkout.Checkout, chosen target.Stacks) error {
	var errs []error
	for _, s := range chosen {
		if len(s.Config.Variables) == 0 || s.Unreadable != nil || stack.FromCDKTF(s.Document()) {
			continue
		}
		if _, err := s.Locked(ctx); err != nil {
			return err
		}
		root := trace.Root(s.Traced(true).Module, trace.Inputs{Given: s.Variables.Possible(s.Folder, [][]string{nil})})
		errs = append(errs, carry.CheckGiven(root, s.Folder, sourceOf(co.Project, s), stack.NeverCopied(co.Out.Path)))
	}
	return errors.Join(errs...)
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
