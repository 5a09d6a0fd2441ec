package gocode

import (
	"go/build"
	"go/token"
	"go/types"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/bindings/golang"
	"github.com/tfsynth/tfsynth/internal/bindings/golang/goname"
	"github.com/tfsynth/tfsynth/internal/lang/config"
)

const (
	// receiver is the stack, which every function takes.
	receiver = "stack"
	// shared stands before each symbol until it is known which function makes it.
	shared = "c"
)

// names hands out the program's identifiers, no two of them alike.
type names struct {
	taken map[string]bool
	// imports has the path of each package by its name.
	imports map[string]string
	types   map[string]bool
	// numbered counts the names that were made of each with a number.
	numbered map[string]int
}

func newNames() *names {
	library := golang.LibraryModule + "/tf"
	return &names{
		taken:    map[string]bool{"main": true, "init": true, "define": true},
		imports:  map[string]string{"tf": library, "fn": library + "/fn", "anyfn": library + "/anyfn", "json": "encoding/json"},
		types:    map[string]bool{shared: true, receiver: true},
		numbered: map[string]int{},
	}
}

// hidesPackage reports whether a name would hide a package, a type, or something of Go's own.
func (n *names) hidesPackage(name string) bool {
	return n.imports[name] != "" || n.types[name] || token.IsKeyword(name) || types.Universe.Lookup(name) != nil
}

// claim returns the first of some names that is free, or else the last with a number.
func (n *names) claim(choices ...string) string {
	isFree := func(name string) bool { return !n.taken[name] && !n.hidesPackage(name) }
	last := choices[len(choices)-1]
	name := last
	if i := slices.IndexFunc(choices, isFree); i >= 0 {
		name = choices[i]
	}
	for !isFree(name) {
		n.numbered[last]++
		name = last + strconv.Itoa(n.numbered[last]+1)
	}
	n.taken[name] = true
	return name
}

func (n *names) claimType(choices ...string) string {
	name := n.claim(choices...)
	n.types[name] = true
	return name
}

func (n *names) claimPackage(importPath string) string {
	for name, known := range n.imports {
		if known == importPath {
			return name
		}
	}
	name := n.claim(path.Base(importPath), path.Base(path.Dir(importPath))+"_"+path.Base(importPath))
	n.imports[name] = importPath
	return name
}

// unexported gives "vpcID" for "vpc_id".
func unexported(word string) string {
	first, rest, _ := strings.Cut(strings.Trim(strings.ReplaceAll(word, "-", "_"), "_"), "_")
	start := goname.Exported(first)
	if start == strings.ToUpper(start) || strings.EqualFold(start, first) && first == strings.ToLower(first) {
		start = strings.ToLower(start)
	}
	return strings.ToLower(start[:1]) + start[1:] + strings.TrimPrefix(goname.Exported("z_"+rest), "Z")
}

// choicesFor lists what a block's result may be called, the best first.
func choicesFor(b *config.Block) []string {
	suffixed := func(name, kind string) []string { return []string{unexported(name), unexported(name + "_" + kind)} }
	switch {
	case b.Type == grammar.Locals:
		return suffixed(b.Labels[0], "local")
	case b.Type == grammar.Variable:
		return suffixed(b.Labels[0], "var")
	case b.Type == grammar.Provider:
		return suffixed(b.Labels[0]+"_"+b.Get(grammar.Alias).Str(), b.Type)
	case len(b.Labels) == 0:
		return []string{b.Type}
	case len(b.Labels) == 1:
		return suffixed(b.Labels[0], b.Type)
	}
	_, noun, _ := strings.Cut(b.Labels[0], "_")
	name := b.Labels[1] + "_" + noun
	if noun != "" && slices.Contains([]string{"this", "main", "default", "current", noun}, b.Labels[1]) {
		name = noun
	}
	return suffixed(name, b.Type)
}

// stemOf is a source file's name without its folder and its endings.
func stemOf(file string) string {
	name := strings.TrimSuffix(filepath.Base(file), ".json")
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// goFileName avoids the names that the go command skips, or takes for a test's or for one platform's.
func goFileName(stem string, taken map[string]bool) string {
	stem = strings.TrimRight(goname.Package(strings.TrimLeft(stem, "_.")), "_")
	anywhere := build.Context{OpenFile: func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("package main")), nil }}
	for {
		isBuilt, _ := anywhere.MatchFile("", stem+".go")
		if isBuilt && !strings.HasSuffix(stem, "_test") && !taken[stem] && !slices.Contains([]string{"con", "prn", "aux", "nul"}, stem) {
			taken[stem] = true
			return stem + ".go"
		}
		stem += "_tf"
	}
}
