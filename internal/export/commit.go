package export

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/filetree"
	"github.com/tfsynth/tfsynth/internal/fsutil"
	"github.com/tfsynth/tfsynth/internal/outdir"
	"github.com/tfsynth/tfsynth/internal/protocol"
)

const workFolder = ".export" + protocol.WorkSuffix

// Commit carries the plan out. Every file is first written in full elsewhere, so a full disk changes nothing;
// then comes beforeRenames, and then each file moves into place in one step.
func (p *Plan) Commit(ctx context.Context, report func(*diag.Diagnostic), beforeRenames func() error) error {
	steps := slices.Concat(p.before, p.Changes)
	used := map[string]bool{}
	for _, dir := range p.folders {
		_ = os.RemoveAll(filepath.Join(dir, workFolder)) // of a run that was killed
		fsutil.Sweep(dir)
	}
	defer func() {
		for dir := range used {
			_ = os.RemoveAll(filepath.Join(dir, workFolder))
			_ = os.Remove(dir) // unless it holds anything
		}
	}()
	temp := func(i int) string { return filepath.Join(steps[i].dir, workFolder, strconv.Itoa(i)) }
	for i, step := range steps {
		used[step.dir] = true
		if err := cmp.Or(ctx.Err(), step.prepare(temp(i))); err != nil {
			return fmt.Errorf("writing %s: %w; nothing was changed", fsutil.Abs(step.dir, step.name), err)
		}
	}
	if err := beforeRenames(); err != nil {
		return err
	}
	for i, step := range steps {
		if err := step.apply(temp(i), report); err != nil {
			return fmt.Errorf("replacing %s: %w", fsutil.Abs(step.dir, step.name), err)
		}
	}
	return nil
}

func (c Change) prepare(temp string) error {
	if c.Action == outdir.Delete {
		return nil
	}
	if err := cmp.Or(os.MkdirAll(filepath.Dir(temp), 0o777), os.RemoveAll(temp)); err != nil {
		return err
	}
	if c.file != nil {
		file := *c.file
		file.Name = filepath.Base(temp)
		return filetree.Copy(filepath.Dir(temp), []filetree.Entry{file}, file.Size+1)
	}
	return os.WriteFile(temp, c.data, 0o666)
}

func (c Change) apply(temp string, report func(*diag.Diagnostic)) error {
	path := fsutil.Abs(c.dir, c.name)
	if c.keepAside {
		spare := path + ".bak"
		for held, _ := holding(spare); held != nothing; held, _ = holding(spare) {
			spare += ".bak"
		}
		if err := os.Rename(path, spare); err != nil {
			return err
		}
		report(diag.Warningf(c.Path, "was not as tfsynth wrote it, and is now %s", filepath.Base(spare)))
	}
	switch {
	case c.Action == outdir.Delete:
		if err := os.Remove(path); err != nil && fsutil.Exists(path) && !fsutil.IsDir(path) {
			return err
		}
		for dir := filepath.Dir(path); dir != c.dir && os.Remove(dir) == nil; {
			dir = filepath.Dir(dir)
		}
		return nil
	case c.isShared:
		return fsutil.Replace(path, c.data, 0o644, true)
	case c.file != nil && c.file.Kind == filetree.Folder:
		return filetree.Copy(c.dir, []filetree.Entry{*c.file}, 0)
	}
	return cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.Rename(temp, path))
}
