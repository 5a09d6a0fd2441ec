// Package draft readies the app's stacks for pinning: it gives each its settings and the user's own Terraform files,
// spells out what the app left implicit, and applies the override file.
package draft

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/glob"
)

// Draft is a stack with what applies to it in this run.
type Draft struct {
	*stack.Stack
	// Selected says that it is to be written. The others only count towards the locks.
	Selected  bool
	Settings  project.Settings
	Placement project.Placement
	// Folder is where it will be written, and FolderLabel how messages call that.
	Folder, FolderLabel string
	// User is the other Terraform files of that folder: hand-written ones, included ones, or extra ones from the app.
	User *summary.Module
	// Included are those of its files that the project's "include" names.
	Included []stack.File
	// Renamed says that its backend has been led back to where an earlier name had the state.
	Renamed bool

	// FromApp is the stack before the override file.
	FromApp *stack.Stack
}

// Choices are one run's, and outrank the project's settings in the stacks that they select.
type Choices struct {
	Stacks     []string // names or patterns; none means all
	ModuleMode *bool
	Placement  project.Placement
	Tofu       bool
	// FormerNames has the earlier names of the stacks that were renamed.
	FormerNames map[string][]string
	// IsOneOfSeveral says that Stacks may also name those of other environments.
	IsOneOfSeveral bool
	// Common, if set, is the project's own output folder, in which the user's files are meant for every environment.
	Common Output
	// OwnVersions, if set, returns a versions file that stands in for the one in a stack's folder, where the versions are the user's.
	OwnVersions func(stack string) (config.File, bool)
}

// Output is the output folder as the last run left it.
type Output interface {
	Folder(stack string) string
	Label(stack string) string
	// Wrote reports whether a file in a stack's folder is tfsynth's.
	Wrote(stack, name string) bool
	// Copied reports whether it is so as a copy of another file.
	Copied(stack, name string) bool
}

// Read makes a draft of each stack.
func Read(stacks []*stack.Stack, p *project.Project, choices Choices, out Output, report func(*diag.Diagnostic)) ([]Draft, error) {
	var names []string
	for _, s := range stacks {
		names = append(names, s.Name)
	}
	selected, err := glob.Select(choices.Stacks, names)
	if err != nil && !choices.IsOneOfSeveral {
		return nil, err
	}
	roster := project.Roster{Names: names, Former: choices.FormerNames}
	drafts, errs := make([]Draft, len(stacks)), make([]error, len(stacks))
	for i, s := range stacks {
		d := Draft{Stack: s.Editable(grammar.Terraform), Selected: selected[s.Name], Settings: p.Pinning.Among(roster, s.Name)}
		d.Folder = out.Folder(s.Name)
		d.FolderLabel = out.Label(s.Name)
		d.Placement = d.Settings.Versions()
		d.Manifest.ModuleMode = s.Side.Module || d.Settings.ModuleMode()
		if d.Selected {
			d.Placement = cmp.Or(choices.Placement, d.Placement)
			d.Manifest.ModuleMode = *cmp.Or(choices.ModuleMode, &d.Manifest.ModuleMode)
		}
		errs[i] = d.addUserFiles(p, roster, out, choices, report)
		if errs[i] != nil {
			continue
		}
		// These are spelt out so that overrides find them. CDKTF and the Go library have given the backend already.
		if len(stack.Backends(d.Doc)) == 0 && !stack.FromCDKTF(d.Doc) && d.Kind != stack.FromLibrary {
			d.AddImplicitBackend(p.Dir)
		}
		d.completeProviders(p)
		d.FromApp = d.Stack
		drafts[i] = d
	}
	return drafts, errors.Join(errs...)
}

func (d *Draft) addUserFiles(p *project.Project, roster project.Roster, out Output, choices Choices, report func(*diag.Diagnostic)) error {
	if err := d.include(p, roster, report); err != nil {
		return err
	}
	if err := d.includeCommon(choices.Common, out); err != nil {
		return err
	}
	files, err := d.filesInFolder(out)
	if err != nil {
		return err
	}
	if d.Selected && d.Placement == project.None && choices.OwnVersions != nil {
		delete(files, protocol.VersionsFile)
		delete(files, protocol.NativeVersionsFile)
		if file, exists := choices.OwnVersions(d.Name); exists {
			files[protocol.NativeVersionsFile] = file
		}
	}
	for _, file := range d.Files {
		files[file.Name] = config.File{Path: file.Source, Name: "the app's stacks/" + d.Name + "/" + file.Name}
	}
	for _, file := range d.Included {
		files[file.Name] = config.File{Path: file.Source, Name: p.Label(file.Source)}
	}
	var read []config.File
	for _, name := range summary.Read(slices.Sorted(maps.Keys(files)), choices.Tofu) {
		read = append(read, files[name])
	}
	if d.User, err = summary.Load(read); err != nil {
		return err
	}
	d.AddFiles(d.Included)
	d.warnOfUnread(p, report)
	return nil
}

// filesInFolder returns, by name, the Terraform files that the user has put in the stack's folder.
func (d Draft) filesInFolder(out Output) (map[string]config.File, error) {
	files := map[string]config.File{}
	entries, _ := os.ReadDir(d.Folder)
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() || !summary.IsConfiguration(name) {
			continue
		}
		file := config.File{Path: filepath.Join(d.Folder, name), Name: path.Join(d.FolderLabel, name)}
		ours := out.Wrote(d.Name, name)
		if name == protocol.VersionsFile && d.Placement != project.Inline {
			ours = d.Placement == project.InFile || out.Copied(d.Name, name)
		}
		if file.Path == d.Source && !ours {
			const message = "lies in the output folder of stack %s, where the engine would read it beside its own copy"
			return nil, diag.Errorf(d.Label, message, d.Name).
				WithFix("choose another output folder, or move that file")
		}
		if !ours {
			files[name] = file
		}
	}
	return files, nil
}

// completeProviders gives every provider in use an entry with a source. The terraform block must be editable.
func (d Draft) completeProviders(p *project.Project) {
	d.CompleteProviders(func(name string) string {
		if entry := d.User.Requirements[name]; entry != nil && entry.Source != "" {
			return entry.Source
		}
		if declared := p.ProviderNamed(name); declared != nil {
			return declared.Source
		}
		return ""
	})
	// A hand-written resource uses a declared provider as any other does.
	for name, entry := range d.User.Requirements {
		if declared := p.ProviderNamed(name); declared != nil && entry.Implied && d.Required().Get(name) == nil {
			d.Doc.Ensure(grammar.Terraform, grammar.RequiredProviders, name).Set("source", jsondoc.NewString(declared.Source))
		}
	}
}

// UserOwnsLock reports whether the lock in the stack's folder is left to the user. It is not where their versions
// come from an included file, since the folder then holds nothing of theirs that a fresh clone would have.
func (d Draft) UserOwnsLock() bool {
	hasVersions := func(f stack.File) bool { return f.Source == d.User.RequiredIn }
	return d.Placement == project.None && !slices.ContainsFunc(d.Included, hasVersions)
}
