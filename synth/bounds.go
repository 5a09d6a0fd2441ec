package synth

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/bounds"
	"github.com/tfsynth/tfsynth/internal/command/synthesis"
	"github.com/tfsynth/tfsynth/internal/command/validate"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/engine/modulecache"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/pipeline/handwritten"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/variables"
	"github.com/tfsynth/tfsynth/internal/sys/console"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/proc"
	"github.com/tfsynth/tfsynth/pinning"
)

// Trial is what one release said.
type Trial struct {
	Version string `json:"version"`
	// Verdict is VerdictAccepted, VerdictRefused or VerdictSkipped.
	Verdict string `json:"verdict"`
	// Reason goes on from the version: "has no resource random_bytes, used at main.go:14".
	Reason string `json:"reason,omitempty"`
}

// The values of [Trial.Verdict].
const (
	VerdictAccepted = "accepted"
	VerdictRefused  = "refused"
	VerdictSkipped  = "skipped" // it cannot be installed or run here
)

func trials(b bounds.Bound) (all []Trial) {
	for _, t := range b.Trials {
		all = append(all, Trial{Version: t.Version.String(), Verdict: string(t.Verdict), Reason: t.Reason})
	}
	return all
}

// asked is a question about a project's stacks, or about one folder.
type asked struct {
	bounds.Question
	judge  bounds.Judge
	log    *console.Console
	folder string
	// stacks are a project's.
	stacks []synthesis.Subject
}

