package plan

import (
	"context"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/command/deploy/backend"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
)

// Outputs is what a plan does to a stack's, by name. One that it does not name stays as it is. Nil stands for not known.
type Outputs map[string]engine.PlannedOutput

// Outputs returns those of a plan. One that has failed has only those that the engine had worked out by then.
func (p Planner) Outputs(ctx context.Context, f backend.Folder, planned Planned) (_ Outputs, err error) {
	if !planned.Failed && !planned.HasChanges {
		return Outputs{}, nil
	}
	if outputs, isReadable := engine.OutputsInFile(planned.File); isReadable {
		return outputs, nil
	}
	if planned.Shown == nil && !planned.Failed {
		planned, err = p.Read(ctx, f, planned)
	}
	if planned.Shown == nil {
		return nil, err
	}
	return planned.Shown.PlannedOutputs(), nil
}

// Among returns those that a reader of some names sees.
func (all Outputs) Among(read []string) Outputs {
	if slices.Contains(read, summary.EveryOutput) {
		return all
	}
	seen := Outputs{}
	for _, name := range read {
		if output, isPlanned := all[name]; isPlanned {
			seen[name] = output
		}
	}
	return seen
}

// ChangeAny reports whether a reader of some names would see a change. One that tries an output's old name and its new one sees none.
func (all Outputs) ChangeAny(read []string) bool {
	seen := all.Among(read)
	for name, output := range seen {
		if output.Changes && (slices.Contains(read, summary.EveryOutput) || !seen.haveUnderOtherName(name)) {
			return true
		}
	}
	return all == nil
}

func (all Outputs) haveUnderOtherName(name string) bool {
	becomes := func(old, renamed string) bool {
		goes := strings.HasPrefix(old, protocol.OutputPrefix) && all[old].After.IsNull()
		comes := all[renamed].Before.IsNull() && all[renamed].After.IsWhollyKnown()
		return old != renamed && goes && comes && all[old].Before.RawEquals(all[renamed].After)
	}
	for other := range all {
		if becomes(name, other) || becomes(other, name) {
			return true
		}
	}
	return false
}

// AddSecrets adds what is known of the sensitive ones. Those for references across stacks are all sensitive, so that says nothing.
func (all Outputs) AddSecrets(secrets secret.Values) {
	for name, output := range all {
		if output.Sensitive && !strings.HasPrefix(name, protocol.OutputPrefix) {
			data, _ := ctyjson.SimpleJSONValue{Value: cty.UnknownAsNull(output.After)}.MarshalJSON() // it has no marks
			secrets.Add(jsondoc.FromValid(data))
		}
	}
}
