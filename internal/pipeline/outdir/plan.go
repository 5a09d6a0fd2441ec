package outdir

import (
	"bytes"
	"maps"
	"path"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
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
	// Renamed are the earlier names of its stacks.
	Renamed []string
	// IsInEnvironment says that the folder is one environment's alone.
	IsInEnvironment bool
	// UserOwnsVersions is asked about stacks that are gone.
	UserOwnsVersions func(stack string) bool
	// Inputs are files that the run read, and so must never replace.
	Inputs []string
	// Force overwrites edits. Check only compares: edits are differences like any other, and the project's place is none.
	Force, Check bool
}

// Plan is every change, worked out before the first is made. It says which files the output folder should have, and whose those are
// that it has.
type Plan struct {
	*owned.Plan
	dir     *Previous
	request Request
	next    ledger
	// notes are for when the plan has been carried out.
	notes []*diag.Diagnostic
	// proved has, by stack, the files that are ours since their folder is still named after them.
	proved map[string]owned.Claims
}

// NewPlan compares the folder with the request. It fails if carrying it out would lose anything.
func NewPlan(d *Previous, r Request) (*Plan, error) {
	p := &Plan{
		Plan:    owned.NewPlan(d.files, owned.Choices{Force: r.Force, Check: r.Check, Inputs: r.Inputs}),
		dir:     d,
		request: r,
		next:    newLedger(),
		proved:  map[string]owned.Claims{},
	}
	p.KeepFolder(protocol.StacksFolder)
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
			p.Fail(sheltering{d, s.Name}.check(s.Shelter))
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
	return p, p.Err()
}

func (p *Plan) stack(s Stack) {
	last := p.dir.ledger.Stacks[s.Name]
	next := record{
		Place:            s.Place,
		Former:           s.Former,
		Files:            owned.Claims{},
		UserOwnsVersions: s.UserOwnsVersions,
		KeepsLock:        s.UserOwnsVersions && !s.UserOwnsLock,
	}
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
	name := inStack(stackName, file)
	projectDir := p.dir.projectDir
	existing, odd, ok := p.read(name)
	change := owned.Change{Name: name, Action: owned.Delete}
	if doc != nil {
		doc = doc.CloneAt(grammar.Comment)
		change.Data = stamped(doc, projectDir)
		change.Action = owned.Update
	}
	if !ok || existing == nil && doc == nil || existing != nil && doc != nil && bytes.Equal(existing, change.Data) {
		return
	}
	var f found
	if existing == nil {
		change.Action = owned.Create
	} else {
		f = inspect(p.Folder.Label(name), existing)
	}
	_, listed := p.dir.Manifest.Stacks[stackName]
	adopted := file == protocol.StackFile && !f.marked && stack.FromCDKTF(f.doc) && (doc != nil || listed)
	if doc == nil && !f.marked && !adopted || f.doc != nil && doc != nil && bytes.Equal(f.doc.Canonical(), change.Data) {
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
		return diffDocuments(p.Folder.Label(name), before, after)
	}
	_, known := p.dir.ledger.Stacks[stackName]
	switch {
	case p.Check:
		if before, after := sides(); f.intact && bytes.Equal(before.Compact(), after.Compact()) {
			return
		}
		if change.Action != owned.Create {
			change.Diff = diff()
		}
	case existing == nil || f.intact || adopted:
	case (copier{p, stackName}).claimOn(file).covers(fsutil.Digest(fsutil.UnixLines(existing))):
		p.Settle(name) // it was a copy so far
	case !f.marked && (odd || !known || file != protocol.StackFile):
		p.foreign(change)
		return
	case !p.Force:
		fix := "make the change in the app or the override file, or use --force to discard it"
		if file == protocol.VersionsFile {
			fix = `use --no-versions (or "versions": "none") to keep the file as your own, or --force to discard the edit`
		}
		_, refusal := p.Put(change, owned.Edited)
		p.Fail(refusal.WithDetail(diff()).WithFix("%s", fix))
		return
	}
	p.Add(change)
}

func (p *Plan) manifest(manifest protocol.Manifest) {
	data, _ := owned.Encode(manifest) // strings only
	existing, _, ok := p.read(protocol.ManifestFile)
	if !ok || bytes.Equal(existing, data) {
		return
	}
	last, ours := parseManifest(existing)
	before, _ := owned.Encode(last)
	switch {
	case existing == nil:
		p.Add(p.Rewrite(protocol.ManifestFile, nil, data))
	case !ours:
		p.foreign(owned.Change{Name: protocol.ManifestFile, Action: owned.Update, Data: data})
	case !bytes.Equal(before, data):
		p.Add(p.Rewrite(protocol.ManifestFile, before, data))
	}
}

func (p *Plan) read(name string) (data []byte, odd, ok bool) {
	data, odd, err := p.Folder.Read(name)
	p.Fail(err)
	return data, odd, err == nil
}

// foreign handles a file that stands in our way but was never ours.
func (p *Plan) foreign(change owned.Change) {
	keptAs, refusal := p.Put(change, owned.Foreign)
	if refusal == nil {
		p.warn(p.Folder.Label(change.Name), "was not written by tfsynth, and is now %s", p.Folder.Label(keptAs))
		return
	}
	fix := "move it away or choose another output; --force renames it to end in .bak"
	if path.Base(change.Name) == protocol.VersionsFile {
		fix = `use --no-versions (or "versions": "none") to keep it, or ` + fix
	}
	p.Fail(refusal.WithFix("%s", fix))
}

func (p *Plan) warn(where, format string, args ...any) {
	p.notes = append(p.notes, diag.Warningf(where, format, args...))
}
