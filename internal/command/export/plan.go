package export

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/lang/compare"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
)

// Choices are a run's. Force overwrites edits. Check only compares, so that an edit is a difference like any other.
type Choices struct {
	Force, Check bool
	// LastStacks are those in the project's output folder.
	LastStacks []string
}

// Plan is every change, worked out before the first is made.
type Plan struct {
	// The Diff of a change names the places that differ.
	Changes []owned.Change
	// before holds the records that cover the time between the first change and the last.
	before  []owned.Change
	folders []*owned.Folder
}

// Plan compares the target with what it should hold. It fails if getting there would lose anything.
func (t Target) Plan(folders []Folder, choices Choices) (*Plan, error) {
	p := &Plan{}
	var errs []error
	for _, f := range folders {
		errs = append(errs, p.folder(t, t.Folder(f.stack), f, choices))
	}
	entries, _ := os.ReadDir(t.Dir)
	for _, entry := range entries {
		dir := filepath.Join(t.Dir, entry.Name())
		if !t.all || !entry.IsDir() || slices.ContainsFunc(folders, func(f Folder) bool { return f.stack == entry.Name() }) {
			continue
		}
		last, _, _ := readRecord(dir, "")
		mayBeOurs := last.Project == "" && slices.Contains(choices.LastStacks, last.Stack)
		isOurs := mayBeOurs || last.Project == fsutil.Relative(dir, t.project.Dir)
		if last.Stack == entry.Name() && isOurs {
			errs = append(errs, p.folder(t, dir, Folder{}, choices)) // of a stack that is gone
		}
	}
	return p, errors.Join(errs...)
}

// planner works on one stack's folder.
type planner struct {
	*owned.Plan
	wanted     Folder
	last, next record
	// gone holds the files and links that are deleted or set aside.
	gone map[string]bool
}

func (p *Plan) folder(t Target, dir string, f Folder, choices Choices) error {
	folder := &owned.Folder{Path: dir, Project: t.project.Dir, Staging: workFolder}
	last, err := lastRecord(folder, choices.Force)
	if err != nil {
		return err
	}
	next := record{Header: owned.ExportRecord.Header(), Stack: f.stack, Project: fsutil.Relative(dir, t.project.Dir), Files: owned.Claims{}}
	if choices.Check {
		next.Project = last.Project // a clone may have another name
	}
	pl := &planner{
		Plan:   owned.NewPlan(folder, owned.Choices{Force: choices.Force, Check: choices.Check}),
		wanted: f,
		last:   last,
		next:   next,
		gone:   map[string]bool{},
	}
	pl.prune()
	for _, file := range f.copies {
		pl.copy(file)
	}
	for _, name := range slices.Sorted(maps.Keys(f.texts)) {
		pl.put(owned.Change{Name: name, Data: f.texts[name]}, fsutil.Digest(f.texts[name]))
	}
	pl.providerLock()
	pl.readme()
	if len(pl.Changes) > 0 && f.stack != "" {
		during := next // which holds from the first change to the last
		during.Files = last.Files.Union(next.Files)
		p.before = append(p.before, pl.Bookkeeping(recordFile, during.text()))
	}
	pl.record()
	p.folders = append(p.folders, folder)
	p.Changes = append(p.Changes, pl.Changes...)
	return pl.Err()
}

// lastRecord refuses a folder whose record is damaged or another project's, unless the run is forced.
func lastRecord(folder *owned.Folder, force bool) (record, error) {
	last, damage, err := readRecord(folder.Path, folder.Label(recordFile))
	if err != nil || force {
		return last, err
	}
	if damage != nil {
		return last, diag.Flatten(damage)[0].
			WithFix("restore it from version control, or use --force, which renames each file that differs to end in .bak")
	}
	writer := fsutil.Abs(folder.Path, last.Project)
	if last.Project != "" && writer != folder.Project && fsutil.Exists(filepath.Join(writer, project.FileName)) {
		const problem = "holds an export of the project in %s; nothing was changed"
		return last, diag.Errorf(folder.Label(""), problem, fsutil.Show(folder.Project, writer)).
			WithFix("choose another folder for --to, or use --force to replace it")
	}
	return last, nil
}

func (p *planner) record() {
	switch text := p.next.text(); {
	case p.wanted.stack == "":
		p.Remove(recordFile)
	case p.last.Format == 0:
		p.Add(owned.Change{Name: recordFile, Action: owned.Create, Data: text})
	case len(p.Changes) > 0 && !p.Check || !bytes.Equal(p.last.text(), text):
		p.Add(owned.Change{Name: recordFile, Action: owned.Update, Data: text})
	}
}

// holding is what will be at a path once the deletions are done.
func (p *planner) holding(name string) (string, error) {
	switch blocker := p.Folder.Blocker(name); {
	case p.gone[name] || p.gone[blocker]:
		return owned.Nothing, nil
	case blocker != "":
		problem := diag.Errorf(p.Folder.Label(blocker), "is in the way of a folder, and tfsynth did not write it; nothing was changed")
		return owned.Nothing, problem.WithFix("move it away")
	}
	return p.Folder.Holding(name)
}

