package inputs

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/lang/fileref"
	"github.com/tfsynth/tfsynth/internal/lang/trace"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// addPaths adds what functions and arguments name.
func (f *finder) addPaths(root *trace.Instance, refs []fileref.Ref) {
	inProviders := placesInProviders(root)
	for _, ref := range refs {
		isElsewhere := filepath.IsAbs(ref.Name) && !f.isAtHome(filepath.Clean(ref.Name))
		// There a provider has its credentials, which each job gets anew.
		if ref.Use == fileref.Written || isElsewhere && (inProviders[ref.Where] || !isSurelyLocal(ref)) {
			continue
		}
		for _, source := range f.matches(ref) {
			if isElsewhere && fsutil.IsDir(source) || f.surroundsStack(source) {
				continue
			}
			if isElsewhere {
				f.elsewhere = append(f.elsewhere, source)
			}
			f.addTree(source, ref.Function == "" && ref.Argument == "")
		}
	}
}

// isSurelyLocal reports whether an absolute path is one of this machine's, and not of a server that is being described.
func isSurelyLocal(ref fileref.Ref) bool {
	_, isPath := fileref.TakesPath(ref.Argument)
	return ref.IsKnown() && (ref.Function != "" || ref.Use == fileref.Passed && (isPath || ref.Argument == "source"))
}

func placesInProviders(root *trace.Instance) map[string]bool {
	places := map[string]bool{}
	for _, in := range root.All() {
		for _, b := range config.OfType(in.Blocks, grammar.Provider) {
			b.EachArgument(func(a *config.Argument) { places[a.String()] = true })
		}
	}
	return places
}

func (f *finder) startOf(ref fileref.Ref) string {
	switch {
	case filepath.IsAbs(ref.Name):
		return ""
	case ref.From.IsRoot():
		return f.stack.Folder
	}
	return ref.From.Dir
}

// matches returns the files and folders that a path means now. One that could be anything means none.
func (f *finder) matches(ref fileref.Ref) []string {
	start := f.startOf(ref)
	found := []string{filepath.Join(start, ref.Name)}
	fixed := filepath.Join(start, ref.Folder())
	switch {
	case !ref.IsKnown() && (f.surroundsStack(fixed) || start == "" && !f.isAtHome(fixed)):
		return nil
	case ref.IsPattern():
		found, _ = doublestar.FilepathGlob(ref.Glob(filepath.ToSlash(start)), doublestar.WithFilesOnly()) // the engine refuses a wrong one
	}
	return slices.DeleteFunc(found, func(source string) bool { return !f.mayBeInput(source) })
}

// mayBeInput holds for what exists, and is neither git's, the engine's nor another stack's.
func (f *finder) mayBeInput(source string) bool {
	if !fsutil.Exists(source) {
		return false
	}
	isOwn := func(dir string) bool { return f.surroundsStack(dir) || dir == f.stack.Data.Path("modules") }
	for above := source; !isOwn(above) && above != filepath.Dir(above); above = filepath.Dir(above) {
		if f.isBookkeeping(filepath.Base(above), above) || filepath.Dir(above) == filepath.Dir(f.stack.Folder) {
			return false
		}
	}
	return true
}

var (
	redirection = regexp.MustCompile(`>+\s*\S+`)
	word        = regexp.MustCompile("[^\\s\"'`$;&|<>(),=]+")
)

// addWords adds the files that a command may name, from the stack's folder or from one above it that an argument names.
func (f *finder) addWords(root *trace.Instance, refs []fileref.Ref, variables *jsondoc.Node) {
	starts := []string{f.stack.Folder}
	for _, ref := range refs {
		dir := filepath.Join(f.startOf(ref), ref.Name)
		if ref.Argument != "" && f.surroundsStack(dir) && f.isAtHome(dir) && !slices.Contains(starts, dir) {
			starts = append(starts, dir)
		}
	}
	words := map[string]bool{}
	eachText(root, variables, func(text string) {
		if strings.Contains(text, ">") {
			text = redirection.ReplaceAllString(text, "")
		}
		if strings.ContainsAny(text, "./") {
			words[text] = true
			for _, found := range word.FindAllString(text, -1) {
				words[found] = strings.ContainsAny(found, "./")
			}
		}
	})
	for _, start := range starts {
		f.addNamedIn(start, words)
	}
}

func (f *finder) addNamedIn(start string, words map[string]bool) {
	// Most words are no paths, which this tells without asking the disk for each.
	isThere := map[string]bool{".": true, "..": true}
	entries, _ := os.ReadDir(start)
	for _, entry := range entries {
		isThere[entry.Name()] = true
	}
	for word, mayBePath := range words {
		first, _, _ := strings.Cut(word, "/")
		if !mayBePath || !isThere[first] && !filepath.IsAbs(word) {
			continue
		}
		source := fsutil.Abs(start, word)
		if (f.isAtHome(source) || fsutil.Contains(start, source)) && !f.surroundsStack(source) && f.mayBeInput(source) {
			f.addTree(source, true)
		}
	}
}

// eachText visits the literal texts of a stack, apart from those that say where a state or a module is.
func eachText(root *trace.Instance, variables *jsondoc.Node, visit func(string)) {
	variables.EachString(func(n *jsondoc.Node) { visit(n.Text) })
	inNode := func(n *expr.Node) bool {
		visit(n.Str())
		return true
	}
	for _, in := range root.All() {
		for _, b := range in.Blocks {
			if b.Type == grammar.Terraform || b.Type == grammar.Data && b.Labels[0] == grammar.RemoteState {
				continue
			}
			b.EachArgument(func(a *config.Argument) {
				if a.Name != "description" && (b.Type != grammar.Module || a.Name != "source") {
					a.Value.Walk(inNode)
				}
			})
		}
	}
}
