package prebuilt

import (
	"bytes"
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/npm"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

const (
	keyword = `\bimport\s+[\w$]+\s+from|\b(?:from|import|require|resolve|module|\w*[mM]ock|(?:require|import)Actual)`
	// opening reaches to the quote, past any comment.
	opening = `(?:\s|\(|/\*.*?\*/|//.*\n)*` + "[\"'`]"
	comment = `//.*|/\*(?s:.*?)\*/`
	literal = `"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|` + "`(?s:\\\\.|[^`\\\\])*`"
)

var (
	// statement matches what names a module. It gives the keyword, the opening, the package, and the path in that.
	statement = regexp.MustCompile("(" + keyword + ")(" + opening + ")(" + namePattern + ")([^\"'`\n]*)")
	// token also matches the strings and the comments, in which nothing is a statement.
	token = regexp.MustCompile(statement.String() + "[\"'`]?|" + comment + "|" + literal)
	// inLibrary matches the paths that the bindings have too. It gives the folder, and any file other than that folder's index.
	inLibrary     = regexp.MustCompile(`^(?:/lib((?:/[\w-]+)*?)(?:/index|(/lazy-index|/structs\d+))?(?:\.js)?)?/?$`)
	defaultImport = regexp.MustCompile(`^import(\s+)([\w$]+\s+from)$`)
)

// extensionIn returns what must end the imports of a file, or "" if they may name a folder.
func extensionIn(file string, p *project.Project) string {
	extension := filepath.Ext(file)
	isModule := strings.HasPrefix(extension, ".m") || !strings.HasPrefix(extension, ".c") && npm.PackageOf(filepath.Dir(file)).IsESModule()
	switch {
	case p.Language == project.JavaScript:
		return ".js"
	case p.ImportExtension != nil:
		return *p.ImportExtension
	case isModule:
		return ".js"
	}
	return ""
}

// rewrite leads a file's imports of some packages to a folder for each. That includes those in comments, as JSDoc has them.
func rewrite(text []byte, file string, folders map[string]string, extension string) []byte {
	respell := func(original []byte) []byte {
		m := statement.FindStringSubmatch(string(original))
		start, between, folder := m[1], m[2], folders[m[3]]
		inside := inLibrary.FindStringSubmatch(m[4])
		if inside == nil || folder == "" {
			return original
		}
		target := path.Join(fsutil.Relative(filepath.Dir(file), folder), inside[1])
		if !strings.HasPrefix(target, "../") {
			target = "./" + target
		}
		if extension != "" && start != "require" {
			target += cmp.Or(inside[2], "/index") + extension
		} else {
			target += inside[2]
		}
		// An ES module may take a CommonJS package for its default export, which the bindings have not.
		return []byte(defaultImport.ReplaceAllString(start, "import$1* as $2") + between + target)
	}
	return token.ReplaceAllFunc(text, func(piece []byte) []byte {
		if bytes.ContainsAny(piece[:1], "\"'`") {
			return piece
		}
		return statement.ReplaceAllFunc(piece, respell)
	})
}
