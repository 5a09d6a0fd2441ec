package typescript

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/bindings/cdktf"
)

// file is one class's.
type file struct {
	bytes.Buffer
	Provider
	class        *cdktf.Class
	hasFunctions bool
}

func (f *file) printf(format string, args ...any) { fmt.Fprintf(&f.Buffer, format, args...) }

func (p Provider) classFile(c *cdktf.Class, hasFunctions bool) *file {
	return &file{Provider: p, class: c, hasFunctions: hasFunctions && c.OffersFunctions()}
}

func (f *file) source() []byte {
	f.Buffer = bytes.Buffer{}
	f.printf("%simport * as $ from %s;\n", Header, f.importPath("../"+runtimeFile))
	if f.hasFunctions {
		f.printf("import { %s } from %s;\n", f.Model().FunctionsClass(), f.importPath("../"+cdktf.FunctionsFolder+"/index"))
	}
	f.mainClass()
	for _, o := range f.class.Objects {
		f.arguments(o.Name, "", o.Members)
		f.referenceClasses(o)
	}
	f.table()
	for i, o := range f.class.Objects {
		takes := heldType(&cdktf.Value{Object: o})
		if o.Sole && len(f.class.References(o)) > 0 {
			takes += " | " + o.Name + "OutputReference"
		}
		f.printf("export const %s = $.mapper<%s>(shapes, %d);\n", o.Mapper(), takes, i)
	}
	return f.Bytes()
}

func (f *file) script() []byte {
	c := f.class
	f.Buffer = bytes.Buffer{}
	f.printf("%sconst $ = require(%s);\n", Header, quoted("../"+runtimeFile))
	f.printf("class %s extends $.%s {\n  static tfResourceType = %s;\n", c.Name, kinds[c.Kind].base, f.typeName())
	f.printf("  constructor(scope, id, config = {}) { super(scope, id, %s, config); }\n", f.typeName())
	if f.hasFunctions {
		const getter = "  get functions() { return new (require(%s).%s)(this.terraformResourceType); }\n"
		f.printf(getter, quoted("../"+cdktf.FunctionsFolder+"/index"), f.Model().FunctionsClass())
	}
	f.printf("}\nexports.%s = %[1]s;\n", c.Name)
	for _, o := range c.Objects {
		for _, v := range c.References(o) {
			f.printf("class %s extends $.%s {}\nexports.%[1]s = %[1]s;\n", v.ReferenceClass(), v.RuntimeClass())
		}
	}
	f.table()
	for i, o := range c.Objects {
		f.printf("exports.%s = $.mapper(shapes, %d);\n", o.Mapper(), i)
	}
	return f.Bytes()
}

// kinds has the runtime's class for each kind of block, and what the interface of its arguments extends.
var kinds = map[string]struct{ base, extends string }{
	grammar.Resource:  {"Resource", " extends $.cdktf.TerraformMetaArguments"},
	grammar.Data:      {"DataSource", " extends $.cdktf.TerraformMetaArguments"},
	grammar.Ephemeral: {"Ephemeral", " extends $.cdktf.TerraformEphemeralMetaArguments"},
	grammar.Provider:  {"Provider", ""},
}

// typeName is a literal.
func (f *file) typeName() string {
	if f.class.IsProvider() {
		return quoted(f.Name)
	}
	return quoted(f.class.TypeName)
}

func (f *file) mainClass() {
	c := f.class
	f.arguments(c.Config, kinds[c.Kind].extends, c.Members)
	mayBeLeftOut := " = {}"
	if slices.ContainsFunc(c.Members, func(m *cdktf.Member) bool { return m.Required && !m.Optional }) {
		mayBeLeftOut = ""
	}
	f.printf("%sexport class %s extends $.%s {\n", comment("", c.Description, c.Deprecated), c.Name, kinds[c.Kind].base)
	f.printf("  static readonly tfResourceType = %s;\n", f.typeName())
	f.printf("  constructor(scope: $.Construct, id: string, config: %s%s)", c.Config, mayBeLeftOut)
	f.printf(" { super(scope, id, %s, config); }\n", f.typeName())
	if f.hasFunctions {
		f.printf("  get functions(): %s { return new %[1]s(this.terraformResourceType); }\n", f.Model().FunctionsClass())
	}
	f.printf("}\n")
	f.members(c.Name, c.Members) // after the class, since jsii reads only a name's first declaration
}

