// Package deploy runs the engine across synthesized stacks in dependency order.
// State, locking and remote runs are the engine's. What this package adds is knowing which state each stack means.
//
// Each stage is a package below this one, and docs/architecture.md has their order.
// None reads the process's environment or its input.
package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/command/deploy/backend"
	"github.com/tfsynth/tfsynth/internal/command/deploy/graph"
	"github.com/tfsynth/tfsynth/internal/command/deploy/guard"
	"github.com/tfsynth/tfsynth/internal/command/deploy/inputs"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/command/deploy/saved"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/pipeline/draft"
	"github.com/tfsynth/tfsynth/internal/pipeline/outdir"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/proc"
)

// run carries out a plan, an apply, a destroy or an output. If it gets as far as the stacks, it returns a result, also with an error.
func (j Job) run(ctx context.Context, co *checkout.Checkout, r request.Request, reviewed *saved.Plan) (*Result, error) {
	defer context.AfterFunc(ctx, func() { co.Log.Report(diag.Notef("", whileStopping)) })()
	if r.StandsForAChange() {
		if err := co.Project.CheckProved(); err != nil {
			return nil, err
		}
	}
	if reviewed != nil && len(reviewed.Stacks) == 0 {
		return &Result{Environment: co.Environment.Name, Stacks: []Report{}}, nil
	}
	l, err := load(ctx, co, r)
	if err != nil {
		return nil, err
	}
	defer l.finish()
	l.job = j
	l.reviewed = reviewed
	p, err := l.prepare(ctx)
	if err == nil && reviewed != nil {
		p.fits, err = p.checkUnchanged(reviewed)
	}
	if err != nil {
		return nil, proc.OrInterrupted(ctx, err)
	}
	if len(p.Graph.MayRun) == len(p.Graph.Order) { // waking a stack may take a look at other environments
		if err := co.LetOthersIn(ctx); err != nil {
			return nil, err
		}
	}
	return p.result(ctx, p.eachStack(ctx, step.act))
}

const whileStopping = "waiting for the engine to stop and save its state; a second Ctrl-C stops it at once, which may lose state"

// loaded is a request, and the output that it is about.
type loaded struct {
	target.Output
	request request.Request
	rest    Rest
	surroundings
}

// surroundings are what every stage of a run works with.
type surroundings struct {
	job      Job
	co       *checkout.Checkout
	backends *backend.Backends
	inputs   *inputs.Reader
	// reviewed is the saved plan that the run carries out, or nil.
	reviewed *saved.Plan
}

func load(ctx context.Context, co *checkout.Checkout, r request.Request) (loaded, error) {
	output, rest, err := choose(co, r)
	if err != nil {
		return loaded{}, err
	}
	around := surroundings{co: co, backends: backend.New(ctx, co, r, output), inputs: inputs.NewReader(co)}
	return loaded{Output: output, request: r, rest: rest, surroundings: around}, nil
}

func (l loaded) finish() {
	outdir.Sweep(l.co.Out.Path)
	if l.backends.Memory.HasListed() {
		fmt.Fprintf(l.co.Log, "Updated %s. Commit it, so that a fresh clone knows where the states are.\n", protocol.StatesFolder)
	}
}

// prepared is all that is known before the first plan.
type prepared struct {
	guard.Facts
	surroundings
	rest     Rest
	folders  backend.Folders
	states   backend.States
	arrivals guard.Arrivals
	gone     []target.Gone
	// fits has the stacks of the saved plan whose own plans the engine can apply here.
	fits map[string]bool
	// waking is held while a stack that has stood by is initialised.
	waking *sync.Mutex
}

func (l loaded) prepare(ctx context.Context) (*prepared, error) {
	folders, err := l.initialise(ctx)
	if err != nil {
		return nil, err
	}
	states := folders.States(ctx)
	facts := l.facts(folders, states)
	l.noteGuesses(facts.Graph)
	if err := guard.BeforePlans(facts); err != nil {
		return nil, err
	}
	arrivals, err := guard.Crossings(facts)
	if err != nil {
		return nil, err
	}
	var gone, orphans []target.Gone
	if l.request.Action != request.Output && !l.request.Destroying && len(facts.Graph.Order) > 0 {
		gone = l.backends.FindGone(ctx, folders, facts.Graph.Order)
		orphans = l.backends.FindOrphans(ctx, folders, facts.Graph.Order)
	}
	if !l.request.Comparing { // which is how a rename gets on record
		if err := errors.Join(guard.Heirs(facts, gone), guard.Successors(facts, slices.Concat(gone, orphans))); err != nil {
			return nil, err
		}
	}
	p := &prepared{
		Facts:        facts,
		surroundings: l.surroundings,
		rest:         l.rest,
		folders:      folders,
		states:       states,
		arrivals:     arrivals,
		gone:         gone,
		waking:       &sync.Mutex{},
	}
	return p, redirectReads(l.co, facts.Graph)
}

