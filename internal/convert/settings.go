package convert

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/config"
	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/expr"
	"github.com/tfsynth/tfsynth/internal/filetree"
	"github.com/tfsynth/tfsynth/internal/fsutil"
	"github.com/tfsynth/tfsynth/internal/gitignore"
	"github.com/tfsynth/tfsynth/internal/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lock"
	"github.com/tfsynth/tfsynth/internal/stack"
	"github.com/tfsynth/tfsynth/internal/tfconfig"
	"github.com/tfsynth/tfsynth/internal/variables"
)

// setting is a variable file, or one with a backend's settings.
type setting struct {
	name string
	// values is nil for one that cannot be read, of which a plan says why.
	values *jsondoc.Node
}

// backendFile matches the names that people give to what they pass to -backend-config.
var backendFile = regexp.MustCompile(`(?i)\.tfbackend$|\.backend$|backend.*\.(hcl|conf|config|cfg|json|properties)$|(^|/)backends?/[^/.]+$`)

// readSettings finds those of the source, apart from those of other configurations below it.
func (c *Conversion) readSettings() (all []setting) {
	_ = filepath.WalkDir(c.Source.Dir, func(file string, entry fs.DirEntry, err error) error {
		name := fsutil.Show(c.Source.Dir, file)
		switch {
		case err != nil || name == ".":
		case entry.IsDir():
			if file == c.To || entry.Name()[0] == '.' || strings.Count(name, "/") > 2 || len(tfconfig.Files(file, "", c.Tofu)) > 0 {
				return fs.SkipDir
			}
		case tfconfig.IsConfiguration(name) || stack.IsEngines(entry.Name()) || !fsutil.Exists(file):
		case tfconfig.IsVariableFile(name) || backendFile.MatchString(name):
			values, _ := tfconfig.ReadSettings(config.File{Path: file, Name: name}, true)
			all = append(all, setting{name: name, values: values})
		}
		return nil //nolint:nilerr // what cannot be listed cannot be copied
	})
	return all
}

// given returns the values that any variable file has for a variable.
func (c *Conversion) given(name string) (values []*expr.Node) {
	for _, file := range c.settings {
		values = append(values, variables.AsExpression(file.values.Get(name))...)
	}
	return values
}

// checkLoadOrder refuses a variable that would get another value. The engine loads its automatic files by name,
// and tfsynth, as CDKTF does, loads those in JSON last.
func (c *Conversion) checkLoadOrder() error {
	var errs []error
	inJSON := map[string]setting{}
	for _, file := range c.settings {
		for name, value := range file.values.Members() {
			earlier, isSet := inJSON[name]
			switch {
			case strings.Contains(file.name, "/"):
			case strings.HasSuffix(file.name, ".auto.tfvars.json"):
				inJSON[name] = file
			case strings.HasSuffix(file.name, ".auto.tfvars") && isSet && !bytes.Equal(earlier.values.Get(name).Canonical(), value.Canonical()):
				errs = append(errs, diag.Errorf(path.Join(c.Source.Label, file.name), "outranks %s for the variable %s, but would not under tfsynth",
					earlier.name, name).WithFix("set it in only one of them"))
			}
		}
	}
	return errors.Join(errs...)
}

// versionFiles choose the engine's release for a folder and all below it.
var versionFiles = []string{".terraform-version", ".opentofu-version", ".tool-versions"}

// copiesOfSettings lists the settings, with the files that choose the engine for the source but would not for the project.
func (c *Conversion) copiesOfSettings() ([]filetree.Entry, error) {
	var names []string
	for _, file := range c.settings {
		names = append(names, file.name)
	}
	listing, err := filetree.List(c.Source.Dir, names, nil)
	if err != nil {
		return nil, err
	}
	copies := filetree.WithoutFolders(listing.Copyable())
	for _, name := range versionFiles {
		dir := nearest(c.Source.Dir, name)
		if dir != "" && !fsutil.SameContent(filepath.Join(dir, name), filepath.Join(nearest(c.To, name), name)) {
			if listing, err = filetree.List(dir, []string{name}, nil); err != nil {
				return nil, err
			}
			copies = append(copies, listing.Entries...)
		}
	}
	return copies, nil
}

// nearest returns the first folder from dir upwards that has a file, or "".
func nearest(dir, name string) string {
	for ; !fsutil.Exists(filepath.Join(dir, name)); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
	return dir
}

const ignoreFile = ".gitignore"

var asPattern = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?").Replace

// ignoredCopies returns the names of those whose source git ignores.
func (c *Conversion) ignoredCopies(ctx context.Context) (map[string]bool, error) {
	configuration := c.Source.Files[0].Path
	sources := []string{configuration}
	for _, entry := range c.copies {
		sources = append(sources, entry.Source)
	}
	ignored, err := gitignore.Among(ctx, sources)
	names := map[string]bool{}
	for _, entry := range c.copies {
		if ignored[entry.Source] && !ignored[configuration] { // or else the repository is not the source's
			names[entry.Name] = true
		}
	}
	return names, err
}

// includesInAnyClone leaves out an entry that a clone would lack, if synth finds its files by itself where they are.
func (c *Conversion) includesInAnyClone(ignored map[string]bool) []string {
	isSpared, isNeeded := map[string]bool{}, map[string]bool{}
	for _, entry := range c.followed {
		isSpared[entry.Name] = ignored[entry.Name]
	}
	for _, entry := range c.copies {
		top, _, _ := strings.Cut(entry.Name, "/")
		isNeeded[top] = isNeeded[top] || !isSpared[entry.Name]
	}
	return slices.DeleteFunc(slices.Clone(c.includes), func(top string) bool { return !isNeeded[top] })
}

// ignoreRules returns what keeps out of git all that the source kept out, such as variable files with secrets.
func (c *Conversion) ignoreRules(ignored map[string]bool) (string, error) {
	var rules strings.Builder
	folders := []string{"."}
	for _, entry := range c.copies {
		for dir := path.Dir(entry.Name); !slices.Contains(folders, dir); dir = path.Dir(dir) {
			folders = append(folders, dir)
		}
	}
	slices.Sort(folders)
	for _, dir := range folders {
		name := path.Join(dir, ignoreFile)
		if slices.ContainsFunc(c.copies, func(e filetree.Entry) bool { return e.Name == name }) {
			continue
		}
		text, err := config.File{Path: fsutil.Abs(c.Source.Dir, name), Name: path.Join(c.Source.Label, name)}.Text()
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
		for line := range strings.Lines(string(text)) {
			rules.WriteString(ruleFromAbove(dir, strings.TrimRight(line, "\r\n")) + "\n")
		}
	}
	// The rules of the folders above, and those of this clone alone, do not come along.
	for _, name := range slices.Sorted(maps.Keys(ignored)) {
		rules.WriteString("/" + asPattern(name) + "\n")
	}
	if rules.Len() == 0 {
		return "", nil
	}
	return "# From the source.\n" + rules.String() + "\n!/" + lock.ProviderFile + "\n", nil
}

// ruleFromAbove spells a rule of a folder's for the top one.
func ruleFromAbove(dir, rule string) string {
	pattern, isNegated := strings.CutPrefix(rule, "!")
	if dir == "." || strings.TrimSpace(rule) == "" || strings.HasPrefix(rule, "#") {
		return rule
	}
	if !strings.Contains(strings.TrimSuffix(pattern, "/"), "/") {
		pattern = "**/" + pattern
	}
	pattern = "/" + asPattern(dir) + "/" + strings.TrimPrefix(pattern, "/")
	if isNegated {
		return "!" + pattern
	}
	return pattern
}
