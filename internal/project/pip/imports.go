package pip

import (
	"bytes"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tfsynth/tfsynth/internal/project/appsource"
)

// Imports is what an app imports from one folder.
type Imports struct{ Paths func() []string }

// ImportsOf searches the source of an app, which a command runs, when it is first asked.
func ImportsOf(source appsource.Source, command, dir string) Imports {
	return Imports{sync.OnceValue(func() []string { return importsFrom(source, command, filepath.Base(dir)) })}
}

// Has reports whether the app imports a package, or something in it. Its name is a path from the folder.
func (i Imports) Has(name string) bool {
	return slices.ContainsFunc(i.Paths(), func(imported string) bool { return strings.HasPrefix(imported+"/", name+"/") })
}

var (
	statement = regexp.MustCompile(`(?m)(?:^|[;:\x{feff}])[ \t]*(?:from[ \t]+([\pL\w.]+)[ \t]+)?import\b[ \t]*(\([^)]*\)|[^;\n]*)`)
	dotted    = regexp.MustCompile(`[\pL\w.]+`)
	comment   = regexp.MustCompile(`#.*`)
	lineEnds  = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

func importsFrom(source appsource.Source, command, folder string) (paths []string) {
	names := importedNames(source)
	// The folder may be on Python's path itself.
	mention := regexp.MustCompile(`(sys\.path|PYTHONPATH|pythonpath).*` + regexp.QuoteMeta(folder) + `\b`)
	isOnPath := mention.MatchString(command)
	qualified := regexp.MustCompile(`\b` + regexp.QuoteMeta(folder) + `\.[\pL\w.]+`) // also in a string, for importlib
	for _, file := range source.Files() {
		if bytes.Contains(file.Text, []byte(folder)) {
			isOnPath = isOnPath || mention.Match(file.Text)
			names = append(names, qualified.FindAllString(string(file.Text), -1)...)
		}
	}
	for _, name := range names {
		if _, inside, found := strings.Cut("."+name, "."+folder+"."); found {
			paths = append(paths, strings.ReplaceAll(inside, ".", "/"))
		} else if isOnPath {
			paths = append(paths, strings.ReplaceAll(name, ".", "/"))
		}
	}
	return paths
}

func importedNames(source appsource.Source) (names []string) {
	for _, file := range source.Files() {
		if path.Ext(file.Name) == ".py" {
			names = append(names, importedBy(file.Text)...)
		}
	}
	return names
}

// importedBy returns each name in full: "a.b" for `from a import b`.
func importedBy(code []byte) (names []string) {
	text := strings.ReplaceAll(withoutComments(code), "\\\n", " ")
	for _, m := range statement.FindAllStringSubmatch(text, -1) {
		for clause := range strings.SplitSeq(m[2], ",") {
			names = append(names, strings.Trim(m[1]+"."+dotted.FindString(clause), "."))
		}
	}
	return names
}

func withoutComments(text []byte) string {
	return comment.ReplaceAllString(lineEnds.Replace(string(text)), "")
}
