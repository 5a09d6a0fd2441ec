package prebuilt

import (
	"bytes"
	"cmp"
	"errors"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/bindings"
	"github.com/tfsynth/tfsynth/internal/bindings/cdktf"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/npm"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

const (
	keyword = `\bimport\s+[\w$]+\s+from|\b(?:from|import|require|resolve|module|\w*[mM]ock|(?:require|import)Actual)`
	// opening reaches to the quote, past any comment.
	opening = `(?:\s|\(|/\*.*?\*/|//.*\n)*` + "[\"'`]"
	comment = `//.*|/\*(?s:.*?)\*/`
	literal = `"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|` + "`(?s:\\\\.|[^`\\\\])*`"
)

var (
	sourceFile     = regexp.MustCompile(`\.[cm]?[jt]sx?$`)
	typeScriptFile = regexp.MustCompile(`\.[cm]?tsx?$`)

	// statement matches what names a module. It gives the keyword, the opening, the package, and the path in that.
	statement = regexp.MustCompile("(" + keyword + ")(" + opening + ")(" + namePattern + ")([^\"'`\n]*)")
	// token also matches the strings and the comments, in which nothing is a statement.
	token = regexp.MustCompile(statement.String() + "[\"'`]?|" + comment + "|" + literal)
	// inLibrary matches the paths that the bindings have too. It gives the folder, and any file other than that folder's index.
	inLibrary     = regexp.MustCompile(`^(?:/lib((?:/[\w-]+)*?)(?:/index|(/lazy-index|/structs\d+))?(?:\.js)?)?/?$`)
	defaultImport = regexp.MustCompile(`^import(\s+)([\w$]+\s+from)$`)
)

// scan returns, by package, the files that can be rewritten, and the labels of those that import it and cannot.
// Compiled files count as source, so that no old build can pass the proof for the new one.
func (u *Use) scan(own npm.Package) (importers, others map[string][]string, _ error) {
	p := u.project
	importers, others = map[string][]string{}, map[string][]string{}
	generated := []string{p.Path(p.Output), bindings.FolderOfCDKTF(p)}
	for _, e := range p.Environments {
		generated = append(generated, p.OutputOf(e))
	}
	skip := func(dir, name string) bool {
		return name == "node_modules" || name == ".yarn" || protocol.NeverShipped(name, "") || slices.Contains(generated, dir)
	}
	var errs []error
	for file, entry := range fsutil.Walk(cmp.Or(own.Dir, p.Dir), skip) {
		if !entry.Type().IsRegular() || !sourceFile.MatchString(file) {
			continue
		}
		isOwn := u.owns(filepath.Dir(file))
		if isOwn && isTypeScript(file) {
			u.typeScript = append(u.typeScript, file)
		}
		_, text, err := u.read(file)
		errs = append(errs, err)
		for _, m := range token.FindAllSubmatch(text, -1) {
			switch name := string(m[3]); {
			case name == "":
			case isOwn && inLibrary.Match(m[4]):
				importers[name] = append(importers[name], file)
			case !hasItsOwn(file, name, own):
				others[name] = append(others[name], fsutil.Relative(p.Dir, file))
			}
		}
	}
	return importers, others, errors.Join(errs...)
}

// hasItsOwn reports whether a file lies in another package than ours, which depends on a prebuilt one itself.
func hasItsOwn(file, name string, ours npm.Package) bool {
	theirs := npm.PackageOf(filepath.Dir(file))
	_, depends := theirs.Dependencies()[name]
	return depends && theirs.Dir != ours.Dir
}

func isTypeScript(file string) bool {
	return typeScriptFile.MatchString(file) && !strings.Contains(filepath.Base(file), ".d.")
}

// MayBeCompiled reports whether a compiler may have made one of the files of another.
func (u *Use) MayBeCompiled(file string) bool {
	stem := func(file string) string {
		name, _, _ := strings.Cut(filepath.Base(file), ".")
		return name
	}
	return !isTypeScript(file) && slices.ContainsFunc(u.typeScript, func(source string) bool { return stem(source) == stem(file) })
}

// owns reports whether a folder is the project's, and not that of another project or package inside it.
func (u *Use) owns(dir string) bool {
	if dir == u.project.Dir {
		return true
	}
	isAnothers := fsutil.Exists(filepath.Join(dir, project.FileName)) || npm.In(dir).Name() != ""
	return !isAnothers && fsutil.Contains(u.project.Dir, dir) && u.owns(filepath.Dir(dir))
}

// read returns a file's bytes, and its text if that may name a package.
func (u *Use) read(file string) (data, text []byte, err error) {
	label := u.project.Label(file)
	if data, err = textfile.Read(file, label, textfile.MaxStack); err != nil {
		return nil, nil, err
	}
	text, err = textfile.Decode(label, data)
	if mention := []byte("/provider-"); !bytes.Contains(text, mention) && !bytes.Contains(data, mention) {
		return data, nil, nil
	}
	return data, text, err
}

// Edits turn the imports into those of the bindings of a project, which is the one from Declare.
func (u *Use) Edits(declared *project.Project) (edits []fsutil.Edit, _ error) {
	folders := map[string]string{}
	for _, p := range u.Imported() {
		folders[p.Name] = fsutil.Abs(bindings.FolderOfCDKTF(declared), cdktf.ProviderFolder(p.Provider.Name))
	}
	for _, file := range u.files {
		data, text, err := u.read(file)
		if err != nil {
			return nil, err
		}
		after, err := textfile.EncodeLike(data, rewrite(text, file, folders, extensionIn(file, declared)))
		if err != nil {
			return nil, err
		}
		edits = append(edits, fsutil.Edit{Path: file, Name: declared.Label(file), Before: data, After: after})
	}
	return edits, nil
}

// extensionIn returns what must end the imports of a file, or "" if they may name a folder.
func extensionIn(file string, p *project.Project) string {
	extension := filepath.Ext(file)
	isModule := strings.HasPrefix(extension, ".m") || !strings.HasPrefix(extension, ".c") && npm.PackageOf(filepath.Dir(file)).IsESModule()
	switch {
	case p.Language == bindings.JavaScript:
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
