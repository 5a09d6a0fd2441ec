package bindings

import (
	"path/filepath"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
	"github.com/tfsynth/tfsynth/pinning"
)

// CDKTF's own records. It skips a provider whose constraint it finds in the second.
const (
	versionsFile    = "versions.json"
	constraintsFile = "constraints.json"
)

// versionsIn reads those that CDKTF's generator has noted in a bindings folder.
func versionsIn(dir string) lock.Entries {
	// Without the file, the locks and the output tell.
	doc, _ := textfile.ReadObject(filepath.Join(dir, versionsFile), versionsFile, textfile.MaxSettings)
	versions := lock.Entries{}
	for source, version := range doc.Members() {
		p, invalid := addr.ParseProvider(source)
		if v, err := pinning.ParseVersion(version.Str()); invalid == nil && err == nil {
			versions[p] = lock.Entry{Version: v}
		}
	}
	return versions
}

// replaceRecordsOfCDKTF keeps its list of versions true, which tools read.
func (r *recorded) replaceRecordsOfCDKTF() error {
	versions := jsondoc.NewObject()
	for _, p := range r.providers {
		versions.Set(p.answer.Provider.String(), jsondoc.NewString(p.answer.Chosen.Version.String()))
	}
	if doc, _ := textfile.ReadObject(r.path(constraintsFile), constraintsFile, textfile.MaxSettings); doc.Get("cdktf") != nil {
		if err := r.files.Remove(constraintsFile); err != nil {
			return err
		}
	}
	return r.Journal.Replace(r.path(versionsFile), versions.Canonical())
}