func (p *planner) prune() {
	unwanted := maps.Clone(p.last.Files)
	delete(unwanted, lockFile)
	for _, name := range slices.AppendSeq(slices.Clone(p.wanted.theirs), maps.Keys(p.wanted.texts)) {
		delete(unwanted, name)
	}
	for _, file := range p.wanted.copies {
		delete(unwanted, file.Name)
	}
	for name, held := range p.Leftovers(unwanted) {
		switch {
		case unwanted.Cover(name, held):
			p.gone[name] = held != owned.AFolder
			p.Remove(name)
		case held == owned.AFolder:
		case p.Overrules():
			p.gone[name] = true
			p.SetAside(owned.Change{Name: name, Action: owned.Delete})
		default:
			const problem = "is no longer part of the export, but was edited after tfsynth wrote it; nothing was changed"
			p.Fail(diag.Errorf(p.Folder.Label(name), problem).
				WithFix("move or delete it; --force renames it to end in .bak"))
		}
	}
}

func (p *planner) copy(file stack.File) {
	change := owned.Change{Name: file.Name, Action: owned.Create, File: &file}
	wanted, err := owned.ContentOf(file)
	p.Fail(err)
	if file.Kind != filetree.Folder {
		p.put(change, wanted)
		return
	}
	p.next.Files[file.Name] = []string{wanted}
	p.KeepFolder(file.Name)
	if held, err := p.holding(file.Name); !p.Check && held == owned.Nothing && err == nil { // git keeps no folder as such
		p.Add(change)
	}
}

// put makes a path hold what is wanted.
func (p *planner) put(c owned.Change, wanted string) {
	p.next.Files[c.Name] = []string{wanted}
	held, err := p.holding(c.Name)
	c.Action = owned.Update
	switch {
	case err != nil:
		p.Fail(err)
		return
	case held == owned.Nothing:
		c.Action = owned.Create
	case held == wanted && (p.Check || c.File == nil || p.isExactCopy(c)):
		return
	case p.Check:
		c.Diff = p.differences(c)
	}
	standing := owned.StandingOf(held, p.last.Files[c.Name])
	if held == wanted || p.Check {
		standing = owned.Ours
	}
	_, refusal := p.Put(c, standing)
	if refusal == nil {
		return
	}
	refusal.Fix = "move it away or choose another folder; --force renames it to end in .bak"
	if standing == owned.Edited {
		refusal = refusal.WithDetail(p.differences(c)).WithFix("make the change in the app, or use --force to discard it")
	}
	if c.Name == protocol.NativeVersionsFile {
		refusal.Fix = "use --no-versions to keep it as your own, or " + refusal.Fix
	}
	p.Fail(refusal)
}

func (p *planner) isExactCopy(c owned.Change) bool {
	info, err := os.Lstat(p.Folder.Abs(c.Name))
	if c.File.Kind == filetree.Link || err != nil {
		return true
	}
	sameInGit := filetree.PortableMode(info.Mode()) == filetree.PortableMode(c.File.Perm)
	asPrivate := !c.File.IsPrivate() || info.Mode().Perm() == c.File.Perm
	sameMode := runtime.GOOS == "windows" || sameInGit && asPrivate
	return sameMode && fsutil.SameContent(c.File.Source, p.Folder.Abs(c.Name))
}

// differences lists the places at which a Terraform file would change. It shows no value, since any may be a secret.
func (p *planner) differences(c owned.Change) string {
	existing, err := os.ReadFile(p.Folder.Abs(c.Name))
	if c.Data == nil || err != nil {
		return ""
	}
	before, err := p.wanted.reader.File(c.Name, fsutil.UnixLines(existing))
	if err != nil {
		return "  it cannot be compared: " + diag.Flatten(err)[0].Message + "\n"
	}
	after, _ := p.wanted.reader.File(c.Name, c.Data) // it has been proved
	const most = 50
	var lines []string
	for _, d := range compare.Configurations(before, after).Differences {
		lines = append(lines, fmt.Sprintf("%s %s", d.Kind, d.Place))
	}
	return "  " + cmp.Or(strings.Join(diag.Some(lines, most), "\n  "), "only the spelling or the comments differ") + "\n"
}

func (p *planner) readme() {
	if p.wanted.section == "" {
		return
	}
	c := owned.Change{Name: readmeFile, Action: owned.Update, Shared: true}
	entries, _ := os.ReadDir(p.Folder.Path)
	if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), readmeFile) }); i >= 0 {
		c.Name = entries[i].Name()
	}
	existing, err := os.ReadFile(p.Folder.Abs(c.Name))
	if errors.Is(err, fs.ErrNotExist) {
		c.Action = owned.Create
		err = nil
	}
	if err == nil {
		c.Data, err = withSection(p.Folder.Label(c.Name), existing, p.wanted.stack, p.wanted.section)
	}
	p.Fail(err)
	if err == nil && !bytes.Equal(existing, c.Data) {
		p.Add(c)
	}
}
