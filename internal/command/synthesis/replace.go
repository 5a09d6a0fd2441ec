package synthesis

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/bindings"
	"github.com/tfsynth/tfsynth/internal/bindings/prebuilt"
	"github.com/tfsynth/tfsynth/internal/pipeline/app"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/pipeline/render"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// Replaced is a project that has been taken off its prebuilt packages. If there was nothing to do, it has only its Use.
type Replaced struct {
	*prebuilt.Use
	Project *project.Project
	// Rewritten are the labels of files, and Proved the names of stacks.
	Rewritten, Proved []string
	// Versions are those of the new bindings.
	Versions resolve.Answers
}

// ReplacePrebuilt gives a project bindings of its own in place of its prebuilt packages, if its stacks are then the same.
func ReplacePrebuilt(ctx context.Context, checkouts []*checkout.Checkout, o Options) (*Replaced, error) {
	p := new(*checkouts[0].Project)
	p.App = cmp.Or(o.App, p.App)
	switch {
	case p.App == "":
		return nil, diag.Errorf("--replace-prebuilt", "needs an app, by whose output it proves that nothing changes").
			WithFix("give it one that uses the constructs, in CDKTF_APP")
	case len(p.Environments) > 0 && !checkouts[0].IsOneOfAll():
		return nil, diag.Errorf("--replace-prebuilt", "changes the source of every environment, so it cannot be for one").
			WithFix("unset %s", project.EnvironmentVariable)
	}
	use, err := prebuilt.Find(p)
	if err != nil {
		return nil, err
	}
	if !use.HasWork() {
		return &Replaced{Use: use, Project: p}, nil
	}
	return perform(checkouts, o, purpose{}, func(r run) (*Replaced, error) { return replace(ctx, r, use) })
}

func replace(ctx context.Context, r run, use *prebuilt.Use) (_ *Replaced, err error) {
	before, after := fingerprint{}, fingerprint{}
	var stacks []render.Rendered
	watch, err := prebuilt.NewWatch(r.checkouts[0].Engine.Scratch)
	if err != nil {
		return nil, err
	}
	parts, err := r.each(ctx, func(ctx context.Context, in input) (part, error) {
		in.preload = string(watch)
		p, err := compute(ctx, in, toOutput)
		if err != nil {
			return p, err
		}
		stacks = append(stacks, p.stacks...)
		return p, before.add(p)
	})
	if err != nil {
		return nil, err
	}
	if err := use.Identify(watch); err != nil {
		return nil, err
	}
	result, err := editSource(r, use, stacks)
	if err != nil {
		return nil, err
	}
	if folder := bindings.FolderOfCDKTF(result.Project); !fsutil.Exists(folder) {
		defer func() {
			if err != nil && !r.journal.IsEmpty() {
				bindings.RemoveCompiled(folder) // which the journal does not know
			}
		}()
	}
	if watch, err = prebuilt.NewWatch(r.checkouts[0].Engine.Scratch); err != nil {
		return nil, err
	}
	r.checkouts = withProject(r.checkouts, result.Project)
	for _, co := range r.checkouts {
		co.Locks = last(parts).nextLocks().In(co.Environment.Name)
	}
	parts, err = r.each(ctx, func(ctx context.Context, in input) (part, error) {
		p, err := computeWithout(ctx, in, use, watch)
		if err != nil {
			return p, err
		}
		result.Proved = sorted.Set(result.Proved, p.stackNames())
		return p, after.add(p)
	})
	if err != nil {
		return nil, err
	}
	if err := before.compare(after); err != nil {
		return nil, err
	}
	generated, err := keep(ctx, parts, func() error { return nil })
	if err != nil {
		return nil, err
	}
	result.Versions = generated.Versions
	use.NoteLoaders(watch)
	return result, nil
}

