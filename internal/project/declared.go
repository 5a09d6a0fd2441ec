package project

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
	"github.com/tfsynth/tfsynth/pinning"
)

// Provider is an entry of terraformProviders.
type Provider struct {
	Name       string // local name
	Source     string // as spelled, with the namespace filled in
	Typed      string // the source without that
	Address    addr.Provider
	Constraint pinning.Constraint
	Where      string
	Index      int // in the list
	// Short says that the entry has no name, and Namespace is a longer one's.
	Short     bool
	Namespace string
}

// Module is an entry of terraformModules.
type Module struct {
	addr.Module
	Name    string
	Version string // a valid constraint, or ""; its dialect depends on the engine
	Where   string
	// Typed is the source as it stands there. Short says that the entry has no name, and Namespace is a longer one's.
	Typed, Namespace string
	Short            bool
}

// longForm is an entry as an object spells it, with no space around its source.
type longForm struct{ name, source, version, namespace string }

// ParseProvider reads the short form SOURCE[@CONSTRAINT].
func ParseProvider(entry string) (Provider, error) {
	source, version, found := strings.Cut(entry, "@")
	if i := strings.IndexAny(entry, "~<>=!"); !found && i > 0 {
		// A missing "@" is common in real files, and can mean only one thing.
		source = entry[:i]
		version = entry[i:]
	}
	return longForm{source: strings.TrimSpace(source), version: version}.provider()
}

func (e longForm) provider() (Provider, error) {
	source := cmp.Or(e.source, e.name)
	if e.namespace != "" && !strings.Contains(source, "/") {
		source = e.namespace + "/" + source
	}
	address, err := addr.ParseProvider(source)
	if err != nil {
		return Provider{}, err
	}
	p := Provider{
		Name:      cmp.Or(e.name, address.Type),
		Source:    source,
		Typed:     source,
		Address:   address,
		Short:     e.name == "",
		Namespace: e.namespace,
	}
	if !strings.Contains(source, "/") {
		p.Source = "hashicorp/" + source
	}
	if version := anyAsEmpty(e.version); version != "" {
		p.Constraint, err = pinning.Parse(pinning.Provider, version)
	}
	return p, err
}

// ParseModule reads the short form SOURCE[@CONSTRAINT].
func ParseModule(entry string) (Module, error) {
	if i := strings.LastIndex(entry, "@"); i >= 0 {
		// Only a registry address has a version: git and local sources may hold an "@" of their own.
		if m, err := addr.ParseModule(strings.TrimSpace(entry[:i])); err == nil && m.IsRegistry() {
			return longForm{source: strings.TrimSpace(entry[:i]), version: entry[i+1:]}.module()
		}
	}
	return longForm{source: strings.TrimSpace(entry)}.module()
}

func (e longForm) module() (Module, error) {
	parsed, err := addr.ParseModule(e.source)
	if err != nil {
		return Module{}, err
	}
	m := Module{
		Module:    parsed,
		Name:      cmp.Or(e.name, defaultModuleName(parsed)),
		Version:   anyAsEmpty(e.version),
		Typed:     e.source,
		Namespace: e.namespace,
		Short:     e.name == "",
	}
	first, _, _ := strings.Cut(m.Source, "/")
	switch {
	case !m.IsRegistry() && !addr.IsLocal(m.Source) && !strings.ContainsAny(first, ".:") && !path.IsAbs(m.Source):
		const forms = "NAMESPACE/NAME/SYSTEM@CONSTRAINT, a path that starts with ./, or a git address"
		return m, fmt.Errorf("%q is not a module source: write %s", secret.InURLs(m.Source), forms)
	case m.Pin != "" && m.Version != "":
		return m, fmt.Errorf("%s has both ?version= and a version: keep one", m.Name)
	case m.Pin != "":
		m.Version = m.Pin
		_, err = pinning.ParseVersion(m.Pin)
	case !m.IsRegistry():
		m.Version = "" // CDKTF ignores it too
	case m.Version != "":
		_, err = pinning.Parse(pinning.Module, m.Version)
	}
	return m, err
}

