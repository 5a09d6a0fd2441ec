package bindings

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/project/npm"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/pinning"
)

// CheckShared refuses bindings from another project of the repository that would move the app's lock to a version
// which their own lock does not have. Git ignores them, so they are like that after every pull of an upgrade.
func CheckShared(p *project.Project, locks lock.State, stacks []*stack.Stack) error {
	type use struct {
		provider addr.Provider
		hold     stack.Hold
	}
	checked := map[use]bool{} // there may be hundreds of stacks
	var errs []error
	for _, s := range stacks {
		for name, holds := range s.Held {
			provider, _ := addr.ParseProvider(s.Required().Get(name, "source").Str()) // a bad one is reported later
			provider = provider.On(addr.TerraformHost)
			for _, hold := range holds {
				movesLock := hold.Name != "" && locks.For(s.Name, provider).Version != hold.Version
				if u := (use{provider, hold}); movesLock && !checked[u] {
					checked[u] = true
					errs = append(errs, checkHold(p, provider, hold))
				}
			}
		}
	}
	return errors.Join(errs...)
}

func checkHold(p *project.Project, provider addr.Provider, hold stack.Hold) error {
	maker := makerOf(p.Dir, hold.Name)
	if maker == nil {
		return nil
	}
	locks, err := lock.Load(maker.Dir, maker.EnvironmentNames()...)
	if err != nil {
		return diag.Locate(maker.Dir, err)
	}
	var locked []pinning.Version
	for _, state := range append(locks.Others(), locks.State) {
		if version := state.For(lock.BindingsKey, provider).Version; !version.IsZero() {
			locked = append(locked, version)
		}
	}
	if len(locked) == 0 || slices.Contains(locked, hold.Version) {
		return nil
	}
	return diag.Errorf("", "%s are for %s %s, and their project has locked %s", hold.By, provider.Short(), hold.Version, locked[0]).
		WithFix("run `tfsynth get` in %s, and build again", fsutil.Relative(p.Dir, maker.Dir))
}

// makerOf finds the project whose bindings have a name. It returns nil if an app in dir has those from elsewhere, as from a registry.
func makerOf(dir, name string) *project.Project {
	place, pkg, _ := strings.Cut(name, ofPackage)
	root := fsutil.Above(dir, place, os.Stat)
	if root == "" {
		root = fsutil.Above(dir, ".git", os.Stat) // they may not be generated at all
	}
	folder := fsutil.Abs(root, place)
	if installed := npm.Installed(dir, pkg); root == "" || pkg != "" && installed.Dir != "" && !fsutil.Contains(installed.Dir, folder) {
		return nil
	}
	home := fsutil.Above(folder, project.FileName, os.Stat)
	if home == "" || nameOf(folder) != name {
		return nil
	}
	maker, err := project.Load(home)
	if err != nil || FolderOfCDKTF(maker) != folder {
		return nil
	}
	return maker
}
