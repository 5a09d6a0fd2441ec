package golang

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/bindings/golang/goname"
	"github.com/tfsynth/tfsynth/internal/bindings/golang/model"
	"github.com/tfsynth/tfsynth/schema"
)

// Schema is a provider's schema, and what it holds.
type Schema interface {
	schema.Provider
	Names(kind string) []string
}

// Provider is a provider as a project declares it.
type Provider struct{ Name, Source, Version string }

// modulesFolder holds the packages of modules, beside the providers' folders.
const modulesFolder = "modules"

// Folder is where the provider's packages are within the bindings.
func (p Provider) Folder() string {
	if folder := goname.Package(p.Name); folder != modulesFolder {
		return folder
	}
	return modulesFolder + "_"
}

// ModuleFolder is where a module's package is within the bindings.
func ModuleFolder(name string) string { return path.Join(modulesFolder, goname.Package(name)) }

// Header is the first line of the provider's files.
func (p Provider) Header() string { return header(p.Source + " " + p.Version) }

// Package is one generated package.
type Package struct {
	Folder     string
	kind, name string
}

// kinds holds, for each of grammar.Typed, what its packages start with and what their handle is called.
var kinds = map[string]struct{ prefix, handle string }{
	grammar.Resource: {"", "Resource"}, grammar.Data: {"data_", "DataSource"}, grammar.Ephemeral: {"ephemeral_", "Ephemeral"},
}

// Packages lists all that can be generated, by folder.
func (p Provider) Packages(s Schema) map[string]Package {
	packages := map[string]Package{p.Folder(): {Folder: p.Folder()}}
	taken := map[string]bool{}
	for _, k := range grammar.Typed {
		for _, name := range s.Names(k.Name) {
			folder := path.Join(p.Folder(), claim(taken, goname.Package(kinds[k.Name].prefix+name)))
			packages[folder] = Package{Folder: folder, kind: k.Name, name: name}
		}
	}
	return packages
}

// Generate returns the source of one of the provider's packages.
func (p Provider) Generate(s Schema, pkg Package) ([]byte, error) {
	if pkg.kind == "" {
		return p.generateRoot(s)
	}
	api, block, err := describeElement(s, pkg)
	if err != nil {
		return nil, err
	}
	noun := grammar.Of(pkg.kind).Noun
	var secrets []string
	for _, attribute := range api.Args.Members {
		if attribute.Sensitive {
			secrets = append(secrets, attribute.Name)
		}
	}

	f := file{API: api}
	f.start(p.Header(), path.Base(pkg.Folder), "is the "+noun+" "+pkg.name+".", block.Description, block.Deprecated)
	identity := tag("tf", pkg.kind, "type", pkg.name, "provider", p.Name, "source", p.Source, "sensitive", strings.Join(secrets, " "))
	f.element("the "+noun+" "+pkg.name, identity)
	f.fields(api.Args, true)
	f.getters(api.Handle, api.Args)
	f.nestedTypes()
	return f.Bytes(), nil
}

// generateRoot writes the provider block and the provider's functions.
func (p Provider) generateRoot(s Schema) ([]byte, error) {
	api, functions, err := p.describeRoot(s)
	if err != nil {
		return nil, err
	}
	f := file{API: api}
	summary := "configures the provider " + p.Source + ". Each of its resources and data sources has a package below this one."
	f.start(p.Header(), p.Folder(), summary, "", false)
	f.element("a configuration of the provider", tag("tf", "provider", "type", p.Name, "provider", p.Name, "source", p.Source))
	f.fields(api.Args, false) // a provider may take any of its arguments from the environment
	for _, result := range api.Result.Members {
		name := strings.TrimSuffix(result.Name, "_result")
		f.function(claim(f.taken, goname.Exported(name)), "provider::"+p.Name+"::"+name, functions[name], f.refType(result.Value, ""))
	}
	f.nestedTypes()
	return f.Bytes(), nil
}

func (f *file) function(goName, terraformName string, function *schema.Function, result string) {
	var names, declared []string
	declare := func(parameter schema.Parameter, dots string) string {
		goType := "any"
		t := model.Shapes{}.Type("", parameter.Type)
		if inner := t.Innermost(); inner.Kind != schema.Object && f.refType(inner, "") != "tf.Expr" {
			goType = f.refType(t, "")
		}
		name := goname.Parameter(parameter.Name, append(names, "tf", "all")...)
		declared = append(declared, name+" "+dots+goType)
		return name
	}
	for _, parameter := range function.Parameters {
		names = append(names, declare(parameter, ""))
	}
	body := ""
	arguments := strings.Join(append([]string{strconv.Quote(terraformName)}, names...), ", ")
	if function.Variadic != nil {
		rest := declare(*function.Variadic, "...")
		body = "\tall := []any{" + strings.Join(names, ", ") + "}\n"
		body += "\tfor _, argument := range " + rest + " {\n\t\tall = append(all, argument)\n\t}\n"
		arguments = strconv.Quote(terraformName) + ", all..."
	}
	deprecated := ""
	if function.Deprecation != "" {
		deprecated = "Deprecated: " + function.Deprecation
	}
	f.comment("", goName+" calls "+terraformName+". "+cmp.Or(function.Description, function.Summary), deprecated)
	f.printf("func %s(%s) %s {\n%s\treturn tf.Call[%s](%s)\n}\n", goName, strings.Join(declared, ", "), result, body, result, arguments)
}

// Module is a module as a project declares it.
type Module struct {
	Name, Source, Constraint string
	// Revision changes whenever the module's files do.
	Revision string
}

// Header is the first line of the module's file.
func (mod Module) Header() string {
	return header("module " + goname.Package(mod.Name) + " " + mod.Revision)
}

// Generate returns the source of the module's package.
func (mod Module) Generate(s *schema.Module) []byte {
	api := DescribeModule(mod.Name, s)
	f := file{API: api}
	f.start(mod.Header(), goname.Package(mod.Name), "calls the module "+mod.Name+".", "", false)
	f.element("a call of the module", tag("tf", "module", "source", mod.Source, "version", mod.Constraint))
	for _, alias := range s.Providers {
		name := claim(f.of(api.Args).taken, "Provider"+goname.Exported(alias))
		f.comment("\t", name+" is the provider configuration that the module knows as "+alias+". Required.")
		f.printf("\t%s tf.Reference %s\n", name, tag("tf", alias+",provider,required"))
	}
	f.fields(api.Args, true)
	f.getters("Module", api.Result)
	f.nestedTypes()
	return f.Bytes()
}