func defaultModuleName(m addr.Module) string {
	if m.IsRegistry() && m.Subdir == "" {
		return strings.Split(m.Package, "/")[1]
	}
	location, _, _ := strings.Cut(strings.ReplaceAll(m.Source, `\`, "/"), "?")
	return strings.TrimSuffix(path.Base(location), ".git")
}

func anyAsEmpty(version string) string {
	version = strings.TrimSpace(version)
	if version != "*" {
		return version
	}
	return ""
}

// declarations reads a list whose entries are a short string or an object.
func declarations[T any](
	r *reader, list *jsondoc.Node, short func(string) (T, error), long func(longForm) (T, error), add func(T, string, int),
) {
	for i, n := range list.List() {
		var entry T
		var err error
		switch n.Kind {
		case jsondoc.String:
			entry, err = short(n.Text)
		case jsondoc.Object:
			r.knownKeys("this entry", n, "name", "source", "version", "namespace", "fqn")
			text := func(key string) string { return r.text(key, n.Get(key)) }
			entry, err = long(longForm{name: text("name"), source: text("source"), version: text("version"), namespace: text("namespace")})
		default:
			err = fmt.Errorf(`an entry must be a string or {"name", "source", "version"}, not %s`, n.Kind)
		}
		if err != nil {
			r.fail(n, "%v", err)
		} else {
			add(entry, r.at(n), i)
		}
	}
}

func (r *reader) providers(list *jsondoc.Node) (providers []Provider) {
	declarations(r, list, ParseProvider, longForm.provider, func(p Provider, where string, index int) {
		p.Where = where
		p.Index = index
		i := slices.IndexFunc(providers, func(other Provider) bool { return other.Name == p.Name })
		if i < 0 {
			providers = append(providers, p)
		} else if first := providers[i]; first.Address != p.Address || first.Constraint.String() != p.Constraint.String() {
			r.report(diag.Errorf(where, "provider %q is already declared at %s", p.Name, first.Where).
				WithFix(`keep one, or tell them apart with {"name": ..., "source": ...}`))
		}
	})
	return providers
}

func (r *reader) modules(list *jsondoc.Node) (modules []Module) {
	declarations(r, list, ParseModule, longForm.module, func(m Module, where string, _ int) {
		m.Where = where
		modules = append(modules, m)
	})
	return modules
}

// ProviderNamed returns the declaration with a local name, or nil.
func (p *Project) ProviderNamed(name string) *Provider {
	for i := range p.Providers {
		if p.Providers[i].Name == name {
			return &p.Providers[i]
		}
	}
	return nil
}

// ProviderFor returns the declaration that governs a stack's provider, or nil.
// Of several with its address, the one that allows the bindings' version wins, then the one with its name.
func (p *Project) ProviderFor(name string, address addr.Provider, bindings pinning.Version) *Provider {
	var best *Provider
	bestScore := -1
	for i, declared := range p.Providers {
		score := 0
		if declared.Constraint.Allows(bindings) {
			score += 2
		}
		if declared.Name == name {
			score++
		}
		if declared.Address.Short() == address.Short() && score > bestScore {
			best = &p.Providers[i]
			bestScore = score
		}
	}
	return best
}

// ModuleFor returns the declaration that governs a call, or nil. One module may be declared twice, at two ranges:
// the one that fits the call's own constraint wins, then the one with that very constraint, its name, its folder.
func (p *Project) ModuleFor(name string, source addr.Module, own pinning.Constraint, dialect pinning.Dialect) *Module {
	var best *Module
	bestScore := -1
	for i, m := range p.Modules {
		if m.Address() != source.Address() {
			continue
		}
		declared := m.Constraint(dialect)
		score := 0
		for _, fits := range []bool{declared.And(own).Satisfiable(), m.Version == own.String(), m.Name == name, m.Subdir == source.Subdir} {
			score *= 2
			if fits {
				score++
			}
		}
		if score > bestScore {
			best = &p.Modules[i]
			bestScore = score
		}
	}
	return best
}

// Constraint is the declared one as an engine reads it.
func (m Module) Constraint(dialect pinning.Dialect) pinning.Constraint {
	c, _ := pinning.Parse(dialect, m.Version) // checked on loading; none gives the zero value
	return c
}

// LocalModuleDirs returns the folders of the declared modules that are local.
func (p *Project) LocalModuleDirs() (dirs []string) {
	for _, m := range p.Modules {
		if addr.IsLocal(m.Source) {
			dirs = append(dirs, p.Path(m.Source))
		}
	}
	return dirs
}
