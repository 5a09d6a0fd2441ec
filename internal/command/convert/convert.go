// Package convert makes a Go project of a folder of Terraform, and proves that its app says what the folder does.
// The folder is only read.
package convert

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/bindings/golang"
	"github.com/tfsynth/tfsynth/internal/command/convert/gocode"
	"github.com/tfsynth/tfsynth/internal/command/relocate"
	"github.com/tfsynth/tfsynth/internal/engine/schemacache"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/lang/trace"
	"github.com/tfsynth/tfsynth/internal/pipeline/handwritten"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/schema"
)

// Request says what to convert, and into what.
type Request struct {
	Source *handwritten.Folder
	// Lock has the releases of its providers, and Schemas those of each by its local name.
	Lock    lock.Entries
	Schemas map[string]*schemacache.Schema
	// To is absolute, and ToLabel is how messages call it.
	To, ToLabel      string
	Stack, GoModule  string
	ModuleMode, Tofu bool
	// EngineIsNamed says that the user has chosen the engine for this run.
	EngineIsNamed bool
	Report        func(*diag.Diagnostic)
}

// Conversion is a project that is planned.
type Conversion struct {
	Request
	reader *config.Reader
	// blocks is the source as the project's stack should have it.
	blocks  []*config.Block
	modules []declaration
	// declaredAs has the name of one of those for each call.
	declaredAs map[string]string
	// copies go into the project. Seeds are what resources have written, and go into the stack's folder.
	copies, seeds []filetree.Entry
	includes      []string
	// followed are the copies that synth finds by itself.
	followed []filetree.Entry
	settings settings
	// changed has each value that a state holds, and that the project cannot keep.
	changed []*diag.Diagnostic
}

// Plan reads the source, and writes nothing.
func Plan(r Request) (c *Conversion, err error) {
	c = &Conversion{Request: r, modules: []declaration{}, declaredAs: map[string]string{}}
	c.reader = config.NewReader(r.Tofu, func(name string) (schema.Provider, error) {
		if r.Schemas[name] == nil {
			return nil, nil
		}
		return r.Schemas[name], nil
	})
	c.reader.ConvertsLiterals = true
	if c.blocks, err = c.reader.Folder(r.Source.Files); err != nil {
		return nil, err
	}
	if err := checkUnique(c.blocks); err != nil {
		return nil, err
	}
	c.settings = readSettings(r)
	if err := errors.Join(c.checkTofuFiles(), c.settings.checkLoadOrder(r.Source.Label)); err != nil {
		return nil, err
	}
	c.ModuleMode = r.ModuleMode || c.takesProviders()
	c.blocks = withoutNoise(c.blocks, r.Source.Set)
	sources, err := c.declareModules()
	if err != nil {
		return nil, err
	}
	move := relocate.Move{
		From:            r.Source.Dir,
		To:              c.stackFolder(),
		Project:         r.To,
		IsModule:        c.ModuleMode,
		TakesNeighbours: true,
		Report:          r.Report,
	}
	root := c.traced()
	c.changed, err = move.Root(relocate.Root{
		Blocks:  c.blocks,
		Calls:   root.Calls,
		Inputs:  trace.Inputs{Given: c.settings.given},
		Sources: sources,
	})
	if err != nil {
		return nil, err
	}
	if err := c.gatherFiles(); err != nil {
		return nil, err
	}
	return c, c.keepState(move)
}

// stackFolder is where the engine will run.
func (c *Conversion) stackFolder() string {
	return filepath.Join(c.To, project.DefaultOutput, protocol.NewManifestStack(c.Stack).WorkingDirectory)
}

// checkTofuFiles does not guess which engine applies a source that the two read differently.
func (c *Conversion) checkTofuFiles() error {
	for _, file := range summary.Files(c.Source.Dir, c.Source.Label, true) {
		if !c.EngineIsNamed && !slices.Contains(c.Source.Files, file) {
			return diag.Errorf(file.Name, "is read only by OpenTofu; if it is left out, a plan would destroy what it has made").
				WithFix("say which engine applies the source, with --engine tofu or --engine terraform")
		}
	}
	return nil
}

func (c *Conversion) takesProviders() bool {
	i := slices.IndexFunc(c.Source.Set.Providers, func(p require.Provider) bool { return len(p.Aliases) > 0 })
	if i >= 0 && !c.ModuleMode {
		where := c.Source.Requirements[c.Source.Set.Providers[i].Name].Where
		c.Report(diag.Notef(where, "only a module can have configuration_aliases, so the stack is in module mode"))
	}
	return i >= 0
}

// checkUnique refuses what the engine would: a second block at one address.
func checkUnique(blocks []*config.Block) error {
	seen := map[string]config.Position{}
	var errs []error
	for _, b := range config.Apart(blocks...) {
		if first, taken := seen[b.Address()]; taken && len(b.Labels) > 0 {
			errs = append(errs, diag.Errorf(b.String(), "%s is declared at %s already", b.Address(), first).WithFix("rename or remove one"))
		}
		seen[b.Address()] = b.Position
	}
	return errors.Join(errs...)
}

// Program writes the app. It needs the interface of each declared module by its name, and the path that the bindings are under.
func (c *Conversion) Program(interfaces map[string]*schema.Module, importPath string) (gocode.Program, error) {
	in := gocode.Input{
		Blocks: c.blocks, Texts: map[string][]byte{}, Packages: map[*config.Block]*golang.API{}, ImportPath: importPath,
		Stack: c.Stack, IsModule: c.ModuleMode, Tofu: c.Tofu,
	}
	var errs []error
	for _, file := range c.Source.Files {
		text, err := file.Text()
		in.Texts[file.Name] = text
		errs = append(errs, err)
	}
	describers := map[string]func(kind, typeName string) (*golang.API, error){}
	known := map[[3]string]*golang.API{}
	for name, s := range c.Schemas {
		describers[name] = golang.Provider{Name: name}.Describer(s)
	}
	for _, b := range config.WithScoped(c.blocks...) {
		if describe := describers[b.ProviderName()]; describe != nil {
			key := [3]string{b.ProviderName(), b.Type, b.Labels[0]}
			if known[key] == nil {
				api, err := describe(b.Type, b.Labels[0])
				known[key] = api
				errs = append(errs, err)
			}
			in.Packages[b] = known[key]
		}
	}
	for _, m := range c.modules {
		api := golang.DescribeModule(m.Name, cmp.Or(interfaces[m.Name], &schema.Module{}))
		for _, call := range config.OfType(c.blocks, grammar.Module) {
			if c.declaredAs[call.Labels[0]] == m.Name {
				in.Packages[call] = api
			}
		}
	}
	c.typeInputs(c.blocks, interfaces)
	if err := errors.Join(errs...); err != nil {
		return gocode.Program{}, err
	}
	return gocode.Write(in)
}
