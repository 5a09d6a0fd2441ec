package engine

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/project/lock"
)

// Download is an unpacked package of modules.
type Download struct {
	// Revision has no hash.
	lock.Revision
	Dir string
	// Root is the folder in it that a registry's address stands for.
	Root string
}

// nowhere is a folder that no package has. Asked for that, the engine downloads the package and stops.
// It would otherwise go on to the newest release of each module that is called there.
const nowhere = ".tfsynth-nowhere"

var installedLine = regexp.MustCompile(`(?m)^- m in .*?\.terraform[/\\]modules[/\\]m[/\\](.*)` + regexp.QuoteMeta(nowhere))

// ownCall is what a failure says of the call that Download has made up.
var ownCall = regexp.MustCompile(`  on main\.tf\.json line .*\n.*\n+|\s+"m"\s+\(\S*main\.tf\.json:\d+\)|//` + regexp.QuoteMeta(nowhere))

// Download gets a whole package into the scratch folder: at a revision's version or commit, or else as it is now.
func (e *Engine) Download(ctx context.Context, whole addr.Module, at lock.Revision) (Download, error) {
	w, err := e.newWorkdir()
	if err != nil {
		return Download{}, err
	}
	if at.Commit != "" {
		whole = whole.At(at.Commit)
	}
	config := jsondoc.NewObject()
	call := config.Ensure("module", "m").Set("source", jsondoc.NewString(whole.In(nowhere)))
	if whole.IsRegistry() {
		call.Set("version", jsondoc.NewString(at.Version.String()))
	}
	if err := w.Write("main.tf.json", config.Canonical()); err != nil {
		return Download{}, err
	}
	report, err := w.capture(ctx, "get", "-no-color")
	failure, hasFailed := errors.AsType[*Failure](err)
	d := Download{Revision: lock.Revision{Version: at.Version}, Dir: filepath.Join(w.data, "modules", "m")}
	switch installed := installedLine.FindSubmatch(report); {
	case err != nil && !hasFailed:
		return d, err
	case installed != nil:
		d.Root = strings.TrimSuffix(filepath.ToSlash(string(installed[1])), "/")
	case !hasFailed:
		return d, fmt.Errorf("%s get reported no download", e.Name())
	case !failure.lacksFolder(nowhere):
		failure.Output = ownCall.ReplaceAllString(failure.Output, "")
		return d, failure
	}
	if !whole.IsGit() {
		return d, nil
	}
	d.Revision, err = headOf(ctx, d.Dir)
	return d, err
}

// headOf returns the commit that a clone has checked out.
func headOf(ctx context.Context, clone string) (lock.Revision, error) {
	gitDir := "--git-dir=" + filepath.Join(clone, ".git")
	out, err := exec.CommandContext(ctx, "git", gitDir, "rev-list", "--max-count=1", "--timestamp", "HEAD").Output()
	var head lock.Revision
	var seconds int64
	if err == nil {
		_, err = fmt.Sscan(string(out), &seconds, &head.Commit)
	}
	if err != nil {
		return lock.Revision{}, fmt.Errorf("asking git for the commit of a module: %w", err)
	}
	head.Date = time.Unix(seconds, 0).UTC().Format(time.RFC3339)
	return head, nil
}
