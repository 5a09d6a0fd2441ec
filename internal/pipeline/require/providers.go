package require

import (
	"cmp"
	"errors"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/pinning"
)

// provider works out what each version means that a stack mentions for a provider. It is nil for the built-in one.
func (r reader) provider(name string, user *Set) (*Provider, error) {
	entry := r.Required().Get(name)
	address, err := addr.ParseProvider(entry.Get("source").Str())
	if err == nil {
		err = addr.CheckLocalName(name)
	}
	if err != nil {
		return nil, diag.Locate(cmp.Or(r.OverriddenAt(grammar.Terraform, grammar.RequiredProviders, name), r.Where(entry)), err)
	}
	if address == addr.BuiltIn {
		return nil, nil
	}
	p := &Provider{Name: name, Address: address.On(r.Host())}

	fromApp, appErr := r.versionFromApp(name)
	fromFile, err := r.versionFromOverrideFile(name)
	if err != nil {
		return nil, err
	}
	if fromFile == nil && appErr != nil { // an override may be there to replace just that
		return nil, appErr
	}
	ranges, err := r.ranges(name)
	if err != nil {
		return nil, err
	}
	switch fromApp.Origin.Kind {
	case CodeOverride:
		p.Forced = &fromApp
	case InStack:
		ranges = slices.Insert(ranges, 0, fromApp.Term)
	}
	p.Forced = cmp.Or(fromFile, p.Forced)

	// A Terraform file of the user's has its way, as it will with the engine.
	if theirs, ok := user.Named(name); ok && !theirs.Implied {
		term := Term{theirs.Declared.Constraint(), theirs.Declared[0].Origin}
		if p.Forced != nil && r.Selected {
			r.Report(diag.Warningf(term.Origin.Where, "this entry decides the version of %s, so %s has no effect", name, p.Forced.Origin))
		}
		p.Address = theirs.Address
		p.Forced = &Forced{term, term.Constraint.String()}
	}
	holds := r.holds(name)
	if len(holds) > 0 {
		p.Bindings = holds[0]
	}
	p.Declaration = r.Project.ProviderFor(name, p.Address, p.Bindings.Constraint.And(fromApp.Constraint).Exact())
	if p.Declaration != nil {
		p.Declared = Declared(p.Declaration.Constraint, p.Declaration.Where)
	}
	p.Declared = append(p.Declared, ranges...)
	p.Narrowed = r.narrowed(name)
	return p, p.checkBindings(holds)
}

// holds returns the versions of the bindings that do not follow the lock, unless an override has changed the provider's source.
func (r reader) holds(name string) (terms Terms) {
	for _, hold := range r.FromApp.Held[name] {
		exactly, err := pinning.Parse(pinning.Provider, hold.Version.String())
		if err == nil && r.keepsSource(name) {
			terms = append(terms, Term{exactly, Origin{Bindings, hold.By}})
		}
	}
	return terms
}

func (r reader) keepsSource(name string) bool {
	return r.FromApp.Required().Get(name, "source").Str() == r.Required().Get(name, "source").Str()
}

// HeldError says that bindings which do not follow the lock rule out what else is asked of their provider.
type HeldError struct{ *diag.Diagnostic }

func (e HeldError) Unwrap() error { return e.Diagnostic }

// WayOut says how to move a provider that bindings hold.
const WayOut = "leave a prebuilt package with `tfsynth get --replace-prebuilt`; upgrade shared bindings in the project that makes them; " +
	"take over those of `cdktf get` with `tfsynth get`; compile an old build again"

func (p *Provider) checkBindings(holds Terms) error {
	declared := p.Declared.Constraint()
	bound := p.Bindings.Constraint.Exact()
	switch {
	case p.Forced != nil || bound.IsZero():
		return nil
	case !holds.Constraint().Satisfiable():
		return HeldError{diag.Errorf("", "one stack uses bindings for different versions of provider %s", p.Name).
			WithDetail(holds.String()).WithFix("bring them to one version: %s", WayOut)}
	case !declared.IsZero() && !declared.Allows(bound):
		return HeldError{diag.Errorf("", "the bindings of provider %s are for %s, which the declared constraint refuses", p.Name, bound).
			WithDetail(slices.Concat(p.Declared, holds).String()).
			WithFix("choose a constraint that allows %s, or move the bindings: %s", bound, WayOut)}
	}
	return nil
}

func providerVersion(name string, n *jsondoc.Node, where string) (pinning.Constraint, error) {
	return parseVersion(pinning.Provider, n, where, "the version of provider "+name)
}

// versionFromApp returns the version in the app's own entry. Its origin has no kind if there is none.
func (r reader) versionFromApp(name string) (f Forced, err error) {
	entry := r.FromApp.Required().Get(name)
	version := entry.Get("version")
	if version.Str() == "*" || !r.keepsSource(name) {
		version = nil
	}
	inCode := r.Side.VersionOverrides[protocol.ProviderKey+name]
	f.Text = version.Str()
	f.Constraint, err = providerVersion(name, version, cmp.Or(inCode, r.Where(version)))
	switch {
	case inCode != "":
		f.Origin = Origin{CodeOverride, inCode}
	case version != nil:
		f.Origin = Origin{InStack, r.Where(version)}
	}
	return f, err
}

// versionFromOverrideFile is nil if that file leaves the version alone.
func (r reader) versionFromOverrideFile(name string) (*Forced, error) {
	at := r.OverriddenAt(grammar.Terraform, grammar.RequiredProviders, name, "version")
	if at == "" {
		return nil, nil
	}
	if r.Placement == project.None {
		return nil, r.goesNowhere(at)
	}
	version := r.Required().Get(name, "version")
	c, err := providerVersion(name, version, at)
	return &Forced{Term{c, Origin{FileOverride, at}}, version.Str()}, err
}

// narrowed returns the versions in provider blocks that the app did not write.
func (r reader) narrowed(name string) (terms Terms) {
	for _, block := range r.Doc.Get(grammar.Provider, name).List() {
		version := block.Get("version")
		same := func(own *jsondoc.Node) bool { return own.Get("version").Str() == version.Str() }
		if version != nil && !slices.ContainsFunc(r.FromApp.Doc.Get(grammar.Provider, name).List(), same) {
			c, _ := providerVersion(name, version, "") // ranges reports a bad one
			terms = append(terms, Term{c, Origin{FileOverride, r.OverriddenAt(grammar.Provider, name)}})
		}
	}
	return terms
}

// ranges returns what constructs ask for, and the versions in provider blocks, which the engines deprecate but obey.
func (r reader) ranges(name string) (Terms, error) {
	var terms Terms
	var errs []error
	add := func(version *jsondoc.Node, where string) {
		c, err := providerVersion(name, version, where)
		terms = append(terms, Term{c, Origin{InStack, where}})
		errs = append(errs, err)
	}
	for _, block := range r.Doc.Get(grammar.Provider, name).List() {
		add(block.Get("version"), r.Where(block))
	}
	for _, requirement := range r.Side.Requirements {
		if requirement.Provider == name && requirement.Constraint != "" {
			add(jsondoc.NewString(requirement.Constraint), requirement.At)
		}
	}
	return terms, errors.Join(errs...)
}
