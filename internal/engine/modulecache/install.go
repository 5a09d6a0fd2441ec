package modulecache

import (
	"context"
	"encoding/json"
	"os"
	"path"
	"slices"

	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// Call is one at any depth below a root module.
type Call struct {
	// Key and Source are as in an engine.Record.
	Key, Source string
	// Dir is where its module is read from. Package is nil for a local source.
	Dir     string
	Package *Package
}

// Calls are those of one root module. Each that has a package comes with all that lead to it.
type Calls []Call

// Below returns them as they are for a root module that calls this one.
func (calls Calls) Below(caller Call) Calls {
	below := Calls{caller}
	for _, c := range calls {
		c.Key = caller.Key + "." + c.Key
		below = append(below, c)
	}
	return below
}

// Remote returns those that have a package.
func (calls Calls) Remote() Calls {
	return slices.DeleteFunc(slices.Clone(calls), func(c Call) bool { return c.Package == nil })
}

// Hashes returns the packages', by key.
func (calls Calls) Hashes() map[string]string {
	hashes := map[string]string{}
	for _, c := range calls.Remote() {
		hashes[c.Key] = c.Package.Hash
	}
	return hashes
}

// installedFile says, by key, what Install has put into a data folder. The engine's own records have neither commit nor hash.
const installedFile = "tfsynth-modules.json"

func installedIn(data engine.Data) lock.Modules {
	noted := lock.Modules{}
	text, _ := os.ReadFile(data.Path(installedFile))
	_ = json.Unmarshal(text, &noted) // without it, the files alone tell
	return noted
}

// Installed returns what a data folder has for a call, or with no key for any call of the module.
func Installed(ctx context.Context, data engine.Data, key string, m addr.Module) lock.Revision {
	byEngine := data.Revision(ctx, key, m)
	if ours := installedIn(data)[key]; byEngine.IsZero() && ours.Source == m.Origin() && ours.Version.IsZero() {
		return ours.Revision
	}
	return byEngine
}

// Install prepares a root module for init. A package that is there already stays,
// with whatever its module has written beside its own files.
func (calls Calls) Install(root engine.Root) error {
	if len(calls.Remote()) == 0 {
		return nil
	}
	data := root.Data
	last := installedIn(data)
	noted := lock.Modules{}
	for _, c := range calls.Remote() {
		source, _ := addr.ParseModule(c.Source) // it has been downloaded
		noted[c.Key] = lock.Module{Source: source.Origin(), Revision: c.Package.Revision}
		if c.isIn(data, last) {
			continue
		}
		if err := os.RemoveAll(data.PackageDir(c.Key)); err != nil {
			return err
		}
		if err := os.CopyFS(data.PackageDir(c.Key), os.DirFS(c.Package.dir)); err != nil {
			return err
		}
	}
	text, _ := json.Marshal(noted) // strings only
	if err := fsutil.Replace(data.Path(installedFile), text, 0o644, false); err != nil {
		return err
	}
	records := slices.DeleteFunc(data.Records(), func(r engine.Record) bool {
		return slices.ContainsFunc(calls, func(c Call) bool { return c.Key == r.Key })
	})
	for _, c := range calls {
		records = append(records, c.record(root))
	}
	return data.WriteRecords(records)
}

// Carry gives a new data folder the packages that Install would leave in another, with what their modules have written there.
func (calls Calls) Carry(from, to engine.Data) error {
	noted := installedIn(from)
	for _, c := range calls.Remote() {
		if !c.isIn(from, noted) {
			continue
		}
		if err := os.CopyFS(to.PackageDir(c.Key), os.DirFS(from.PackageDir(c.Key))); err != nil {
			return err
		}
	}
	return nil
}

func (c Call) record(root engine.Root) engine.Record {
	r := engine.Record{Key: c.Key, Source: c.Source}
	if c.Package != nil {
		r.Version = c.Package.Version
		r.Dir = root.PathOfModule(c.Key, fsutil.Show(c.Package.dir, c.Dir))
	}
	return r
}

// Missing returns those whose package the engine would not read in a root module.
func (calls Calls) Missing(root engine.Root) Calls {
	remote := calls.Remote()
	if len(remote) == 0 {
		return nil
	}
	noted := installedIn(root.Data)
	records := root.Data.Records()
	return slices.DeleteFunc(remote, func(c Call) bool {
		wanted := c.record(root)
		isRecorded := slices.ContainsFunc(records, func(r engine.Record) bool {
			return r.Key == c.Key && r.Version == wanted.Version && path.Clean(r.Dir) == wanted.Dir
		})
		return isRecorded && c.isIn(root.Data, noted)
	})
}

// isIn holds if the package's files are as they should be, and no Terraform file has come beside them.
func (c Call) isIn(data engine.Data, noted lock.Modules) bool {
	if last, isOurs := noted[c.Key]; isOurs && last.Hash != c.Package.Hash {
		return false // a file that has left the package would pass for one that the module has written
	}
	dir := data.PackageDir(c.Key)
	present, err := filesIn(dir)
	if err != nil {
		return false
	}
	configuration := slices.DeleteFunc(present, func(name string) bool { return !summary.IsConfiguration(path.Base(name)) })
	hash, err := hashOf(dir, c.Package.Root, sorted.Set(c.Package.files, configuration))
	return err == nil && hash == c.Package.Hash
}
