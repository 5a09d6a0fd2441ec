package tf

import "slices"

// Body holds arguments by their Terraform names, for when there are no bindings. A nested block is
// a Body, or a slice of them. Here "" is the empty string, nil is null, and an unset value is left out.
type Body map[string]any

// Resource is a managed resource of any type, for [New], [ForEach] and [Count].
type Resource struct {
	Type string
	Args Body
}

// Data is a data source of any type.
type Data struct {
	Type string
	Args Body
}

// Ephemeral is an ephemeral resource of any type.
type Ephemeral struct {
	Type string
	Args Body
}

// Module is a call of any module. A local Source is relative to cdktf.json, and Version may be a constraint.
type Module struct {
	Source, Version string
	Args            Body
}

// Provider configures any provider by its local name. Source may be left to terraformProviders.
type Provider struct {
	Name, Source string
	Args         Body
}

func (Resource) handle() (e Element)  { return }
func (Data) handle() (e Element)      { return }
func (Ephemeral) handle() (e Element) { return }
func (Module) handle() (e Element)    { return }
func (Provider) handle() (e Element)  { return }

func (a Resource) element(any) *element  { return untyped(kindResource, a.Type, a.Args) }
func (a Data) element(any) *element      { return untyped(kindData, a.Type, a.Args) }
func (a Ephemeral) element(any) *element { return untyped(kindEphemeral, a.Type, a.Args) }

func (a Module) element(any) *element {
	el := untyped(kindModule, "", a.Args)
	el.source = a.Source
	el.body = moduleBody(el.body, a.Source, a.Version)
	return el
}

func (a Provider) element(any) *element {
	el := untyped(kindProvider, a.Name, a.Args)
	el.provider = a.Name
	el.source = a.Source
	return el
}

// metaArguments have their own functions, which know how Terraform wants them written.
var metaArguments = map[string]string{"count": "tf.Count", "for_each": "tf.ForEach", "alias": "tf.Alias"}

func untyped(kind, typ string, args Body) *element {
	body := encode(args)
	if body.kind != exprObject || body.has(exprSpread) {
		body = object([]string{"arguments"}, invalid("they must be written out one by one"))
	}
	for key, instead := range metaArguments {
		if slices.Contains(body.keys, key) && (key == "alias") == (kind == kindProvider) {
			body = body.with(invalid("use "+instead+" for this"), key)
		}
	}
	return &element{kind: kind, typ: typ, body: body}
}

func moduleBody(body *expr, source, version string) *expr {
	body = body.with(need(source), "source")
	if version != "" {
		body = body.with(fromString(version), "version")
	}
	return body
}
