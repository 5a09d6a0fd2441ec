package draft

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

// include fills in the files that the project's "include" gives a stack.
func (d *Draft) include(p *project.Project, roster project.Roster, report func(*diag.Diagnostic)) error {
	var errs []error
	byName := map[string]stack.File{}
	for _, include := range p.Includes {
		if !roster.Matches(include.Stacks, d.Name) {
			continue
		}
		files, err := listIncluded(p, include, report)
		errs = append(errs, err)
		for _, file := range files {
			other, repeated := byName[file.Name]
			switch {
			case !repeated:
				byName[file.Name] = file
				d.Included = append(d.Included, file)
				errs = append(errs, diag.Locate(include.Where, d.checkIncluded(p, file)))
			case other.Source != file.Source && (other.Kind != filetree.Folder || file.Kind != filetree.Folder):
				errs = append(errs, diag.Errorf(include.Where, "%s and %s would both be %s in stack %s",
					p.Label(other.Source), p.Label(file.Source), file.Name, d.Name).WithFix("rename one"))
			}
		}
	}
	return errors.Join(errs...)
}

// Unclaimed returns the Terraform files of the entries of "include" that are meant for no stack.
func Unclaimed(p *project.Project, roster project.Roster, tofu bool) map[project.Include]*summary.Module {
	all := map[project.Include]*summary.Module{}
	for _, include := range p.Includes {
		if roster.MatchesAny(include.Stacks) {
			continue
		}
		listed, _ := listIncluded(p, include, func(*diag.Diagnostic) {}) // what is wrong with them is for their own stack to say
		var files []config.File
		for _, file := range listed {
			if len(summary.Read([]string{file.Name}, tofu)) > 0 {
				files = append(files, config.File{Path: file.Source, Name: file.Name})
			}
		}
		all[include], _ = summary.Load(files)
	}
	return all
}

// listIncluded names a file or a folder by its own name, and what a glob finds by the path after its last fixed folder.
func listIncluded(p *project.Project, include project.Include, report func(*diag.Diagnostic)) ([]stack.File, error) {
	output := p.Path(p.Output)
	skip := stack.NeverCopied(output)
	source := p.Path(include.Path)
	base := filepath.Dir(source)
	names := []string{filepath.Base(source)}
	if !fsutil.Exists(source) {
		fixed, pattern := doublestar.SplitPattern(path.Clean(filepath.ToSlash(include.Path)))
		var err error
		base = p.Path(fixed)
		if names, err = stack.Matches(base, pattern, skip); err != nil {
			return nil, diag.Errorf(include.Where, "%q is not a valid glob", include.Path).WithFix("close each [ and {")
		}
		// As in a shell, a wildcard does not find what is hidden, such as an editor's files.
		names = slices.DeleteFunc(names, func(name string) bool {
			return strings.Contains("/"+name, "/.") && !strings.Contains("/"+pattern, "/.")
		})
	}
	switch {
	case len(names) == 0:
		return nil, diag.Errorf(include.Where, "%q matches no file", include.Path).
			WithFix("give a path or a glob from the folder of %s", project.FileName)
	case fsutil.Contains(output, source) && output != p.Dir || skip(names[0], source):
		return nil, diag.Errorf(include.Where, "%s cannot be included: it is output, state or the engine's own", include.Path)
	}
	listing, err := stack.Gather(base, names, skip, p.Label, report)
	return listing.Copyable(), err
}

func (d Draft) checkIncluded(p *project.Project, file stack.File) error {
	label := p.Label(file.Source)
	own, taken := d.FileAt(file.Name)
	switch {
	case file.Source == d.Source:
		return diag.Errorf("", "%s is the file of stack %s itself", label, d.Name).WithFix("narrow the glob")
	case file.Name == protocol.StackFile,
		file.Name == protocol.VersionsFile && d.Placement == project.InFile,
		taken && own.Kind != filetree.Folder:
		return diag.Errorf("", "%s cannot be included in stack %s, which has a %s of its own", label, d.Name, file.Name).
			WithFix("rename it")
	case file.Kind == filetree.File && summary.IsConfiguration(file.Name):
		return textfile.CheckForEngine(file.Source, label)
	}
	return nil
}

// warnOfUnread tells of an included folder of Terraform files that is no module, since the engine reads none below its own folder.
func (d Draft) warnOfUnread(p *project.Project, report func(*diag.Diagnostic)) {
	if len(d.User.Calls) > 0 || d.Doc.Get(grammar.Module) != nil {
		return
	}
	for _, file := range d.Included {
		if strings.Contains(file.Name, "/") && summary.IsConfiguration(file.Name) {
			label := p.Label(filepath.Dir(file.Source))
			const message = "is included in stack %s as the folder %s, where the engine reads no Terraform files"
			report(diag.Warningf(label, message, d.Name, path.Dir(file.Name)).
				WithFix("include %q instead", label+"/*"))
			return
		}
	}
}

// includeCommon adds the Terraform and variable files that the user keeps in the stack's folder of the project's own output.
// Without them, declaring an environment would have its plan destroy what they declare. Its own file of a name stands in for one.
func (d *Draft) includeCommon(common, own Output) error {
	if common == nil {
		return nil
	}
	var names []string
	entries, _ := os.ReadDir(common.Folder(d.Name))
	for _, entry := range entries {
		name := entry.Name()
		isRead := summary.IsConfiguration(name) || summary.IsVariableFile(name)
		_, isFromApp := d.FileAt(name)
		isIncluded := slices.ContainsFunc(d.Included, func(f stack.File) bool { return f.Name == name })
		hasOwn := fsutil.Exists(filepath.Join(d.Folder, name)) && !own.Wrote(d.Name, name)
		if isRead && !entry.IsDir() && !common.Wrote(d.Name, name) && !isFromApp && !isIncluded && !hasOwn {
			names = append(names, name)
		}
	}
	listing, err := filetree.List(common.Folder(d.Name), names, nil)
	d.Included = append(d.Included, listing.Copyable()...)
	return err
}
