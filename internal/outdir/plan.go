package outdir

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/tfsynth/tfsynth/internal/addr"
	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/filetree"
	"github.com/tfsynth/tfsynth/internal/fsutil"
	"github.com/tfsynth/tfsynth/internal/grammar"
	"github.com/tfsynth/tfsynth/internal/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lock"
	"github.com/tfsynth/tfsynth/internal/owned"
	"github.com/tfsynth/tfsynth/internal/protocol"
	"github.com/tfsynth/tfsynth/internal/stack"
	"github.com/tfsynth/tfsynth/internal/state"
	"github.com/tfsynth/tfsynth/pinning"
)

// Stack is what one stack's folder should hold.
type Stack struct {
	Name     string
	Manifest protocol.ManifestStack
	Document *jsondoc.Node
	Files    []stack.File
	// Outgrown is as in stack.Stack.
	Outgrown []string
	// Versions is the content of the versions file, or nil.
	Versions *jsondoc.Node
	// UserOwnsVersions leaves the versions file alone, and UserOwnsLock the lock.
	UserOwnsVersions, UserOwnsLock bool
	Lock                           lock.Entries
	Providers                      map[addr.Provider]Provider
	// StateUses is asked about a provider that the stack no longer has.
	StateUses func(addr.Provider) bool
	// Place is where it keeps its state, and Former where it did before, if that is another place. A module has neither.
	Place, Former state.Place
	Shelter       Shelter
}

// Provider is what is known of one that a stack uses.
type Provider struct {
	// Previous is the version that the project had locked for the stack.
	Previous pinning.Version
	// Known are all the entries that the project had locked, and Apart those that this stack has under some override or constraint.
	Known, Apart []lock.Entry
	// Required is what the user's own files and the child modules ask for.
	Required pinning.Constraint
}

// Request is what the output folder should hold.
type Request struct {
	Stacks []Stack
	// Partial leaves every other stack as it is.
	Partial bool
	Files   []stack.File
	Version string
	// UserOwnsVersions is asked about stacks that are gone.
	UserOwnsVersions func(stack string) bool
	// Inputs are files that the run read, and so must never replace.
	Inputs []string
	// Force overwrites edits. Check only compares: edits are differences like any other, and the project's place is none.
	Force, Check bool
}

// The things that happen to a file.
const (
	Create = "create"
	Update = "update"
	Delete = "delete"
)

// Change is one file that differs from what it should be.
type Change struct {
	Path   string // as messages call it
	Action string
	Diff   string // only for Request.Check

	name            string
	data            []byte
	file            *stack.File // to copy, instead of data
	onlyPermissions bool
	keepAs          string // where a file that was never ours is moved to
}

// Plan is every change, worked out before the first is made.
type Plan struct {
	Changes []Change

	dir     *Previous
	request Request
	next    ledger
	notes   []*diag.Diagnostic
	errs    []error
	// removed holds the paths that are deleted, settled those that are dealt with along with all below them,
	// and folders those that must stay even if they are empty.
	removed, settled, folders map[string]bool
	// proved has, by stack, the files that are ours since their folder is still named after them.
	proved map[string]digests
}

// NewPlan compares the folder with the request. It fails if carrying it out would lose anything.
func NewPlan(d *Previous, r Request) (*Plan, error) {
	p := &Plan{dir: d, request: r, next: newLedger()}
	p.removed, p.settled, p.folders = map[string]bool{}, map[string]bool{}, map[string]bool{}
	p.proved = map[string]digests{}
	manifest := protocol.Manifest{Version: r.Version, Stacks: map[string]protocol.ManifestStack{}}
	if r.Partial {
		maps.Copy(p.next.Stacks, d.ledger.Stacks)
		maps.Copy(p.next.Files, d.ledger.Files)
		maps.Copy(manifest.Stacks, d.Manifest.Stacks)
	}
	for _, s := range r.Stacks {
		manifest.Stacks[s.Name] = s.Manifest
		p.stack(s)
		if !r.Check {
			p.errs = append(p.errs, d.checkShelter(s.Name, s.Shelter))
		}
	}
	for _, file := range r.Files {
		p.next.Files[file.Name] = copier{p, ""}.copy(file)
	}
	if !r.Partial {
		copier{p, ""}.prune(d.ledger.Files, p.next.Files)
		p.pruneStacks(manifest)
	}
	p.manifest(manifest)
	return p, errors.Join(p.errs...)
}

