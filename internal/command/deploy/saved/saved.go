// Package saved is the file that carries a reviewed plan from one job to another: each stack's plan, and all that it was made from.
package saved

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/command/deploy/inputs"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

// Plan is the content of the file. It holds secrets.
type Plan struct {
	owned.Header
	Environment string `json:"environment,omitempty"`
	// Engine is its name and its version.
	Engine string `json:"engine"`
	// Homes are where the project and its repository lay.
	Homes   []string          `json:"homes"`
	Context map[string]string `json:"context,omitempty"`
	Scope   request.Scope     `json:"scope"`
	Stacks  map[string]Stack  `json:"stacks"`
	// States has those of the stacks, and of the others that they read.
	States map[string]State `json:"states"`
}

// Stack is one that was planned.
type Stack struct {
	// Plan is the engine's file, if it has made one. That of a preview, or of a waiting stack, is only to compare another with.
	Plan       []byte `json:"plan,omitempty"`
	IsWhole    bool   `json:"whole,omitempty"`
	HasChanges bool   `json:"changes,omitempty"`
	Detail     string `json:"detail,omitempty"`

	Files     map[string]inputs.File `json:"files"`
	Providers map[string]string      `json:"providers"`
	// Variables has the values that were given, apart from those that Withheld names.
	Variables json.RawMessage `json:"variables"`
	Withheld  []string        `json:"withheld,omitempty"`
	// Env has a digest of each environment variable that the project set.
	Env map[string]string `json:"env,omitempty"`

	Setting Setting `json:"setting"`
	// Made has the files that planning has written, and that applying may need.
	Made map[string]string `json:"made,omitempty"`
}

// Withhold takes a variable's value out.
func (s *Stack) Withhold(name string) {
	values := jsondoc.FromValid(s.Variables)
	values.Delete(name)
	s.Variables = values.Compact()
	s.Withheld = append(s.Withheld, name)
}

// Setting is what the engine's file holds of the job that made it. Anywhere else, the engine would refuse it or use the old place.
type Setting struct {
	// Folder is the stack's, if the plan names any path in the project.
	Folder string `json:"folder,omitempty"`
	// Lock is a digest of its lock, with the hashes.
	Lock string `json:"lock"`
}

// State is where one was, and what it held.
type State struct {
	Place     state.Place `json:"place"`
	Workspace string      `json:"workspace"`
	// Partial has the backend's settings that were given beside the stack's own.
	Partial json.RawMessage `json:"partial,omitempty"`
	// Version is of the whole state for a stack that was planned, and of the outputs for any other.
	Version string `json:"version"`
}

// Variables returns those of all stacks.
func (p *Plan) Variables() *jsondoc.Node {
	all := jsondoc.NewObject()
	for _, name := range p.Names() {
		for variable, value := range jsondoc.FromValid(p.Stacks[name].Variables).Members() {
			all.Set(variable, value)
		}
	}
	return all
}

// Partials returns each stack's State.Partial.
func (p *Plan) Partials() map[string]*jsondoc.Node {
	all := map[string]*jsondoc.Node{}
	for name, s := range p.States {
		if s.Partial != nil {
			all[name] = jsondoc.FromValid(s.Partial)
		}
	}
	return all
}

// Names lists the stacks that were planned.
func (p *Plan) Names() []string { return slices.Sorted(maps.Keys(p.Stacks)) }

// The file is JSON under gzip, which has a checksum, and keeps the secrets out of a log that shows the file by mistake.
const packedName = "tfsynth-plan.json"

// Write makes a file that only this user can read.
func (p *Plan) Write(path string) error {
	p.Header = owned.SavedPlan.Header()
	data, err := json.Marshal(p)
	if err != nil {
		return err
	}
	if len(data) > textfile.MaxStack {
		return diag.Errorf("", "the plans take more than %d MiB", textfile.MaxStack>>20).WithFix("plan fewer stacks at a time")
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	w.Name = packedName
	_, err = w.Write(data)
	if err := errors.Join(err, w.Close()); err != nil {
		return err
	}
	fsutil.SweepOnly(filepath.Dir(path), filepath.Base(path))
	return fsutil.Replace(path, packed.Bytes(), 0o600, true)
}

// Is reports whether a file that starts with some bytes is one.
func Is(start []byte) bool {
	r, err := gzip.NewReader(bytes.NewReader(start))
	return err == nil && r.Name == packedName
}

// Read takes how messages call the file.
func Read(path, name string) (*Plan, error) {
	const fix = "give the file that `tfsynth plan --out` has written, and carry it between jobs as a binary"
	packed, err := textfile.Read(path, name, textfile.MaxStack)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, diag.Errorf(name, "does not exist").WithFix(fix)
	}
	if err != nil {
		return nil, err
	}
	if !Is(packed) {
		return nil, diag.Errorf(name, "is no saved plan of tfsynth's").WithFix(fix)
	}
	r, _ := gzip.NewReader(bytes.NewReader(packed)) // Is has tried that
	data, damage := io.ReadAll(io.LimitReader(r, textfile.MaxStack+1))
	p := &Plan{}
	loaded, err := owned.SavedPlan.Decode(name, data, p)
	if err == nil && (damage != nil || !loaded.Fits || p.Stacks == nil) {
		err = diag.Errorf(name, "is damaged").WithFix(fix)
	}
	return p, err
}
