package bindings

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/pipeline/modtree"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/proc"
)

// generation is one run of CDKTF's generator, for one entry of a list in its project file.
type generation struct {
	list   string
	entry  *jsondoc.Node
	module *modtree.Module
}

// findGenerator prefers the program that goes with the app's library, and the project's own to one on PATH.
func (w foreignWriter) findGenerator() (string, error) {
	names := []string{"cdktf", "cdktn"}
	if w.App.Mentions("cdktn") || w.App.Mentions("cdk-terrain") {
		slices.Reverse(names)
	}
	for _, name := range names {
		for _, candidate := range []string{findAbove(w.project.Dir, "node_modules/.bin/"+name), name} {
			if program, err := exec.LookPath(candidate); err == nil {
				return filepath.Abs(program)
			}
		}
	}
	return "", diag.Errorf("", "%s bindings come from CDKTF's generator, and neither cdktf nor cdktn is installed", w.language).
		WithFix("run `npm install --global %s-cli`, or use prebuilt provider packages", names[0])
}

// generate runs the generator in a stand-in for the project, so that the project's own file and folders are never at its mercy.
func (w foreignWriter) generate(ctx context.Context, job generation, write func(string, []byte) error) error {
	program, err := w.findGenerator()
	if err != nil {
		return err
	}
	if err := w.Engine.Missing(); err != nil {
		return err
	}
	root, err := w.Engine.TempDir()
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	standIn := func(path string) string {
		return filepath.Join(root, "tree", strings.TrimPrefix(path, filepath.VolumeName(path)))
	}
	given, err := w.prepare(job, standIn, program)
	if err != nil {
		return err
	}
	engine, err := w.engineFor(job, root)
	if err != nil {
		return err
	}
	var said bytes.Buffer
	cmd := exec.Command(program, "get")
	cmd.Dir = standIn(w.project.Dir)
	cmd.Stdout = &said
	cmd.Stderr = &said
	// These would outrank the stand-in's project file.
	cmd.Env = slices.DeleteFunc(w.Engine.Environment(), func(variable string) bool {
		return strings.HasPrefix(variable, "CDKTF_OUTPUT=") || strings.HasPrefix(variable, "CDKTF_LANGUAGE=")
	})
	cmd.Env = append(cmd.Env, "TERRAFORM_BINARY_NAME="+engine, "DISABLE_VERSION_CHECK=true", "CI=1", "PWD="+cmd.Dir)
	if err := proc.Run(ctx, cmd, proc.Brief); err != nil {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return diag.Errorf("", "%s get failed (%v)", filepath.Base(program), err).WithDetail(said.String())
	}
	tree := standIn(string(filepath.Separator))
	written, err := collectTree(os.DirFS(tree), write, func(inTree string) (string, bool) {
		path := fsutil.Abs(tree, inTree)
		name := fsutil.Relative(standIn(w.files.Dir), path)
		return name, given[path] == nil && name != versionsFile && name != constraintsFile && w.mayHold(name)
	})
	if err == nil && written == 0 {
		err = diag.Errorf("", "%s get wrote nothing", filepath.Base(program)).WithDetail(said.String())
	}
	return err
}

// collectTree hands each file of a tree to write that has a name among the bindings, and counts them.
func collectTree(tree fs.FS, write func(string, []byte) error, nameOf func(inTree string) (string, bool)) (written int, err error) {
	err = fs.WalkDir(tree, ".", func(inTree string, entry fs.DirEntry, err error) error {
		name, isBinding := nameOf(inTree)
		if err != nil || !entry.Type().IsRegular() || !isBinding {
			return err
		}
		content, err := fs.ReadFile(tree, inTree)
		if err != nil {
			return err
		}
		written++
		return write(name, content)
	})
	return written, err
}

// prepare gives the stand-in what the generator reads, and returns the files among that.
func (w foreignWriter) prepare(job generation, standIn func(string) string, program string) (map[string][]byte, error) {
	entry := job.entry
	if job.module == nil && w.Engine.Tofu && strings.HasPrefix(filepath.Base(program), "cdktf") {
		entry = withHost(entry, w.Engine.Host())
	}
	output := cmp.Or(w.project.BindingsDir, DefaultFolder)
	if filepath.IsAbs(output) {
		output = standIn(w.files.Dir)
	}
	settings := objectOf(map[string]string{"language": w.language, "app": "unused", "projectId": "tfsynth", "codeMakerOutput": output})
	settings.Add(job.list, jsondoc.NewArray(entry)).Add("sendCrashReports", jsondoc.NewBool(false))
	files := map[string][]byte{standIn(w.project.Path(project.FileName)): settings.Canonical()}
	if goMod := findAbove(w.files.Dir, "go.mod"); goMod != "" {
		files[standIn(goMod)], _ = os.ReadFile(goMod) // the generator says if it needs it
	}
	for path, content := range files {
		if err := fsutil.Replace(path, content, 0o600, false); err != nil {
			return nil, err
		}
	}
	if source := cmp.Or(entry.Get("source").Str(), entry.Str()); addr.IsLocal(source) {
		link := standIn(w.project.Path(source))
		if err := os.MkdirAll(filepath.Dir(link), 0o700); err != nil {
			return nil, err
		}
		if err := fsutil.Link(w.project.Path(source), link); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
	return files, nil
}

// withHost spells out a provider's registry, since cdktf looks for a short source under Terraform's alone.
func withHost(entry *jsondoc.Node, host string) *jsondoc.Node {
	entry = entry.Clone()
	text := cmp.Or(entry.Get("source"), entry)
	source, version, _ := strings.Cut(text.Text, "@")
	if p, err := addr.ParseProvider(source); err == nil {
		text.Text = strings.TrimSuffix(p.On(host).String()+"@"+version, "@")
	}
	return entry
}

//go:embed module-engine.js
var moduleEngine string

// engineFor returns what the generator is to run. For a module that is a stand-in which hands over what we have downloaded:
// the generator calls it with no arguments, which newer Terraforms refuse if it has a required variable.
func (w foreignWriter) engineFor(job generation, root string) (string, error) {
	if job.module == nil || len(job.module.Files) == 0 || runtime.GOOS == "windows" {
		return w.Engine.Path(), nil
	}
	paths := jsondoc.NewStrings([]string{w.Engine.Path(), filepath.Dir(job.module.Files[0].Path)})
	script := filepath.Join(root, w.Engine.Name()+".cjs")
	return script, os.WriteFile(script, []byte(strings.Replace(moduleEngine, "PATHS", string(paths.Compact()), 1)), 0o700)
}
