package convert

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project/variables"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// setting is a variable file, or one with a backend's settings.
type setting struct {
	name string
	// values is nil for one that cannot be read, of which a plan says why.
	values *jsondoc.Node
}

type settings []setting

// backendFile matches the names that people give to what they pass to -backend-config.
var backendFile = regexp.MustCompile(`(?i)\.tfbackend$|\.backend$|backend.*\.(hcl|conf|config|cfg|json|properties)$|(^|/)backends?/[^/.]+$`)

// readSettings finds those of the source, apart from those of other configurations below it.
func readSettings(r Request) (all settings) {
	_ = filepath.WalkDir(r.Source.Dir, func(file string, entry fs.DirEntry, err error) error {
		name := fsutil.Show(r.Source.Dir, file)
		switch {
		case err != nil || name == ".":
		case entry.IsDir():
			if file == r.To || entry.Name()[0] == '.' || strings.Count(name, "/") > 2 || len(summary.Files(file, "", r.Tofu)) > 0 {
				return fs.SkipDir
			}
		case summary.IsConfiguration(name) || stack.IsEngines(entry.Name()) || !fsutil.Exists(file):
		case summary.IsVariableFile(name) || backendFile.MatchString(name):
			values, _ := summary.ReadSettings(config.File{Path: file, Name: name}, true)
			all = append(all, setting{name: name, values: values})
		}
		return nil //nolint:nilerr // what cannot be listed cannot be copied
	})
	return all
}

// given returns the values that any variable file has for a variable.
func (all settings) given(name string) (values []*expr.Node) {
	for _, file := range all {
		values = append(values, variables.AsExpression(file.values.Get(name))...)
	}
	return values
}

// checkLoadOrder refuses a variable that would get another value. The engine loads its automatic files by name,
// and tfsynth, as CDKTF does, loads those in JSON last.
func (all settings) checkLoadOrder(label string) error {
	var errs []error
	inJSON := map[string]setting{}
	for _, file := range all {
		for name, value := range file.values.Members() {
			earlier, isSet := inJSON[name]
			switch {
			case strings.Contains(file.name, "/"):
			case strings.HasSuffix(file.name, ".auto.tfvars.json"):
				inJSON[name] = file
			case strings.HasSuffix(file.name, ".auto.tfvars") && isSet && differ(earlier.values.Get(name), value):
				errs = append(errs, diag.Errorf(path.Join(label, file.name), "outranks %s for the variable %s, but would not under tfsynth",
					earlier.name, name).WithFix("set it in only one of them"))
			}
		}
	}
	return errors.Join(errs...)
}

func differ(a, b *jsondoc.Node) bool { return !bytes.Equal(a.Canonical(), b.Canonical()) }

// versionFiles choose the engine's release for a folder and all below it.
var versionFiles = []string{".terraform-version", ".opentofu-version", ".tool-versions"}

// copies lists the settings, with the files that choose the engine for the source but would not for the project.
func (all settings) copies(r Request) ([]filetree.Entry, error) {
	var names []string
	for _, file := range all {
		names = append(names, file.name)
	}
	listing, err := filetree.List(r.Source.Dir, names, nil)
	if err != nil {
		return nil, err
	}
	copies := filetree.WithoutFolders(listing.Copyable())
	for _, name := range versionFiles {
		dir := fsutil.Above(r.Source.Dir, name, os.Stat)
		ofProject := filepath.Join(cmp.Or(fsutil.Above(r.To, name, os.Stat), r.To), name)
		if dir != "" && !fsutil.SameContent(filepath.Join(dir, name), ofProject) {
			if listing, err = filetree.List(dir, []string{name}, nil); err != nil {
				return nil, err
			}
			copies = append(copies, listing.Entries...)
		}
	}
	return copies, nil
}
