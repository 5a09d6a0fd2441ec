// Package pin decides which versions a stack's files say. Deciding is pure, and Apply edits a document to match.
// The policies themselves are in package pinning.
package pin

import (
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/pinning"
)

// Settings are what the user has chosen for one stack.
type Settings struct {
	project.Settings
	// Policy, if set, outranks the project's for every provider.
	Policy     pinning.Policy
	Placement  project.Placement
	ModuleMode bool
	Where      string // the stack's position
}

// Pin is the versions of one provider or registry module.
type Pin struct {
	Name, Source string
	Provider     addr.Provider // zero for a module
	Declared     pinning.Constraint
	Resolved     pinning.Version
	// Written is empty when no version is written.
	Written string
	// Rule says what decided Written, and FollowsDeclaration that this is the declared constraint itself.
	Rule               string
	FollowsDeclaration bool
	// Terms are all that bore on Resolved.
	Terms require.Terms
}

// Decision is every version of a stack.
type Decision struct {
	Providers, Modules []Pin
	// Indirect are the providers that are only locked, since the stack has no entry for them.
	Indirect []Pin
	// Engine replaces required_version, unless it is nil.
	Engine *string
	// Language replaces the OpenTofu constraint of some language blocks, by their position.
	Language map[int]string
	// Narrowed names the providers for which less is written than the declared range admits.
	Narrowed []string
	Notes    []*diag.Diagnostic
}

// Decide takes what a stack asks for, and what that has resolved to.
func Decide(set *require.Set, answers resolve.Answers, settings Settings) Decision {
	d := decider{Settings: settings, stack: set.Stack}
	for _, answer := range answers.Providers {
		d.indirect(answer, len(set.EntriesOf(answer.Provider)) > 0)
	}
	for _, p := range set.Providers {
		d.Providers = append(d.Providers, d.provider(p, answers.Provider(p.Address)))
	}
	for _, c := range set.Calls {
		if c.Source.IsRegistry() {
			d.Modules = append(d.Modules, d.module(c, answers.Pinned(c.Name)))
		}
	}
	if lifted, changed := d.withoutCeiling("required_version", set.Engine); changed {
		d.Engine = &lifted
	}
	d.Language = map[int]string{}
	for i, t := range set.Language {
		if lifted, changed := d.withoutCeiling("OpenTofu", t); changed {
			d.Language[i] = lifted
		}
	}
	return d.Decision
}

type decider struct {
	Decision
	Settings
	stack string
}

func (d *decider) note(note *diag.Diagnostic) { d.Notes = append(d.Notes, note) }

func (d *decider) indirect(answer resolve.Answer, hasEntry bool) {
	for _, t := range answer.Indirect {
		if d.ModuleMode && t.Constraint.HasCeiling() {
			const message = "%q limits provider %s for every caller of stack %s"
			d.note(diag.Warningf(t.Origin.Where, message, t.Constraint, answer.Provider.Short(), d.stack))
		}
	}
	if hasEntry {
		return
	}
	name := answer.Provider.Type
	if len(answer.Names) > 0 {
		name = answer.Names[0]
	}
	d.Indirect = append(d.Indirect, Pin{
		Name:     name,
		Source:   answer.Provider.Short().String(),
		Provider: answer.Provider,
		Declared: answer.Terms.From(require.ProjectFile).Constraint(),
		Resolved: answer.Chosen.Version,
		Rule:     "only locked: a child module or a hand-written file uses it",
		Terms:    answer.Terms,
	})
}

func (d *decider) provider(p require.Provider, answer resolve.Answer) Pin {
	rule := d.ProviderRule(p.Names()...)
	what := "provider " + p.Name
	if d.Policy != "" {
		rule = project.Rule{Policy: d.Policy, Key: "--pinning"}
	}
	pin := Pin{
		Name:     p.Name,
		Source:   p.Address.Short().String(),
		Provider: p.Address,
		Declared: p.Declared.Constraint(),
		Resolved: answer.Chosen.Version,
		Terms:    slices.Concat(answer.Terms, answer.Outranked),
	}
	switch {
	case d.Placement == project.None:
		pin.Rule = "not written (versions: none)"
	case p.Forced != nil && p.Forced.Origin.Kind != require.UserFile:
		pin.Written = p.Forced.Text
		pin.Rule = p.Forced.Origin.String()
		if lifted, changed := d.withoutCeiling(what, p.Forced.Term); changed {
			pin.Written = lifted
		}
	case pin.Resolved.IsZero():
		pin.Written = pinning.Write(pinning.PolicyConstraint, pin.Declared, pin.Resolved, d.ModuleMode)
		pin.Rule = "not resolved (dev_overrides)"
	default:
		pin.Written = pinning.Write(rule.Policy, pin.Declared, pin.Resolved, d.ModuleMode)
		pin.Rule = rule.String()
		// A policy in the project file is meant for the ranges in that file.
		meant := rule.Where != "" && len(p.Declared.From(require.InStack)) == 0
		if !d.ModuleMode && !meant && narrows(pin.Written, pin.Declared) {
			d.Narrowed = append(d.Narrowed, p.Name)
		}
		pin.FollowsDeclaration = p.Forced == nil && rule.Policy == pinning.PolicyConstraint
		if d.ModuleMode {
			pin.Rule += ", in module mode"
		}
		for _, t := range p.Declared {
			d.withoutCeiling(what, t)
		}
	}
	if d.ModuleMode && pin.Resolved.IsPrerelease() {
		const message = "%s %s is a prerelease, so callers of this module must name that version exactly"
		d.note(diag.Warningf(d.Where, message, what, pin.Resolved))
	}
	return pin
}

// narrows reports whether a policy has written less than a declared range. Policies only raise the floor, or name one version.
func narrows(written string, declared pinning.Constraint) bool {
	c, err := pinning.Parse(pinning.Provider, written)
	if err != nil || declared.IsZero() || !declared.Exact().IsZero() {
		return false
	}
	return !c.Exact().IsZero() || c.WithoutCeiling() != declared.WithoutCeiling()
}

// withoutCeiling returns what module mode makes of a term, if that differs, and says so. The override file has the last word.
func (d *decider) withoutCeiling(what string, t require.Term) (lifted string, changed bool) {
	switch {
	case !d.ModuleMode || !t.Constraint.HasCeiling():
		return "", false
	case t.Origin.Kind == require.FileOverride:
		const message = "%s keeps the upper bound of %q for %s, which binds every caller of this module"
		d.note(diag.Warningf("stack "+d.stack, message, t.Origin, t.Constraint, what))
		return "", false
	}
	d.note(diag.Notef("stack "+d.stack, "module mode drops the upper bound of %q for %s, from %s", t.Constraint, what, t.Origin))
	return t.Constraint.WithoutCeiling(), true
}

func (d *decider) module(c require.Call, resolved pinning.Version) Pin {
	pin := Pin{Name: c.Name, Source: c.Source.Source, Declared: c.Declared.Constraint(), Resolved: resolved, Terms: c.Terms()}
	switch rule := d.ModuleRule(c.Names()...); {
	case c.Swap != nil:
		pin.Resolved = c.Swap.Version
		pin.Written = pin.Resolved.String()
		pin.Rule = "--source " + c.Swap.Text
	case c.Forced != nil:
		pin.Written = c.Forced.Text
		pin.Rule = c.Forced.Origin.String()
	default:
		// Module mode does not apply: the version of a module that a module calls binds no caller.
		pin.Written = pinning.Write(rule.Policy, pin.Declared, resolved, false)
		pin.Rule = rule.String()
	}
	return pin
}
