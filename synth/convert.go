package synth

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/bindings/scaffold"
	"github.com/tfsynth/tfsynth/internal/command/convert"
	"github.com/tfsynth/tfsynth/internal/command/synthesis"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/engine/schemacache"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/pipeline/handwritten"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/console"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/proc"
)

// Conversion says what Convert makes of what.
type Conversion struct {
	// From is a folder of Terraform files, and To the folder of the new project.
	From, To string
	// Stack defaults to "main", and GoModule to a path made of the folder's name.
	Stack, GoModule string
	ModuleMode      bool
}

// Converted describes a new project.
type Converted struct {
	Project    string   `json:"project"`
	Stack      string   `json:"stack"`
	ModuleMode bool     `json:"moduleMode"`
	GoFiles    []string `json:"goFiles"`
	// Proved counts the blocks that are equal to the source's. Each local value and each required provider counts as one.
	Proved int `json:"proved"`
	// Raw and Overrides count the calls of tf.Raw and of Override.
	Raw       int `json:"raw"`
	Overrides int `json:"overrides"`
}

// Convert writes a Go project that says what a folder of Terraform does, synthesizes it, and compares the two.
// If they differ, the error has each difference at its line in the source, and the project is kept,
// marked so that nothing applies it. An interrupted conversion leaves no project. The source is never changed.
// Of the options it uses Dir, Engine, Log and Report.
func Convert(ctx context.Context, options Options, c Conversion) (*Converted, error) {
	log := newLog(options)
	plan, err := planConversion(ctx, options, c, log)
	if err != nil {
		return nil, proc.OrInterrupted(ctx, err)
	}
	remove, err := plan.Create(ctx)
	if err != nil {
		return nil, err
	}
	var workFile fsutil.Journal
	abandon := func(err error) error {
		remove()
		return errors.Join(proc.OrInterrupted(ctx, err), workFile.Undo())
	}
	inProject := Options{Dir: plan.To, Engine: options.Engine, Log: options.Log, Report: options.Report}
	log.Announce("Writing Go into %s", c.To)
	program, err := within(ctx, inProject, func(only []*checkout.Checkout) (*synthesis.Program, error) {
		return synthesis.WriteProgram(ctx, only[0], plan)
	})
	if err == nil {
		err = scaffold.EnterWorkspace(plan.To, &workFile, log.Report)
	}
	if err != nil {
		return nil, abandon(err)
	}
	log.Announce("Compiling it, and comparing its stack with the source")
	proved, err := within(ctx, inProject, func(only []*checkout.Checkout) (int, error) {
		return synthesis.ProveConversion(ctx, only[0], plan, program)
	})
	if ctx.Err() != nil {
		return nil, abandon(err)
	}
	if err := errors.Join(err, plan.Seed(), plan.Changes()); err != nil {
		return nil, errors.Join(err, diag.Errorf(c.To, "is not proved equal to %s, and is kept for you to look at", c.From).
			WithFix("it is applied only once you delete %s there; to convert again, remove it first", project.UnprovedFile))
	}
	if err := plan.Approve(); err != nil {
		return nil, err
	}
	return &Converted{
		Project:    plan.To,
		Stack:      plan.Stack,
		ModuleMode: plan.ModuleMode,
		GoFiles:    slices.Sorted(maps.Keys(program.Files)),
		Proved:     proved,
		Raw:        program.Raws,
		Overrides:  program.Overrides,
	}, nil
}

func planConversion(ctx context.Context, options Options, c Conversion, log *console.Console) (*convert.Conversion, error) {
	start, err := fsutil.Real(options.Dir)
	if err != nil {
		return nil, err
	}
	r := convert.Request{
		To:            fsutil.Resolved(fsutil.Abs(start, c.To)),
		ToLabel:       c.To,
		Stack:         cmp.Or(c.Stack, "main"),
		GoModule:      c.GoModule,
		ModuleMode:    c.ModuleMode,
		Schemas:       map[string]*schemacache.Schema{},
		Report:        log.Report,
		EngineIsNamed: options.Engine != "",
	}
	from := fsutil.Resolved(fsutil.Abs(start, c.From))
	switch reason := protocol.BadStackName(r.Stack); {
	case !fsutil.IsDir(from):
		return nil, diag.Errorf(c.From, "is not a folder").WithFix("give the folder that holds the .tf files")
	case c.To == "":
		return nil, diag.Errorf("", "convert needs a folder to write into").WithFix("add --to DIR")
	case from == r.To:
		return nil, diag.Errorf(c.To, "is the source, which convert never changes").WithFix("give --to another folder")
	case reason != "":
		return nil, diag.Errorf("--stack", "%q cannot be a stack's name: %s", r.Stack, reason)
	}
	var plan *convert.Conversion
	err = checkout.InFolder(ctx, options.settings(from, log), func(e *engine.Engine) (err error) {
		log.Announce("Reading %s, and the schemas of its providers", c.From)
		plan, err = planFrom(ctx, e, r, filepath.ToSlash(filepath.Clean(c.From)))
		return err
	})
	return plan, err
}

// planFrom completes a request with what the engine's folder holds.
func planFrom(ctx context.Context, e *engine.Engine, r convert.Request, label string) (_ *convert.Conversion, err error) {
	if r.Source, err = handwritten.Read(ctx, e, handwritten.SourcesOf(e), e.Project, label); err != nil {
		return nil, err
	}
	answers, err := r.Source.Resolve(ctx)
	if err != nil {
		return nil, err
	}
	r.Lock = answers.Lock()
	r.Tofu = e.Tofu
	for _, p := range r.Source.Set.Providers {
		if r.Schemas[p.Name], err = schemacache.Load(ctx, e, p.Address, answers.Provider(p.Address).Chosen); err != nil {
			return nil, err
		}
	}
	return convert.Plan(r)
}
