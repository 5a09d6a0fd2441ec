package schema

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
)

// Parse reads the output of `terraform providers schema -json`, or OpenTofu's. It returns each provider under its
// full address, such as "registry.terraform.io/hashicorp/random". A block is decoded only when it is asked for,
// so a malformed one is an error of that call.
func Parse(data []byte) (map[string]Provider, error) {
	var document struct {
		Format    string              `json:"format_version"`
		Providers map[string]sections `json:"provider_schemas"`
	}
	if err := json.Unmarshal(data, &document); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			err = fmt.Errorf("%s cannot be a JSON %s", cmp.Or(wrong.Field, "the document"), wrong.Value)
		}
		return nil, fmt.Errorf("reading provider schemas: %w", err)
	}
	if document.Format == "" {
		return nil, errors.New("there is no format_version, so this is not the output of `providers schema -json`")
	}
	providers := map[string]Provider{}
	for address, provider := range document.Providers {
		providers[address] = provider
	}
	return providers, nil
}

type sections struct {
	Provider  json.RawMessage            `json:"provider"`
	Resources map[string]json.RawMessage `json:"resource_schemas"`
	Data      map[string]json.RawMessage `json:"data_source_schemas"`
	Ephemeral map[string]json.RawMessage `json:"ephemeral_resource_schemas"`
	Actions   map[string]json.RawMessage `json:"action_schemas"`
	Functions map[string]json.RawMessage `json:"functions"`
}

func (s sections) Block(kind, typeName string) (*Block, error) {
	var raw json.RawMessage
	switch kind {
	case grammar.Provider:
		raw = s.Provider
	case grammar.Resource:
		raw = s.Resources[typeName]
	case grammar.Data:
		raw = s.Data[typeName]
	case grammar.Ephemeral:
		raw = s.Ephemeral[typeName]
	case grammar.Action:
		raw = s.Actions[typeName]
	}
	if raw == nil {
		return nil, nil
	}
	var versioned struct{ Block Block }
	if err := json.Unmarshal(raw, &versioned); err != nil {
		return nil, fmt.Errorf("the schema of %s %s: %w", kind, typeName, err)
	}
	return &versioned.Block, nil
}

func (s sections) Function(name string) (*Function, error) {
	if s.Functions[name] == nil {
		return nil, nil
	}
	var f Function
	if err := json.Unmarshal(s.Functions[name], &f); err != nil {
		return nil, fmt.Errorf("the schema of function %s: %w", name, err)
	}
	return &f, nil
}
