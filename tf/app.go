package tf

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/cycle"
	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
)

// App is the root of a program's infrastructure.
type App struct {
	root               *group
	problems, warnings problems

	mu            sync.Mutex
	stacks        []*Stack
	stackVisitors []stackVisitor
	// changes counts the elements, options and overrides that have been added.
	changes int
}

// NewApp makes an app, with the context that tfsynth passes from cdktf.json.
func NewApp() *App {
	a := newApp()
	if context := os.Getenv("CDKTF_CONTEXT_JSON"); context != "" && json.Unmarshal([]byte(context), &a.root.context) != nil {
		a.problems.errorf(here(), "CDKTF_CONTEXT_JSON is not a JSON object")
	}
	return a
}

func newApp() *App {
	a := &App{}
	a.root = &group{app: a}
	return a
}

func (a *App) scope() *group { return a.root }

func (a *App) locked(work func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	work()
}

// Synthesized is a stack as the library hands it to tfsynth, before any version is pinned.
type Synthesized struct {
	Name         string
	JSON         []byte
	Dependencies []string
	Warnings     []string
}

// Synth returns the stacks by name, or every problem that they have. It writes nothing; package tftest builds on it.
func (a *App) Synth() ([]Synthesized, error) {
	documents, err := a.synthesize()
	stacks := make([]Synthesized, len(documents))
	for i, d := range documents {
		stacks[i] = Synthesized{Name: d.stack.name, JSON: d.root.Canonical(), Dependencies: d.dependencyNames()}
		for _, warning := range d.annotations() {
			stacks[i].Warnings = append(stacks[i].Warnings, warning.ConstructPath+": "+warning.Message)
		}
	}
	return stacks, err
}

// Main hands the stacks to tfsynth, or prints every problem and exits. Call it last.
// When the program is run by itself it only checks them.
func (a *App) Main() {
	documents, err := a.synthesize()
	if dir := os.Getenv("CDKTF_OUTDIR"); err == nil && dir != "" {
		err = write(dir, documents)
	} else if err == nil {
		fmt.Fprintln(os.Stderr, "The stacks have no problems. Run `tfsynth synth` to pin and write them.")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// synthesis is the state of one call of Synth or Main.
type synthesis struct {
	problems  problems
	documents map[*Stack]*document
}

func newSynthesis() *synthesis { return &synthesis{documents: map[*Stack]*document{}} }

func (run *synthesis) document(s *Stack) *document {
	run.documents[s] = &document{
		run: run, stack: s, root: jsondoc.NewObject(),
		side: protocol.Sidecar{
			Format: protocol.SidecarFormat, Module: s.module,
			Positions: map[string][]string{}, VersionOverrides: map[string]string{}, Bindings: map[string][]string{},
		},
		providers: map[string]string{}, exports: map[string]string{}, reads: map[*document]position{},
		dependencies: map[*Stack]position{}, assets: map[string]*asset{},
	}
	return run.documents[s]
}

func (a *App) synthesize() ([]*document, error) {
	run := newSynthesis()
	a.visit(&run.problems)
	a.visitStacks(&run.problems)
	a.mu.Lock()
	defer a.mu.Unlock()
	stacks := a.stacks
	slices.SortStableFunc(stacks, func(a, b *Stack) int { return cmp.Or(strings.Compare(a.name, b.name), a.at.compare(b.at)) })
	documents := make([]*document, len(stacks))
	names := make([]string, len(stacks))
	byName := map[string]*document{}
	for i, s := range stacks {
		documents[i] = run.document(s)
		names[i] = s.name
		if other := byName[strings.ToLower(s.name)]; other != nil {
			const message = "duplicate stack %q: %q is made at %s, and case does not tell folders apart"
			run.problems.errorf(s.at, message, s.name, other.stack.name, other.stack.at)
		} else {
			byName[strings.ToLower(s.name)] = documents[i]
		}
		maps.Copy(documents[i].dependencies, s.after)
	}
	for _, phase := range []func(*document){(*document).build, (*document).link, (*document).finish} {
		for _, d := range documents {
			phase(d)
		}
	}
	named := func(name string) *document { return byName[strings.ToLower(name)] }
	if loop := cycle.Find(names, func(name string) []string { return named(name).dependencyNames() }); loop != nil {
		at := cmp.Or(named(loop[0]).dependencies[named(loop[1]).stack], named(loop[0]).stack.at)
		run.problems.errorf(at, "stacks depend on each other in a cycle: %s", strings.Join(loop, " -> "))
	}
	var errs []error
	for _, p := range sorted(&a.problems, &run.problems, strays.problems.take()) {
		errs = append(errs, diag.Errorf(p.at.String(), "%s", p.message))
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return documents, nil
}

// take empties a list, and returns what it held.
func (ps *problems) take() *problems {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	taken := &problems{all: ps.all}
	ps.all = nil
	return taken
}

func (d *document) dependencyNames() []string {
	names := []string{}
	for s := range d.dependencies {
		names = append(names, s.name)
	}
	slices.Sort(names)
	return names
}

func (d *document) annotations() []protocol.Annotation {
	annotations := []protocol.Annotation{}
	for _, warning := range sorted(&d.stack.app.warnings, &d.stack.warnings, &d.warnings) {
		annotations = append(annotations, protocol.Annotation{
			ConstructPath: warning.at.String(),
			Level:         protocol.LevelWarning,
			Message:       warning.message,
		})
	}
	return annotations
}

func write(dir string, documents []*document) error {
	var errs []error
	put := func(name string, content []byte) {
		path := filepath.Join(dir, filepath.FromSlash(name))
		err := os.MkdirAll(filepath.Dir(path), 0o777)
		if err == nil {
			err = os.WriteFile(path, content, 0o644)
		}
		errs = append(errs, err)
	}
	manifest := protocol.Manifest{Version: protocol.OwnVersion, Stacks: map[string]protocol.ManifestStack{}}
	for _, d := range documents {
		entry := protocol.NewManifestStack(d.stack.name)
		entry.Dependencies = d.dependencyNames()
		entry.Annotations = d.annotations()
		manifest.Stacks[d.stack.name] = entry
		side, err := json.Marshal(d.side)
		errs = append(errs, err)
		put(entry.SynthesizedStackPath, d.root.Compact())
		put(entry.WorkingDirectory+"/"+protocol.SidecarFile, side)
		for _, folder := range slices.Sorted(maps.Keys(d.assets)) {
			errs = append(errs, d.assets[folder].write(filepath.Join(dir, entry.WorkingDirectory)))
		}
	}
	data, err := json.Marshal(manifest)
	put(protocol.ManifestFile, data)
	return errors.Join(append(errs, err, os.RemoveAll(filepath.Join(dir, spoolFolder)))...)
}
