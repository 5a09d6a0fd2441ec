package convert

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/pipeline/handwritten"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/gitignore"
)

const ignoreFile = ".gitignore"

var asPattern = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?").Replace

// ignoredCopies returns the names of those whose source git ignores.
func ignoredCopies(ctx context.Context, source *handwritten.Folder, copies []filetree.Entry) (map[string]bool, error) {
	configuration := source.Files[0].Path
	sources := []string{configuration}
	for _, entry := range copies {
		sources = append(sources, entry.Source)
	}
	ignored, err := gitignore.Among(ctx, sources)
	names := map[string]bool{}
	for _, entry := range copies {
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
func ignoreRules(source *handwritten.Folder, copies []filetree.Entry, ignored map[string]bool) (string, error) {
	var rules strings.Builder
	folders := []string{"."}
	for _, entry := range copies {
		for dir := path.Dir(entry.Name); !slices.Contains(folders, dir); dir = path.Dir(dir) {
			folders = append(folders, dir)
		}
	}
	slices.Sort(folders)
	for _, dir := range folders {
		name := path.Join(dir, ignoreFile)
		if slices.ContainsFunc(copies, func(e filetree.Entry) bool { return e.Name == name }) {
			continue
		}
		text, err := config.File{Path: fsutil.Abs(source.Dir, name), Name: path.Join(source.Label, name)}.Text()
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
