// Package cdktf is what `cdktf get` makes of a provider or a module, in no language's syntax: the classes, their members and types,
// and the names and folders of them all. Names are spelt as jsii has them, from which each language derives its own.
package cdktf

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/sys/parallel"
)

// Schema is a release's, as the engine printed it.
type Schema interface {
	// Names lists what there is of a kind, in sorted order.
	Names(kind string) []string
	Raw(kind, name string) ([]byte, error)
}

// Provider is one as a project declares it.
type Provider struct {
	// Name is the local name, and Type the last part of the address.
	Name, Type string
	// HasNewerBlocks says that the app's library knows ephemeral resources and providers' functions.
	HasNewerBlocks bool
}

// ProviderFolder is where the files of a provider with some local name go, in the bindings folder.
func ProviderFolder(name string) string { return "providers/" + name }

// Namespace is what a provider's index exports one of its folders as.
func Namespace(folder string) string { return asIdentifier(camel(folder)) }

// Class is a resource, a data source, an ephemeral resource or the provider itself.
type Class struct {
	// Kind is one of package grammar's.
	Kind, TypeName string
	// Folder is within the provider's, and Config names the type of the constructor's arguments.
	Folder, Name, Config string
	Description          string
	Deprecated           bool
	Members              []*Member
	Objects              []*Object

	words string // of its name
}

// Classes returns all that a release has.
func (p Provider) Classes(ctx context.Context, schema Schema) ([]*Class, error) {
	classes := p.list(schema)
	if err := parallel.Each(ctx, classes, func(c *Class) error { return p.read(c, schema) }); err != nil {
		return nil, err
	}
	name(classes)
	return classes, nil
}

// list has them in the order in which they get their names.
func (p Provider) list(schema Schema) (classes []*Class) {
	kinds := []string{grammar.Resource, grammar.Data}
	if p.HasNewerBlocks {
		kinds = append(kinds, grammar.Ephemeral)
	}
	folders := map[string]bool{"provider": true, FunctionsFolder: p.HasNewerBlocks}
	spellings := map[string]string{}
	for _, kind := range kinds {
		for _, typeName := range schema.Names(kind) {
			words := kind + "_" + typeName
			if kind == grammar.Resource {
				words = strings.TrimPrefix(typeName, p.Type+"_")
			}
			if slices.Contains(reservedTypes, strings.ToLower(words)) {
				words += "_resource"
			}
			// cdktn also keeps apart names that differ only in case.
			if other := spellings[strings.ToLower(pascal(words))]; p.HasNewerBlocks && other != "" && other != pascal(words) {
				words += "A"
			}
			spellings[strings.ToLower(pascal(words))] = pascal(words)
			folder := folderName(words)
			for folder == "index" || folder == "lazy-index" || folders[folder] {
				folder += "-resource"
			}
			folders[folder] = true
			classes = append(classes, &Class{Kind: kind, TypeName: typeName, words: words, Folder: folder})
		}
	}
	return append(classes, &Class{Kind: grammar.Provider, words: p.Name + "_provider", Folder: "provider"})
}

func folderName(words string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return c
		}
		return '-'
	}, snake(words))
}

func (p Provider) read(c *Class, schema Schema) error {
	raw, err := schema.Raw(c.Kind, c.TypeName)
	if err != nil {
		return err
	}
	block := gjson.GetBytes(raw, "block").Map()
	r := &reader{}
	at := place{snake(c.words), p.Name + "." + c.words}
	if c.Kind == grammar.Provider {
		at.path = c.words
		alias := &Member{Key: "alias", Name: "alias", Description: "Alias name", Optional: true, Value: &Value{Kind: String}}
		c.Members = append(r.block(block, at, ofElements), alias)
	} else {
		c.Members = r.block(block, at, ofResources)
	}
	c.Description = block["description"].Str
	c.Deprecated = block["deprecated"].Bool()
	c.Objects = r.objects
	fold(c.Members)
	c.Members = distinct(c.Members)
	return nil
}

// name gives every class and object its name. One that is taken anywhere in the provider gains an A.
func name(classes []*Class) {
	taken := map[string]bool{}
	for _, c := range classes {
		inFile := map[string]bool{"Array": true, "Object": true}
		claim := func(name string, helpers ...string) string {
			if taken[name] {
				name += "A"
			}
			taken[name] = true
			for inFile[name] || slices.ContainsFunc(helpers, func(suffix string) bool { return inFile[name+suffix] }) {
				name += "A"
			}
			inFile[name] = true
			for _, suffix := range helpers {
				inFile[name+suffix] = true
			}
			return name
		}
		c.Name = claim(pascal(c.words))
		c.Config = claim(c.Name + "Config")
		for _, o := range c.Objects {
			var helpers []string
			for _, v := range o.Classes() {
				helpers = append(helpers, strings.TrimPrefix(v.ReferenceClass(), o.Name))
			}
			o.Name = claim(o.Name, helpers...)
		}
		c.Objects = slices.DeleteFunc(c.Objects, func(o *Object) bool { return o.dropped })
	}
}
