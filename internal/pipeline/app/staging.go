package app

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

// staging is the folder that the app wrote into.
type staging struct {
	Request
	dir     string
	created time.Time
	// given is what the app was told, and standsFor the folder that it is to think of.
	given, standsFor string
	// inPlace says that it wrote into the project's output folder, from where its files were moved here.
	inPlace bool
}

func (st staging) read(assembly *Assembly) error {
	manifest, listed, err := st.manifest()
	if err != nil {
		return err
	}
	if len(manifest.Stacks) == 0 && (!listed || len(assembly.Stacks) == 0) {
		return st.explainNothing(listed)
	}
	assembly.Version = manifest.Version
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(manifest.Stacks)) {
		s, err := st.stack(name, manifest.Stacks[name])
		errs = append(errs, err, st.annotate(manifest.Stacks[name].Annotations))
		if err == nil {
			s.Listed = listed
			assembly.Stacks = append(assembly.Stacks, s)
		}
	}
	assembly.Files, err = st.gather(st.dir, func(name, _ string) bool {
		return name == protocol.StacksFolder || name == protocol.ManifestFile || strings.HasPrefix(name, ".") || stack.IsEngines(name)
	})
	return errors.Join(append(errs, err)...)
}

func (st staging) gather(dir string, skip filetree.Skip) ([]stack.File, error) {
	label := func(path string) string { return "the app's " + fsutil.Show(st.dir, path) }
	listing, err := stack.Gather(dir, []string{"."}, skip, label, st.Engine.Log.Report)
	if err != nil {
		return nil, err
	}
	files := slices.DeleteFunc(listing.Copyable(), func(f stack.File) bool { return f.Name == "." })
	return files, st.relocateFiles(files)
}

// manifest reads the app's manifest, or makes one up from the stack folders.
func (st staging) manifest() (manifest protocol.Manifest, listed bool, err error) {
	err = readJSON(filepath.Join(st.dir, protocol.ManifestFile), "the app's "+protocol.ManifestFile, &manifest)
	if !errors.Is(err, fs.ErrNotExist) {
		return manifest, true, err
	}
	manifest.Stacks = map[string]protocol.ManifestStack{}
	for _, name := range fsutil.Subfolders(filepath.Join(st.dir, protocol.StacksFolder)) {
		manifest.Stacks[name] = protocol.NewManifestStack(name)
	}
	return manifest, false, nil
}

