package require

import (
	"cmp"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/pinning"
)

func (r reader) call(name string, body *jsondoc.Node) (c Call, err error) {
	c = Call{Name: name, Where: cmp.Or(r.OverriddenAt(grammar.Module, name), r.PositionOf(grammar.Module, name))}
	source := body.Get("source").Str()
	version := body.Get("version")
	if source == "" {
		return c, diag.Errorf("", "module %s has no source", name)
	}
	c.Computed = strings.Contains(source+version.Str(), "${")
	if c.Computed {
		return c, nil
	}
	if c.Source, err = addr.ParseModule(source); err != nil {
		return c, err
	}
	if version, err = versionOf(c, version); err != nil {
		return c, err
	}
	own, err := parseVersion(r.ModuleDialect(), version, c.Where, "the version of module "+name)
	if err != nil {
		return c, err
	}
	c.Version = version.Str()
	c.Declaration = r.Project.ModuleFor(name, c.Source, own, r.ModuleDialect())
	if c.Declaration != nil {
		c.Declared = Declared(c.Declaration.Constraint(r.ModuleDialect()), c.Declaration.Where)
	}
	for _, s := range r.Swaps {
		if s.matches(c) {
			c.Swap = &s // the last one wins
		}
	}
	inFile := r.OverriddenAt(grammar.Module, name, "version")
	c.Redirected = inFile != "" || r.OverriddenAt(grammar.Module, name, "source") != ""
	switch inCode := r.Side.VersionOverrides[protocol.ModuleKey+name]; {
	case inFile != "":
		c.Forced = &Forced{Term{own, Origin{FileOverride, inFile}}, c.Version}
	case inCode != "":
		c.Forced = &Forced{Term{own, Origin{CodeOverride, inCode}}, c.Version}
	default:
		c.Declared = append(c.Declared, Term{own, Origin{InStack, "module " + name + ", " + c.Where}})
	}
	return c, nil
}

// versionOf returns a call's version, which a tfr:// source may hold instead of the argument.
func versionOf(c Call, argument *jsondoc.Node) (*jsondoc.Node, error) {
	switch {
	case !c.Source.IsRegistry() && argument != nil:
		return nil, diag.Errorf("", "module %s has a version, but only a registry source takes one", c.Name).
			WithFix("remove it; a git source takes ?ref=")
	case c.Source.Pin == "":
		return argument, nil
	case argument != nil:
		return nil, diag.Errorf("", "module %s has both ?version= in its source and a version", c.Name).WithFix("keep one")
	}
	if _, err := pinning.ParseVersion(c.Source.Pin); err != nil {
		return nil, diag.Errorf("", "module %s: ?version= takes one exact version, not %q", c.Name, c.Source.Pin).
			WithFix("put a constraint in version instead")
	}
	return jsondoc.NewString(c.Source.Pin), nil
}
