// Package app runs a user's app by CDKTF's protocol, and reads the stacks that it wrote.
package app

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/pipeline/outdir"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/proc"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

const contextVariable = "CDKTF_CONTEXT_JSON"

// run runs the app, and returns the folder that holds what it wrote.
func (r Request) run(ctx context.Context) (st staging, err error) {
	st = r.chooseStaging()
	if err := st.create(); err != nil {
		return st, err
	}
	if !st.inPlace {
		before := terraformFilesIn(r.OwnOutput)
		if err := r.execute(ctx, st.given); err != nil || slices.Equal(before, terraformFilesIn(r.OwnOutput)) {
			return st, err
		}
		return st, r.touchedOutputError()
	}
	output, err := outdir.Open(r.Project.Dir, r.OwnOutput, r.Engine.Env, r.Engine.Log)
	if err != nil {
		return st, err
	}
	return st, output.Lend(st.dir, func() error { return r.execute(ctx, st.given) })
}

// execute runs the app, which is told to write into outdir.
func (r Request) execute(ctx context.Context, outdir string) error {
	p := r.Project
	e := r.Engine
	env, err := r.environment(outdir)
	if err != nil {
		return err
	}
	// CDKTF's library asks the engine for its version, through a shell, when a stack has moved or import blocks.
	if path := e.Path(); path != "" && !strings.ContainsAny(path, " \t\"'$&;|<>()`*?") {
		env = append(env, "TERRAFORM_BINARY_NAME="+path)
	}
	cmd := proc.Shell(p.App)
	cmd.Dir = p.Dir
	cmd.Env = env
	cmd.Stdout = e.Log
	cmd.Stderr = e.Log
	e.Log.Announce("Running the app")
	err = proc.Run(ctx, cmd, proc.Brief)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, syscall.E2BIG):
		return diag.Errorf(project.FileName, "context is too large for an environment variable").
			WithFix("have the app read large values from a file")
	case err != nil:
		return FailedError{diag.Errorf("", "the app failed (%v); nothing was written", err).WithFix("see its output above")}
	}
	return nil
}

func (r Request) environment(outdir string) ([]string, error) {
	p := r.Project
	appContext := p.Context.Clone()
	if appContext == nil {
		inherited := cmp.Or(r.Engine.Env.Get(contextVariable), "{}")
		var err error
		if appContext, err = textfile.ParseObject("$"+contextVariable, []byte(inherited)); err != nil {
			return nil, err
		}
	}
	if p.TargetVersions != nil {
		appContext.Set(project.TargetVersionsKey, p.TargetVersions)
	}
	for key, value := range r.Environment.Context.Members() {
		appContext.Set(key, value)
	}
	for key, value := range r.Values {
		appContext.Set(key, jsondoc.NewString(value))
	}
	var relative []string
	for _, m := range p.Modules {
		if addr.IsLocal(m.Source) {
			relative = append(relative, m.Source)
		}
	}
	if len(relative) > 0 {
		appContext.Set("cdktfRelativeModules", jsondoc.NewStrings(relative))
	}
	if appContext.Get(moduleHashKey) == nil {
		if hash := r.moduleHash(); hash != "" {
			appContext.Set(moduleHashKey, jsondoc.NewString(hash))
		}
	}
	// Variables are for the engine: an app that read them would write secrets into the output.
	isForEngine := func(variable string) bool { return strings.HasPrefix(variable, "TF_VAR_") }
	inherited := slices.DeleteFunc(slices.Clone(r.Engine.Env), isForEngine)
	if r.NotesLines {
		inherited = append(inherited, "TFSYNTH_NOTES_LINES=1")
	}
	const nodeOptions = "--max-old-space-size=4096"
	if r.Preload != "" {
		options := cmp.Or(r.Engine.Env.Get("NODE_OPTIONS"), nodeOptions)
		inherited = append(inherited, "NODE_OPTIONS="+options+" --require "+textfile.Quote(r.Preload))
	}
	// Of a repeated name the last counts, so these two are defaults.
	return slices.Concat([]string{"NODE_OPTIONS=" + nodeOptions, "NODE_ENV=production"}, inherited, []string{
		"PWD=" + p.Dir,
		"CDKTF_OUTDIR=" + outdir,
		"TFSYNTH_RUNS_APP=1",
		contextVariable + "=" + string(appContext.Compact()),
		"CDKTF_CONTINUE_SYNTH_ON_ERROR_ANNOTATIONS=true",
		"SYNTH_HCL_OUTPUT=false",
	}), nil
}

const moduleHashKey = "cdktfStaticModuleAssetHash"

// moduleHash names CDKTF's copy of the local modules as the lock does, and at first after their own files. Its own name is a hash
// of all that their common folder holds, which changes with every run if that is the project's or has the output. Elsewhere that will do.
func (r Request) moduleHash() string {
	p := r.Project
	dirs := r.Project.LocalModuleDirs()
	if len(dirs) == 0 || r.OnLibrary || r.Source.Mentions(moduleHashKey) {
		return ""
	}
	if r.ModulesPlace != "" {
		return path.Base(r.ModulesPlace)
	}
	common := fsutil.CommonFolder(dirs)
	if !fsutil.Contains(common, p.Dir) && !fsutil.Contains(common, r.OwnOutput) {
		return ""
	}
	for i, dir := range dirs {
		dirs[i] = fsutil.Show(common, dir)
	}
	listing, err := filetree.List(common, dirs, stack.NeverCopied(r.OwnOutput))
	if err != nil {
		return "" // the app says so, if it uses that module
	}
	hash, _ := stack.ModuleHash(listing.Named())
	return hash
}
