package state

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Snapshot is a state as it was when it was read. It may hold secrets, so none of it is ever shown.
type Snapshot struct {
	Data    []byte
	lineage string
	managed bool
	outputs map[string]bool
	content string // a digest of the resources and outputs
	// marks are what it has in common with its own earlier and later versions: its lineage, and each resource with its id.
	marks map[string]bool
}

// ErrUnreadable is the error for a state that only the engine may be able to read, such as an encrypted one.
var ErrUnreadable = errors.New("it is encrypted, or not a state in a known format")

// ParseSnapshot reads a state. No data is the state of a stack that was never applied.
func ParseSnapshot(data []byte) (Snapshot, error) {
	s := Snapshot{Data: data, outputs: map[string]bool{}, marks: map[string]bool{}}
	if len(bytes.TrimSpace(data)) == 0 {
		return s, nil
	}
	doc := jsondoc.FromValid(data)
	if !json.Valid(data) || string(doc.Get("version").Compact()) != "4" || doc.Get("encrypted_data") != nil {
		return Snapshot{}, ErrUnreadable
	}
	// Each engine and backend writes the rest in its own way: lineage, serial, providers' hosts and newer fields.
	var parts []string
	if s.lineage = doc.Get("lineage").Str(); s.lineage != "" {
		s.marks[s.lineage] = true
	}
	for name, output := range doc.Get("outputs").Members() {
		s.outputs[name] = true
		parts = append(parts, name+"="+string(output.Get("value").Compact()))
	}
	for _, r := range doc.Get("resources").List() {
		for _, instance := range r.Get("instances").List() {
			managed := r.Get("mode").Str() == "managed"
			id := instance.Get("attributes", "id").Str()
			s.managed = s.managed || managed
			if managed && id != "" {
				s.marks[r.Get("module").Str()+" "+r.Get("type").Str()+" "+r.Get("name").Str()+" "+id] = true
			}
			essentials := jsondoc.NewArray(r.Get("module"), r.Get("mode"), r.Get("type"), r.Get("name"),
				instance.Get("index_key"), instance.Get("deposed"), instance.Get("attributes"), instance.Get("attributes_flat"))
			parts = append(parts, string(essentials.Compact()))
		}
	}
	slices.Sort(parts)
	s.content = fsutil.Key(strings.Join(parts, "\n"))
	return s, nil
}

// Instance is one of a managed resource.
type Instance struct {
	// Module is the address of the instance of a module that it is in, or "". Key has its brackets, or is "".
	Module, Type, Name, Key string
	// Provider is the address of its provider's configuration.
	Provider   string
	Attributes *jsondoc.Node
}

// Instances decodes them anew each time, since keeping those of every stack would take much memory.
func (s Snapshot) Instances() (all []Instance) {
	for _, r := range jsondoc.FromValid(s.Data).Get("resources").List() {
		if r.Get("mode").Str() != "managed" {
			continue
		}
		for _, held := range r.Get("instances").List() {
			i := Instance{
				Module:     r.Get("module").Str(),
				Type:       r.Get("type").Str(),
				Name:       r.Get("name").Str(),
				Provider:   cmp.Or(r.Get("provider").Str(), held.Get("provider").Str()),
				Attributes: withoutTypes(held.Get("attributes")),
			}
			if key := held.Get("index_key"); key != nil {
				i.Key = "[" + string(key.Compact()) + "]"
			}
			all = append(all, i)
		}
	}
	return all
}

// withoutTypes spells attributes as a plan does. A state keeps one that takes any type beside its type.
func withoutTypes(attributes *jsondoc.Node) *jsondoc.Node {
	for name, stored := range attributes.Members() {
		if len(stored.Fields) == 2 && stored.Get("type") != nil && stored.Get("value") != nil {
			attributes.Set(name, stored.Get("value"))
		}
	}
	return attributes
}

// ReadFile reads a local state, which need not exist.
func ReadFile(path string) (Snapshot, error) {
	data, err := readIfPresent(path)
	if err != nil {
		return Snapshot{}, err
	}
	return ParseSnapshot(data)
}

// Lineage is what a state keeps through all its versions. It is "none" for one that has none, or does not exist.
func (s Snapshot) Lineage() string { return cmp.Or(s.lineage, "none") }

// Empty reports whether the stack was never applied, or was destroyed.
func (s Snapshot) Empty() bool { return !s.managed && len(s.outputs) == 0 }

// HasOutput reports whether other stacks can read an output.
func (s Snapshot) HasOutput(name string) bool { return s.outputs[name] }

// Secrets returns the values of the sensitive outputs, by name.
func (s Snapshot) Secrets() map[string]*jsondoc.Node {
	secrets := map[string]*jsondoc.Node{}
	for name, output := range s.part("outputs").Members() {
		if output.Get("sensitive").IsTrue() {
			secrets[name] = output.Get("value")
		}
	}
	return secrets
}

// Outputs is an object of their values.
func (s Snapshot) Outputs() *jsondoc.Node {
	values := jsondoc.NewObject()
	for name, output := range s.part("outputs").Members() {
		values.Add(name, output.Get("value"))
	}
	return values
}

// Seen returns the Outputs of another state as each terraform_remote_state of a name had read them at the last apply.
func (s Snapshot) Seen(read string) (seen []*jsondoc.Node) {
	for _, r := range s.part("resources").List() {
		if r.Get("type").Str() != grammar.RemoteState || r.Get("name").Str() != read {
			continue
		}
		for _, instance := range r.Get("instances").List() {
			seen = append(seen, instance.Get("attributes", "outputs", "value"))
		}
	}
	return seen
}

// Version differs after any write that would make the engine call a plan stale. It is "" for a state that nothing was ever applied to,
// which some backends store as soon as it is looked at.
func (s Snapshot) Version() string {
	serial := gjson.GetBytes(s.Data, "serial")
	if s.Empty() && serial.Uint() <= 1 {
		return ""
	}
	return fsutil.Key(s.lineage, serial.Raw, s.content)
}

func (s Snapshot) part(key string) *jsondoc.Node {
	return jsondoc.FromValid([]byte(gjson.GetBytes(s.Data, key).Raw))
}

// Equal reports whether both hold the same resources and outputs.
func (s Snapshot) Equal(other Snapshot) bool {
	return s.Empty() && other.Empty() || s.content == other.content
}

// Related reports whether both look like versions of one state. Lineage alone cannot tell: some backends give a copy a new one.
func (s Snapshot) Related(other Snapshot) bool {
	for mark := range s.marks {
		if other.marks[mark] {
			return true
		}
	}
	return false
}

// Follows reports whether the engine has made the state out of an earlier one.
func (s Snapshot) Follows(earlier Snapshot) bool {
	serial := func(s Snapshot) uint64 { return gjson.GetBytes(s.Data, "serial").Uint() }
	return s.lineage != "" && s.lineage == earlier.lineage && serial(s) > serial(earlier)
}
