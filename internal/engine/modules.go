package engine

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
)

// ModuleRef is a remote module to download. Version may be a constraint, or empty.
type ModuleRef struct{ Source, Version string }

// Download is where a module was unpacked.
type Download struct {
	Package string // the root of what was downloaded
	Subdir  string // the module's folder within it
}

var installedLine = regexp.MustCompile(`(?m)^- m(\d+) in .*?\.terraform[/\\]modules[/\\]m\d+[/\\]?(.*?)\r?$`)

// FetchModules downloads modules into the scratch folder. Their own children may or may not come too.
func (e *Engine) FetchModules(ctx context.Context, refs []ModuleRef) ([]Download, error) {
	w, err := e.newWorkdir()
	if err != nil {
		return nil, err
	}
	config := jsondoc.NewObject()
	for i, ref := range refs {
		call := config.Ensure("module", fmt.Sprint("m", i)).Set("source", jsondoc.NewString(ref.Source))
		if ref.Version != "" {
			call.Set("version", jsondoc.NewString(ref.Version))
		}
	}
	if err := w.Write("main.tf.json", config.Canonical()); err != nil {
		return nil, err
	}
	// Terraform downloads a module, and then fails and writes no modules.json if the call lacks a required
	// argument, which we cannot know beforehand. So what counts is its report of each download.
	report, err := w.capture(ctx, "get", "-no-color")
	downloads, found := make([]Download, len(refs)), 0
	for _, m := range installedLine.FindAllStringSubmatch(string(report), -1) {
		if i, _ := strconv.Atoi(m[1]); i < len(refs) && downloads[i].Package == "" {
			downloads[i] = Download{filepath.Join(w.data, "modules", "m"+m[1]), m[2]}
			found++
		}
	}
	switch {
	case found == len(refs):
		return downloads, ctx.Err()
	case err == nil:
		err = fmt.Errorf("%s get reported %d of %d modules", e.Name(), found, len(refs))
	}
	return nil, err
}