func (p *Plan) stack(s Stack) {
	last := p.dir.ledger.Stacks[s.Name]
	next := record{Place: s.Place, Former: s.Former, Files: digests{}, UserOwnsVersions: s.UserOwnsVersions, KeepsLock: s.UserOwnsVersions && !s.UserOwnsLock}
	doc := unstamped(s.Document)
	p.prove(s)
	// Assets come first, so that a crash never leaves a document without them.
	for _, file := range s.Files {
		next.Files[file.Name] = copier{p, s.Name}.copy(file)
		folder := stack.AssetFolder(file.Name)
		if file.Kind != filetree.Folder && (!hashedAssetFolder.MatchString(folder) || slices.Contains(s.Outgrown, folder)) {
			// The ledger does not travel with a clone or a pull, but the document's stamp does.
			doc.Ensure("//", stampKey, "files").Add(file.Name, jsondoc.NewStrings(next.Files[file.Name]))
		}
	}
	if !s.UserOwnsVersions && next.Files[protocol.VersionsFile] == nil {
		p.terraform(s.Name, protocol.VersionsFile, s.Versions)
	}
	if s.UserOwnsLock {
		next.Locked = p.handOver(s, last)
	} else {
		next.Locked, next.Retired = p.lock(s, last)
	}
	p.terraform(s.Name, protocol.StackFile, doc)
	p.retireHCL(s.Name)
	p.pruneFiles(s.Name, next.Files)
	p.next.Stacks[s.Name] = next
}

// terraform makes a stamped file hold doc, or removes it if doc is nil.
func (p *Plan) terraform(stackName, file string, doc *jsondoc.Node) {
	name, projectDir := inStack(stackName, file), p.dir.projectDir
	existing, odd, ok := p.read(name)
	change := Change{name: name, Action: Delete}
	if doc != nil {
		doc = doc.CloneAt(grammar.Comment)
		change.data, change.Action = stamped(doc, projectDir), Update
	}
	if !ok || existing == nil && doc == nil || existing != nil && doc != nil && bytes.Equal(existing, change.data) {
		return
	}
	var f found
	if existing == nil {
		change.Action = Create
	} else {
		f = inspect(p.dir.label(name), existing)
	}
	_, listed := p.dir.Manifest.Stacks[stackName]
	adopted := file == protocol.StackFile && !f.marked && stack.FromCDKTF(f.doc) && (doc != nil || listed)
	if doc == nil && !f.marked && !adopted || f.doc != nil && doc != nil && bytes.Equal(f.doc.Canonical(), change.data) {
		return // someone else's file, or ours with other line ends
	}
	sides := func() (before, after *jsondoc.Node) {
		if f.doc != nil {
			before = f.relocated(projectDir, doc)
		}
		if doc != nil {
			after = found{doc: doc}.relocated(projectDir, nil)
		}
		return before, after
	}
	diff := func() string {
		if f.problem != nil && !odd {
			return f.problem.Error() + "\n"
		}
		before, after := sides()
		return diffDocuments(p.dir.label(name), before, after)
	}
	_, known := p.dir.ledger.Stacks[stackName]
	switch {
	case p.request.Check:
		if before, after := sides(); f.intact && bytes.Equal(before.Compact(), after.Compact()) {
			return
		}
		if change.Action != Create {
			change.Diff = diff()
		}
	case existing == nil || f.intact || adopted:
	case (copier{p, stackName}).claimOn(file).covers(fsutil.Digest(fsutil.UnixLines(existing))):
		p.settled[name] = true // it was a copy so far
	case !f.marked && (odd || !known || file != protocol.StackFile):
		p.foreign(change)
		return
	case !p.request.Force:
		fix := "make the change in the app or the override file, or use --force to discard it"
		if file == protocol.VersionsFile {
			fix = `use --no-versions (or "versions": "none") to keep the file as your own, or --force to discard the edit`
		}
		p.errs = append(p.errs, diag.Errorf(p.dir.label(name), "was edited after tfsynth wrote it; nothing was changed").WithDetail(diff()).WithFix("%s", fix))
		return
	}
	p.add(change)
}

