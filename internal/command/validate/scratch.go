package validate

import (
	"bytes"
	"cmp"
	"context"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/engine/modulecache"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project/variables"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

// found is a diagnostic. For one in the stack's own document, Path holds the keys of its place, and File is empty.
type found struct {
	engine.Problem
	Path []string
}

// named returns what its detail has between quotes. Nothing else tells which key within a line the engine means.
func (f found) named() []string {
	pieces := strings.Split(f.Detail, `"`)
	return pieces[1:max(1, len(pieces)-1)]
}

const (
	requirementsFile = "tfsynth-requirements.tf.json"
	wrapperFolder    = ".wrapper"
	wrapperCall      = "stack"
)

func (s Subject) inScratch(ctx context.Context, e *engine.Engine, releases Releases) ([]found, error) {
	doc := s.Editable(grammar.Terraform)
	for _, backend := range stack.Backends(doc.Doc) {
		doc.DropBackend(backend.Type)
	}
	files := map[string][]byte{protocol.StackFile: doc.Doc.Canonical()}
	if s.Versions != nil {
		files[requirementsFile] = s.Versions.Canonical()
	}
	copied, err := copyFolder(e, s, files)
	if err != nil {
		return nil, err
	}
	copied.isCalled = s.IsModule()
	copied.variables = s.Variables
	copied.calls = s.Children.Calls
	problems, err := copied.validate(ctx, e, releases)
	for i, p := range problems {
		if text, ours := files[p.File]; ours {
			problems[i].Path = pathAt(text, p.Line)
			problems[i].File = ""
		}
	}
	return problems, err
}

// scratch is a folder that stands in for another.
type scratch struct {
	dir, original string
	// top holds dir, and what stands in for the folders around the original.
	top string
	// isCalled has it called from a wrapper root, since a module with aliases cannot stand alone.
	isCalled  bool
	variables variables.Set
	calls     modulecache.Calls
}

// validate names files by their path from the original.
func (s scratch) validate(ctx context.Context, e *engine.Engine, releases Releases) (all []found, err error) {
	module, err := summary.Load(summary.Files(s.dir, "", e.Tofu))
	if err != nil {
		// The engine will say what is wrong, and where.
		module = &summary.Module{}
	}
	root := s.dir
	if s.isCalled {
		root = filepath.Join(filepath.Dir(s.dir), wrapperFolder)
		s.calls = s.calls.Below(modulecache.Call{Key: wrapperCall, Source: "../" + filepath.Base(s.dir)})
	}
	w, err := e.WorkdirAt(root)
	if err == nil && s.isCalled {
		err = w.Write("main.tf.json", wrapper(filepath.Base(s.dir), module).Canonical())
	}
	if err == nil {
		err = s.writeVariables(w, module)
	}
	if err == nil {
		err = s.calls.Install(w.Root())
	}
	if err != nil {
		return nil, err
	}
	run := w.Validate
	if releases.Excluded {
		run = w.ValidateRegardless
	}
	problems, err := run(ctx, releases.Lock)
	for _, p := range problems {
		if p.File != "" {
			p.File = s.nameOf(fsutil.Abs(root, p.File), root)
		}
		all = append(all, found{Problem: p})
	}
	return all, err
}

func (s scratch) nameOf(file, root string) string {
	if name := fsutil.Show(s.dir, file); !filepath.IsAbs(name) {
		return name
	}
	from := fsutil.Resolved(s.original) // the folders around the scratch one are links to the real ones
	isCopy := fsutil.Contains(fsutil.Resolved(s.top), fsutil.Resolved(file))
	if isCopy || fsutil.Contains(root, file) {
		from = fsutil.Resolved(s.dir)
	}
	relative, _ := filepath.Rel(from, fsutil.Resolved(file))
	return filepath.ToSlash(relative)
}

// writeVariables uses a file that needs no flag, which every command of every engine reads.
func (s scratch) writeVariables(w *engine.Workdir, m *summary.Module) error {
	values, err := s.variables.InFolder(s.original).WithEnvironment(m.Variables)
	if err != nil || len(values.Fields) == 0 {
		return err
	}
	return w.Write(protocol.VariablesFile, values.Canonical())
}

// wrapper is a root module that passes unknown values and empty provider configurations to the module in folder.
func wrapper(folder string, m *summary.Module) *jsondoc.Node {
	root := jsondoc.NewObject()
	call := root.Ensure("module", wrapperCall).Add("source", jsondoc.NewString("../"+folder))
	for name := range m.Variables {
		root.Ensure("variable", name)
		call.Set(name, jsondoc.NewString("${var."+name+"}"))
	}
	for name, r := range m.Requirements {
		if r.Implied {
			continue
		}
		root.Ensure("terraform", "required_providers", name).Add("source", jsondoc.NewString(cmp.Or(r.Source, "hashicorp/"+name)))
		call.Ensure("providers").Add(name, jsondoc.NewString(name))
		for _, alias := range r.Aliases {
			blocks := append(root.Get("provider", name).List(), jsondoc.NewObject().Add("alias", jsondoc.NewString(alias)))
			root.Ensure("provider").Set(name, jsondoc.NewArray(blocks...))
			call.Ensure("providers").Add(name+"."+alias, jsondoc.NewString(name+"."+alias))
		}
	}
	return root
}

// pathAt returns the keys of what stands on a line of canonical JSON, where the indent shows the depth.
func pathAt(text []byte, line int) (keys []string) {
	lines := bytes.SplitN(text, []byte("\n"), line+1)
	n, err := textfile.ParseObject("", text)
	if err != nil || line < 1 || line > len(lines) {
		return nil
	}
	for range (len(lines[line-1]) - len(bytes.TrimLeft(lines[line-1], " "))) / 2 {
		key, parent := "", n
		for i, item := range parent.Items {
			if int(item.Line) <= line {
				key = strconv.Itoa(i)
				n = item
			}
		}
		for name, value := range parent.Members() {
			if int(value.Line) <= line {
				key = name
				n = value
			}
		}
		keys = append(keys, key)
	}
	return keys
}
