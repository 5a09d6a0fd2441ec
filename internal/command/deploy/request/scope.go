package request

import (
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/engine"
)

// Scope is what a saved plan was asked to cover, so that a stack can be planned again in the same way.
type Scope struct {
	Targets       []string         `json:"targets,omitempty"`
	Replace       []string         `json:"replace,omitempty"`
	RefreshOnly   bool             `json:"refreshOnly,omitempty"`
	Destroying    bool             `json:"destroy,omitempty"`
	IgnoreMissing bool             `json:"ignoreMissing,omitempty"`
	Reconfigure   bool             `json:"reconfigure,omitempty"`
	Arguments     engine.Arguments `json:"arguments,omitempty"`
}

// Scope returns the request's.
func (r Request) Scope() Scope {
	arguments, _ := r.Arguments.TakeScope()
	return Scope{
		Targets:       r.Targets,
		Replace:       r.Replace,
		RefreshOnly:   r.RefreshOnly,
		Destroying:    r.Destroying,
		IgnoreMissing: r.IgnoreMissing,
		Reconfigure:   r.Reconfigure,
		Arguments:     arguments,
	}
}

// Flags are those of plan that decide which changes it has.
func (s Scope) Flags() (words []string) {
	for _, address := range s.Targets {
		words = append(words, "--target", address)
	}
	for _, address := range s.Replace {
		words = append(words, "--replace", address)
	}
	if s.RefreshOnly {
		words = append(words, "--refresh-only")
	}
	if s.Destroying {
		words = append(words, "--destroy")
	}
	return words
}

// ToCarryOut makes the request to apply the saved plan of some stacks, which needs no approval. Partials is for Request.Reviewed.
func ToCarryOut(action Action, o Options, stacks []string, scope Scope, partials map[string]*jsondoc.Node) (Request, error) {
	const fix = "leave that out here, and give it to `tfsynth plan --out`"
	if len(o.Stacks) > 0 || o.WithDependencies || o.WithDependents || o.ChangedSince != "" {
		return Request{}, diag.Errorf("--plan", "the saved plan says which stacks to apply, so none can be chosen").WithFix(fix)
	}
	o.Stacks = stacks
	o.AutoApprove = true
	o.Reconfigure = o.Reconfigure || scope.Reconfigure && !o.MigrateState
	r, err := New(action, o)
	if err != nil {
		return r, err
	}
	if r.Destroying && !scope.Destroying {
		return r, diag.Errorf("--plan", "this plan was not made with --destroy").WithFix("apply it, or make one that is")
	}
	if given := r.Scope(); !given.isWithin(scope) {
		return r, diag.Errorf("--plan", "the saved plan says what to change, so it cannot be narrowed or widened").WithFix(fix)
	}
	_, others := r.Arguments.TakeScope()
	r.Arguments = slices.Concat(others, scope.Arguments)
	r.Targets = scope.Targets
	r.Replace = scope.Replace
	r.RefreshOnly = scope.RefreshOnly
	r.Destroying = scope.Destroying
	r.IgnoreMissing = r.IgnoreMissing || scope.IgnoreMissing
	r.Reviewed = partials
	if r.Destroying {
		r.Action = Destroy
	}
	return r, nil
}

// isWithin reports whether s says nothing of what to change, or only the same as another, as TF_CLI_ARGS may in both jobs.
func (s Scope) isWithin(other Scope) bool {
	agrees := func(given, planned []string) bool { return len(given) == 0 || slices.Equal(given, planned) }
	return agrees(s.Targets, other.Targets) && agrees(s.Replace, other.Replace) && agrees(s.Arguments, other.Arguments) &&
		(!s.RefreshOnly || other.RefreshOnly)
}
