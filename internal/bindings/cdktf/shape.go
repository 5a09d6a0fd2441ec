package cdktf

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Kind is that of a value. It is one letter, which a runtime reads too.
type Kind byte

// The kinds.
const (
	String  Kind = 's'
	Number  Kind = 'n'
	Bool    Kind = 'b'
	Any     Kind = 'a'
	Untyped Kind = 'x' // left as the user writes it
	List    Kind = 'l'
	Set     Kind = 't'
	Map     Kind = 'm'
	Struct  Kind = '#'
)

// Value is a type. One that the provider leaves open is a map of Any.
type Value struct {
	Kind    Kind
	Element *Value
	Object  *Object
	// Blocks says that a list or a set is one of nested blocks, which can be dynamic.
	Blocks bool
}

// Innermost returns the object that a value holds in the end, or nil.
func (v *Value) Innermost() *Object {
	for v.Element != nil {
		v = v.Element
	}
	return v.Object
}

// IsPrimitive reports whether a value is a string, a number or a boolean.
func (v *Value) IsPrimitive() bool { return v.Kind == String || v.Kind == Number || v.Kind == Bool }

// HidesToken reports whether a reference to such a value has its type: it is a string or a number, or a list of those.
func (v *Value) HidesToken() bool {
	if v.IsList() {
		v = v.Element
	}
	return v.Kind == String || v.Kind == Number
}

// IsList also holds for a set, which apps give as a list.
func (v *Value) IsList() bool { return v.Kind == List || v.Kind == Set }

// Object is a nested block, or an attribute's object type.
type Object struct {
	Name    string
	Members []*Member
	// Within lists the collections that hold it, from the inside out.
	Within []Kind
	// Sole says that it is the one item of a list of blocks, and is written as itself.
	Sole bool
	// TakesNoToken says that its type admits no reference in its place.
	TakesNoToken bool

	dropped bool
}

// Member is an attribute or a nested block. Key is its name in Terraform.
type Member struct {
	Key, Name, Description       string
	Value                        *Value
	Optional, Required, Computed bool
	Deprecated, WriteOnly        bool
	// AlwaysWritten says that it is null when it is not set, since the engines want every member of an object type.
	AlwaysWritten bool
}

// Settable reports whether an app can give the member a value.
func (m *Member) Settable() bool { return m.Optional || m.Required }

// untypedPaths are too large to have types, so CDKTF's users write them with Terraform's own keys.
var untypedPaths = []string{
	"aws.quicksight_template.definition",
	"aws.quicksight_dashboard.definition",
	"aws.quicksight_analysis.definition",
	"aws.data_aws_quicksight_analysis.definition",
	"aws.wafv2_web_acl.wafv2_web_acl_rule.statement",
	"aws.wafv2_rule_group.wafv2_rule_group_rule.statement",
	"oci.data_oci_objectstorage_private_endpoint.fqdns",
	"oci.data_oci_objectstorage_private_endpoint_summaries.private_endpoint_summaries.fqdns",
}

// place is where something stands in a resource: the words of its type's name, and its entry in untypedPaths.
type place struct{ words, path string }

// attribute is the place of one that stands here.
func (at place) attribute(key string) place {
	return place{at.words + "_" + snake(key), at.path + "." + key}
}

// fields is an object of the engine's JSON, read in one pass: each Get would go through all the blocks in it again.
type fields = map[string]gjson.Result

// reader reads one piece of the engine's JSON. It does not use package schema, which does not tell nested attributes from object types.
type reader struct {
	// objects are in the order in which they get their names.
	objects []*Object
}

func (r *reader) block(block fields, at place, inherited []string) (members []*Member) {
	for key, attribute := range block["attributes"].ForEach {
		members = append(members, r.attribute(key.Str, attribute, at, inherited))
	}
	for key, nested := range block["block_types"].ForEach {
		members = append(members, r.nestedBlock(key.Str, nested.Map(), at, inherited))
	}
	return members
}

func (r *reader) attribute(key string, attribute gjson.Result, at place, inherited []string) *Member {
	m := &Member{Key: key, Name: memberName(key, inherited)}
	var plain, nested gjson.Result
	for field, content := range attribute.ForEach { // there are too many for a map each
		switch field.Str {
		case "type":
			plain = content
		case "nested_type":
			nested = content
		case "description":
			m.Description = content.Str
		case "optional":
			m.Optional = content.Bool()
		case "required":
			m.Required = content.Bool()
		case "computed":
			m.Computed = content.Bool()
		case "deprecated":
			m.Deprecated = content.Bool()
		case "write_only":
			m.WriteOnly = content.Bool()
		}
	}
	switch at = at.attribute(key); {
	case slices.Contains(untypedPaths, at.path):
		m.Value = &Value{Kind: Untyped}
	case nested.Exists():
		m.Value = r.nestedType(nested, at, m)
	default:
		m.Value = r.plainType(plain, at, m, nil)
	}
	return m
}

