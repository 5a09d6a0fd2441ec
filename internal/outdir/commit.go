package outdir

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strconv"

	"github.com/tfsynth/tfsynth/internal/filetree"
	"github.com/tfsynth/tfsynth/internal/owned"
	"github.com/tfsynth/tfsynth/internal/stack"
)

const tempDir = privateDir + "/tmp"

// Commit carries the plan out. Every file is first written in full elsewhere, so a full disk changes nothing;
// then comes beforeRenames, the point of no return, and then each file moves into place in one step.
func (p *Plan) Commit(ctx context.Context, beforeRenames func() error) error {
	final, err := owned.Encode(p.next)
	if err != nil {
		return err
	}
	if len(p.Changes) > 0 || !bytes.Equal(final, p.dir.ledgerData) && !p.dir.ledger.onlyRespelt(p.next) {
		err = p.write(ctx, final, beforeRenames)
	} else {
		err = beforeRenames()
	}
	if err != nil {
		return err
	}
	for _, note := range p.notes {
		p.dir.log.Report(note)
	}
	for _, s := range p.request.Stacks {
		if err := p.dir.shelter(s.Name, s.Shelter); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) write(ctx context.Context, final []byte, beforeRenames func() error) error {
	during, err := owned.Encode(p.dir.ledger.during(p.next))
	if err = cmp.Or(err, os.MkdirAll(p.dir.Path, 0o777)); err != nil {
		return err
	}
	// Should a link appear after the plan was made, the root still keeps every operation inside the folder.
	root, err := os.OpenRoot(p.dir.Path)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := cmp.Or(root.RemoveAll(tempDir), root.MkdirAll(privateDir, 0o777), root.Mkdir(tempDir, 0o700)); err != nil {
		return err
	}
	defer root.RemoveAll(tempDir) //nolint:errcheck // the next run removes it too

	steps := []Change{{name: privateDir + "/.gitignore", data: []byte("*\n")}, {name: ledgerFile, data: during}}
	const bookkeeping = 2
	steps = append(append(steps, p.Changes...), Change{name: ledgerFile, data: final})
	for i, step := range steps {
		if err := cmp.Or(ctx.Err(), step.prepare(root, tempName(i))); err != nil {
			return fmt.Errorf("writing %s: %w; nothing was changed", p.dir.label(step.name), err)
		}
	}
	for i, step := range steps {
		if i == bookkeeping {
			if err := beforeRenames(); err != nil {
				return err
			}
		}
		if err := p.apply(step, root, tempName(i)); err != nil {
			return fmt.Errorf("replacing %s: %w", p.dir.label(step.name), err)
		}
	}
	return nil
}

func tempName(i int) string { return tempDir + "/" + strconv.Itoa(i) }

func (c Change) prepare(root *os.Root, temp string) error {
	switch {
	case c.Action == Delete || c.onlyPermissions || c.file != nil && c.file.Kind == filetree.Folder:
		return nil
	case c.file == nil:
		return root.WriteFile(temp, c.data, 0o666)
	case c.file.Kind == filetree.Link:
		return root.Symlink(filepath.FromSlash(c.file.Target), temp)
	}
	f, err := root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return cmp.Or(c.file.Content().CopyTo(f), f.Close(), setPermissions(root, temp, *c.file))
}

// setPermissions insists only for what is private, since some file systems refuse any change.
func setPermissions(root *os.Root, name string, file stack.File) error {
	if err := root.Chmod(name, permOf(file)); file.IsPrivate() {
		return err
	}
	return nil
}

func (p *Plan) apply(c Change, root *os.Root, temp string) error {
	if c.keepAs != "" {
		if err := root.Rename(c.name, c.keepAs); err != nil {
			return err
		}
	}
	switch {
	case c.Action == Delete:
		return p.delete(root, c.name)
	case c.onlyPermissions:
		return setPermissions(root, c.name, *c.file)
	case c.file != nil && c.file.Kind == filetree.Folder:
		return cmp.Or(root.MkdirAll(c.name, 0o777), setPermissions(root, c.name, *c.file))
	case c.Action == Create:
		if err := root.MkdirAll(path.Dir(c.name), 0o777); err != nil {
			return err
		}
	}
	return root.Rename(temp, c.name)
}

// delete also removes the folders that this leaves empty. A folder that is not empty stays.
func (p *Plan) delete(root *os.Root, name string) error {
	if info, err := root.Lstat(name); err == nil && !info.IsDir() {
		if err := root.Remove(name); err != nil {
			return err
		}
		name = path.Dir(name)
	}
	for name != "stacks" && !p.folders[name] && root.Remove(name) == nil {
		name = path.Dir(name)
	}
	return nil
}
