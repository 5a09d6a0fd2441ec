package engine

import (
	"archive/zip"
	"encoding/json"
	"io/fs"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
)

// PlannedOutput is what a plan does to one of a root module's.
type PlannedOutput struct {
	// Before is null for one that is new, and After for one that goes. After may be unknown in any part.
	Before, After      cty.Value
	Changes, Sensitive bool
}

// `show -json` gives no type for an output that is partly unknown, so a set in it cannot be told from a list.
// The saved plan has the types. These are the numbers of the fields that lead there, in both engines' planfile.proto.
const (
	planVersion     = 1
	planOutputs     = 4
	outputName      = 1
	outputChange    = 2
	outputSensitive = 3
	changeAction    = 1
	changeValues    = 2
	valueMsgpack    = 1

	knownPlanVersion = 3
)

// The values of changeAction.
const (
	actionNone   = 0
	actionCreate = 1
	actionUpdate = 3
	actionDelete = 5
)

// OutputsInFile reads them from a saved plan, and starts no engine. It is false for a plan that is encrypted, remote or in another format.
func OutputsInFile(path string) (map[string]PlannedOutput, bool) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return nil, false
	}
	defer archive.Close()
	data, err := fs.ReadFile(archive, "tfplan")
	plan := messageOf(data)
	if err != nil || plan.number(planVersion) != knownPlanVersion {
		return nil, false
	}
	outputs := map[string]PlannedOutput{}
	for _, encoded := range plan[planOutputs] {
		output := messageOf(encoded)
		planned, ok := outputOf(messageOf(output.bytes(outputChange)))
		if !ok {
			return nil, false
		}
		planned.Sensitive = output.number(outputSensitive) != 0
		outputs[string(output.bytes(outputName))] = planned
	}
	return outputs, true
}

var noValue = cty.NullVal(cty.DynamicPseudoType)

func outputOf(change message) (PlannedOutput, bool) {
	var values []cty.Value
	for _, encoded := range change[changeValues] {
		value, err := msgpack.Unmarshal(messageOf(encoded).bytes(valueMsgpack), cty.DynamicPseudoType)
		if err != nil {
			return PlannedOutput{}, false
		}
		values = append(values, value)
	}
	switch action := change.number(changeAction); {
	case action == actionNone && len(values) == 1:
		return PlannedOutput{Before: values[0], After: values[0]}, true
	case action == actionCreate && len(values) == 1:
		return PlannedOutput{Before: noValue, After: values[0], Changes: true}, true
	case action == actionDelete && len(values) == 1:
		return PlannedOutput{Before: values[0], After: noValue, Changes: true}, true
	case action == actionUpdate && len(values) == 2:
		return PlannedOutput{Before: values[0], After: values[1], Changes: true}, true
	}
	return PlannedOutput{}, false
}

// message has the values of each field of a protocol buffer. It is nil for what is none.
type message map[protowire.Number][][]byte

func messageOf(data []byte) message {
	m := message{}
	for len(data) > 0 {
		field, kind, length := protowire.ConsumeField(data)
		if length < 0 {
			return nil
		}
		value := data[protowire.SizeTag(field):length]
		if kind == protowire.BytesType {
			value, _ = protowire.ConsumeBytes(value)
		}
		m[field] = append(m[field], value)
		data = data[length:]
	}
	return m
}

func (m message) bytes(field protowire.Number) []byte {
	if len(m[field]) == 0 {
		return nil
	}
	return m[field][0]
}

func (m message) number(field protowire.Number) uint64 {
	value, _ := protowire.ConsumeVarint(m.bytes(field))
	return value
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
