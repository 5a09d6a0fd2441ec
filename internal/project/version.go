package project

import (
	"errors"
	"path/filepath"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/sys/release"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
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
		r.report(diag.Errorf(r.at(n), "%s is not a version constraint as Terraform writes them", VersionKey).
			WithFix(`write %q for that version, or "~> %[1]s" for its later patches too`, release.Version))
		return
	}
	running, _ := pinning.ParseVersion(release.Version) // a test has checked it
	if !wanted.Allows(running) {
		r.report(diag.Errorf(r.at(n), "this project needs tfsynth %s, and this is %s", wanted, running).
			WithFix("install a version that fits, or change %q for everyone who works on the project", VersionKey))
	}
}

// CheckVersion refuses a folder that lies in a project for another version. It is for commands that read nothing else of that.
func CheckVersion(start string) error {
	r := &reader{file: FileName}
	if dir, absent := Find(start); absent == nil {
		// The project's own commands say what is wrong with the file.
		root, _ := textfile.ReadObject(filepath.Join(dir, FileName), FileName, textfile.MaxSettings)
		r.checkVersion(root.Get(VersionKey))
	}
	return errors.Join(r.errs...)
}
