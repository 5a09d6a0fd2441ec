// Package targettest makes stacks and states for tests that have neither an output folder nor an engine.
package targettest

import (
	"fmt"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/project/state"
)

// S3 is a backend with a key in one bucket.
func S3(key string) state.Backend {
	return state.Backend{Type: "s3", Config: jsondoc.FromValid(fmt.Appendf(nil, `{"bucket": "b", "key": %q}`, key))}
}

// Stacks makes one for each "NAME NEEDED...", under the key of its name. A name in brackets is not chosen.
func Stacks(specs ...string) (all target.Stacks) {
	for _, spec := range specs {
		words := strings.Fields(spec)
		name := strings.Trim(words[0], "()")
		all = append(all, &target.Stack{
			Name:         name,
			Folder:       "/out/" + name,
			Chosen:       name == words[0],
			Dependencies: words[1:],
			Config:       &summary.Module{Resources: map[string]bool{}},
			Document:     jsondoc.NewObject,
			Workspace:    state.DefaultWorkspace,
			Backend:      target.Backend{Block: S3(name), Place: S3(name).Place(state.Surroundings{})},
		})
	}
	return all
}

// State holds resources with such addresses, whose ids come from the lineage. It is empty without any.
func State(lineage string, addresses ...string) state.Snapshot {
	var resources []string
	for _, address := range addresses {
		r := addr.ResourceAt(address)
		const form = `{"mode": "managed", "module": %q, "type": %q, "name": %q, "instances": [{"attributes": {"id": %q}}]}`
		resources = append(resources, fmt.Sprintf(form, r.Home(), r.Type(), r.InHome()[0].Name, lineage))
	}
	data := fmt.Appendf(nil, `{"version": 4, "lineage": %q, "resources": [%s]}`, lineage, strings.Join(resources, ","))
	snapshot, _ := state.ParseSnapshot(data) // it is valid
	return snapshot
}
