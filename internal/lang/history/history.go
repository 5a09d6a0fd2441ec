// Package history finds the parts of the language that a configuration uses, and that not every release of the engines has.
package history

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/lang/fileref"
	"github.com/tfsynth/tfsynth/internal/lang/trace"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Use is the first of a part, which is a key of grammar.History.
type Use struct {
	grammar.Since
	Part, Where string
	// Block is the type and the labels of the top-level one that has it, if any.
	Block []string
}

// InFiles returns those of a module's files.
func InFiles(files []config.File, tofu bool, locate Locate) ([]Use, error) {
	reader := config.NewReader(tofu, nil)
	read := func(file config.File, text []byte) ([]*config.Block, error) { return reader.File(file.Name, text) }
	blocks, err := config.ReadAll(files, read)
	f := finder{uses: In(blocks, locate), top: &config.Block{}}
	for _, file := range files {
		// Beside its twin, which older releases read in its place, it asks for nothing.
		if twin := tofuEnding.ReplaceAllString(file.Path, ".tf$1"); twin != file.Path && !fsutil.Exists(twin) {
			f.add(grammar.TofuFile, config.Position{File: file.Name})
		}
	}
	return f.uses, err
}

var tofuEnding = regexp.MustCompile(`\.tofu(\.json)?$`)

// Locate returns the files that a path in a module may mean.
type Locate func(fileref.Ref) []config.File

// InFolder is the Locate of a module that is in one, which messages call label.
func InFolder(dir, label string) Locate {
	return func(ref fileref.Ref) (files []config.File) {
		paths, _ := doublestar.FilepathGlob(ref.Glob(filepath.ToSlash(dir)), doublestar.WithFilesOnly()) // Glob makes valid patterns
		for _, found := range paths {
			files = append(files, config.File{Path: found, Name: path.Join(label, fsutil.Relative(dir, found))})
		}
		return files
	}
}

// In returns those of some top-level blocks, in their order, and then those of the templates that they render.
func In(blocks []*config.Block, locate Locate) []Use {
	var f finder
	for _, b := range blocks {
		f.top = b
		f.block(b, []string{""})
	}
	f.top = &config.Block{}
	fileref.Find(trace.Root(&trace.Module{Blocks: blocks}, trace.Inputs{}), func(ref fileref.Ref) (paths []string) {
		if !ref.IsKnown() && ref.Folder() == "." {
			return nil // it might be any file
		}
		for _, file := range locate(ref) {
			f.template(file)
			paths = append(paths, file.Path)
		}
		return paths
	})
	return f.uses
}

func (f *finder) template(file config.File) {
	text, _ := file.Text()
	syntax := expr.TemplateSyntax(string(text))
	if syntax == nil {
		return // the engine says what is wrong
	}
	template, _ := expr.FromNative(syntax) // likewise
	template.Walk(func(n *expr.Node) bool {
		at := config.Position{File: file.Name, Line: int(n.Line)}
		if n.Kind == expr.Call {
			f.call(n.Text, at)
		}
		if n.Calls("templatefile") {
			f.add(grammar.NestedTemplate, at)
		}
		return true
	})
}

type finder struct {
	uses []Use
	top  *config.Block
}

func (f *finder) add(part string, at config.Position) {
	since, isLate := grammar.History[part]
	if isLate && !slices.ContainsFunc(f.uses, func(u Use) bool { return u.Part == part }) {
		f.uses = append(f.uses, Use{Since: since, Part: part, Where: at.String(), Block: append([]string{f.top.Type}, f.top.Labels...)})
	}
}

// block takes each way to spell the path that leads to it.
func (f *finder) block(b *config.Block, above []string) {
	var paths []string
	for _, prefix := range above {
		paths = append(paths, prefix+b.Type)
		if len(b.Labels) > 0 {
			paths = append(paths, prefix+b.Type+" "+strconv.Quote(b.Labels[0]))
		}
	}
	var prefixes []string
	for _, path := range paths {
		f.add(path, b.Position)
		prefixes = append(prefixes, path+".")
	}
	for _, a := range b.Arguments {
		f.argument(a, paths)
	}
	for _, nested := range b.Blocks {
		f.block(nested, prefixes)
	}
	if b.Type == grammar.Moved && movesAcrossTypes(b) {
		f.add(grammar.MoveAcrossTypes, b.Position)
	}
}

func (f *finder) argument(a config.Argument, paths []string) {
	isComputed := f.expression(a)
	for _, path := range paths {
		f.add(path+"."+a.Name, a.Position)
		if isComputed {
			f.add(grammar.ComputedIn+path, a.Position)
			f.add(grammar.ComputedIn+path+"."+a.Name, a.Position)
		}
	}
	if paths[0] == grammar.Terraform+"."+grammar.RequiredProviders {
		f.requirement(a)
	}
	if paths[0] == grammar.Variable+".validation" {
		f.rule(a)
	}
	// Only a schema knows for certain, but providers name them all so.
	if f.top.Type == grammar.Resource && strings.HasSuffix(a.Name, "_wo") && !a.Value.Is(expr.Null) {
		f.add(grammar.WriteOnly, a.Position)
	}
}

// expression reports whether a value has a reference or a call.
func (f *finder) expression(a config.Argument) (isComputed bool) {
	a.Value.Walk(func(n *expr.Node) bool {
		if n.Kind == expr.Call {
			at := a.Position
			at.Line = max(at.Line, int(n.Line))
			f.call(n.Text, at)
			isComputed = true
		}
		return true
	})
	a.Value.References(func(r grammar.Reference) {
		f.add(r.Address(), a.Position)
		isComputed = true
	})
	return isComputed
}

var sentence = regexp.MustCompile(`(?s)\A([\p{Lu}\P{L}].*)?[.?!]\z`)

// rule takes an argument of a variable's validation.
func (f *finder) rule(a config.Argument) {
	a.Value.References(func(r grammar.Reference) {
		if r.Address() != f.top.Address() {
			f.add(grammar.WideRule, a.Position)
		}
	})
	if a.Name == "error_message" && a.Value.Is(expr.Text) && !sentence.MatchString(a.Value.Text) {
		f.add(grammar.LooseMessage, a.Position)
	}
}

func (f *finder) call(name string, at config.Position) {
	name, isCore := strings.CutPrefix(name, "core::")
	f.add(name+"()", at)
	switch provider, _, isProviders := grammar.ProviderOfFunction(name); {
	case isCore:
		f.add(grammar.CoreFunction, at)
	case provider == grammar.Terraform:
		f.add(grammar.BuiltInFunction, at)
	case isProviders:
		f.add(grammar.ProviderFunction, at)
	}
}

func (f *finder) requirement(entry config.Argument) {
	if source := entry.Value.Member("source"); source != nil {
		f.add(grammar.ProviderSource, entry.Position)
		if p, err := addr.ParseProvider(source.Str()); err == nil && p.Namespace != "hashicorp" && p != addr.BuiltIn {
			f.add(grammar.ForeignProvider, entry.Position)
		}
	}
	if entry.Value.Member(grammar.ProviderAliases) != nil {
		f.add(grammar.ProviderAliases, entry.Position)
	}
}

func movesAcrossTypes(b *config.Block) bool {
	typeAt := func(end string) string {
		r, _ := addr.ParseResource(b.OrNull(end).Source()) // the engine says what is wrong with it
		return r.Type()
	}
	return typeAt("from") != typeAt("to")
}
