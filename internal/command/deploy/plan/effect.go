package plan

import (
	"fmt"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/engine"
)

// Resource is one thing that a plan does.
type Resource struct {
	Address string         `json:"address"`
	Action  ResourceAction `json:"action"`
	// From is the earlier address of a resource that moves, and Imported says that it is imported. Either may come with another action.
	From     string `json:"from,omitempty"`
	Imported bool   `json:"imported,omitempty"`

	steps tfjson.Actions
}

// ResourceAction is what happens to a resource.
type ResourceAction string

// Beside these there are the engine's read and forget.
const (
	Create  ResourceAction = "create"
	Update  ResourceAction = "update"
	Delete  ResourceAction = "delete"
	Replace ResourceAction = "replace"
	Move    ResourceAction = "move"
	Import  ResourceAction = "import"
	Refresh ResourceAction = "refresh" // only the state takes in what changed outside
)

// Counts are as in the engine's summary: a replacement adds one and destroys one.
type Counts struct {
	Add     int `json:"add"`
	Change  int `json:"change"`
	Destroy int `json:"destroy"`
	Import  int `json:"import"`
	Move    int `json:"move"`
	Forget  int `json:"forget"`
}

// summary stands in for the engine's.
func (c Counts) summary() string {
	if c.Add+c.Change+c.Destroy == 0 {
		return "no resource is added, changed or destroyed"
	}
	return fmt.Sprintf("%d to add, %d to change, %d to destroy", c.Add, c.Change, c.Destroy)
}

// Effect is what a plan does.
type Effect struct {
	Resources []Resource
	hasAny    bool
}

// NoEffect is that of a plan without changes.
func NoEffect() *Effect {
	return &Effect{Resources: []Resource{}}
}

// EffectOf sums a plan up, leaving its values alone.
func EffectOf(plan *engine.Plan, refreshOnly bool) *Effect {
	e := NoEffect()
	for _, c := range plan.Resources {
		if r := resourceOf(c); r.Action != "" && c.Mode != grammar.Ephemeral {
			e.Resources = append(e.Resources, r)
		}
	}
	if refreshOnly {
		for _, c := range plan.Drift {
			e.Resources = append(e.Resources, Resource{Address: c.Address, Action: Refresh})
		}
	}
	e.hasAny = plan.Applyable && !refreshOnly || len(e.Resources)+len(plan.Invoked) > 0
	for _, c := range plan.Outputs {
		e.hasAny = e.hasAny || !c.Actions.NoOp()
	}
	return e
}

// resourceOf has no Action for an instance to which nothing happens.
func resourceOf(c engine.ResourceChange) Resource {
	r := Resource{Address: c.Address, From: c.Previous, Imported: c.Change.Importing != nil, steps: c.Change.Actions}
	r.Action = r.action()
	return r
}

func (r Resource) action() ResourceAction {
	switch {
	case len(r.steps) > 1:
		return Replace
	case len(r.steps) == 1 && !r.steps.NoOp():
		return ResourceAction(r.steps[0])
	case r.Imported:
		return Import
	case r.From != "":
		return Move
	}
	return ""
}

// Deleted lists what it destroys and does not replace.
func (e *Effect) Deleted() (addresses []string) {
	for _, r := range e.Resources {
		if r.Action == Delete {
			addresses = append(addresses, r.Address)
		}
	}
	return addresses
}

// Counts sums it up.
func (e *Effect) Counts() (c Counts) {
	byStep := map[tfjson.Action]*int{
		tfjson.ActionCreate: &c.Add, tfjson.ActionUpdate: &c.Change, tfjson.ActionDelete: &c.Destroy, tfjson.ActionForget: &c.Forget,
	}
	for _, r := range e.Resources {
		for _, step := range r.steps {
			if count := byStep[step]; count != nil {
				*count++
			}
		}
		if r.Imported {
			c.Import++
		}
		if r.From != "" {
			c.Move++
		}
	}
	return c
}
