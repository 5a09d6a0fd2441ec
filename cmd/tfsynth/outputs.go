package main

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/command/deploy"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/synth"
)

// hideSensitive takes the values of sensitive outputs out of a result.
func hideSensitive(stacks []synth.DeployedStack) {
	for _, s := range stacks {
		for name, output := range s.Outputs {
			if output.Sensitive {
				output.Value = nil
				s.Outputs[name] = output
			}
		}
	}
}

// writeOutputs writes the outputs by stack, as CDKTF's --outputs-file does: a CDKTF app's are nested by construct id.
func writeOutputs(path string, stacks []synth.DeployedStack, withSensitive bool) error {
	root := jsondoc.NewObject()
	for _, s := range stacks {
		values := map[string]*jsondoc.Node{}
		for name, output := range s.Outputs {
			if withSensitive || !output.Sensitive {
				values[name] = jsondoc.FromValid(output.Value)
			}
		}
		unplaced := maps.Clone(values)
		var place func(ids *jsondoc.Node) *jsondoc.Node
		place = func(ids *jsondoc.Node) *jsondoc.Node {
			nested := jsondoc.NewObject()
			for id, entry := range ids.Members() {
				if value := values[entry.Str()]; value != nil {
					nested.Add(id, value)
					delete(unplaced, entry.Str())
				} else if inner := place(entry); len(inner.Fields) > 0 {
					nested.Add(id, inner)
				}
			}
			return nested
		}
		document, _ := os.ReadFile(filepath.Join(s.Dir, protocol.StackFile)) // without it, the outputs go by their names
		byID := place(jsondoc.FromValid(document).Get("//", "outputs", s.Name))
		for name, value := range unplaced {
			byID.Set(name, value)
		}
		if s.Outputs != nil {
			root.Add(s.Name, byID)
		}
	}
	mode := fs.FileMode(0o644)
	if withSensitive {
		mode = 0o600
	}
	fsutil.SweepOnly(filepath.Dir(path), filepath.Base(path))
	return fsutil.Replace(path, root.Canonical(), mode, false)
}

func (c *cli) printOutputs(stacks []synth.DeployedStack) {
	for _, s := range stacks {
		for _, name := range slices.Sorted(maps.Keys(s.Outputs)) {
			value := "(sensitive)"
			if raw := s.Outputs[name].Value; raw != nil {
				value = string(jsondoc.FromValid(raw).Compact())
			}
			c.printf("%s.%s = %s\n", s.Name, name, value)
		}
		if deploy.Status(s.Status).OK() && len(s.Outputs) == 0 {
			c.log.Report(diag.Notef("", "stack %s has no outputs, or is not applied yet", s.Name))
		}
	}
}