// editSource changes the project file and the imports, through the journal.
func editSource(r run, use *prebuilt.Use, stacks []render.Rendered) (*Replaced, error) {
	declared, err := use.Declare(stacks)
	if err != nil {
		return nil, err
	}
	edits, err := use.Edits(declared)
	if err != nil {
		return nil, err
	}
	if err := r.journal.Apply(r.checkouts[0].Project.EditTo(declared)); err != nil {
		return nil, err
	}
	result := &Replaced{Use: use, Project: declared}
	for _, edit := range edits {
		if use.MayBeCompiled(edit.Path) {
			err = r.journal.Replace(edit.Path, edit.After) // the app's command may write it again
		} else {
			err = r.journal.Apply(edit)
		}
		if err != nil {
			return nil, err
		}
		result.Rewritten = append(result.Rewritten, edit.Name)
	}
	return result, nil
}

const buildFirst = "if the app's command runs an earlier build or an installed copy, give it one that builds first, " +
	"as in CDKTF_APP='npm run build && node dist/main.js'"

// computeWithout is compute with all the bindings that are declared, at the packages' versions.
func computeWithout(ctx context.Context, in input, use *prebuilt.Use, watch prebuilt.Watch) (p part, err error) {
	in.preload = string(watch)
	in.replaced = use.Versions()
	p.input = in
	folder, bound, err := choose(ctx, in, bindings.Declared)
	if err != nil {
		return p, err
	}
	if _, err := folder.Follow(ctx, bound, true); err != nil {
		return p, err
	}
	assembly, err := collect(ctx, in, folder)
	if errors.As(err, new(app.FailedError)) {
		fix := `see its output above; in ` + project.FileName + `, "codeMakerOutput" moves the bindings`
		if !bindings.IsPython(in.project) {
			fix += `, and "importExtension" under "languageOptions" ends their imports; ` + buildFirst
		}
		return p, diag.Errorf("", "the app fails with the new imports, so all is undone").WithFix("%s", fix)
	}
	if err != nil {
		return p, err
	}
	if p.solved, err = solveStacks(ctx, in, assembly, folder, resolve.Question{Bindings: bound}); err != nil {
		return p, err
	}
	if p.stacks, err = pinAndRender(in, p.solved, toOutput); err != nil {
		return p, err
	}
	if watch.SawPythonBindings() { // so the new source has run, and what is left is a dependency's
		return p, nil
	}
	return p, checkReleased(p.stacks, use)
}

// checkReleased refuses a proof by an app that has not run the new source.
func checkReleased(stacks []render.Rendered, use *prebuilt.Use) error {
	for _, imported := range use.Imported() {
		for _, s := range stacks {
			for _, hold := range s.Held[imported.Provider.Name] {
				if hold.Name == "" && len(imported.NeededBy) == 0 {
					return diag.Errorf("stack "+s.Name, "still comes from %s, so all is undone", hold.By).WithFix(buildFirst)
				}
			}
		}
	}
	return nil
}

// fingerprint has, by label, the JSON of some stacks and a digest of each of their other files.
type fingerprint map[string]string

// add must come before the app runs again, which replaces the files.
func (f fingerprint) add(p part) error {
	for _, s := range p.stacks {
		f[path.Join(s.FolderLabel, protocol.StackFile)] = string(s.Doc.Canonical())
		if s.Versions != nil {
			f[path.Join(s.FolderLabel, protocol.VersionsFile)] = string(s.Versions.Canonical())
		}
		for _, file := range filetree.WithoutFolders(s.Files) {
			digest := sha256.New()
			if err := file.Content().CopyTo(digest); err != nil {
				return err
			}
			f[path.Join(s.FolderLabel, file.Name)] = fmt.Sprintf("SHA-256 %x\n", digest.Sum(nil))
		}
	}
	return nil
}

func (f fingerprint) compare(after fingerprint) error {
	const most = 3
	var diffs []string
	for _, name := range sorted.Keys(f, after) {
		if f[name] != after[name] && len(diffs) < most {
			diffs = append(diffs, owned.Diff(name, []byte(f[name]), []byte(after[name])))
		}
	}
	if len(diffs) == 0 {
		return nil
	}
	return diag.Errorf("", "the stacks would change without the prebuilt packages, so all is undone").WithDetail(strings.Join(diffs, "")).
		WithFix("if the app writes something else on each run, such as the time, have it write the same for this one")
}
