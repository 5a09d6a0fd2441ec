package project

import (
	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/sys/release"
	"github.com/tfsynth/tfsynth/pinning"
)

// VersionKey is a constraint on tfsynth itself.
const VersionKey = "tfsynthVersion"

// checkVersion refuses a project that is for another version of tfsynth.
func (r *reader) checkVersion(n *jsondoc.Node) {
	if r.expect(VersionKey, n, jsondoc.String) == nil {
		return
	}
	wanted, err := pinning.Parse(pinning.Module, n.Text)
	if err != nil {
		r.fail(n, "%s: %v", VersionKey, err)
		return
	}
	running, _ := pinning.ParseVersion(release.Version) // a test has checked it
	if !wanted.Allows(running) {
		r.report(diag.Errorf(r.at(n), "this project needs tfsynth %s, and this is %s", wanted, running).
			WithFix("install a version that fits, or change %q for everyone who works on the project", VersionKey))
	}
}