// initialise returns the folders of all stacks, with the chosen ones ready for a plan.
func (l loaded) initialise(ctx context.Context) (backend.Folders, error) {
	opened, err := l.open(ctx)
	if err != nil {
		return nil, err
	}
	if l.reviewed != nil {
		if err := checkPlaces(l.reviewed, opened.Stacks()); err != nil {
			return nil, err
		}
	}
	if err := guard.BeforeInit(l.request, opened.Stacks(), l.backends.Left); err != nil {
		return nil, err
	}
	if l.request.SkippedSynth && l.request.Action != request.Output {
		if err := checkPaths(ctx, l.co, opened.Stacks().Chosen()); err != nil {
			return nil, err
		}
	}
	if l.request.HasOnlyArgumentsForPlan() {
		l.co.Log.Report(diag.Notef("$TF_CLI_ARGS_plan", "is for plan alone; %s takes TF_CLI_ARGS_%[1]s", l.request.Command))
	}
	return l.backends.Settle(ctx, opened)
}

// open checks what the user gave against the chosen roots, and finds out which state each of them means.
func (l loaded) open(ctx context.Context) (backend.Folders, error) {
	if err := l.co.Engine.Missing(); err != nil {
		return nil, err
	}
	roots, modules := l.Stacks.Roots()
	var errs []error
	for _, s := range modules {
		if slices.Contains(l.request.Stacks, s.Name) {
			errs = append(errs, diag.Errorf("", "stack %s is a module, so it has no state of its own", s.Name).
				WithFix("call it from a root module, or check it with `tfsynth validate`"))
		} else {
			l.co.Log.Report(diag.Notef("", "stack %s is a module, so it is left out", s.Name))
		}
	}
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	takers := roots.Chosen()
	if l.request.ChangedSince != "" {
		takers = roots // which of them have changed is not the user's to know
	} else if len(takers) == 0 {
		return nil, diag.Errorf("", "there is nothing to %s: every chosen stack is a module", l.request.Action)
	}
	if err := guard.SharedData(roots); err != nil {
		return nil, err
	}
	if err := guard.DataOfOthers(l.co.Environment, l.co.Out.Path, l.request, roots.Chosen()); err != nil {
		return nil, err
	}
	if err := l.Variables.Check(takers.Variables(), roots.Variables(), l.co.Log.Report); err != nil {
		return nil, err
	}
	opened, err := l.backends.Open(ctx, roots)
	if err != nil {
		return nil, err
	}
	return opened, guard.Rivals(l.co.Environment, opened.Stacks().Chosen(), l.backends.Rival)
}

func (l loaded) facts(folders backend.Folders, states backend.States) guard.Facts {
	stacks := folders.Stacks()
	failed := map[string]bool{}
	for _, f := range folders {
		failed[f.Name] = f.InitErr != nil
	}
	var elsewhere []string
	for _, claim := range l.Claims() {
		elsewhere = append(elsewhere, claim.Stack)
	}
	return guard.Facts{
		IsInEnvironment: l.co.Environment.Name != "",
		Elsewhere:       elsewhere,
		Request:         l.request,
		Project:         l.co.Project,
		Moved:           l.Moved,
		Stacks:          stacks,
		Graph:           graph.New(stacks, (*target.Stack).Reads),
		InitFailed:      failed,
		StateOf:         states.Of,
		UnclaimedFiles: func(roster project.Roster) map[project.Include]*summary.Module {
			return draft.Unclaimed(l.co.Project, roster, l.co.Engine.Tofu)
		},
	}
}

func (l loaded) noteGuesses(g graph.Graph) {
	if l.request.Action == request.Output {
		return
	}
	for _, guess := range g.Guesses {
		const message = "which state data.terraform_remote_state.%s reads cannot be told before it is planned, " +
			"so it counts as a reader of every stack that it may mean"
		l.co.Log.Report(diag.Notef(guess.Reader.Where(), message, guess.Read))
	}
}
