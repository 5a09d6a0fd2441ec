package deploy

import (
	"io/fs"
	"maps"
	"path/filepath"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// HideSensitive takes the values of sensitive outputs out of the reports.
func HideSensitive(reports []Report) {
	for _, report := range reports {
		for name, output := range report.Outputs {
			if output.Sensitive {
				output.Value = nil
				report.Outputs[name] = output
			}
		}
	}
}

// WriteOutputs writes the outputs by stack, as CDKTF's --outputs-file does: a CDKTF app's are nested by construct id.
func WriteOutputs(path string, reports []Report, withSensitive bool) error {
	root := jsondoc.NewObject()
	for _, report := range reports {
		values := map[string]*jsondoc.Node{}
		for name, output := range report.Outputs {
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
		byID := place(report.document().Get("//", "outputs", report.Name))
		for name, value := range unplaced {
			byID.Set(name, value)
		}
		if report.Outputs != nil {
			root.Add(report.Name, byID)
		}
	}
	mode := fs.FileMode(0o644)
	if withSensitive {
		mode = 0o600
	}
	fsutil.SweepOnly(filepath.Dir(path), filepath.Base(path))
	return fsutil.Replace(path, root.Canonical(), mode, false)
}