// environments names those whose stacks the question is about.
func (a asked) environments() (names []string) {
	for _, s := range a.stacks {
		name := s.In.Environment.Name
		if name != "" && s.Answers.Provider(a.Provider).Provider == a.Provider && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// inquiry is what Oldest and Newest have in common.
type inquiry struct {
	options Options
	names   []string
	write   bool
	// answer returns where the bound should move to, if anywhere.
	answer func(asked) (bounds.Move, error)
}

// run answers each question, and returns what was written for each.
func (q inquiry) run(ctx context.Context) ([]bounds.Written, error) {
	if q.write && q.options.Check {
		return nil, errors.New("a check changes nothing, so it cannot also write")
	}
	if _, err := project.Find(q.options.Dir); err != nil && len(q.options.Folders) == 0 {
		if len(summary.Files(cmp.Or(q.options.Dir, "."), "", true)) == 0 {
			noFiles := diag.Errorf("", "this folder holds no Terraform file either").WithFix("name one that does with --folder")
			return nil, errors.Join(err, noFiles)
		}
		q.options.Folders = []string{"."}
	}
	if len(q.options.Folders) > 0 {
		written, err := q.ofFolders(ctx)
		return written, proc.OrInterrupted(ctx, err)
	}
	return within(ctx, q.options, func(all []*checkout.Checkout) ([]bounds.Written, error) {
		co := all[0]
		if co.Start != co.Project.Dir && len(summary.Files(co.Start, "", true)) > 0 {
			co.Log.In("").Report(diag.Notef("", "this is about the project in %s", co.Project.Dir).
				WithFix("for the Terraform files here, add --folder ."))
		}
		answer := func(judge bounds.Judge, stacks []synthesis.Subject) ([]bounds.Written, error) {
			return q.ofProject(ctx, co.Project, asked{judge: judge, log: co.Log.In(""), stacks: stacks})
		}
		return synthesis.WithJudge(ctx, all, q.options.internal(), answer)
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

func (q inquiry) ofProject(ctx context.Context, p *project.Project, a asked) ([]bounds.Written, error) {
	subjects := make([]bounds.Subject, len(a.stacks))
	for i, s := range a.stacks {
		subjects[i] = bounds.Subject{Configuration: s.Subject, Name: "stack " + s.Name, Set: s.Set, Answers: s.Answers}
		if s.In.IsOneOfAll() {
			subjects[i].Name += " in " + s.In.Environment.Name
		}
	}
	selector := resolve.Select(q.names...)
	questions, candidates := bounds.Questions(subjects, p, selector)
	if err := selector.Check(candidates, "no stack uses a provider %q"); err != nil {
		return nil, err
	}
	moves, err := q.ask(ctx, a, questions)
	if err != nil || !q.write {
		return nil, err
	}
	return bounds.WriteProject(p, moves)
}

func (q inquiry) ofFolders(ctx context.Context) ([]bounds.Written, error) {
	o := q.options
	hasText := o.App+o.Environment+o.Output+o.Overrides+string(o.Policy)+o.Versions != ""
	if hasText || o.ModuleMode != nil || len(o.Context)+len(o.Stacks)+len(o.Sources) > 0 {
		return nil, diag.Errorf("", "a folder of Terraform is taken as it is, so the settings of a project do not apply").
			WithFix("leave out --app, --context, --env, --module-mode, --output, --overrides, --pinning, --source and --versions")
	}
	start, err := fsutil.Real(o.Dir)
	if err != nil {
		return nil, err
	}
	log := newLog(o)
	selector := resolve.Select(q.names...)
	var moves []bounds.Move
	var candidates []resolve.Candidate
	var declared []string
	seen := map[string]bool{}
	for _, name := range o.Folders {
		dir := fsutil.Resolved(fsutil.Abs(start, name))
		label := filepath.ToSlash(filepath.Clean(name))
		if seen[dir] {
			continue
		}
		if dir != fsutil.Abs(start, name) {
			label = fsutil.Show(start, dir) // ".." does not lead back through a link
		}
		seen[dir] = true
		if !fsutil.IsDir(dir) {
			return nil, diag.Errorf(label, "is not a folder").WithFix("give the folder that holds the .tf files")
		}
		err := checkout.InFolder(ctx, o.settings(dir, log), func(e *engine.Engine) error {
			judge, s, err := subjectIn(ctx, e, o, label)
			if err != nil {
				return err
			}
			declared = slices.AppendSeq(declared, maps.Keys(s.Configuration.(validate.HandWritten).Module.Variables))
			questions, some := bounds.Questions([]bounds.Subject{s}, &project.Project{}, selector)
			own, err := q.ask(ctx, asked{judge: judge, log: log, folder: label}, questions)
			moves = append(moves, own...)
			candidates = append(candidates, some...)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	for _, assignment := range o.Vars {
		if name, _, _ := strings.Cut(assignment, "="); !slices.Contains(declared, name) {
			return nil, diag.Errorf("--var", "no folder has a variable %q", name).WithFix("%s", diag.Choices(name, declared))
		}
	}
	if err := selector.Check(candidates, "no folder uses a provider %q"); err != nil || !q.write {
		return nil, err
	}
	return bounds.WriteFolders(moves, log.Report)
}

func subjectIn(ctx context.Context, e *engine.Engine, o Options, label string) (bounds.ByEngine, bounds.Subject, error) {
	judge := synthesis.JudgeOf(e)
	if err := e.Missing(); err != nil {
		return judge, bounds.Subject{}, err
	}
	f, err := handwritten.Read(ctx, e, modulecache.New(e), e.Project, label)
	if err != nil {
		return judge, bounds.Subject{}, err
	}
	start, _ := fsutil.Real(o.Dir)
	values, err := variables.Load(e.Project, start, o.VarFiles, o.Vars, e.Env)
	if err != nil {
		return judge, bounds.Subject{}, err
	}
	subject, err := judge.OfFolder(ctx, validate.HandWritten{Folder: f, Variables: values})
	return judge, subject, err
}

// byFolder holds, for each provider's source, the answer in each folder.
type byFolder map[string][]pinning.Version

type minOrMax func([]pinning.Version, func(a, b pinning.Version) int) pinning.Version

// together returns the strictest of a provider's answers, and "" unless there are several.
func (answers byFolder) together(source string, strictest minOrMax) string {
	if len(answers[source]) < 2 {
		return ""
	}
	return strictest(answers[source], pinning.Version.Compare).String()
}
