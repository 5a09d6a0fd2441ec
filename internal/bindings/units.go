package bindings

import (
	"context"

	"github.com/tfsynth/tfsynth/internal/bindings/cdktf"
	"github.com/tfsynth/tfsynth/internal/bindings/typescript"
	"github.com/tfsynth/tfsynth/internal/engine/schemacache"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// What TypeScript and Python have in common: tfsynth writes their bindings itself, in place of CDKTF's.

// takeOver prepares to replace the bindings that CDKTF's generator has left, if it has. It is false if those are to be left alone.
func (r *recorded) takeOver(areCDKTFs func() bool) bool {
	r.embedded.Name = nameOf(r.files.Dir)
	switch {
	case r.isUnfinished():
		r.inherited = versionsIn(r.files.Dir) // it may have been a takeover
	case !areCDKTFs():
	case r.scope == Current:
		return false
	default:
		r.inherited = versionsIn(r.files.Dir)
		r.exists = false
		clear(r.record.Units)
	}
	return true
}

// wants reports whether a unit is to have bindings, whether or not the app imports it.
func (r *recorded) wants(name string) bool {
	_, present := r.record.Units[name]
	return present || r.wantsAll()
}

// hasWork is false for an app that only has prebuilt packages, say.
func (r *recorded) hasWork() bool {
	return r.scope != Current || r.exists || len(r.providers)+len(r.modules) > 0
}

func (r *recorded) describe(declared provider, library typescript.Library) typescript.Provider {
	return typescript.Provider{
		Library: library, Bindings: r.embedded.Name, Name: declared.Name, Type: declared.Address.Type,
		Source: declared.Typed, Constraint: declared.Constraint.String(), Version: declared.answer.Chosen.Version.String(),
	}
}

// providerSource makes the files of one provider, by their names in its folder.
type providerSource interface {
	// Inputs changes whenever those from the schema would, for the same schema.
	Inputs() string
	Generate(ctx context.Context, schema cdktf.Schema, write func(name string, source []byte) error) error
	// Runtime returns those that need no schema.
	Runtime() map[string][]byte
}

// layout is what a language calls itself, the Format of its files, and the folder of one provider's.
type layout struct{ language, format, folder string }

// providerUnit also brings the runtime up to date, in a unit that is otherwise current.
func (r *recorded) providerUnit(ctx context.Context, declared provider, source providerSource, l layout) (unit, error) {
	u := unit{
		name:    cdktf.ProviderFolder(declared.Name),
		version: declared.answer.Chosen.Version.String(),
		inputs:  fsutil.Key(l.format, source.Inputs(), r.revision(declared)),
	}
	u.generate = func(write func(string, []byte) error) error {
		schema, err := schemacache.Load(ctx, r.Engine, declared.answer.Provider, declared.answer.Chosen)
		if err != nil {
			return err
		}
		defer r.Engine.Log.Step("Generating %s bindings for %s %s", l.language, declared.Source, r.revision(declared))()
		return source.Generate(ctx, schema, func(name string, content []byte) error { return write(l.folder+"/"+name, content) })
	}
	for name, content := range source.Runtime() {
		if err := r.renew(u, l.folder+"/"+name, content); err != nil {
			return u, err
		}
	}
	return u, nil
}

// writing is the generate of a unit whose files are made already.
func writing(files map[string][]byte) func(func(string, []byte) error) error {
	return func(write func(string, []byte) error) error {
		for name, content := range files {
			if err := write(name, content); err != nil {
				return err
			}
		}
		return nil
	}
}

// bringIn is bring for a language whose files lie in some folders. Those of CDKTF's packages that it leaves empty count as removed.
func (r *recorded) bringIn(units []unit, folders, packages []string) (Changes, error) {
	changes, err := r.bring(units, func() error { return r.finishIn(folders) })
	for _, name := range packages {
		if !fsutil.Exists(r.path(name)) {
			changes.Removed = append(changes.Removed, name)
		}
	}
	return changes, err
}

// finishIn removes from some folders the generated files that the record does not have: CDKTF's, or ours from a run that was killed.
// Then it replaces CDKTF's records.
func (r *recorded) finishIn(folders []string) error {
	kept := r.names()
	isStale := func(name string) bool { return !kept[name] && r.mayReplace(name, fsutil.Head(r.path(name))) }
	for _, folder := range folders {
		if err := r.files.Prune(folder, isStale); err != nil {
			return err
		}
	}
	return r.replaceRecordsOfCDKTF()
}
