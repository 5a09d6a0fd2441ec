package synth

import (
	"encoding/json"

	"github.com/tfsynth/tfsynth/internal/command/deploy"
)

// Deployment is what a run of the engine across stacks came to.
type Deployment struct {
	Environment string          `json:"environment,omitempty"`
	Stacks      []DeployedStack `json:"stacks"`
	// Notices name the probable moves, and the stacks that are gone but have left resources.
	Notices []string `json:"notices,omitempty"`
	// LeftOut counts the stacks that DeployOptions.ChangedSince has spared, and Gone names those of its list that no longer exist.
	LeftOut int      `json:"leftOut,omitempty"`
	Gone    []string `json:"gone,omitempty"`
	// DetailedExitCode says that TF_CLI_ARGS asks for one.
	DetailedExitCode bool `json:"-"`
}

// DeployedStack is one stack's part.
type DeployedStack struct {
	Name string `json:"name"`
	Dir  string `json:"-"`
	// Workspace is empty for the default one.
	Workspace string `json:"workspace,omitempty"`
	// Status is "unchanged", "changes", "waiting", "applied", "destroyed", "read", "declined", "failed", "skipped" or "interrupted".
	Status string `json:"status"`
	Detail string `json:"detail,omitempty"`
	// Previewed says that it was planned against the planned outputs of other stacks.
	Previewed bool `json:"previewed,omitempty"`
	// Changes and Resources are what was planned. They are nil where that is not known.
	Changes   *ChangeCounts     `json:"changes,omitempty"`
	Resources []ResourceChange  `json:"resources,omitzero"`
	Outputs   map[string]Output `json:"outputs,omitempty"`
}

// ChangeCounts are as in the engine's summary: a replacement adds one and destroys one.
type ChangeCounts struct {
	Add     int `json:"add"`
	Change  int `json:"change"`
	Destroy int `json:"destroy"`
	Import  int `json:"import"`
	Move    int `json:"move"`
	Forget  int `json:"forget"`
}

// ResourceChange is one thing that a plan does.
type ResourceChange struct {
	Address string `json:"address"`
	// Action is "create", "update", "replace", "delete", "read", "forget", "import", "move" or "refresh".
	Action string `json:"action"`
	// From is the earlier address of one that moves. That, and Imported, may come with another action.
	From     string `json:"from,omitempty"`
	Imported bool   `json:"imported,omitempty"`
}

// Output is a stack's. It has its Value also if it is sensitive.
type Output struct {
	Sensitive bool            `json:"sensitive"`
	Value     json.RawMessage `json:"value,omitempty"`
}

func deploymentOf(result *deploy.Result, err error) (*Deployment, error) {
	if result == nil {
		return nil, err
	}
	d := &Deployment{
		Environment:      result.Environment,
		Stacks:           []DeployedStack{},
		Notices:          result.Notices,
		LeftOut:          result.LeftOut,
		Gone:             result.Gone,
		DetailedExitCode: result.DetailedExitCode,
	}
	for _, report := range result.Stacks {
		d.Stacks = append(d.Stacks, deployedStack(report))
	}
	return d, err
}

func deployedStack(r deploy.Report) DeployedStack {
	s := DeployedStack{
		Name:      r.Name,
		Dir:       r.Dir,
		Workspace: r.Workspace,
		Status:    string(r.Status),
		Detail:    r.Detail,
		Previewed: r.Previewed,
		Changes:   (*ChangeCounts)(r.Changes),
	}
	if r.Resources != nil {
		s.Resources = []ResourceChange{}
	}
	for _, c := range r.Resources {
		s.Resources = append(s.Resources, ResourceChange{Address: c.Address, Action: string(c.Action), From: c.From, Imported: c.Imported})
	}
	if r.Outputs != nil {
		s.Outputs = map[string]Output{}
	}
	for name, output := range r.Outputs {
		s.Outputs[name] = Output(output)
	}
	return s
}
