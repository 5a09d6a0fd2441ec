package gocode

import (
	"fmt"
	"go/format"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

// source is a Go file on its way.
type source struct {
	licence, start   string
	types, functions []string
}

const mainFile = "main.go"

// files writes one for each source file that has something to say.
func (g *generator) files(sections []*section) (Program, error) {
	sources := map[string]*source{}
	sourceOf := func(name string) *source {
		if sources[name] == nil {
			sources[name] = &source{}
		}
		return sources[name]
	}
	var calls strings.Builder
	if g.IsModule {
		calls.WriteString(receiver + ".AsModule()\n")
	}
	for _, s := range sections {
		run := s.writeTo(sourceOf(s.source))
		calls.WriteString(run + "\n")
	}
	for name, left := range g.comments {
		licence := left.take(licenceLine, licenceLine)
		if text := left.rest(); text != "" || licence != "" {
			f := sourceOf(name)
			f.licence = licence
			f.functions = append(f.functions, text)
		}
	}
	byGoFile := map[string]*source{mainFile: {}}
	taken := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		byGoFile[goFileName(stemOf(name), taken)] = sources[name]
	}
	byGoFile[mainFile].start = "func main() {\napp := tf.NewApp()\ndefine(app.Stack(" + strconv.Quote(g.Stack) + "))\napp.Main()\n}\n\n" +
		"// define adds each part, and gives it the values that it refers to.\n" +
		"func define(" + receiver + " *tf.Stack) {\n" + calls.String() + "}\n\n"
	p := Program{Files: map[string][]byte{}}
	for name, f := range byGoFile {
		body := f.start + strings.Join(slices.Concat(f.types, f.functions), "\n")
		formatted, err := format.Source([]byte(f.licence + "\npackage main\n\n" + g.imports(body, &p) + body))
		if err != nil {
			return p, fmt.Errorf("the Go that was written for %s does not parse, which is a fault in tfsynth: %w", name, err)
		}
		p.Files[name] = formatted
	}
	return p, nil
}

// imports writes those that a file needs, and counts its escapes from the library's types.
func (g *generator) imports(body string, p *Program) string {
	const standard, library, own = 0, 1, 2
	var groups [own + 1][]string
	for _, u := range uses(body) {
		switch {
		case u.name == "tf" && u.selected == "Raw":
			p.Raws++
		case (u.name == "tf" || u.name == receiver) && u.selected == "Override":
			p.Overrides++
		}
		importPath := g.symbols.names.imports[u.name]
		if importPath == "" || u.selected == "" {
			continue
		}
		line := strconv.Quote(importPath)
		group := library
		if path.Base(importPath) != u.name {
			line = u.name + " " + line
		}
		if strings.HasPrefix(importPath, g.ImportPath+"/") {
			group = own
		} else if !strings.Contains(importPath, ".") {
			group = standard
		}
		if !slices.Contains(groups[group], line) {
			groups[group] = append(groups[group], line)
		}
	}
	switch all := slices.Concat(groups[:]...); len(all) {
	case 0:
		return ""
	case 1:
		return "import " + all[0] + "\n\n"
	}
	text := ""
	for _, group := range groups {
		text += strings.Join(group, "\n") + "\n\n"
	}
	return "import (\n" + strings.TrimSpace(text) + "\n)\n\n"
}
