// Package plan has the engine plan one stack, keeps that as a value, and applies exactly it.
package plan

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/command/deploy/backend"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/command/deploy/screen"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/pipeline/outdir"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Planner runs plan and apply as a request asks.
type Planner struct {
	Request request.Request
	Screen  *screen.Screen
	Records outdir.Records
	// Scratch is a private folder that lasts as long as the run.
	Scratch string
}

// Planned is all that is known of one stack's plan.
type Planned struct {
	Said
	// File is the saved plan, or "" if there is none. It holds secrets.
	File   string
	Failed bool
	// Failure is what the engine has said of that.
	Failure    engine.Failure
	HasChanges bool
	// Shown is what the file holds, and Effect what that does. They are nil if it was not read.
	// Those of a plan that has failed are what the engine had planned by then.
	Shown  *engine.Plan
	Effect *Effect
}

// exitChanges is the exit code of a plan that has changes, unless a wrapper hides it.
const exitChanges = 2

// Need is how much of a plan its caller has a use for. Each costs more than the one before.
type Need int

// The needs. Where the exit code and the summary leave open what a plan does, a file is made and read all the same.
const (
	NeedsText Need = iota
	NeedsFile
	NeedsEffect
)

// Plan writes the engine's text to a writer, but for the errors of a plan that fails.
func (p Planner) Plan(ctx context.Context, f backend.Folder, need Need, to io.Writer) (Planned, error) {
	file, err := p.fileFor(f, need)
	if err != nil {
		return Planned{}, err
	}
	s, file, err := p.run(ctx, f, file, to)
	planned := Planned{Said: s.Said, File: file, Failed: s.code != 0 && s.code != exitChanges, Failure: s.failure}
	if err != nil {
		return planned, err
	}
	if planned.Failed {
		if !p.Request.Destroying {
			planned, _ = p.Read(ctx, f, planned) // without it, nothing is claimed
		}
		return planned, nil
	}
	p.Screen.Show(planned.Errors)
	if s.code == 0 && s.confirmsNoChanges {
		planned.Effect = NoEffect()
		return planned, nil
	}
	planned.HasChanges = true
	switch {
	case s.code == exitChanges && planned.Detail != "" && need != NeedsEffect:
		return planned, nil
	case need == NeedsText && f.Place.Type != state.Cloud:
		return p.Plan(ctx, f, NeedsFile, io.Discard)
	}
	planned, err = p.Read(ctx, f, planned)
	if planned.Effect != nil && planned.Detail == "" && !p.Request.RefreshOnly {
		planned.Detail = planned.Effect.Counts().summary()
	}
	// Terraform's exit code takes each read of a remote state for drift.
	if planned.Effect != nil && (s.code == 0 || p.Request.RefreshOnly) {
		planned.HasChanges = planned.Effect.hasAny
	}
	return planned, err
}

// Read returns a plan with its content and its effect, if the backend hands those out.
func (p Planner) Read(ctx context.Context, f backend.Folder, planned Planned) (Planned, error) {
	if planned.File == "" {
		return planned, nil
	}
	shown, err := f.Session.ShowPlan(ctx, planned.File)
	switch {
	case err == nil:
		planned.Shown = shown
		planned.Effect = EffectOf(shown, p.Request.RefreshOnly)
	case f.Place.Type == state.Cloud && ctx.Err() == nil:
		return planned, nil // reading a remote plan takes more rights than making it
	}
	return planned, err
}

// fileFor returns where to save a plan: where the user has the engine put it, or else a private file.
func (p Planner) fileFor(f backend.Folder, need Need) (string, error) {
	if chosen := p.Request.PlanFile(); chosen != "" && !f.IsCopy {
		return fsutil.Abs(f.Folder, chosen), nil
	}
	if need == NeedsText {
		return "", nil
	}
	// The engine keeps the permissions of a file that exists.
	path := filepath.Join(p.Scratch, f.Name+".tfplan")
	return path, os.WriteFile(path, nil, 0o600)
}

// run plans again without a file if the backend cannot save one, and after an init if the engine asks for that.
func (p Planner) run(ctx context.Context, f backend.Folder, file string, to io.Writer) (s streamed, saved string, err error) {
	args := slices.Concat(p.commonArguments("plan", f), []string{"-detailed-exitcode"}, p.scopeArguments())
	generated, err := p.generatedFile(f)
	if err != nil {
		return s, file, err
	}
	if generated != "" {
		args = append(args, "-generate-config-out="+generated)
		defer p.showGenerated(f, generated)
	}
	for {
		all := args
		if file != "" {
			all = slices.Concat(args, []string{"-out=" + file})
		}
		s, err = p.stream(ctx, f, to, p.Request.Arguments.ForPlan(), all)
		switch {
		case err != nil || s.code == 0 || s.code == exitChanges || ctx.Err() != nil:
			return s, file, err
		case file != "" && s.failure.CannotSavePlan():
			file = ""
		case s.failure.AsksForInit() && !f.IsInitialised && !f.IsCopy:
			if f, err = f.InitialiseAgain(ctx); err != nil {
				return s, file, err
			}
		default:
			return s, file, nil
		}
	}
}

func (p Planner) commonArguments(command string, f backend.Folder) []string {
	args := []string{command, "-input=false"}
	if !p.Request.Color {
		args = append(args, "-no-color")
	}
	if p.Request.EngineParallelism > 0 {
		args = append(args, fmt.Sprint("-parallelism=", p.Request.EngineParallelism))
	}
	return append(args, p.Request.LockArguments(f.Place)...)
}

// scopeArguments say what to plan.
func (p Planner) scopeArguments() (args []string) {
	r := p.Request
	if r.Destroying {
		args = append(args, "-destroy")
	}
	if r.RefreshOnly {
		args = append(args, "-refresh-only")
	}
	if r.Comparing {
		args = append(args, "-refresh=false")
	}
	for _, address := range r.Targets {
		args = append(args, "-target="+address)
	}
	for _, address := range r.Replace {
		args = append(args, "-replace="+address)
	}
	return args
}

// generatedFile returns where a plan is to write the resources that are imported but not declared, or "".
// That is outside the stack's folder, where the next apply would take the file for configuration.
func (p Planner) generatedFile(f backend.Folder) (string, error) {
	chosen, _ := p.Request.Arguments.Take("generate-config-out")
	if p.Request.Action != request.Plan || p.Request.Destroying || !f.Config.ImportsUndeclared || len(chosen) > 0 {
		return "", nil
	}
	return p.Records.Vacant("imported-" + f.Name + ".tf")
}

func (p Planner) showGenerated(f backend.Folder, file string) {
	generated, err := os.ReadFile(file)
	if err != nil {
		return
	}
	_ = fsutil.Replace(file, generated, 0o600, false) // it holds the real objects' settings
	if p.Request.Comparing {
		return
	}
	shown := p.Screen.Line(f.Name, "Declare what is imported as in "+fsutil.Show(f.Around.Project, file)+":")
	for line := range strings.SplitSeq(strings.TrimSpace(string(generated)), "\n") {
		shown = append(shown, p.Screen.Line(f.Name, line)...)
	}
	p.Screen.Show(shown)
}
