package require

import (
	"cmp"
	"errors"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/pipeline/draft"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/pinning"
)

// Context is what a stack's requirements are read against.
type Context struct {
	Engine
	Project *project.Project
	Swaps   []Swap
	Report  func(*diag.Diagnostic)
}

// FromStacks reads each draft.
func FromStacks(drafts []draft.Draft, c Context) ([]*Set, error) {
	sets, errs := make([]*Set, len(drafts)), make([]error, len(drafts))
	for i, d := range drafts {
		sets[i], errs[i] = reader{d, c}.set()
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return sets, checkSwaps(sets, c)
}

type reader struct {
	draft.Draft
	Context
}

func (r reader) set() (s *Set, err error) {
	s = &Set{Stack: r.Name, FromApp: r.Kind != stack.Plain}
	if s.Beside, err = FromFolder(r.User, UserFile, r.Engine); err != nil {
		return nil, err
	}
	var errs []error
	for _, name := range slices.Sorted(slices.Values(r.Required().Keys())) {
		p, err := r.provider(name, s.Beside)
		errs = append(errs, err)
		if p != nil {
			s.Providers = append(s.Providers, *p)
		}
	}
	for name, body := range r.Doc.Get(grammar.Module).Members() {
		c, err := r.call(name, body)
		errs = append(errs, diag.Locate(c.Where, err))
		if c.Computed {
			r.Report(c.Unevaluated().
				WithFix("a local module with such a source is not copied either, so give its path from %s", r.FolderLabel))
		} else {
			s.Calls = append(s.Calls, c)
		}
	}
	slices.SortFunc(s.Calls, func(a, b Call) int { return cmp.Compare(a.Name, b.Name) })
	for _, b := range stack.Backends(r.Doc) {
		s.Backends = append(s.Backends, Backend{Backend: b, Origin: r.originOf(r.Where(nil), grammar.Terraform, grammar.Backend)})
	}
	if r.Selected {
		s.Engine, err = r.engine()
		s.Language = r.language()
	}
	return s, errors.Join(append(errs, err)...)
}

// originOf is the override that set what is at keys, or else the stack itself, at where.
func (r reader) originOf(where string, keys ...string) Origin {
	if at := r.OverriddenAt(keys...); at != "" {
		return Origin{FileOverride, at}
	}
	return Origin{InStack, where}
}

func (r reader) engine() (t Term, err error) {
	version := r.Doc.Get(grammar.Terraform, grammar.RequiredVersion)
	at := r.OverriddenAt(grammar.Terraform, grammar.RequiredVersion)
	t.Origin = r.originOf("the app", grammar.Terraform, grammar.RequiredVersion)
	if at != "" && r.Placement == project.None {
		return t, r.goesNowhere(at)
	}
	t.Constraint, err = parseVersion(pinning.Module, version, cmp.Or(at, r.Where(version)), grammar.RequiredVersion)
	return t, err
}

// language leaves a constraint that does not parse to OpenTofu, which alone knows the block.
func (r reader) language() (terms Terms) {
	for _, block := range r.Compatibilities() {
		c, _ := pinning.Parse(pinning.Module, block.Get(grammar.OpenTofu).Str())
		terms = append(terms, Term{c, r.originOf(r.Where(block), grammar.Language, grammar.CompatibleWith, grammar.OpenTofu)})
	}
	return terms
}

func (r reader) goesNowhere(override string) error {
	return diag.Errorf(override, `overrides a version, but stack %s has "versions": "none", so it would go nowhere`, r.Name).
		WithFix("put the version in your own versions file, and remove the override")
}

// parseVersion checks a version argument, which may be absent.
func parseVersion(dialect pinning.Dialect, n *jsondoc.Node, where, what string) (pinning.Constraint, error) {
	switch {
	case n == nil:
		return pinning.Constraint{}, nil
	case n.Kind != jsondoc.String:
		return pinning.Constraint{}, diag.Errorf(where, "%s must be a string, not %s", what, n.Kind).WithFix("put it in quotes")
	}
	c, err := pinning.Parse(dialect, n.Text)
	if err != nil {
		return c, diag.Errorf(where, "%s: %v", what, err)
	}
	return c, nil
}
