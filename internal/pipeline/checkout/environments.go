package checkout

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/pipeline/outdir"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/console"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// choose returns the environments that a run is for. A project that declares none has one without a name.
func (s Settings) choose(p *project.Project) ([]project.Environment, error) {
	name, where := s.Environment, "--env"
	if name == "" {
		name = s.inherited()
		where = "$" + project.EnvironmentVariable
	}
	switch {
	case len(p.Environments) == 0 && s.Environment == "":
		if name != "" {
			s.Log.Report(diag.Warningf(where, "has no effect, since this project declares no environments"))
		}
		return []project.Environment{{}}, nil
	case name == "" && s.NeedsOne:
		const message = "this works on state, so it needs to be told which environment: %s"
		return nil, diag.Errorf("", message, strings.Join(p.EnvironmentNames(), ", ")).
			WithFix("pass --env NAME, or set %s", project.EnvironmentVariable)
	case name == "":
		return p.Environments, nil
	}
	e, err := p.EnvironmentNamed(name, where)
	if err != nil {
		return nil, err
	}
	if inherited := s.Env.Get(project.WorkspaceVariable); s.NeedsOne && inherited != "" && e.Workspace != "" && inherited != e.Workspace {
		const message = "is %s, but environment %s has the workspace %s"
		return nil, diag.Errorf("$"+project.WorkspaceVariable, message, inherited, e.Name, e.Workspace).WithFix("unset it")
	}
	return []project.Environment{e}, nil
}

// coversAll reports whether the project has environments, and the run names none.
func (r *run) coversAll() bool {
	return len(r.project.Environments) > 0 && r.Environment == "" && r.inherited() == ""
}

func (s Settings) inherited() string {
	return strings.TrimSpace(s.Env.Get(project.EnvironmentVariable))
}

// IsOneOfAll reports whether the run covers every environment, since it names none.
func (co *Checkout) IsOneOfAll() bool { return co.run.coversAll() && !co.IsGlimpse }

// outputOf returns the output folder of a chosen environment.
func (r *run) outputOf(e project.Environment) string {
	switch {
	case r.Output == "":
		return r.project.OutputOf(e)
	case !r.coversAll():
		return fsutil.Abs(r.start, r.Output)
	}
	return e.OutputBeside(fsutil.Abs(r.start, r.Output))
}

func (r *run) checkOutput() error {
	for _, e := range r.project.Environments {
		if r.Output != "" && e.Name != r.chosen[0].Name && r.project.OutputOf(e) == r.outputOf(r.chosen[0]) {
			return diag.Errorf("--output", "is the output folder of environment %s", e.Name).WithFix("choose another")
		}
	}
	return nil
}

// outputs lists those that the run may write into. Any app may be lent the project's own.
func (r *run) outputs() []string {
	all := []string{r.project.Path(r.project.Output)}
	for _, e := range r.chosen {
		all = append(all, r.outputOf(e))
	}
	return sorted.Set(all)
}

// CommonOutput returns the project's own output folder, which has what it had before it declared environments.
// It is nil without those, or if one of them has that folder.
func (co *Checkout) CommonOutput() (*outdir.Previous, error) {
	p := co.Project
	common := p.Path(p.Output)
	isTaken := slices.ContainsFunc(p.Environments, func(e project.Environment) bool { return p.OutputOf(e) == common })
	if co.Environment.Name == "" || co.Out.Path == common || isTaken {
		return nil, nil
	}
	return outdir.Open(p.Dir, common, co.run.Env, co.Log)
}

// OtherEnvironments are those that the project declares beside this one.
func (co *Checkout) OtherEnvironments() []project.Environment {
	isOwn := func(e project.Environment) bool { return e.Name == co.Environment.Name }
	return slices.DeleteFunc(slices.Clone(co.Project.Environments), isOwn)
}

// Glimpse opens another environment to look at it. That shows no progress and no warnings.
func (co *Checkout) Glimpse(ctx context.Context, e project.Environment) (*Checkout, error) {
	if co.run.turn.isShared {
		return nil, errors.New("another run may be at work in the project")
	}
	other, err := co.run.open(ctx, e, engine.Settings{
		Output: co.Project.OutputOf(e),
		Env:    e.Over(co.run.Env.With(project.WorkspaceVariable, "")), // which is meant for this one
		Log:    console.New(nil),
	})
	if err != nil {
		return nil, err
	}
	other.IsGlimpse = true
	return other, nil
}
