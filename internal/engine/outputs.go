package engine

import (
	"encoding/json"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
)

// PlannedOutput is what a plan does to one of a root module's.
type PlannedOutput struct {
	// Before is null for one that is new, and After for one that goes. After may be unknown in any part.
	Before, After      cty.Value
	Changes, Sensitive bool
}

// PlannedOutputs is OutputsInFile for a plan as it is shown. Where that gives no type, each array counts as unknown.
func (p *Plan) PlannedOutputs() map[string]PlannedOutput {
	outputs := map[string]PlannedOutput{}
	for name, c := range p.Outputs {
		outputs[name] = PlannedOutput{
			Before:    p.Prior.Values.Outputs[name].typed(c.Before, nil),
			After:     p.Planned.Outputs[name].typed(c.After, c.Unknown),
			Changes:   !c.Actions.NoOp(),
			Sensitive: jsondoc.FromValid(c.IsSensitive).IsTrue(),
		}
	}
	return outputs
}

// HeldOutput is one in a state. It has no Type if it is not wholly known.
type HeldOutput struct{ Type json.RawMessage }

func (o HeldOutput) typed(value, unknown json.RawMessage) cty.Value {
	if t, err := ctyjson.UnmarshalType(o.Type); err == nil {
		if known, err := ctyjson.Unmarshal(value, t); err == nil {
			return known
		}
	}
	return untyped(jsondoc.FromValid(value), jsondoc.FromValid(unknown))
}

func untyped(value, unknown *jsondoc.Node) cty.Value {
	if unknown.IsTrue() || value.Is(jsondoc.Array) {
		return cty.DynamicVal
	}
	if !value.Is(jsondoc.Object) {
		simple := ctyjson.SimpleJSONValue{Value: noValue}
		_ = simple.UnmarshalJSON(value.Compact()) // it is a scalar
		return simple.Value
	}
	members := map[string]cty.Value{}
	for _, key := range append(value.Keys(), unknown.Keys()...) {
		members[key] = untyped(value.Get(key), unknown.Get(key))
	}
	return cty.ObjectVal(members)
}
