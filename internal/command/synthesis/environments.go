package synthesis

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/bindings"
	"github.com/tfsynth/tfsynth/internal/command/validate"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/pipeline/app"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/pipeline/draft"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// A run in one environment sometimes needs a fact about another: whether a setting applies there, where its states are,
// or which versions it uses. It then takes a glimpse, which runs the app for that environment and writes nothing.

// glimpse is the app's stacks in another environment.
type glimpse struct {
	input
	folder   *bindings.Folder
	assembly *app.Assembly
}

// glimpseOf runs the app with the bindings as they are. Of the run's options it keeps those that are not this environment's business.
func glimpseOf(ctx context.Context, co, other *checkout.Checkout, o Options, locks *lock.Project) (g glimpse, err error) {
	kept := Options{App: o.App, Context: maps.Clone(o.Context), Prune: o.Prune}
	maps.DeleteFunc(kept.Context, func(key, _ string) bool {
		return co.Environment.Context.Get(key) != nil || other.Environment.Context.Get(key) != nil
	})
	defer co.Log.Step("Looking at environment %s", other.Environment.Name)()
	if g.input, err = (run{options: kept, journal: &fsutil.Journal{}}).read(other, locks); err != nil {
		return g, err
	}
	if g.folder, err = openBindings(g.input, bindings.Current); err != nil {
		return g, err
	}
	g.assembly, err = collect(ctx, g.allowingOnlyBindings(), g.folder)
	return g, err
}

func (in input) glimpse(ctx context.Context, e project.Environment) (glimpse, error) {
	other, err := in.co.Glimpse(ctx, e)
	if err != nil {
		return glimpse{}, err
	}
	return glimpseOf(ctx, in.co, other, in.Options, in.locks)
}

// solveElsewhere chooses another environment's versions, short of writing them.
func (in input) solveElsewhere(ctx context.Context, e project.Environment, prune resolve.Selector) (p part, err error) {
	g, err := in.glimpse(ctx, e)
	var bound resolve.Answers
	if err == nil {
		bound, err = g.folder.Choose(ctx)
	}
	if err == nil {
		p.input = g.input
		p.solved, err = solveStacks(ctx, g.input, g.assembly, g.folder, resolve.Question{Bindings: bound, Prune: prune})
	}
	if err != nil {
		return p, diag.Errorf("", "cannot tell what environment %s uses; nothing was changed", e.Name).WithDetail(err.Error()).
			WithFix("see what `tfsynth versions --env %s` says", e.Name)
	}
	return p, nil
}

// Configurations returns, by stack, the Terraform files that another environment's folders would hold.
func Configurations(ctx context.Context, co, other *checkout.Checkout, o Options) (map[string][]config.File, error) {
	g, err := glimpseOf(ctx, co, other, o, co.Locks)
	if err != nil {
		return nil, err
	}
	drafts, _, err := draftsOf(g.input, g.assembly)
	if err != nil {
		return nil, err
	}
	all := map[string][]config.File{}
	for _, d := range drafts {
		if d.IsModule() {
			continue
		}
		if d.User.Backend != nil {
			d.Stack = d.Editable(grammar.Terraform)
			d.DropBackend(state.Local)
		}
		dir, err := os.MkdirTemp(co.Engine.Scratch, "stack")
		if err != nil {
			return nil, err
		}
		file := config.File{Path: filepath.Join(dir, protocol.StackFile), Name: protocol.StackFile}
		if err := os.WriteFile(file.Path, d.Doc.Compact(), 0o600); err != nil {
			return nil, err
		}
		all[d.Name] = append([]config.File{file}, d.User.Files...)
	}
	return all, nil
}

// missedEverywhere leaves out the settings that are meant for another environment. If one cannot be seen, none is an error.
func missedEverywhere(ctx context.Context, in input, misses []draft.Miss) []draft.Miss {
	if in.co.IsGlimpse {
		return nil
	}
	for _, e := range in.co.OtherEnvironments() {
		if len(misses) == 0 {
			break
		}
		theirs, err := missesIn(ctx, in, e)
		if err != nil {
			for _, m := range misses {
				m.Severity = diag.Warning
				m.Detail = "it may be meant for environment " + e.Name + ", whose app has failed"
			}
			continue
		}
		misses = slices.DeleteFunc(misses, func(m draft.Miss) bool {
			return !slices.ContainsFunc(theirs, func(other draft.Miss) bool { return other.Setting == m.Setting })
		})
	}
	return misses
}

func missesIn(ctx context.Context, in input, e project.Environment) ([]draft.Miss, error) {
	g, err := in.glimpse(ctx, e)
	if err != nil {
		return nil, err
	}
	g.overrides = in.overrides
	_, misses, err := draftsOf(g.input, g.assembly)
	return misses, err
}

// checkBehind refuses what this environment's versions lack, while another has newer ones. The compiler has only seen the newest.
func checkBehind(ctx context.Context, p part) error {
	var errs []error
	all := sync.OnceValues(func() ([]validate.Subject, error) { return subjects(ctx, p.input, p.solved, p.stacks) })
	for i, s := range p.stacks {
		behind, ahead := p.behind(p.solution.Stacks[s.Name])
		if ahead == "" || !s.Selected {
			continue
		}
		checked, err := all()
		if err != nil {
			return err
		}
		subject := checked[i]
		subject.Answers = behind
		changes, warnings := changesFor(ctx, p.input, subject)
		p.report(warnings)
		for _, c := range changes {
			if name := p.co.Environment.Name; !c.Deprecated {
				errs = append(errs, diag.Errorf(c.Where, "%s has %s %s, which %s", name, c.Source, c.Version, c.Message).
					WithFix("run `tfsynth upgrade --env %s --from %s`, or keep this out of %[1]s until then", name, ahead))
			}
		}
	}
	return errors.Join(append(errs, ctx.Err())...)
}

// behind returns those of some answers that another environment is ahead of, and the last such environment, or "".
func (in input) behind(answers resolve.Answers) (all resolve.Answers, ahead string) {
	for _, e := range in.co.OtherEnvironments() {
		some := answers.Behind(in.locks.In(e.Name).State)
		if len(some.Providers)+len(some.Modules) > 0 {
			all.Providers = append(all.Providers, some.Providers...)
			all.Modules = append(all.Modules, some.Modules...)
			ahead = e.Name
		}
	}
	return all, ahead
}