func (f *file) arguments(name, extends string, members []*cdktf.Member) {
	f.printf("export interface %s%s {\n", name, extends)
	for _, m := range members {
		if !m.Settable() {
			continue
		}
		mark := ""
		if m.Optional {
			mark = "?"
		}
		f.printf("%s  readonly %s%s: %s;\n", comment("  ", m.Description, m.Deprecated), property(m.Name), mark, inputType(m.Value))
	}
	f.printf("}\n")
}

// members declares what the runtime puts on a class.
func (f *file) members(class string, members []*cdktf.Member) {
	f.printf("export interface %s {\n", class)
	accessors := cdktf.AccessorsAmong(members)
	for _, m := range members {
		name := property(m.Name)
		held := inputType(m.Value)
		a := accessors(m)
		switch referenced := m.Value.Innermost() != nil && !f.class.IsProvider(); {
		case !m.Settable():
			f.printf("%s  readonly %s: %s;\n", comment("  ", m.Description, m.Deprecated), name, f.result(m))
			continue
		case referenced:
			f.printf("  readonly %s: %s;", name, m.Value.ReferenceClass())
			if a.Put != "" {
				f.printf(" %s(value: %s): void;", property(a.Put), held)
			}
			held = heldType(m.Value)
		case f.class.IsProvider():
			f.printf("  get %s(): %s | undefined; set %[1]s(value: %[2]s | undefined);", name, held)
		default:
			f.printf("  %s: %s;", name, held)
		}
		if !m.Required {
			f.printf(" %s(): void;", property(a.Reset))
		}
		f.printf(" readonly %s: %s | undefined;\n", property(a.Input), held)
	}
	f.printf("}\n")
}

// result is what reading a member gives that cannot be set.
func (f *file) result(m *cdktf.Member) string {
	v := m.Value
	switch class := f.Model().LibraryClass(m); {
	case f.class.IsProvider():
		return "undefined"
	case v.Innermost() != nil:
		return v.ReferenceClass()
	case class != "":
		return "$.cdktf." + class
	case v.HidesToken():
		return inputType(v)
	}
	return token
}

func (f *file) referenceClasses(o *cdktf.Object) {
	for _, v := range f.class.References(o) {
		class := v.ReferenceClass()
		if f.ForJSII {
			f.printf("export class %s extends $.%s {}\nexport interface %[1]s { %[3]s }\n", class, v.RuntimeClass(), inherited(v))
		} else {
			f.printf("export class %s extends $.%s<%s> {}\n", class, v.RuntimeClass(), typeArguments(v))
		}
		if v.Object != nil {
			f.members(class, o.Members)
		}
	}
}

func typeArguments(v *cdktf.Value) string {
	if v.Object != nil {
		return heldType(v)
	}
	return v.Element.ReferenceClass() + ", " + heldType(v)
}

// inherited spells out the members whose types would follow from typeArguments.
func inherited(v *cdktf.Value) string {
	switch {
	case v.Object != nil:
		return fmt.Sprintf("get internalValue(): %s | undefined; set internalValue(value: %[1]s | undefined);", heldType(v))
	case v.Kind == cdktf.Map:
		return fmt.Sprintf("internalValue?: %s; get(key: string): %s;", heldType(v), v.Element.ReferenceClass())
	}
	return fmt.Sprintf("internalValue?: %s; get(index: number): %s;", heldType(v), v.Element.ReferenceClass())
}

// table writes what the runtime needs to know as one string, which the compiler passes over quickly.
func (f *file) table() {
	var classes strings.Builder
	for _, o := range f.class.Objects {
		var names []string
		for _, v := range f.class.References(o) {
			names = append(names, v.ReferenceClass())
		}
		classes.WriteString(",\n  [" + strings.Join(names, ", ") + "]")
	}
	if len(f.class.Objects) > 0 {
		f.printf("const shapes = ")
	}
	literal := strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(f.Model().TableOf(f.class).String())
	f.printf("$.define(%s, '%s'%s);\n", f.class.Name, lineSeparators.Replace(literal), &classes)
}