func readJSON(path, name string, into any) error {
	data, err := textfile.Read(path, name, textfile.MaxStack)
	if err != nil || json.Unmarshal(data, into) == nil {
		return err
	}
	root, err := textfile.ParseObject(name, data)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(root.Compact(), into); err != nil {
		return diag.Errorf(name, "has an unexpected shape: %s", strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}

func (st staging) stack(name string, listed protocol.ManifestStack) (*stack.Stack, error) {
	if err := checkName("the app", name); err != nil {
		return nil, err
	}
	s := &stack.Stack{Name: name, Manifest: protocol.NewManifestStack(name)}
	s.Manifest.ConstructPath = cmp.Or(listed.ConstructPath, name)
	s.Manifest.Annotations = append(s.Manifest.Annotations, listed.Annotations...)
	s.Manifest.Dependencies = append(s.Manifest.Dependencies, listed.Dependencies...)
	relative := cmp.Or(strings.ReplaceAll(listed.SynthesizedStackPath, `\`, "/"), s.Manifest.SynthesizedStackPath)
	if !filepath.IsLocal(relative) {
		return nil, diag.Errorf(s.Where(nil), "the app's manifest puts it at %q, outside $CDKTF_OUTDIR", relative)
	}
	s.Source = filepath.Join(st.dir, filepath.FromSlash(relative))
	dir := filepath.Dir(s.Source)
	label := "the app's " + relative

	data, err := textfile.Read(s.Source, label, textfile.MaxStack)
	missing := errors.Is(err, fs.ErrNotExist)
	switch {
	case path.Ext(relative) == ".tf" || missing && fsutil.Exists(filepath.Join(dir, "cdk.tf")):
		return nil, diag.Errorf(s.Where(nil), "the app emitted HCL, but tfsynth works on Terraform JSON").
			WithFix("remove the app's hclOutput option, and do not set SYNTH_HCL_OUTPUT in its command; `tfsynth export` writes HCL")
	case missing:
		return nil, diag.Errorf(s.Where(nil), "the app did not write %s", relative)
	case err != nil:
		return nil, err
	}
	if s.Doc, err = textfile.ParseObject(label, st.relocateDocument(data)); err != nil {
		return nil, err
	}
	if err := st.readSidecar(s, filepath.Join(dir, protocol.SidecarFile)); err != nil {
		return nil, err
	}
	files, err := st.gather(dir, func(name, source string) bool {
		isOwn := source == s.Source || name == protocol.SidecarFile || !strings.Contains(name, "/") && stack.IsEngines(name)
		return isOwn || stack.AssetFolder(name) != "" && protocol.NeverInAsset(name, source)
	})
	if err != nil {
		return nil, err
	}
	if s.Kind != stack.FromLibrary {
		if err := repackArchives(files); err != nil {
			return nil, err
		}
	}
	if err := s.Normalize(); err != nil {
		return nil, err
	}
	s.AddFiles(files)
	st.readVersions(s)
	st.readLines(s)
	return s, nil
}

func (st staging) readSidecar(s *stack.Stack, path string) error {
	var side protocol.Sidecar
	err := readJSON(path, "the app's "+protocol.SidecarFile, &side)
	switch {
	case side.Format > protocol.SidecarFormat:
		const problem = "the app's library writes format %d, but this tfsynth reads up to %d"
		return diag.Errorf(s.Where(nil), problem, side.Format, protocol.SidecarFormat).
			WithFix("update tfsynth")
	case errors.Is(err, fs.ErrNotExist):
		return nil
	}
	s.SetSidecar(side)
	return err
}

func (st staging) annotate(annotations []protocol.Annotation) error {
	var errs []error
	for _, a := range annotations {
		switch path.Base(a.Level) {
		case "error":
			errs = append(errs, diag.Errorf(a.ConstructPath, "%s", a.Message))
		case "warn":
			st.Engine.Log.Report(diag.Warningf(a.ConstructPath, "%s", a.Message))
		default:
			st.Engine.Log.Report(diag.Notef(a.ConstructPath, "%s", a.Message))
		}
	}
	return errors.Join(errs...)
}

// explainNothing finds out why an app that succeeded left no stack.
func (st staging) explainNothing(listed bool) error {
	if listed {
		return NoStacksError{diag.Errorf("", "the app defines no stack").WithFix("add one before the app synthesizes")}
	}
	if dir := st.writtenElsewhere(); dir != "" {
		const problem = "the app hard-codes its output folder: it wrote to %s instead of $CDKTF_OUTDIR, and nothing there is pinned"
		return diag.Errorf("", problem, dir).
			WithFix(`remove the app's outdir option, or spell out the same folder there and as "output" in %s`, project.FileName)
	}
	const fix = "make it call app.synth() (app.Main() in Go) and not hard-code its output folder, or write stacks/NAME/%s there"
	return NoStacksError{diag.Errorf("", "the app wrote nothing to $CDKTF_OUTDIR").WithFix(fix, protocol.StackFile)}
}

// writtenElsewhere looks near the project for a stack written since the app started.
func (st staging) writtenElsewhere() string {
	const deepest = 5
	for _, root := range []string{st.Project.Path(st.Project.Output), st.Project.Dir} {
		isFar := func(dir, name string) bool {
			return name == "node_modules" || name[0] == '.' || strings.Count(dir[len(root):], string(filepath.Separator)) > deepest
		}
		for file, entry := range fsutil.Walk(root, isFar) {
			if entry.Name() != protocol.StackFile && entry.Name() != "cdk.tf" {
				continue
			}
			if info, err := entry.Info(); err == nil && !info.ModTime().Before(st.created) {
				return st.Project.Label(filepath.Join(file, "../../.."))
			}
		}
	}
	return ""
}
