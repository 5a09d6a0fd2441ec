package cdktf

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/project"
)

// Module is where the bindings of a declared module go, and what they call it.
type Module struct {
	// Path is its file in the bindings folder, without the extension, and Name gives the class's.
	Path, Name string
	// FullName is one of its source's, with slashes. It is Name unless the module is declared by that alone.
	FullName string
	// Source and Constraint are as the user typed them.
	Source, Constraint string
}

// ModuleOf places a declaration.
func ModuleOf(declared project.Module) Module {
	m := Module{Name: declared.Name, Source: declared.Typed, Constraint: declared.Version}
	if declared.Pin != "" {
		m.Constraint = "" // it stands in the source
	}
	folder := declared.Namespace
	m.FullName = m.Name
	if declared.Short {
		folder, m.Name, m.FullName = placeOf(declared)
	}
	m.Path = path.Join("modules", folder, m.Name)
	return m
}

// Class is the name of the module's.
func (m Module) Class() string { return pascal(strings.ReplaceAll(m.Name, "/", "_")) }

var beforeRepository = regexp.MustCompile(`^(?:.*:)?(?://)?\d*(?:[^/]*\.[^/]*/)?`)

// placeOf works out the folder and the names of a module that is declared by its source alone.
func placeOf(declared project.Module) (folder, name, fullName string) {
	parent := func(name string) string {
		if dir, _ := path.Split(name); dir != "" {
			return path.Base(dir)
		}
		return ""
	}
	source := strings.ReplaceAll(declared.Source, `\`, "/")
	subdir := declared.Subdir
	switch {
	case addr.IsLocal(source):
		_, rest, _ := strings.Cut(strings.TrimSuffix(source, "/"), "/")
		return parent(rest), path.Base(rest), rest
	case declared.IsRegistry():
		parts := strings.Split(declared.Package, "/")
		folder = parts[0] + "/" + parts[2]
		name = parts[1]
		source = path.Join(strings.ReplaceAll(declared.Host, ".", "-"), declared.Package)
	default:
		source, _, _ = strings.Cut(source, "?")
		source = beforeRepository.ReplaceAllString(source, "")
		source, subdir, _ = strings.Cut(strings.NewReplacer(".git", "", ".hg", "", ".zip", "").Replace(source), "//")
		folder = parent(source)
		name = path.Base(source)
	}
	if subdir != "" {
		return path.Join(folder, name, path.Dir(subdir)), path.Base(subdir), path.Join(source, subdir)
	}
	return folder, name, source
}

// ModuleMember is an input or an output. Its Name is that in the constructor's arguments, and an output has no Value.
type ModuleMember struct {
	Member
	// Accessor is its name in the class.
	Accessor string
	// Inherited says that any object has a method of its Name.
	Inherited bool
}

// ModuleMembers returns those of a module's class.
func ModuleMembers(config *summary.Module) (inputs, outputs []ModuleMember) {
	taken := map[string]bool{}
	for _, key := range slices.Sorted(maps.Keys(config.Variables)) {
		v := config.Variables[key]
		m := claimMember(taken, key, memberName(key, ofModules))
		m.Description = v.Description + "\n" + v.Deprecated
		m.Deprecated = v.Deprecated != ""
		m.Required = v.Required
		m.Optional = !v.Required
		m.Value = variableType(v)
		inputs = append(inputs, m)
	}
	for _, key := range slices.Sorted(maps.Keys(config.Outputs)) {
		m := claimMember(taken, key, camel(key)+"Output")
		m.Description = config.Outputs[key].Description
		outputs = append(outputs, m)
	}
	return inputs, outputs
}

func claimMember(taken map[string]bool, key, name string) ModuleMember {
	for taken[name] {
		name += "A"
	}
	taken[name] = true
	m := ModuleMember{Member: Member{Key: key, Name: name}, Accessor: name, Inherited: slices.Contains(ofAnyObject, name)}
	if slices.Contains(hiddenByModules, name) {
		m.Accessor = claimMember(taken, key, name+"Attribute").Accessor
	}
	return m
}

func variableType(v *summary.Variable) *Value {
	if v.Type == nil {
		var byDefault *jsondoc.Node
		if v.Default != nil {
			byDefault, _ = expr.Evaluate(v.Default, nil)
		}
		switch {
		case byDefault.Is(jsondoc.Bool):
			return &Value{Kind: Bool}
		case byDefault.Is(jsondoc.Number):
			return &Value{Kind: Number}
		}
		return &Value{Kind: Any}
	}
	// CDKTF gives up on a type that takes several lines, so apps pass anything there.
	if span := v.Type.Range(); span.Start.Line != span.End.Line {
		return &Value{Kind: Any}
	}
	t, _ := expr.Type(v.Type)
	return valueOf(t)
}

func valueOf(t cty.Type) *Value {
	switch {
	case t.IsPrimitiveType():
		return &Value{Kind: primitives[t.FriendlyName()]}
	case t.IsListType() || t.IsSetType():
		return &Value{Kind: List, Element: valueOf(t.ElementType())}
	case t.IsMapType():
		return &Value{Kind: Map, Element: valueOf(t.ElementType())}
	case t.IsTupleType():
		return &Value{Kind: List, Element: &Value{Kind: Any}}
	}
	return &Value{Kind: Any}
}
