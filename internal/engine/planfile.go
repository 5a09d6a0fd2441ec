package engine

import (
	"archive/zip"
	"io/fs"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"
	"google.golang.org/protobuf/encoding/protowire"
)

// `show -json` starts every provider again, and gives no type for an output that is partly unknown, so that a set in it cannot be
// told from a list. So two things are read from the saved plan itself. Where that fails, the engine is asked.

// These are the numbers of fields in both engines' planfile.proto.
const (
	planVersion     = 1
	planResources   = 3
	planOutputs     = 4
	resourceChange  = 9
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
	actionNone             = 0
	actionCreate           = 1
	actionRead             = 2
	actionUpdate           = 3
	actionDelete           = 5
	actionDeleteThenCreate = 6
	actionCreateThenDelete = 7
)

// readPlanFile is false for a plan that is encrypted, remote or in another format.
func readPlanFile(path string) (message, bool) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return nil, false
	}
	defer archive.Close()
	data, err := fs.ReadFile(archive, "tfplan")
	plan := messageOf(data)
	return plan, err == nil && plan.number(planVersion) == knownPlanVersion
}

// KeepsEveryAddress reports whether a saved plan is known to destroy nothing that it does not replace.
func KeepsEveryAddress(path string) bool {
	plan, isReadable := readPlanFile(path)
	keeping := []uint64{actionNone, actionCreate, actionRead, actionUpdate, actionDeleteThenCreate, actionCreateThenDelete}
	return isReadable && !slices.ContainsFunc(plan[planResources], func(encoded []byte) bool {
		change := messageOf(messageOf(encoded).bytes(resourceChange))
		return len(change) == 0 || !slices.Contains(keeping, change.number(changeAction))
	})
}

// OutputsInFile returns what a saved plan does to the outputs, if that can be read.
func OutputsInFile(path string) (map[string]PlannedOutput, bool) {
	plan, isReadable := readPlanFile(path)
	if !isReadable {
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
