package outdir

import (
	"path"

	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

// hclFile is what `cdktf synth --hcl` writes in place of the JSON.
const hclFile = "cdk.tf"

// hasHCLOutput reports whether a stack's folder has that file from CDKTF, by its manifest or the metadata beside it.
func (d *Previous) hasHCLOutput(name string) bool {
	if !fsutil.Exists(d.files.Abs(inStack(name, hclFile))) {
		return false
	}
	metadata, _ := textfile.ReadObject(d.files.Abs(inStack(name, "metadata.json")), "", textfile.MaxStack)
	return path.Base(d.Manifest.Stacks[name].SynthesizedStackPath) == hclFile || stack.FromCDKTF(metadata)
}

// retireHCL moves it out of the engine's sight, where it would declare everything twice.
// Nothing shows whether it was edited, so it is kept.
func (p *Plan) retireHCL(stackName string) {
	if !p.dir.hasHCLOutput(stackName) {
		return
	}
	name := inStack(stackName, hclFile)
	keptAs := p.SetAside(owned.Change{Name: name, Action: owned.Delete})
	p.warn(p.Folder.Label(name), "is from `cdktf synth --hcl`, which the JSON replaces; it is now %s", p.Folder.Label(keptAs))
}
