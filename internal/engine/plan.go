package engine

import (
	"context"
	"encoding/json"
	"errors"

	tfjson "github.com/hashicorp/terraform-json"
)

// Plan is a saved one as the engine shows it. It holds secrets. Values stay undecoded, since few are ever looked at.
type Plan struct {
	Format    string                                  `json:"format_version"`
	Applyable bool                                    // only newer engines say
	Resources []ResourceChange                        `json:"resource_changes"`
	Drift     []ResourceChange                        `json:"resource_drift"`
	Outputs   map[string]Change                       `json:"output_changes"`
	Invoked   []struct{ Address string }              `json:"action_invocations"`
	Planned   struct{ Outputs map[string]HeldOutput } `json:"planned_values"`
	// Prior is the state once the moves on record are made.
	Prior struct {
		Values struct {
			Root    HeldModule `json:"root_module"`
			Outputs map[string]HeldOutput
		}
	} `json:"prior_state"`
	// Configuration is whole, whatever the plan was narrowed to.
	Configuration struct {
		Providers map[string]ProviderConfiguration `json:"provider_config"`
		Root      DeclaredModule                   `json:"root_module"`
	}
}

// Resource says which one something in a plan is about.
type Resource struct {
	Address, Type, Name string
	Mode                tfjson.ResourceMode
}

// IsManaged is false for data sources and ephemeral resources.
func (r Resource) IsManaged() bool { return r.Mode == tfjson.ManagedResourceMode }

// ResourceChange is what happens to one instance.
type ResourceChange struct {
	Resource
	Module   string `json:"module_address"`
	Previous string `json:"previous_address"`
	Reason   string `json:"action_reason"`
	Deposed  string
	Change   Change
}

// Change is that of an instance or an output. Unknown, WasSensitive and IsSensitive have true at the places that are.
type Change struct {
	Actions       tfjson.Actions
	Importing     *struct{ ID string }
	Before, After json.RawMessage
	Unknown       json.RawMessage `json:"after_unknown"`
	WasSensitive  json.RawMessage `json:"before_sensitive"`
	IsSensitive   json.RawMessage `json:"after_sensitive"`
	// Forcing has the paths of the values for which it is replaced.
	Forcing [][]any `json:"replace_paths"`
}

// HeldModule is an instance of a module in a state.
type HeldModule struct {
	Address   string
	Resources []HeldResource
	Children  []HeldModule `json:"child_modules"`
}

// HeldResource is an instance in a state.
type HeldResource struct {
	Resource
	Values    json.RawMessage
	DependsOn []string `json:"depends_on"`
	// Provider is its whole address. Schema is the version of the form in which that would write the instance.
	Provider string `json:"provider_name"`
	Schema   int    `json:"schema_version"`
}

// Each visits the instances in m and below it, each with the address of the instance of a module that it is in.
func (m HeldModule) Each(visit func(module string, r HeldResource)) {
	for _, r := range m.Resources {
		visit(m.Address, r)
	}
	for _, child := range m.Children {
		child.Each(visit)
	}
}

// DeclaredModule is a module's configuration. The addresses in it start there.
type DeclaredModule struct {
	Resources []struct {
		Resource
		Provider  string                     `json:"provider_config_key"`
		Arguments map[string]json.RawMessage `json:"expressions"`
	}
	Calls map[string]struct{ Module DeclaredModule } `json:"module_calls"`
}

// ProviderConfiguration has no Arguments if it only stands for one that is passed in.
type ProviderConfiguration struct {
	Alias     string
	Module    string          `json:"module_address"`
	Arguments json.RawMessage `json:"expressions"`
}

// EachValue visits what each resource and output is to become, and keeps what the visit returns.
func (p *Plan) EachValue(visit func(json.RawMessage) json.RawMessage) {
	for i := range p.Resources {
		p.Resources[i].Change.After = visit(p.Resources[i].Change.After)
	}
	for name, c := range p.Outputs {
		c.After = visit(c.After)
		p.Outputs[name] = c
	}
}

// ShowPlan reads a saved plan. That starts the providers again.
func (s Session) ShowPlan(ctx context.Context, path string) (*Plan, error) {
	out, err := s.ask(ctx, "show", "-json", path)
	if err != nil {
		return nil, err
	}
	return ParsePlan(jsonIn(out))
}

// ParsePlan reads what `show -json` has printed.
func ParsePlan(data []byte) (*Plan, error) {
	p := &Plan{}
	if json.Unmarshal(data, p) != nil || p.Format == "" {
		return nil, errors.New("the engine's `show -json` printed no plan")
	}
	return p, nil
}
