package typescript

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsynth/tfsynth/internal/addr"
	"github.com/tfsynth/tfsynth/internal/jsondoc"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/tfconfig"
)

// Module is what to write a class for.
type Module struct {
	Library
	// Path is its file in the bindings folder, without the extension, and Name gives the class's.
	Path, Name string
	// Source and Constraint are as the user typed them.
	Source, Constraint string
}

// ModuleOf places a declaration where CDKTF does.
func ModuleOf(declared project.Module, library Library) Module {
	m := Module{Library: library, Name: declared.Name, Source: declared.Typed, Constraint: declared.Version}
	if declared.Pin != "" {
		m.Constraint = "" // it stands in the source
	}
	folder := declared.Namespace
	if declared.Short {
		folder, m.Name = placeOf(declared)
	}
	m.Path = path.Join("modules", folder, m.Name)
	return m
}

var beforeRepository = regexp.MustCompile(`^(?:.*:)?(?://)?\d*(?:[^/]*\.[^/]*/)?`)

// placeOf works out the folder and the name of a module that is declared by its source alone.
func placeOf(declared project.Module) (folder, name string) {
	parent := func(name string) string {
		if dir, _ := path.Split(name); dir != "" {
			return path.Base(dir)
		}
		return ""
	}
	source, subdir := strings.ReplaceAll(declared.Source, `\`, "/"), declared.Subdir
	switch {
	case addr.IsLocal(source):
		_, rest, _ := strings.Cut(strings.TrimSuffix(source, "/"), "/")
		return parent(rest), path.Base(rest)
	case declared.IsRegistry():
		parts := strings.Split(declared.Package, "/")
		folder, name = parts[0]+"/"+parts[2], parts[1]
	default:
		source, _, _ = strings.Cut(source, "?")
		source = beforeRepository.ReplaceAllString(source, "")
		source, subdir, _ = strings.Cut(strings.NewReplacer(".git", "", ".hg", "", ".zip", "").Replace(source), "//")
		folder, name = parent(source), path.Base(source)
	}
	if subdir != "" {
		return path.Join(folder, name, path.Dir(subdir)), path.Base(subdir)
	}
	return folder, name
}

// Generate returns the module's file.
func (m Module) Generate(config *tfconfig.Module) []byte {
	var class moduleClass
	for _, key := range slices.Sorted(maps.Keys(config.Variables)) {
		class.input(key, config.Variables[key])
	}
	for _, key := range slices.Sorted(maps.Keys(config.Outputs)) {
		class.output(key, config.Outputs[key])
	}
	location := "source: " + quoted(m.Source)
	if m.Constraint != "" {
		location += ", version: " + quoted(m.Constraint)
	}
	mayBeLeftOut := " = {}"
	if class.hasRequired {
		mayBeLeftOut = ""
	}
	name := pascal(strings.ReplaceAll(m.Name, "/", "_"))
	declaration, export := "export class "+name, ""
	if slices.Contains(globals, name) {
		declaration, export = "class $"+name, fmt.Sprintf("export { $%s as %[1]s };\n", name)
	}
	return fmt.Appendf(nil, moduleTemplate, Header, quoted(m.Package), name, &class.arguments, mayBeLeftOut, location,
		&class.assignments, &class.accessors, declaration, export)
}

// moduleClass is the parts of a module's file.
type moduleClass struct {
	arguments, assignments, accessors strings.Builder
	hasRequired                       bool
	taken                             []string
}

// claim returns the name of an input in the config, and of an input's or an output's accessor.
func (c *moduleClass) claim(name string) (inConfig, accessor string) {
	for slices.Contains(c.taken, name) {
		name += "A"
	}
	c.taken = append(c.taken, name)
	if slices.Contains(hiddenByModules, name) {
		_, accessor = c.claim(name + "Attribute")
		return name, accessor
	}
	return name, name
}

func (c *moduleClass) input(key string, v *tfconfig.Variable) {
	name, accessor := c.claim(memberName(key, ofModules))
	typed, mark, held := variableType(v), "?", " | undefined"
	if v.Required {
		mark, held, c.hasRequired = "", "", true
	}
	accepted, given := typed, "config["+quoted(name)+"]"
	if slices.Contains(ofAnyObject, name) {
		// A config that leaves it out still has the method.
		accepted, given = typed+" | Function", fmt.Sprintf(`typeof %s === "function" ? undefined : %[1]s`, given)
	}
	description := comment("  ", v.Description+"\n"+v.Deprecated, v.Deprecated != "")
	fmt.Fprintf(&c.arguments, "%s  readonly %s%s: %s;\n", description, property(name), mark, accepted)
	fmt.Fprintf(&c.assignments, "    this.$inputs[%s] = %s;\n", quoted(key), given)
	fmt.Fprintf(&c.accessors, "  get %s(): %s { return this.$inputs[%s]; }\n  set %[1]s(value: %[2]s) { this.$inputs[%[3]s] = value; }\n",
		property(accessor), typed+held, quoted(key))
}

func (c *moduleClass) output(key string, o *tfconfig.Output) {
	_, accessor := c.claim(camel(key) + "Output")
	fmt.Fprintf(&c.accessors, "%s  get %s(): string { return this.getString(%s); }\n", comment("  ", o.Description, false), property(accessor), quoted(key))
}

const moduleTemplate = `%[1]simport * as cdktf from %[2]s;
import type * as constructs from "constructs";
export interface %[3]sConfig extends cdktf.TerraformModuleUserConfig {
%[4]s}
%[9]s extends cdktf.TerraformModule {
  private readonly $inputs: { [name: string]: any } = {};
  constructor(scope: constructs.Construct, id: string, config: %[3]sConfig%[5]s) {
    super(scope, id, { ...config, %[6]s });
%[7]s  }
%[8]s  protected override synthesizeAttributes(): { [name: string]: any } { return this.$inputs; }
  protected override synthesizeHclAttributes(): never { throw new Error("tfsynth's bindings write JSON only"); }
}
%[10]s`

func variableType(v *tfconfig.Variable) string {
	if v.Type == nil {
		var byDefault *jsondoc.Node
		if v.Default != nil {
			byDefault, _ = tfconfig.Evaluate(v.Default, nil)
		}
		switch {
		case byDefault.Is(jsondoc.Bool):
			return "boolean"
		case byDefault.Is(jsondoc.Number):
			return "number"
		}
		return "any"
	}
	// CDKTF gives up on a type that takes several lines, so apps pass anything there.
	t, _, problems := typeexpr.TypeConstraintWithDefaults(v.Type)
	if span := v.Type.Range(); problems.HasErrors() || span.Start.Line != span.End.Line {
		return "any"
	}
	return moduleType(t)
}

func moduleType(t cty.Type) string {
	switch {
	case t == cty.Bool:
		return "boolean"
	case t.IsPrimitiveType():
		return t.FriendlyName()
	case t.IsListType() || t.IsSetType():
		return moduleType(t.ElementType()) + "[]"
	case t.IsMapType():
		return "{ [key: string]: " + moduleType(t.ElementType()) + " }"
	case t.IsTupleType():
		return "any[]"
	}
	return "any"
}
