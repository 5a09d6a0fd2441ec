package typescript

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/bindings/cdktf"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

// The flags of a member in a file's table. runtime.ts has the same.
const (
	flagSettable = 1 << iota
	flagResettable
	flagAlwaysWritten
	flagInputClashes
	flagResetClashes
	flagWriteOnly
)

// file is one class's.
type file struct {
	bytes.Buffer
	Provider
	class        *cdktf.Class
	index        map[*cdktf.Object]int
	hasFunctions bool
}

func (f *file) printf(format string, args ...any) { fmt.Fprintf(&f.Buffer, format, args...) }

func (f *file) isProvider() bool { return f.class.Kind == grammar.Provider }

func (p Provider) classFile(c *cdktf.Class, hasFunctions bool) *file {
	f := &file{Provider: p, class: c, index: make(map[*cdktf.Object]int, len(c.Objects))}
	for i, o := range c.Objects {
		f.index[o] = i
	}
	takesTheName := func(m *cdktf.Member) bool { return m.Name == "functions" }
	f.hasFunctions = hasFunctions && f.isProvider() && !slices.ContainsFunc(c.Members, takesTheName)
	return f
}

func (f *file) source() []byte {
	f.Buffer = bytes.Buffer{}
	f.printf("%simport * as $ from %s;\n", Header, f.importPath("../"+runtimeFile))
	if f.hasFunctions {
		f.printf("import { %s } from %s;\n", f.model().FunctionsClass(), f.importPath("../"+cdktf.FunctionsFolder+"/index"))
	}
	f.mainClass()
	for _, o := range f.class.Objects {
		f.arguments(o.Name, "", o.Members)
		if f.hasClasses(o) {
			f.referenceClasses(o)
		}
	}
	f.table()
	for i, o := range f.class.Objects {
		takes := heldType(&cdktf.Value{Object: o})
		if o.Sole && f.hasClasses(o) {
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
		f.printf(getter, quoted("../"+cdktf.FunctionsFolder+"/index"), f.model().FunctionsClass())
	}
	f.printf("}\nexports.%s = %[1]s;\n", c.Name)
	for _, o := range c.Objects {
		for _, v := range o.Classes() {
			if f.hasClasses(o) {
				f.printf("class %s extends $.%s {}\nexports.%[1]s = %[1]s;\n", v.ReferenceClass(), baseOf(v))
			}
		}
	}
	f.table()
	for i, o := range c.Objects {
		f.printf("exports.%s = $.mapper(shapes, %d);\n", o.Mapper(), i)
	}
	return f.Bytes()
}

// hasClasses is false in a provider block, to which nothing can refer.
func (f *file) hasClasses(o *cdktf.Object) bool { return !f.isProvider() || len(o.Members) == 0 }

// kinds has the runtime's class for each kind of block, and what the interface of its arguments extends.
var kinds = map[string]struct{ base, extends string }{
	grammar.Resource:  {"Resource", " extends $.cdktf.TerraformMetaArguments"},
	grammar.Data:      {"DataSource", " extends $.cdktf.TerraformMetaArguments"},
	grammar.Ephemeral: {"Ephemeral", " extends $.cdktf.TerraformEphemeralMetaArguments"},
	grammar.Provider:  {"Provider", ""},
}

// typeName is a literal.
func (f *file) typeName() string {
	if f.isProvider() {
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
		f.printf("  get functions(): %s { return new %[1]s(this.terraformResourceType); }\n", f.model().FunctionsClass())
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
		switch referenced := m.Value.Innermost() != nil && !f.isProvider(); {
		case !m.Settable():
			f.printf("%s  readonly %s: %s;\n", comment("  ", m.Description, m.Deprecated), name, f.result(m))
			continue
		case referenced:
			f.printf("  readonly %s: %s;", name, m.Value.ReferenceClass())
			if a.Put != "" {
				f.printf(" %s(value: %s): void;", property(a.Put), held)
			}
			held = heldType(m.Value)
		case f.isProvider():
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
	switch class := f.model().LibraryClass(m); {
	case f.isProvider():
		return "undefined"
	case v.Innermost() != nil:
		return v.ReferenceClass()
	case class != "":
		return "$.cdktf." + class
	case isTextOrNumber(v), v.IsList() && isTextOrNumber(v.Element):
		return inputType(v)
	}
	return token
}

func flagsOf(m *cdktf.Member, a cdktf.Accessors) int {
	if !m.Settable() {
		return 0
	}
	when := func(on bool, flag int) int {
		if on {
			return flag
		}
		return 0
	}
	return flagSettable |
		when(!m.Required, flagResettable) |
		when(m.AlwaysWritten, flagAlwaysWritten) |
		when(m.WriteOnly, flagWriteOnly) |
		when(a.InputClashes, flagInputClashes) |
		when(a.ResetClashes, flagResetClashes)
}

func (f *file) referenceClasses(o *cdktf.Object) {
	for _, v := range o.Classes() {
		class := v.ReferenceClass()
		if f.ForJSII {
			f.printf("export class %s extends $.%s {}\nexport interface %[1]s { %[3]s }\n", class, baseOf(v), inherited(v))
		} else {
			f.printf("export class %s extends $.%s<%s> {}\n", class, baseOf(v), typeArguments(v))
		}
		if v.Object != nil {
			f.members(class, o.Members)
		}
	}
}

// baseOf names the runtime's class for a reference to an object, or to a collection around one.
func baseOf(v *cdktf.Value) string {
	switch {
	case v.Object == nil && v.Element.Object == nil:
		return cdktf.Suffix(v.Kind) + "OfCollections"
	case v.Object == nil:
		return cdktf.Suffix(v.Kind) + "Of"
	case v.Object.Sole:
		return "Sole"
	case len(v.Object.Within) > 0:
		return "In" + cdktf.Suffix(v.Object.Within[0])
	}
	return "Nested"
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
	shapes := []string{f.rows(f.class.Members)}
	var classes strings.Builder
	for _, o := range f.class.Objects {
		shapes = append(shapes, fmt.Sprintf("[%q,%t,%s]", o.Within, o.TakesNoToken, f.rows(o.Members)))
		var names []string
		for _, v := range o.Classes() {
			if f.hasClasses(o) {
				names = append(names, v.ReferenceClass())
			}
		}
		classes.WriteString(",\n  [" + strings.Join(names, ", ") + "]")
	}
	if len(f.class.Objects) > 0 {
		f.printf("const shapes = ")
	}
	literal := lineSeparators.Replace(strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(strings.Join(shapes, ",")))
	f.printf("$.define(%s, '[%s]'%s);\n", f.class.Name, literal, &classes)
}

func (f *file) rows(members []*cdktf.Member) string {
	var rows []string
	accessors := cdktf.AccessorsAmong(members)
	for _, m := range members {
		row := fmt.Sprintf(`%s,%s,"%s",%d`, textfile.Quote(m.Key), textfile.Quote(m.Name), f.code(m.Value), flagsOf(m, accessors(m)))
		if class := f.model().LibraryClass(m); class != "" {
			row += "," + textfile.Quote(class)
		}
		rows = append(rows, "["+row+"]")
	}
	return "[" + strings.Join(rows, ",") + "]"
}

// code spells a type from the outside in, with a capital for a collection of blocks: "ms" is a map of strings, "L#3" a list of blocks.
func (f *file) code(v *cdktf.Value) string {
	switch {
	case v.Object != nil:
		return fmt.Sprint("#", f.index[v.Object])
	case v.Element == nil:
		return string(v.Kind)
	case v.Blocks:
		return strings.ToUpper(string(v.Kind)) + f.code(v.Element)
	}
	return string(v.Kind) + f.code(v.Element)
}
