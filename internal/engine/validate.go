package engine

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/hashicorp/terraform-exec/tfexec"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
)

// Problem is a diagnostic of the engine's, without the source that it quotes, which may hold a secret.
type Problem struct {
	Warning         bool
	Summary, Detail string
	File            string // relative to the folder, or ""
	Line            int
}

// Validate runs init and validate with some releases. A failure that is not about the configuration is an error.
func (w *Workdir) Validate(ctx context.Context, releases lock.Entries) ([]Problem, error) {
	if err := w.Lock(ctx, releases); err != nil {
		return nil, err
	}
	if err := w.Init(ctx, releases.Hashed()); err != nil {
		return problemsIn(err)
	}
	return w.problems(ctx)
}

// ValidateRegardless is Validate for releases that the configuration's constraints exclude. Only init looks at those,
// so the providers are installed from another folder.
func (w *Workdir) ValidateRegardless(ctx context.Context, releases lock.Entries) ([]Problem, error) {
	if _, err := w.capture(ctx, "get", "-no-color"); err != nil {
		return problemsIn(err)
	}
	exactly := map[addr.Provider]string{}
	for p, release := range releases {
		exactly[p] = release.Version.String()
	}
	installer, err := w.engine.requiring(exactly, nil)
	if err != nil {
		return nil, err
	}
	installer.data = w.data + "-providers"
	if err := installer.Lock(ctx, releases); err != nil {
		return nil, err
	}
	if err := installer.Init(ctx, releases.Hashed()); err != nil {
		return nil, err
	}
	locked, err := installer.locked()
	if err != nil {
		return nil, err
	}
	if err := w.Write(lock.ProviderFile, locked.Render()); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(w.data, 0o700); err != nil {
		return nil, err
	}
	if err := fsutil.Rename(filepath.Join(installer.data, "providers"), filepath.Join(w.data, "providers")); err != nil {
		return nil, err
	}
	return w.problems(ctx)
}

// problemsIn returns what a failed installation says about the configuration, or else the error.
func problemsIn(err error) ([]Problem, error) {
	if failure, ok := errors.AsType[*Failure](err); ok {
		if problems := failure.configurationProblems(); len(problems) > 0 {
			return problems, nil
		}
	}
	return nil, err
}

func (w *Workdir) problems(ctx context.Context) ([]Problem, error) {
	var result *tfjson.ValidateOutput
	err := w.throughLibrary(ctx, "validate", w.env(), func(ctx context.Context, tf *tfexec.Terraform) (err error) {
		result, err = tf.Validate(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	var problems []Problem
	for _, d := range result.Diagnostics {
		p := Problem{Warning: d.Severity == tfjson.DiagnosticSeverityWarning, Summary: d.Summary, Detail: secret.InText(d.Detail)}
		if d.Range != nil {
			p.File = filepath.ToSlash(d.Range.Filename)
			p.Line = d.Range.Start.Line
		}
		problems = append(problems, p)
	}
	// The engine checks blocks side by side, and reports in any order.
	slices.SortFunc(problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.Summary+a.Detail, b.Summary+b.Detail))
	})
	return problems, nil
}
