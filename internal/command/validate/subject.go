// Package validate checks a stack as it would be written, or a hand-written folder: against a provider's schema, and by the
// engine's own validate in a scratch copy, with no backend and no credentials.
package validate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/pipeline/modtree"
	"github.com/tfsynth/tfsynth/internal/pipeline/render"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/project/variables"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/overrides"
)

// Subject is a stack, with all that checking it takes.
type Subject struct {
	render.Rendered
	Answers  resolve.Answers
	Children modtree.Reached
	// Originals names, for each included file and each module's folder, what users know it by.
	Originals map[string]string
	// Copies names what the last run copied into the stack's folder, which the next replaces or removes.
	Copies map[string]bool
	// Variables matter where init needs them, as in a module's source.
	Variables variables.Set
}

// Releases are those to validate with.
type Releases struct {
	Lock lock.Entries
	// Excluded says that some constraint may refuse one of them, which is then to be disregarded.
	Excluded bool
}

// Problem is a diagnostic of the engine's, at the place where the user can mend it.
type Problem struct {
	Warning bool
	Where   string
	// Path is its place in the stack's own document, as an override would spell it.
	Path            string
	Summary, Detail string
}

// Run has the engine validate the subject.
func Run(ctx context.Context, e *engine.Engine, s Subject) ([]Problem, error) {
	found, err := s.inScratch(ctx, e, Releases{Lock: s.Answers.Lock()})
	return s.explain(found), err
}

// Verdict is Run with other releases. It keeps the engine's answer for as long as nothing that it read changes.
func (s Subject) Verdict(ctx context.Context, e *engine.Engine, releases Releases) ([]Problem, error) {
	s = s.unpinned()
	inputs, err := s.inputs()
	if err != nil {
		return nil, err
	}
	found, err := remembered(e, inputs, releases, func() ([]found, error) { return s.inScratch(ctx, e, releases) })
	return s.explain(found), err
}

// unpinned leaves the providers' versions to the lock, so that a verdict outlasts an upgrade.
func (s Subject) unpinned() Subject {
	s.Stack = s.Editable(grammar.Terraform)
	s.Versions = s.Versions.Clone()
	for _, doc := range []*jsondoc.Node{s.Doc, s.Versions} {
		for _, entry := range doc.Get(grammar.Terraform, grammar.RequiredProviders).Members() {
			entry.Delete("version")
		}
	}
	return s
}

func (s Subject) inputs() ([]string, error) {
	inputs := []string{fmt.Sprint(s.IsModule()), string(s.Doc.Compact()), string(s.Versions.Compact()), s.User.Digest, s.Variables.Digest()}
	inputs = append(inputs, fmt.Sprint(s.Children.Calls.Hashes()))
	for _, m := range s.Children.All {
		inputs = append(inputs, m.Digest)
	}
	for _, file := range s.Files {
		inputs = append(inputs, file.Name+" "+file.Target)
		if file.Kind == filetree.File {
			sum, err := fsutil.DigestFile(file.Source)
			if err != nil {
				return nil, err
			}
			inputs = append(inputs, file.Name+" "+sum)
		}
	}
	for _, name := range s.DataFiles(s.Copies) {
		if info, err := os.Stat(fsutil.Abs(s.Folder, name)); err == nil {
			inputs = append(inputs, fmt.Sprint(name, info.Size(), info.ModTime().UnixNano()))
		}
	}
	return inputs, nil
}

// remembered calls ask only if the cache has no answer for the same engine, inputs and releases.
func remembered(e *engine.Engine, inputs []string, releases Releases, ask func() ([]found, error)) (answer []found, err error) {
	for p, entry := range releases.Lock {
		inputs = append(inputs, engine.Release{Provider: p, Version: entry.Version}.String()+e.Build(p))
	}
	slices.Sort(inputs)
	path := filepath.Join(e.Cache, "verdicts", fsutil.Key(e.Fingerprint(), fsutil.Key(inputs...)))
	if data, err := os.ReadFile(path); err == nil && json.Unmarshal(data, &answer) == nil {
		return answer, nil
	}
	if answer, err = ask(); err != nil {
		return nil, err
	}
	data, err := json.Marshal(answer)
	return answer, errors.Join(err, fsutil.Replace(path, data, 0o600, false))
}

func (s Subject) explain(all []found) (problems []Problem) {
	for _, f := range all {
		p := Problem{Warning: f.Warning, Where: s.Where(nil), Summary: f.Summary, Detail: f.Detail}
		switch {
		case len(f.Path) > 0:
			p.Where = s.CauseOf(f.Path, f.named()...)
			p.Path = overrides.PathOf(f.Path...).String()
		case f.File != "":
			p.Where = diag.At(s.original(f.File), f.Line)
		}
		problems = append(problems, p)
	}
	return problems
}

// original is how users know a file in the stack's folder.
func (s Subject) original(file string) string {
	for above := file; above != path.Dir(above); above = path.Dir(above) {
		if label, ok := s.Originals[above]; ok {
			return path.Join(label, file[len(above):])
		}
	}
	return shown(s.FolderLabel, file)
}

// shown is how messages call a file that the engine has named from the folder with that label.
func shown(label, file string) string {
	if _, inModule, downloaded := strings.Cut(file, ".terraform/modules/"); downloaded {
		return "module." + strings.TrimPrefix(inModule, wrapperCall+".")
	}
	return path.Join(label, file)
}
