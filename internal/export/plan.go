package export

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/compare"
	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/filetree"
	"github.com/tfsynth/tfsynth/internal/fsutil"
	"github.com/tfsynth/tfsynth/internal/outdir"
	"github.com/tfsynth/tfsynth/internal/owned"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/protocol"
	"github.com/tfsynth/tfsynth/internal/stack"
)

// Choices are a run's. Force overwrites edits. Check only compares, so that an edit is a difference like any other.
type Choices struct {
	Force, Check bool
	// LastStacks are those in the project's output folder.
	LastStacks []string
}

// Change is one file that differs from what it should be.
type Change struct {
	Path   string // as messages call it
	Action string
	// Diff names the places that differ.
	Diff string

	dir, name string
	data      []byte
	file      *stack.File // to copy, instead of data
	keepAside bool
	// isShared says that the rest of the file is the user's, so that its permissions and a link to it stay.
	isShared bool
}

// Plan is every change, worked out before the first is made.
type Plan struct {
	Changes []Change
	// before holds the records that cover the time between the first change and the last.
	before  []Change
	folders []string
	errs    []error
}

// Plan compares the target with what it should hold. It fails if getting there would lose anything.
func (t Target) Plan(folders []Folder, choices Choices) (*Plan, error) {
	p := &Plan{}
	for _, f := range folders {
		p.folder(t, t.Folder(f.stack), f, choices)
	}
	entries, _ := os.ReadDir(t.Dir)
	for _, entry := range entries {
		dir := filepath.Join(t.Dir, entry.Name())
		if !t.all || !entry.IsDir() || slices.ContainsFunc(folders, func(f Folder) bool { return f.stack == entry.Name() }) {
			continue
		}
		last, _, _ := readRecord(dir, "")
		isOurs := last.Project == fsutil.Relative(dir, t.project.Dir) || last.Project == "" && slices.Contains(choices.LastStacks, last.Stack)
		if last.Stack == entry.Name() && isOurs {
			p.folder(t, dir, Folder{}, choices) // of a stack that is gone
		}
	}
	return p, errors.Join(p.errs...)
}

// planner works on one stack's folder.
type planner struct {
	*Plan
	Choices
	Folder
	target     Target
	dir        string
	last, next record
	// gone holds the paths that are deleted or set aside.
	gone map[string]bool
}

func (p *Plan) folder(t Target, dir string, f Folder, choices Choices) {
	pl := &planner{Plan: p, Choices: choices, Folder: f, target: t, dir: dir, gone: map[string]bool{}}
	pl.next = record{Header: owned.ExportRecord.Header(), Stack: f.stack, Project: fsutil.Relative(dir, t.project.Dir), Files: map[string][]string{}}
	var damage, err error
	switch pl.last, damage, err = readRecord(dir, pl.label(recordFile)); {
	case err != nil:
		pl.fail(err)
		return
	case damage != nil && !choices.Force:
		pl.fail(diag.Flatten(damage)[0].WithFix("restore it from version control, or use --force, which renames each file that differs to end in .bak"))
		return
	case pl.isAnothers() && !choices.Force:
		pl.fail(diag.Errorf(t.label(dir), "holds an export of the project in %s; nothing was changed", t.label(pl.path(pl.last.Project))).
			WithFix("choose another folder for --to, or use --force to replace it"))
		return
	case choices.Check:
		pl.next.Project = pl.last.Project // a clone may have another name
	}
	p.folders = append(p.folders, dir)
	first := len(p.Changes)
	pl.prune()
	for _, file := range f.copies {
		pl.copy(file)
	}
	for _, name := range slices.Sorted(maps.Keys(f.texts)) {
		pl.put(Change{name: name, data: f.texts[name]}, fsutil.Digest(f.texts[name]))
	}
	pl.providerLock()
	pl.readme()
	if len(p.Changes) > first && f.stack != "" {
		p.before = append(p.before, Change{dir: dir, name: recordFile, data: pl.last.during(pl.next).text()})
	}
	switch {
	case f.stack == "":
		pl.add(Change{name: recordFile, Action: outdir.Delete})
	case pl.last.Format == 0:
		pl.add(Change{name: recordFile, Action: outdir.Create, data: pl.next.text()})
	case len(p.Changes) > first && !choices.Check || !bytes.Equal(pl.last.text(), pl.next.text()):
		pl.add(Change{name: recordFile, Action: outdir.Update, data: pl.next.text()})
	}
}

func (p *planner) isAnothers() bool {
	other := p.path(p.last.Project)
	return p.last.Project != "" && other != p.target.project.Dir && fsutil.Exists(filepath.Join(other, project.FileName))
}

func (p *planner) path(name string) string  { return fsutil.Abs(p.dir, name) }
func (p *planner) label(name string) string { return p.target.label(p.path(name)) }
func (p *planner) fail(err error)           { p.errs = append(p.errs, err) }

func (p *planner) add(c Change) {
	c.dir, c.Path = p.dir, p.label(c.name)
	p.Changes = append(p.Changes, c)
}

// holding is what will be at a path once the deletions are done. Nothing is reached through a link or a file.
func (p *planner) holding(name string) (string, error) {
	if parent := path.Dir(name); parent != "." {
		switch held, err := p.holding(parent); {
		case err != nil || held == nothing:
			return nothing, err
		case held != aFolder:
			return nothing, diag.Errorf(p.label(parent), "is in the way of a folder, and tfsynth did not write it; nothing was changed").WithFix("move it away")
		}
	}
	if p.gone[name] {
		return nothing, nil
	}
	return holding(p.path(name))
}

