// Package render turns pinned stacks into what their folders will hold: a module or a root with one backend,
// its requirements where the user wants them, and its place in the order of stacks.
package render

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/pipeline/draft"
	"github.com/tfsynth/tfsynth/internal/pipeline/outdir"
	"github.com/tfsynth/tfsynth/internal/pipeline/pin"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/environ"
)

// Pinned is a stack whose versions are decided. One that is not selected has no decision.
type Pinned struct {
	draft.Draft
	Set      *require.Set
	Decision pin.Decision
}

// Rendered is what a stack's folder will hold. One that is not selected is as it came.
type Rendered struct {
	Pinned
	// Versions is the content of the versions file, or nil.
	Versions *jsondoc.Node
	// Backend is the one that counts, its own or one in a file of the user's.
	Backend state.Backend
	// Place is where its state is after this run, Last where it was before, and Former where it has yet to move from.
	Place, Last, Former state.Place
	// Shelter is set if its named workspaces are kept out of the output folder.
	Shelter outdir.Shelter
}

// Context is the project, and what the last run left in it.
type Context struct {
	Project  string
	Previous *outdir.Previous
	Env      environ.Vars
	// HasEnvironments says that a state in a default place may be another one's.
	HasEnvironments bool
	Report          func(*diag.Diagnostic)
	// Writes says that the result will go into the output folder, and Elsewhere that it is meant for another.
	Writes, Elsewhere bool
	// OnlyIfMoved has such a result look for named workspaces in the output folder, unless some are outside.
	OnlyIfMoved bool
}

// All renders the stacks, which must be sorted by name.
func All(pinned []Pinned, c Context) ([]Rendered, error) {
	stacks, errs := make([]Rendered, len(pinned)), make([]error, len(pinned))
	for i, p := range pinned {
		stacks[i], errs[i] = c.one(p)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	c.followShelters(stacks)
	c.warnOfClashes(stacks)
	c.suggestModuleMode(stacks)
	if err := c.checkReaders(stacks); err != nil {
		return stacks, err
	}
	return stacks, c.order(stacks)
}

// suggestModuleMode tells of stacks that look like modules, but are pinned as roots.
func (c Context) suggestModuleMode(stacks []Rendered) {
	var names []string
	for _, s := range stacks {
		looksLikeRoot := s.Doc.Get(grammar.Provider) != nil || len(s.Set.Beside.Backends) > 0 || s.User.ConfiguresProviders
		if len(s.Decision.Narrowed) == 0 || looksLikeRoot {
			continue
		}
		hasBackend := slices.ContainsFunc(s.Set.Backends, func(b require.Backend) bool { return !s.IsImplicit(b.Backend, c.Project) })
		if !hasBackend && !s.Place.HoldsAny(c.Project) {
			names = append(names, s.Name+" ("+strings.Join(s.Decision.Narrowed, ", ")+")")
		}
	}
	const most = 4
	if len(names) > most {
		names = append(names[:most], fmt.Sprintf("%d more", len(names)-most))
	}
	if len(names) > 0 {
		const message = "the policy narrows the declared range in stacks with no backend and no provider block: %s"
		c.Report(diag.Notef("", message, strings.Join(names, ", ")).
			WithFix("if others call them as modules, use --module-mode, which writes no upper bound"))
	}
}

func (c Context) one(p Pinned) (s Rendered, err error) {
	s = Rendered{Pinned: p}
	if !p.Selected {
		s.Place = c.placeFromApp(s)
		s.Stack = p.Editable()
		return s, nil
	}
	for _, note := range p.Decision.Notes {
		c.Report(note)
	}
	s.Stack = p.Decision.Apply(p.Stack)
	if s.IsModule() {
		s.Last = c.Previous.LastPlace(s.Name, state.Backend{})
		s.Stack, err = c.asModule(s)
	} else {
		err = c.settleBackend(&s)
	}
	if err != nil {
		return s, err
	}
	s.Versions, err = c.placeRequirements(s)
	return s, err
}

func (c Context) asModule(s Rendered) (*stack.Stack, error) {
	module := s.Editable(s.Doc.Keys()...)
	errs := []error{module.ToModule(c.Project, c.Report)}
	for _, output := range s.Side.HashedOutputs {
		c.Report(diag.Warningf(output.At, "%s", protocol.HashedNameWarning(grammar.Output, output.Path)))
	}
	for _, theirs := range s.Set.Beside.Backends {
		const message = "module mode leaves your own files as they are, so this backend ships with stack %s"
		c.Report(diag.Warningf(theirs.Origin.Where, message, s.Name))
	}
	if s.User.ConfiguresProviders {
		c.Report(diag.Warningf("stack "+s.Name, "module mode leaves your own files as they are, so their provider blocks ship with it").
			WithFix("remove them, or callers cannot use count, for_each or depends_on"))
	}
	if file := state.SignOfUse(s.Folder); file != "" && !c.Elsewhere {
		const message = "stack %s is in use as a root module in this folder, and module mode would take its backend away"
		errs = append(errs, diag.Errorf(s.FolderLabel+"/"+file, message, s.Name).
			WithFix("write the module elsewhere with --output DIR"))
	}
	return module, errors.Join(errs...)
}

// placeRequirements takes required_providers out of the document unless it is to stay there, and returns the versions file.
// A module may have only one such block.
func (c Context) placeRequirements(s Rendered) (*jsondoc.Node, error) {
	switch theirs := s.User.RequiredAt; {
	case s.Placement == project.None:
		c.warnOfMissingPins(s)
		s.TakeRequirements()
	case theirs != "" && s.Required() != nil:
		const message = "a module may have only one %s block, and tfsynth would write another for stack %s"
		const fix = `use --no-versions (or "versions": "none" under pinning) to keep yours, ` +
			`or remove yours and declare the providers in %s`
		return nil, diag.Errorf(theirs, message, grammar.RequiredProviders, s.Name).
			WithFix(fix, project.FileName)
	case s.Placement == project.InFile:
		return s.TakeRequirements(), nil
	}
	return nil, nil
}

func (c Context) warnOfMissingPins(s Rendered) {
	for _, p := range s.Decision.Providers {
		entry := s.Required().Get(p.Name)
		theirs := s.User.Requirements[p.Name]
		if theirs == nil || theirs.Implied {
			c.Report(diag.Warningf(s.FolderLabel, "stack %s needs provider %s, but no required_providers of yours has it", s.Name, p.Name).
				WithFix(`add %s = { source = %q, version = %q }`, p.Name, entry.Get("source").Str(), p.Resolved))
		} else if aliases := entry.Get(grammar.ProviderAliases).Strings(); len(aliases) > len(theirs.Aliases) {
			c.Report(diag.Warningf(theirs.Where, "stack %s needs configuration_aliases = [%s] here", s.Name, strings.Join(aliases, ", ")))
		}
	}
}