func (p *Plan) manifest(manifest protocol.Manifest) {
	data, err := owned.Encode(manifest)
	existing, _, ok := p.read(protocol.ManifestFile)
	p.errs = append(p.errs, err)
	if !ok || bytes.Equal(existing, data) {
		return
	}
	change := Change{name: protocol.ManifestFile, Action: Update, data: data}
	last, ours := parseManifest(existing)
	before, _ := owned.Encode(last)
	switch {
	case existing == nil:
		change.Action = Create
	case ours && bytes.Equal(before, data):
		return
	case ours && p.request.Check:
		change.Diff = Diff(p.dir.label(change.name), before, data)
	case !ours:
		p.foreign(change)
		return
	}
	p.add(change)
}

func (p *Plan) read(name string) (data []byte, odd, ok bool) {
	data, odd, err := p.dir.read(name)
	p.errs = append(p.errs, err)
	return data, odd, err == nil
}

func (p *Plan) add(change Change) {
	change.Path = p.dir.label(change.name)
	if change.Action != Create && p.isInput(change.name) {
		if change.Action != Delete {
			p.errs = append(p.errs, diag.Errorf(change.Path, "is an input of this run, and also where its output would go").
				WithFix("choose another output folder, or move that file"))
		}
		return
	}
	p.Changes = append(p.Changes, change)
}

func (p *Plan) remove(name string) {
	if !p.removed[name] {
		p.removed[name], p.settled[name] = true, true
		p.add(Change{name: name, Action: Delete})
	}
}

func (p *Plan) isSettled(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if p.settled[name] {
			return true
		}
	}
	return false
}

func (p *Plan) isInput(name string) bool {
	target, err := os.Lstat(p.dir.abs(name))
	return err == nil && slices.ContainsFunc(p.request.Inputs, func(input string) bool {
		if filepath.Base(input) != target.Name() {
			return false
		}
		info, err := os.Stat(input)
		return err == nil && os.SameFile(info, target)
	})
}

// foreign handles a file that stands in our way but was never ours. Even --force only moves it aside.
func (p *Plan) foreign(change Change) {
	label := p.dir.label(change.name)
	if !p.request.Force && !p.request.Check {
		fix := "move it away or choose another output; --force renames it to end in .bak"
		if path.Base(change.name) == protocol.VersionsFile {
			fix = `use --no-versions (or "versions": "none") to keep it, or ` + fix
		}
		p.errs = append(p.errs, diag.Errorf(label, "is in the way, and tfsynth did not write it; nothing was changed").WithFix("%s", fix))
		return
	}
	change.keepAs = p.spareName(change.name)
	p.settled[change.name] = true
	p.notes = append(p.notes, diag.Warningf(label, "was not written by tfsynth, and is now %s", p.dir.label(change.keepAs)))
	p.add(change)
}

func (p *Plan) spareName(name string) string {
	return path.Join(path.Dir(name), filepath.Base(spareName(p.dir.abs(name))))
}

// spareName returns a free path at which to keep a file.
func spareName(file string) string {
	for file += ".bak"; ; file += ".bak" {
		if _, err := os.Lstat(file); err != nil {
			return file
		}
	}
}
