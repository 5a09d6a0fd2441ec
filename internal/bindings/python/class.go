package python

import (
	"fmt"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/bindings/cdktf"
)

// classFile is that of a resource, a data source, an ephemeral resource or the provider.
type classFile struct {
	file
	model cdktf.Provider
}

func (p Provider) classSource(c *cdktf.Class, hasFunctions bool) []byte {
	f := &classFile{file: file{class: c, table: p.Model().TableOf(c)}, model: p.Model()}
	hasFunctions = hasFunctions && c.OffersFunctions()
	f.printf(preamble+"from .. import _runtime\n", p.Package)
	if c.Kind == grammar.Ephemeral {
		f.printf("from .. import _newer\n")
	}
	if hasFunctions {
		f.printf("from .. import %s as _functions\n", packageOf(cdktf.FunctionsFolder))
	}
	typeName := c.TypeName
	if c.IsProvider() {
		typeName = p.Name
	}
	members := membersOf(c.Members)
	f.startClass(c.Name, kinds[c.Kind].base, described(c.Description, c.Deprecated))
	f.printf("    TF_RESOURCE_TYPE = %s\n", quoted(typeName))
	f.constructor(members.types)
	f.members(members)
	if hasFunctions {
		class := "_functions." + f.model.FunctionsClass()
		f.property(members.types, "functions", class, "", class+"(self.terraform_resource_type)")
	}
	f.config(false)
	for _, o := range c.Objects {
		f.structure(o.Name, "", argumentsOf(o.Members, nil), false)
		for _, v := range c.References(o) {
			f.reference(v)
		}
	}
	return f.end()
}

// classMembers are those of one class, with their names there.
type classMembers struct {
	types
	all   []*cdktf.Member
	spelt []string
}

func membersOf(members []*cdktf.Member) classMembers {
	c := classMembers{types: types{names: names{}}, all: members}
	for _, m := range members {
		c.spelt = append(c.spelt, c.claim(snake(m.Name)))
	}
	return c
}

func (f *classFile) members(members classMembers) {
	accessors := cdktf.AccessorsAmong(members.all)
	for i, m := range members.all {
		if m.Settable() {
			f.argument(members.types, members.spelt[i], m, accessors(m))
		} else {
			f.attribute(members.types, members.spelt[i], m)
		}
	}
}

// attribute writes a member that cannot be set.
func (f *classFile) attribute(t types, name string, m *cdktf.Member) {
	typed := token
	switch class := f.model.LibraryClass(m); {
	case f.class.IsProvider():
		typed = "None"
	case m.Value.Innermost() != nil:
		f.referring(t, name, m)
		return
	case class != "":
		typed = "_library." + class
	case m.Value.HidesToken():
		typed = t.of(m.Value)
	}
	f.getter(t, name, typed, described(m.Description, m.Deprecated), m.Name, f.table.Code(m.Value))
}

func (f *classFile) referring(t types, name string, m *cdktf.Member) {
	class := m.Value.ReferenceClass()
	f.property(t, name, class, described(m.Description, m.Deprecated), fmt.Sprintf("_runtime.refer(self, %s, %s)", quoted(m.Name), class))
}

// argument writes a member that can be set, and what goes with it.
func (f *classFile) argument(t types, name string, m *cdktf.Member, a cdktf.Accessors) {
	code := f.table.Code(m.Value)
	held := t.of(m.Value)
	if m.Value.Innermost() != nil && !f.class.IsProvider() {
		held = t.held(m.Value)
		f.referring(t, name, m)
		f.put(t, m, a.Put)
	} else {
		f.accessor(t, name, held, m.Name, code, f.class.IsProvider())
	}
	f.getter(t, t.claim(snake(a.Input)), optional(held), "", a.Input, code)
	if !m.Required {
		f.printf("    def %s(self) -> None: _runtime.reset(self, %s)\n", t.claim(snake(a.Reset)), quoted(a.Reset))
	}
}

// put writes the method that sets objects. That for a single one takes its arguments.
func (f *classFile) put(t types, m *cdktf.Member, method string) {
	if method == "" {
		return
	}
	name := t.claim(snake(method))
	target := fmt.Sprintf("self, %s, %q", quoted(method), f.table.Code(m.Value))
	if m.Value.Object == nil {
		f.printf("    def %s(self, value: %s) -> None: _table.put(%s, value)\n", name, t.wide().of(m.Value), target)
		return
	}
	a := argumentsOf(m.Value.Object.Members, nil)
	f.printf("    def %s(self%s) -> None: _table.put_one(%s, %s)\n", name, a.signature(t), target, a.given())
}

// reference writes the class that refers to an object, or to a collection around one.
func (f *classFile) reference(v *cdktf.Value) {
	f.startClass(v.ReferenceClass(), "_runtime."+v.RuntimeClass(), "")
	t := types{names: names{}}
	if v.Object != nil {
		members := membersOf(v.Object.Members)
		t = members.types
		f.members(members)
	} else {
		key, typed := "index", "float"
		if v.Kind == cdktf.Map {
			key, typed = "key", "str"
		}
		f.printf("    def get(self, %s: %s) -> %s: return _runtime.item(self, %[1]s, %[3]s)\n", key, typed, v.Element.ReferenceClass())
	}
	f.accessor(t, "internal_value", t.held(v), "internalValue", f.table.Code(v), true)
}