func (p *planner) prune() {
	wanted := map[string]bool{lockFile: true}
	for _, name := range slices.AppendSeq(slices.Clone(p.theirs), maps.Keys(p.texts)) {
		wanted[name] = true
	}
	for _, file := range p.copies {
		wanted[file.Name] = true
	}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(p.last.Files))) {
		if wanted[name] {
			continue
		}
		held, err := p.holding(name)
		isOurs := slices.Contains(p.last.Files[name], held)
		switch {
		case err != nil || held == nothing || held == aFolder && !isOurs:
		case isOurs || p.Force || p.Check:
			p.gone[name] = held != aFolder
			p.add(Change{name: name, Action: outdir.Delete, keepAside: !isOurs})
		default:
			p.fail(diag.Errorf(p.label(name), "is no longer part of the export, but was edited after tfsynth wrote it; nothing was changed").
				WithFix("move or delete it; --force renames it to end in .bak"))
		}
	}
}

func (p *planner) copy(file stack.File) {
	change, wanted := Change{name: file.Name, file: &file}, aLink+file.Target
	switch file.Kind {
	case filetree.Folder:
		if held, err := p.holding(file.Name); !p.Check && held == nothing && err == nil { // git keeps no folder as such
			p.add(Change{name: file.Name, Action: outdir.Create, file: &file})
		}
		p.next.Files[file.Name] = []string{aFolder}
		return
	case filetree.File:
		var err error
		if wanted, err = fsutil.DigestFile(file.Source); err != nil {
			p.fail(err)
		}
	}
	p.put(change, wanted)
}

// put makes a path hold what is wanted.
func (p *planner) put(c Change, wanted string) {
	p.next.Files[c.name] = []string{wanted}
	held, err := p.holding(c.name)
	claims, known := p.last.Files[c.name]
	c.Action = outdir.Update
	switch {
	case err != nil:
		p.fail(err)
		return
	case held == nothing:
		c.Action = outdir.Create
	case held == wanted && (p.Check || c.file == nil || p.isExactCopy(c)):
		return
	case p.Check:
		c.Diff = p.differences(c)
	case held == wanted || slices.Contains(claims, held) && held != aFolder:
	case p.Force:
		c.keepAside = !known || held == aFolder
	default:
		p.fail(p.refusal(c, known))
		return
	}
	p.add(c)
}

func (p *planner) isExactCopy(c Change) bool {
	info, err := os.Lstat(p.path(c.name))
	if c.file.Kind == filetree.Link || err != nil {
		return true
	}
	sameMode := runtime.GOOS == "windows" || filetree.PortableMode(info.Mode()) == filetree.PortableMode(c.file.Perm) && (!c.file.IsPrivate() || info.Mode().Perm() == c.file.Perm)
	return sameMode && fsutil.SameContent(c.file.Source, p.path(c.name))
}

func (p *planner) refusal(c Change, wasOurs bool) error {
	problem := diag.Errorf(p.label(c.name), "is in the way, and tfsynth did not write it; nothing was changed").
		WithFix("move it away or choose another folder; --force renames it to end in .bak")
	if wasOurs {
		problem = diag.Errorf(p.label(c.name), "was edited after tfsynth wrote it; nothing was changed").WithDetail(p.differences(c)).
			WithFix("make the change in the app, or use --force to discard it")
	}
	if c.name == protocol.NativeVersionsFile {
		problem.Fix = "use --no-versions to keep it as your own, or " + problem.Fix
	}
	return problem
}

// differences lists the places at which a Terraform file would change. It shows no value, since any may be a secret.
func (p *planner) differences(c Change) string {
	existing, err := os.ReadFile(p.path(c.name))
	if c.data == nil || err != nil {
		return ""
	}
	before, err := p.reader.File(c.name, fsutil.UnixLines(existing))
	if err != nil {
		return "  it cannot be compared: " + diag.Flatten(err)[0].Message + "\n"
	}
	after, _ := p.reader.File(c.name, c.data) // it has been proved
	const most = 50
	var lines []string
	for _, d := range compare.Configurations(before, after).Differences {
		lines = append(lines, fmt.Sprintf("  %s %s\n", cmp.Or(map[string]string{compare.Missing: "-", compare.Added: "+"}[d.Message], "~"), d.Place))
	}
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("  and %d more\n", len(lines)-most))
	}
	return cmp.Or(strings.Join(lines, ""), "  only the spelling or the comments differ\n")
}

func (p *planner) readme() {
	if p.section == "" {
		return
	}
	c := Change{name: readmeFile, Action: outdir.Update, isShared: true}
	entries, _ := os.ReadDir(p.dir)
	if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), readmeFile) }); i >= 0 {
		c.name = entries[i].Name()
	}
	existing, err := os.ReadFile(p.path(c.name))
	if errors.Is(err, fs.ErrNotExist) {
		c.Action, err = outdir.Create, nil
	}
	if err == nil {
		c.data, err = withSection(p.label(c.name), existing, p.stack, p.section)
	}
	if p.fail(err); err == nil && !bytes.Equal(existing, c.data) {
		p.add(c)
	}
}
