package plan

import (
	"fmt"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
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

// Beside these there are the engine's create, update, read and forget.
const (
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
	// outputs holds those that change.
	outputs map[string]bool
	// renamed has, for an output that comes or goes, those that do the opposite with the same value.
	renamed map[string][]string
	hasAny  bool
}

// NoEffect is that of a plan without changes.
func NoEffect() *Effect {
	return &Effect{Resources: []Resource{}, outputs: map[string]bool{}, renamed: map[string][]string{}}
}

// EffectOf sums a plan up, leaving its values alone.
func EffectOf(plan *engine.Plan, refreshOnly bool) *Effect {
	e := NoEffect()
	for _, c := range plan.Resources {
		r := Resource{Address: c.Address, From: c.Previous, Imported: c.Change.Importing != nil, steps: c.Change.Actions}
		r.Action = r.action()
		if r.Action != "" && c.Mode != grammar.Ephemeral {
			e.Resources = append(e.Resources, r)
		}
	}
	if refreshOnly {
		for _, c := range plan.Drift {
			e.Resources = append(e.Resources, Resource{Address: c.Address, Action: Refresh})
		}
	}
	for name, c := range plan.Outputs {
		if !c.Actions.NoOp() {
			e.outputs[name] = true
		}
	}
	e.findRenamed(plan.Outputs)
	e.hasAny = plan.Applyable && !refreshOnly || len(e.Resources)+len(e.outputs)+len(plan.Invoked) > 0
	return e
}

func (e *Effect) findRenamed(outputs map[string]engine.Change) {
	going := map[string][]string{}
	for name, c := range outputs {
		if c.Actions.Delete() && strings.HasPrefix(name, protocol.OutputPrefix) {
			going[string(c.Before)] = append(going[string(c.Before)], name)
		}
	}
	for name, c := range outputs {
		for _, old := range going[string(c.After)] {
			if c.Actions.Create() {
				e.renamed[name] = append(e.renamed[name], old)
				e.renamed[old] = append(e.renamed[old], name)
			}
		}
	}
}

// ChangesAny reports whether a reader of some outputs would see a change.
func (e *Effect) ChangesAny(read []string) bool {
	isRead := func(name string) bool { return slices.Contains(read, name) }
	for name := range e.outputs {
		underEitherName := isRead(name) && slices.ContainsFunc(e.renamed[name], isRead)
		if !underEitherName && (isRead(name) || isRead(summary.EveryOutput)) {
			return true
		}
	}
	return false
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
