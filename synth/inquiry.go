package synth

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/bounds"
	"github.com/tfsynth/tfsynth/internal/command/synthesis"
	"github.com/tfsynth/tfsynth/internal/command/validate"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/pipeline/handwritten"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/variables"
	"github.com/tfsynth/tfsynth/internal/sys/console"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/proc"
)

// inquiry is what Oldest and Newest have in common.
type inquiry struct {
	options Options
	names   []string
	write   bool
	// answer returns where the bound should move to, if anywhere.
	answer func(asked) (bounds.Move, error)
	// engines is nil where they are not asked about.
	engines *engineAnswers
}

// inquired is what was written for each answer. Failed names the folders that have none, or not all.
type inquired struct {
	written []bounds.Written
	failed  []string
}

func (q inquiry) run(ctx context.Context) (inquired, error) {
	o := q.options
	if q.write && o.Check {
		return inquired{}, errors.New("a check changes nothing, so it cannot also write")
	}
	if o.Recursive && !slices.ContainsFunc(o.Folders, func(name string) bool { return !strings.HasPrefix(name, "!") }) {
		q.options.Folders = append([]string{"."}, o.Folders...)
	}
	if _, err := project.Find(o.Dir); err != nil && len(q.options.Folders) == 0 {
		if len(summary.Files(cmp.Or(o.Dir, "."), "", true)) == 0 {
			noFiles := diag.Errorf("", "this folder holds no Terraform file either").
				WithFix("name one that does with --folder, or take all below this one with --recursive")
			return inquired{}, errors.Join(err, noFiles)
		}
		q.options.Folders = []string{"."}
	}
	if len(q.options.Folders) > 0 {
		result, err := q.ofFolders(ctx)
		return result, proc.OrInterrupted(ctx, err)
	}
	return within(ctx, o, func(all []*checkout.Checkout) (inquired, error) {
		co := all[0]
		if co.Start != co.Project.Dir && len(summary.Files(co.Start, "", true)) > 0 {
			co.Log.In("").Report(diag.Notef("", "this is about the project in %s", co.Project.Dir).
				WithFix("for the Terraform files here, add --folder ."))
		}
		answer := func(judge bounds.Judge, stacks []synthesis.Subject) ([]bounds.Written, error) {
			return q.ofProject(ctx, co, asked{judge: judge, log: co.Log.In(""), stacks: stacks})
		}
		written, err := synthesis.WithJudge(ctx, all, o.internal(), answer)
		return inquired{written: written}, err
	})
}

func (q inquiry) ask(ctx context.Context, a asked, questions []bounds.Question) (moves []bounds.Move, err error) {
	for _, question := range questions {
		if a.Question, err = question.WithFittingPeers(ctx, a.judge); err != nil {
			return nil, err
		}
		move, err := q.answer(a)
		if err != nil {
			return nil, err
		}
		moves = append(moves, move)
	}
	return moves, nil
}

// checkNames takes a format for one that means nothing.
func (q inquiry) checkNames(candidates []resolve.Candidate, unknown string) error {
	if q.engines != nil {
		candidates = append(candidates, resolve.EngineCandidate)
	}
	return resolve.Select(q.names...).Check(candidates, unknown)
}

func (q inquiry) ofProject(ctx context.Context, co *checkout.Checkout, a asked) ([]bounds.Written, error) {
	subjects := make([]bounds.Subject, len(a.stacks))
	for i, s := range a.stacks {
		subjects[i] = bounds.Subject{Configuration: s.Subject, Name: "stack " + s.Name, Set: s.Set, Answers: s.Answers}
		if s.In.IsOneOfAll() {
			subjects[i].Name += " in " + s.In.Environment.Name
		}
	}
	questions, candidates := bounds.Questions(subjects, co.Project, resolve.Select(q.names...))
	if err := q.checkNames(candidates, "no stack uses a provider %q"); err != nil {
		return nil, err
	}
	if err := q.engines.ofStacks(a.stacks, co.Engine.Tofu); err != nil {
		return nil, err
	}
	moves, err := q.ask(ctx, a, questions)
	if err != nil || !q.write {
		return nil, err
	}
	raises, err := q.engines.raises(a.log)
	if err != nil {
		return nil, err
	}
	return bounds.WriteProject(co.Project, moves, raises)
}

