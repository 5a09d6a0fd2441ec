package tf

import (
	"reflect"
	"slices"
	"strings"
	"sync"
)

// layout is what a struct's tags say. Generated structs have tf tags: `tf:"NAME[,required][,block][,provider]"`,
// and on the embedded ArgsOf `tf:"KIND" type:"..." provider:"..." source:"..." version:"..." sensitive:"..."`.
// Others follow their json tags.
type layout struct {
	fields []field
	meta   reflect.StructTag // of ArgsOf
	pkg    string
}

type field struct {
	name                             string
	index                            []int
	tagged                           bool // by tf, so that its zero value is unset
	required, block, provider, extra bool
	omitEmpty, omitZero, quoted      bool
}

var (
	layouts sync.Map
	// bindingPackages holds the import path of each generated package that is in use.
	bindingPackages sync.Map
)

func layoutOf(t reflect.Type) *layout {
	if known, ok := layouts.Load(t); ok {
		return known.(*layout)
	}
	l := &layout{pkg: t.PkgPath()}
	var named [][]int // embedded structs that have a name of their own, so their fields are not promoted
	for _, f := range reflect.VisibleFields(t) {
		tag, tagged := f.Tag.Lookup("tf")
		if !tagged {
			tag = f.Tag.Get("json")
		}
		options := strings.Split(tag, ",")
		has := func(option string) bool { return slices.Contains(options[1:], option) }
		switch {
		case slices.ContainsFunc(named, func(prefix []int) bool {
			return len(f.Index) > len(prefix) && slices.Equal(f.Index[:len(prefix)], prefix)
		}):
			continue
		case f.Anonymous && tagged:
			l.meta = f.Tag
			bindingPackages.Store(l.pkg, true)
			continue
		case f.Anonymous && tag != "":
			named = append(named, f.Index)
		}
		if !f.IsExported() || tag == "-" || f.Anonymous && tag == "" {
			continue
		}
		if options[0] == "" && !tagged {
			options[0] = f.Name
		}
		// Of two fields with one name, the less deeply embedded wins.
		if i := slices.IndexFunc(l.fields, func(other field) bool { return other.name == options[0] }); i >= 0 && !tagged {
			if len(l.fields[i].index) <= len(f.Index) {
				continue
			}
			l.fields = slices.Delete(l.fields, i, i+1)
		}
		l.fields = append(l.fields, field{
			name: options[0], index: f.Index, tagged: tagged, required: has("required"), block: has("block"),
			provider: has("provider"), extra: has("extra"), omitEmpty: has("omitempty"), omitZero: has("omitzero"), quoted: has("string"),
		})
	}
	layouts.Store(t, l)
	return l
}

func (en encoder) fields(v reflect.Value) *expr {
	o := object(nil)
	for _, f := range layoutOf(v.Type()).fields {
		value, err := v.FieldByIndexErr(f.index)
		if err != nil {
			continue // behind an embedded nil pointer
		}
		e := en.field(f, value)
		switch {
		case e == nil:
		case f.extra:
			for i, key := range e.keys {
				o = o.with(e.items[i], key)
			}
		case f.provider:
			o = o.with(e, "providers", f.name)
		default:
			o.add(f.name, e)
		}
	}
	return o
}

func (en encoder) field(f field, value reflect.Value) *expr {
	if !f.tagged {
		empty := value.IsZero() || (value.Kind() == reflect.Slice || value.Kind() == reflect.Map) && value.Len() == 0
		if f.omitEmpty && empty || f.omitZero && value.IsZero() {
			return nil
		}
		e := orNull(en.value(value))
		if f.quoted && (e.kind == exprNumber || e.kind == exprBool) {
			return text(e.text)
		}
		return e
	}
	var e *expr
	inner := en
	inner.inAttribute = en.inAttribute || !f.block && !f.extra
	if !value.IsZero() {
		e = inner.value(value)
	}
	switch {
	case e != nil && f.block && e.kind == exprList && len(e.items) == 0:
		e = nil
	case e != nil && e.kind == exprSpread && value.Kind() == reflect.Pointer:
		e = call("one", e.items[0]) // Dynamic as an optional object
	}
	switch {
	case e != nil:
		return e
	case f.required:
		return &expr{kind: exprMissing}
	case en.inAttribute:
		return null // Terraform wants every attribute of an object type
	}
	return nil
}

func isNil(value any) bool {
	v := reflect.ValueOf(value)
	return !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil()
}
