package app

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/appsource"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
	"github.com/tfsynth/tfsynth/pinning"
)

// Assembly is everything that a project describes.
type Assembly struct {
	Stacks []*stack.Stack // sorted by name
	// Files are those that the app wrote outside any stack.
	Files []stack.File
	// Version is that of the library that wrote the manifest.
	Version string
}

// Request is what running an app takes.
type Request struct {
	// Project has this run's output folder, and OwnOutput is the one that its file names.
	Project   *project.Project
	OwnOutput string
	// Environment has more context for the app, and Values outrank that.
	Environment project.Environment
	Values      map[string]string
	Engine      *engine.Engine
	Source      appsource.Source
	Embedded    Embedded
	// Holder names the bindings that have put a provider's version into the app, where they do not say so themselves.
	Holder func(addr.Provider, pinning.Version) string
	// ModulesPlace is where the lock has CDKTF's copy of the local modules, or "".
	ModulesPlace string
	// OnLibrary says that the app is written against tfsynth's Go library.
	OnLibrary bool
	// IsGlimpse says that another run may be using this output folder, so that nothing may be put beside it.
	IsGlimpse bool
	// NotesLines has our bindings for CDKTF tell the line of each block. That takes time, and the Go library always does.
	NotesLines bool
	// Preload is a script that Node runs before the app, or "".
	Preload string
}

// NoStacksError says that a project describes no stack, though nothing has failed.
type NoStacksError struct{ *diag.Diagnostic }

func (e NoStacksError) Unwrap() error { return e.Diagnostic }

// FailedError says that the app did not compile, or ended with an error.
type FailedError struct{ *diag.Diagnostic }

func (e FailedError) Unwrap() error { return e.Diagnostic }

// Collect runs the project's app, if it has one, and reads its plain JSON stacks. It leaves the output folder as it was.
func Collect(ctx context.Context, r Request) (*Assembly, error) {
	p := r.Project
	if p.App == "" && len(p.Stacks) == 0 {
		return nil, NoStacksError{diag.Errorf(project.FileName, `has neither "app" nor "stacks"`).
			WithFix(`add "app": "COMMAND", or "stacks": {"NAME": "FILE.tf.json"}`)}
	}
	assembly := &Assembly{}
	var errs []error
	for _, plain := range p.Stacks {
		s, err := readPlain(p, plain)
		assembly.Stacks = append(assembly.Stacks, s)
		errs = append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	if p.App != "" {
		written, err := r.run(ctx)
		if err != nil {
			return nil, err
		}
		if err := written.read(assembly); err != nil {
			return nil, err
		}
	}
	assembly.Version = cmp.Or(assembly.Version, protocol.OwnVersion)
	slices.SortStableFunc(assembly.Stacks, func(a, b *stack.Stack) int { return strings.Compare(a.Name, b.Name) })
	return assembly, assembly.checkNames()
}

func readPlain(p *project.Project, plain project.PlainStack) (*stack.Stack, error) {
	s := &stack.Stack{
		Name:     plain.Name,
		Kind:     stack.Plain,
		Source:   p.Path(plain.Path),
		Label:    plain.Path,
		Manifest: protocol.NewManifestStack(plain.Name),
	}
	if err := checkName(plain.Where, plain.Name); err != nil {
		return nil, err
	}
	if path.Ext(plain.Path) == ".tf" {
		return nil, diag.Errorf(plain.Where, "stack %s is HCL, but stacks must be Terraform JSON", s.Name).
			WithFix("call its folder as a local module from a JSON stack")
	}
	var err error
	s.Doc, err = textfile.ReadConfiguration(s.Source, s.Label)
	if errors.Is(err, fs.ErrNotExist) || plain.Path == "" {
		return nil, diag.Errorf(plain.Where, "the file %q of stack %s does not exist", plain.Path, s.Name).
			WithFix("give a path relative to %s", project.FileName)
	}
	if err != nil {
		return nil, err
	}
	return s, s.Normalize()
}

func checkName(where, name string) error {
	if reason := protocol.BadStackName(name); reason != "" {
		return diag.Errorf(where, "%.220q cannot be a stack's name, which is also its folder: %s", name, reason).
			WithFix("use letters, digits, dashes and underscores")
	}
	return nil
}

func (a *Assembly) checkNames() error {
	var errs []error
	seen := map[string]string{}
	for _, s := range a.Stacks {
		switch other, taken := seen[strings.ToLower(s.Name)]; {
		case taken && other == s.Name:
			errs = append(errs, diag.Errorf(project.FileName, `stack %s comes from both the app and "stacks"`, s.Name).
				WithFix("rename one"))
		case taken:
			const problem = "stacks %s and %s differ only in case, so they would share a folder on macOS and Windows"
			errs = append(errs, diag.Errorf("", problem, other, s.Name).WithFix("rename one"))
		}
		seen[strings.ToLower(s.Name)] = s.Name
	}
	for _, s := range a.Stacks {
		for _, dependency := range s.Manifest.Dependencies {
			if seen[strings.ToLower(dependency)] != dependency {
				errs = append(errs, diag.Errorf(s.Where(nil), "depends on stack %q, which does not exist", dependency))
			}
		}
	}
	return errors.Join(errs...)
}