// survey is what some folders have in common, and what they have come to so far.
type survey struct {
	inquiry
	start   string
	log     *console.Console
	sources *handwritten.Sources

	moves      []bounds.Move
	candidates []resolve.Candidate
	variables  []string
}

// ofFolders goes on after a folder that fails, and then writes nothing.
func (q inquiry) ofFolders(ctx context.Context) (result inquired, err error) {
	o := q.options
	hasText := o.App+o.Environment+o.Output+o.Overrides+string(o.Policy)+o.Versions != ""
	if hasText || o.ModuleMode != nil || len(o.Context)+len(o.Stacks)+len(o.Sources) > 0 {
		return result, diag.Errorf("", "a folder of Terraform is taken as it is, so the settings of a project do not apply").
			WithFix("leave out --app, --context, --env, --module-mode, --output, --overrides, --pinning, --source and --versions")
	}
	s := &survey{inquiry: q, log: newLog(o)}
	if s.start, err = fsutil.Real(o.Dir); err != nil {
		return result, err
	}
	folders, err := bounds.Folders(ctx, s.start, o.Folders, o.Recursive)
	if err != nil {
		return result, err
	}
	var errs []error
	for i, f := range folders {
		if len(folders) > 1 {
			s.log.Announce("Looking at %s, %d of %d", f.Label, i+1, len(folders))
		}
		err := checkout.InFolder(ctx, o.settings(f.Dir, s.log), func(e *engine.Engine) error { return s.lookAt(ctx, e, f) })
		if err != nil && (len(folders) == 1 || ctx.Err() != nil) {
			return inquired{}, err
		}
		if err != nil {
			result.failed = append(result.failed, f.Label)
			errs = append(errs, diag.Locate(f.Label, err))
		}
	}
	if len(errs) > 0 && q.write {
		errs = append(errs, errors.New("nothing was written, since not every folder has its answers"))
	}
	if len(errs) > 0 {
		return result, errors.Join(errs...)
	}
	result.written, err = s.conclude()
	return result, err
}

func (s *survey) lookAt(ctx context.Context, e *engine.Engine, found bounds.Folder) error {
	label := found.Label
	if err := e.Missing(); err != nil {
		return err
	}
	if !found.IsNamed && len(summary.Files(found.Dir, label, e.Tofu)) == 0 {
		s.log.Report(diag.Notef(label, "has only .tofu files, so it is left out").WithFix("look at it with --engine tofu"))
		return nil
	}
	if s.sources == nil {
		s.sources = new(handwritten.SourcesOf(e))
	}
	f, err := handwritten.Read(ctx, e, *s.sources, e.Project, label)
	if err != nil {
		return err
	}
	values, err := variables.Load(e.Project, s.start, s.options.VarFiles, s.options.Vars, e.Env)
	if err != nil {
		return err
	}
	folder := validate.HandWritten{Folder: f, Variables: values}
	judge := bounds.ByEngine{Engine: e, Registry: s.sources.Registry}
	subject, err := judge.OfFolder(ctx, folder)
	if err != nil {
		return err
	}
	if err := s.engines.ofFolder(folder, e.Tofu); err != nil {
		return err
	}
	questions, candidates := bounds.Questions([]bounds.Subject{subject}, &project.Project{}, resolve.Select(s.names...))
	moves, err := s.ask(ctx, asked{judge: judge, log: s.log, folder: label}, questions)
	s.moves = append(s.moves, moves...)
	s.candidates = append(s.candidates, candidates...)
	s.variables = slices.AppendSeq(s.variables, maps.Keys(f.Variables))
	return err
}

func (s *survey) conclude() ([]bounds.Written, error) {
	for _, assignment := range s.options.Vars {
		if name, _, _ := strings.Cut(assignment, "="); !slices.Contains(s.variables, name) {
			return nil, diag.Errorf("--var", "no folder has a variable %q", name).WithFix("%s", diag.Choices(name, s.variables))
		}
	}
	if err := s.checkNames(s.candidates, "no folder uses a provider %q"); err != nil || !s.write {
		return nil, err
	}
	raises, err := s.engines.raises(s.log)
	if err != nil {
		return nil, err
	}
	return bounds.WriteFolders(s.moves, raises, s.log.Report)
}
