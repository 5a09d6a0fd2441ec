package cdktf

import (
	"fmt"
	"strings"

	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

// The flags of a member in a table. runtime.ts has the same.
const (
	flagSettable = 1 << iota
	flagResettable
	flagAlwaysWritten
	flagInputClashes
	flagResetClashes
	flagWriteOnly
)

// Table is all that the runtime needs to give one class its members, and those of the objects in it.
type Table struct {
	provider Provider
	class    *Class
	index    map[*Object]int
}

// TableOf returns that of one of its classes.
func (p Provider) TableOf(c *Class) Table {
	t := Table{provider: p, class: c, index: make(map[*Object]int, len(c.Objects))}
	for i, o := range c.Objects {
		t.index[o] = i
	}
	return t
}

// String is JSON: the class's rows, and then an entry for each object.
func (t Table) String() string {
	shapes := []string{t.rows(t.class.Members)}
	for _, o := range t.class.Objects {
		shapes = append(shapes, fmt.Sprintf("[%q,%t,%s]", o.Within, o.TakesNoToken, t.rows(o.Members)))
	}
	return "[" + strings.Join(shapes, ",") + "]"
}

func (t Table) rows(members []*Member) string {
	var rows []string
	accessors := AccessorsAmong(members)
	for _, m := range members {
		row := fmt.Sprintf(`%s,%s,"%s",%d`, textfile.Quote(m.Key), textfile.Quote(m.Name), t.Code(m.Value), flagsOf(m, accessors(m)))
		if class := t.provider.LibraryClass(m); class != "" {
			row += "," + textfile.Quote(class)
		}
		rows = append(rows, "["+row+"]")
	}
	return "[" + strings.Join(rows, ",") + "]"
}

// Code spells a type from the outside in, with a capital for a collection of blocks: "ms" is a map of strings, "L#3" a list of blocks.
func (t Table) Code(v *Value) string {
	switch {
	case v.Object != nil:
		return fmt.Sprint("#", t.index[v.Object])
	case v.Element == nil:
		return string(v.Kind)
	case v.Blocks:
		return strings.ToUpper(string(v.Kind)) + t.Code(v.Element)
	}
	return string(v.Kind) + t.Code(v.Element)
}

func flagsOf(m *Member, a Accessors) int {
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

// RuntimeClass names what the class of a reference extends: that to an object, or to a collection around one.
func (v *Value) RuntimeClass() string {
	switch {
	case v.Object == nil && v.Element.Object == nil:
		return suffixOf(v.Kind) + "OfCollections"
	case v.Object == nil:
		return suffixOf(v.Kind) + "Of"
	case v.Object.Sole:
		return "Sole"
	case len(v.Object.Within) > 0:
		return "In" + suffixOf(v.Object.Within[0])
	}
	return "Nested"
}