var (
	primitives  = map[string]Kind{"string": String, "number": Number, "bool": Bool}
	collections = map[string]Kind{"list": List, "set": Set, "map": Map}
)

// plainType reads "string" or ["list", ...]. The members of an object type are as optional as the attribute that has it.
func (r *reader) plainType(t gjson.Result, at place, owner *Member, within []Kind) *Value {
	if simple, ok := primitives[t.Str]; ok {
		return &Value{Kind: simple}
	}
	outer := t.Get("0").Str
	inner := t.Get("1")
	if collection, ok := collections[outer]; ok {
		return &Value{Kind: collection, Element: r.plainType(inner, at, owner, append([]Kind{collection}, within...))}
	}
	if outer != "object" {
		return &Value{Kind: Map, Element: &Value{Kind: Any}}
	}
	var members []*Member
	for key, memberType := range inner.ForEach {
		m := &Member{
			Key: key.Str, Name: memberName(key.Str, ofObjects), AlwaysWritten: true,
			Optional: owner.Optional, Required: owner.Required, Computed: owner.Computed,
		}
		m.Value = r.plainType(memberType, at.attribute(m.Key), m, nil)
		members = append(members, m)
	}
	return r.object(at, members, within, owner.Computed && !owner.Optional)
}

func (r *reader) nestedType(t gjson.Result, at place, owner *Member) *Value {
	var members []*Member
	for key, attribute := range t.Get("attributes").ForEach {
		m := r.attribute(key.Str, attribute, at, ofObjects)
		m.Computed = m.Computed || owner.Computed
		members = append(members, m)
	}
	takesNoToken := owner.Computed && !owner.Optional
	if collection, ok := collections[t.Get("nesting_mode").Str]; ok {
		return &Value{Kind: collection, Element: r.object(at, members, []Kind{collection}, takesNoToken)}
	}
	return r.object(at, members, nil, takesNoToken)
}

func (r *reader) object(at place, members []*Member, within []Kind, takesNoToken bool) *Value {
	o := &Object{Name: pascal(at.words), Members: distinct(members), Within: within, TakesNoToken: takesNoToken}
	if strings.HasSuffix(strings.ToLower(o.Name), "list") {
		o.Name += "Struct"
	}
	r.objects = append(r.objects, o)
	return &Value{Kind: Struct, Object: o}
}

func (r *reader) nestedBlock(key string, nested fields, at place, inherited []string) *Member {
	m := &Member{Key: key, Name: memberName(key, inherited), Optional: true, Value: &Value{Kind: Untyped}}
	if slices.Contains(untypedPaths, at.path+"."+key) {
		return m
	}
	body := nested["block"].Map()
	least := nested["min_items"].Int()
	m.Description = body["description"].Str
	m.Deprecated = body["deprecated"].Bool()
	words := at.words + "_" + snake(key)
	at = place{words, at.path + "." + words}
	members := r.block(body, at, ofObjects)

	collection, isCollection := collections[nested["nesting_mode"].Str]
	m.Optional = least < 1 && collection != Map
	m.Required = least > 0
	switch {
	case !isCollection:
		m.Value = r.object(at, members, nil, false)
		m.Optional, m.Required = followMembers(m.Value.Object.Members)
	case nested["max_items"].Int() == 1 && collection != Map:
		m.Value = r.object(at, members, nil, true)
		m.Value.Object.Sole = true
	default:
		m.Value = &Value{
			Kind:    collection,
			Element: r.object(at, members, []Kind{collection}, false),
			Blocks:  collection != Map,
		}
	}
	return m
}

// followMembers says whether a single block is optional or required, which the schema does not.
func followMembers(members []*Member) (optional, required bool) {
	optional, required = true, true
	for _, m := range members {
		optional = optional && m.Optional
		required = required && m.Required
	}
	return optional || !required && slices.ContainsFunc(members, (*Member).Settable), required
}

// distinct keeps the last of the members that have one name.
func distinct(members []*Member) []*Member {
	last := make(map[string]*Member, len(members))
	for _, m := range members {
		last[m.Name] = m
	}
	return slices.DeleteFunc(members, func(m *Member) bool { return last[m.Name] != m })
}
