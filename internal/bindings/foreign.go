package bindings

import (
	"context"
	"path"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/bindings/cdktf"
	"github.com/tfsynth/tfsynth/internal/bindings/typescript"
	"github.com/tfsynth/tfsynth/internal/pipeline/app"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// foreignWriter has CDKTF's own generator write Java, C# or its Go, at the locked versions.
type foreignWriter struct {
	*recorded
	language string
}

func (f *Folder) openForeign(language string) error {
	r, err := f.openRecorded()
	if err != nil {
		return err
	}
	// Only its own generator leaves that file, so the bindings are no longer the ones in the record.
	isCDKTFs := fsutil.Exists(r.path(constraintsFile))
	if r.isUnfinished() && f.scope == Current {
		return diag.Errorf(f.Location, "a run was cut short while it wrote these bindings").WithFix("run `tfsynth get`")
	}
	if !r.exists || isCDKTFs || r.isUnfinished() {
		if f.scope == Current && (isCDKTFs || !f.wantsAll()) {
			return nil
		}
		f.inherited = versionsIn(r.files.Dir)
		for name, u := range r.record.Units {
			r.record.Units[name] = recordedUnit{Files: u.Files}
		}
	}
	r.mayReplace = func(string, []byte) bool { return true } // as it would itself
	f.Journal.Touches = true                                 // or Maven would go on with its copy of bindings that were undone
	f.writer = foreignWriter{r, language}
	f.embedded = app.Embedded{Providers: map[string]app.Generated{}, Modules: map[string][]string{}}
	for _, declared := range f.project.Providers {
		f.providers = append(f.providers, provider{Provider: declared})
		if version := r.record.Units[cdktf.ProviderFolder(declared.Name)].Version; version != "" {
			f.embedded.Providers[declared.Name] = app.Generated{Version: version, Source: declared.Typed}
		}
	}
	err = r.declareModules(func(cdktf.Module) bool { return true })
	for _, m := range f.modules {
		made := r.record.Units[moduleUnitName(cdktf.ModuleOf(m.Module))]
		f.embedded.Modules[m.Source] = append(f.embedded.Modules[m.Source], made.Version)
	}
	return err
}

func (w foreignWriter) follow(ctx context.Context, thorough bool) (Changes, error) {
	var units []unit
	add := func(name, version, revision string, job generation) {
		inputs := fsutil.Key(w.language, string(job.entry.Compact()), revision)
		units = append(units, unit{name: name, version: version, inputs: inputs, generate: func(write func(string, []byte) error) error {
			w.Engine.Log.Announce("Generating %s bindings for %s", w.language, strings.TrimSpace(path.Base(name)+" "+version))
			return w.generate(ctx, job, write)
		}})
	}
	for _, p := range w.providers {
		version := p.answer.Chosen.Version.String()
		job := generation{list: project.ProvidersKey, entry: entryOf(p.Short, p.Name, p.Typed, p.Namespace, version)}
		add(cdktf.ProviderFolder(p.Name), version, w.revision(p), job)
	}
	for _, m := range w.modules {
		loaded, err := w.load(ctx, m)
		if err != nil {
			return Changes{}, err
		}
		version := m.revision.Version.String()
		job := generation{list: project.ModulesKey, entry: entryOf(m.Short, m.Name, m.Source, m.Namespace, version), module: &loaded}
		// That changes with its inputs and outputs.
		revision := typescript.Library{}.Module(cdktf.Module{Name: m.key}, loaded.Module)[".ts"]
		add(moduleUnitName(cdktf.ModuleOf(m.Module)), version, string(revision), job)
	}
	if !thorough && !w.project.HasOnlyBindings() {
		for _, u := range units {
			if _, made := w.record.Units[u.name]; made && !w.isCurrent(u) {
				w.Engine.Log.Report(diag.Warningf(w.Location, "the bindings of %s are out of date", path.Base(u.name)).
					WithFix("run `tfsynth get`"))
			}
		}
		return Changes{}, nil
	}
	return w.bring(units, w.replaceRecordsOfCDKTF)
}

// entryOf keeps the form of a declaration, on which the generated names depend.
func entryOf(short bool, name, source, namespace, version string) *jsondoc.Node {
	if short {
		return jsondoc.NewString(strings.TrimSuffix(source+"@"+version, "@"))
	}
	return objectOf(map[string]string{"name": name, "source": source, "namespace": namespace, "version": version})
}

// objectOf leaves out what is empty.
func objectOf(texts map[string]string) *jsondoc.Node {
	object := jsondoc.NewObject()
	for key, text := range texts {
		if text != "" {
			object.Add(key, jsondoc.NewString(text))
		}
	}
	return object
}
