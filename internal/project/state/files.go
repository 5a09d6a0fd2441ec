package state

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// LocalWorkspaces lists a local place's workspaces of a group, as the engine would.
func (p Place) LocalWorkspaces(project string, group Group) ([]string, error) {
	if group == Default {
		return []string{DefaultWorkspace}, nil
	}
	entries, err := os.ReadDir(fsutil.Abs(project, p.Settings[WorkspaceDir]))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var names []string
	for _, entry := range entries {
		if entry.IsDir() && entry.Name() != DefaultWorkspace {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// Occupied returns the locations of a group that may hold state. Only a local file that was read is known not to.
func (p Place) Occupied(project string, group Group) []Location {
	return p.OccupiedApartFrom(Place{}, project, group)
}

// OccupiedApartFrom leaves out the files that another place leads to as well.
func (p Place) OccupiedApartFrom(other Place, project string, group Group) []Location {
	whole := []Location{p.In(string(group))}
	if !p.Holds(group) || p.IsZero() {
		return nil
	}
	workspaces, err := p.LocalWorkspaces(project, group)
	if whole[0].File() == "" || err != nil {
		return whole
	}
	var occupied []Location
	for _, workspace := range workspaces {
		l := p.In(workspace)
		if SameFile(project, l, other.In(workspace)) {
			continue
		}
		if snapshot, err := ReadFile(fsutil.Abs(project, l.File())); err != nil || !snapshot.Empty() {
			occupied = append(occupied, l)
		}
	}
	return occupied
}

// HoldsAny reports whether any workspace may hold state.
func (p Place) HoldsAny(project string) bool {
	return slices.ContainsFunc(Groups, func(group Group) bool { return len(p.Occupied(project, group)) > 0 })
}

// Implicit is the backend of a stack that asks for none: a file beside the project file, as in CDKTF.
func Implicit(project, stack string) Backend {
	path := filepath.Join(project, protocol.StateFile(stack))
	return Backend{Type: Local, Config: jsondoc.NewObject().Add("path", jsondoc.NewString(path)), Literal: true}
}

// SetAside renames a local state that was copied, so that nothing takes it for the current one. It returns the new path.
func SetAside(project string, l Location) (string, error) {
	aside := l.File() + ".migrated"
	for fsutil.Exists(fsutil.Abs(project, aside)) {
		aside += ".migrated"
	}
	return aside, fsutil.Rename(fsutil.Abs(project, l.File()), fsutil.Abs(project, aside))
}

// createLike gives a local state the permissions of another before it is written, since the engine keeps those of a file
// that exists. A backend's state was for those with its credentials, so its copy is for its owner alone.
func createLike(project string, l, original Location) error {
	if l.File() == "" {
		return nil
	}
	path := fsutil.Abs(project, l.File())
	mode := fs.FileMode(0o600)
	if info, err := os.Stat(fsutil.Abs(project, original.File())); err == nil && original.File() != "" {
		mode |= info.Mode().Perm()
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, mode)
	if err != nil {
		return err
	}
	defer file.Close()
	if original.File() == "" {
		if err := fsutil.Restrict(path); err != nil {
			return err
		}
	}
	if info, err := file.Stat(); err != nil || info.Mode().Perm()&^mode == 0 {
		return err
	}
	return file.Chmod(mode)
}

// SameFile reports whether two local states are one file by different paths, as through a link.
func SameFile(project string, a, b Location) bool {
	first, errA := os.Stat(fsutil.Abs(project, a.File()))
	second, errB := os.Stat(fsutil.Abs(project, b.File()))
	return a.File() != "" && b.File() != "" && errA == nil && errB == nil && os.SameFile(first, second)
}

// SignOfUse returns a file that shows a folder to be a root module in use, or "".
func SignOfUse(folder string) string {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".tfstate") || entry.Name() == workspacesDir {
			return entry.Name()
		}
	}
	if name := ".terraform/" + defaultFile; fsutil.Exists(fsutil.Abs(folder, name)) {
		return name
	}
	return ""
}

// MayUseProvider reports whether a default workspace that is a local file may have resources of the provider with a full address.
func (p Place) MayUseProvider(project, address string) bool {
	return p.MayMention(project, `provider[\"`+address+`\"]`)
}

// MayMention reports whether a default workspace that is a local file holds a text, or cannot be read.
func (p Place) MayMention(project, text string) bool {
	file := p.In(DefaultWorkspace).File()
	if file == "" {
		return false
	}
	data, err := readIfPresent(fsutil.Abs(project, file))
	return err != nil || bytes.Contains(data, []byte(text))
}

// readIfPresent explains the engine's lock, which on Windows keeps readers out too.
func readIfPresent(path string) (data []byte, err error) {
	err = fsutil.Patiently(func() error {
		data, err = os.ReadFile(path)
		return err
	})
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case fsutil.IsBusy(err) && !errors.Is(err, fs.ErrPermission):
		return nil, diag.Errorf(path, "is in use by another run, which keeps it from being read").
			WithFix("run this again when that has ended")
	}
	return data, err
}
