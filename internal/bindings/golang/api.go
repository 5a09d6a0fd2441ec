package golang

import (
	"cmp"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/bindings/golang/model"
	"github.com/tfsynth/tfsynth/internal/engine/schemacache"
	"github.com/tfsynth/tfsynth/schema"
)

// API is what a generated package offers to the code that uses it.
type API struct {
	// Folder is where it is within the bindings, and Handle the type that its New returns.
	Folder, Handle string
	// Args has the fields of the type Args, and Result the methods of the handle. A provider's Result is of its functions.
	Args, Result *model.Object
	*names
}

func newAPI(folder, handle string, args, result *model.Object) *API {
	roots := slices.Compact([]*model.Object{args, result})
	return &API{Folder: folder, Handle: handle, Args: args, Result: result, names: nameAll(handle, roots)}
}

// Member is the Go name of an object's member.
func (a *API) Member(o *model.Object, i int) string { return a.of(o).members[i] }

// Struct is the name of the type that sets a nested object, and Reference that of the one that refers to it.
func (a *API) Struct(o *model.Object) string { return a.of(o).args }

// Reference is as for Struct.
func (a *API) Reference(o *model.Object) string { return a.of(o).ref }

// Describer returns a function that gives the package for a kind of block and a type, or nil if the provider has none.
func (p Provider) Describer(s Schema) func(kind, typeName string) (*API, error) {
	type key struct{ kind, typeName string }
	packages := map[key]Package{}
	for _, pkg := range p.Packages(s) {
		packages[key{pkg.kind, pkg.name}] = pkg
	}
	return func(kind, typeName string) (api *API, err error) {
		if pkg, exists := packages[key{kind, typeName}]; exists {
			api, _, err = describeElement(s, pkg)
		} else if kind == grammar.Provider {
			api, _, err = p.describeRoot(s)
		}
		return api, err
	}
}

func describeElement(s Schema, pkg Package) (*API, *schema.Block, error) {
	block, err := s.Block(pkg.kind, pkg.name)
	if err != nil {
		return nil, nil, err
	}
	if id := block.Attributes["id"]; id != nil && id.Optional && id.Computed && pkg.kind == grammar.Resource {
		id.Optional = false // the older provider SDK lists it as optional, but refuses it
	}
	root := model.Shapes{}.Block("", block)
	return newAPI(pkg.Folder, kinds[pkg.kind].handle, root, root), block, nil
}

func (p Provider) describeRoot(s Schema) (*API, map[string]*schema.Function, error) {
	block, err := s.Block(grammar.Provider, "")
	if err != nil {
		return nil, nil, err
	}
	shapes := model.Shapes{}
	root := shapes.Block("", cmp.Or(block, &schema.Block{}))
	functions := map[string]*schema.Function{}
	results := map[string]*schema.Attribute{}
	for _, name := range s.Names(schemacache.Function) {
		if functions[name], err = s.Function(name); err != nil {
			return nil, nil, err
		}
		results[name+"_result"] = &schema.Attribute{Type: functions[name].Returns}
	}
	return newAPI(p.Folder(), "Provider", root, shapes.Block("functions", &schema.Block{Attributes: results})), functions, nil
}

// DescribeModule returns the package of a module that is declared under a name.
func DescribeModule(name string, s *schema.Module) *API {
	shapes := model.Shapes{}
	return newAPI(ModuleFolder(name), "Module", shapes.Block("inputs", &s.Inputs), shapes.Block("outputs", &s.Outputs))
}
