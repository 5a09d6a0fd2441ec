package project

import (
	"errors"
	"io/fs"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
	"github.com/tfsynth/tfsynth/overrides"
)

// OverridesFile is the override file's name beside the project file.
const OverridesFile = "tfsynth.overrides.json"

// OverrideGroup is the overrides for the stacks that match one pattern.
type OverrideGroup struct {
	Pattern, Where string
	Entries        []overrides.Entry
}

// LoadOverrides reads the override file at an absolute path. With no path it reads the project's own, if there is one.
func (p *Project) LoadOverrides(path string) ([]OverrideGroup, error) {
	optional := path == ""
	if optional {
		path = p.Path(OverridesFile)
	}
	r := &reader{file: p.Label(path)}
	root, err := textfile.ReadObject(path, r.file, textfile.MaxSettings)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && optional:
		return nil, nil
	case missing:
		return nil, diag.Errorf(r.file, "the override file does not exist").WithFix("check the path given to --overrides")
	case err != nil:
		return nil, err
	}
	var groups []OverrideGroup
	for pattern, paths := range root.Members() {
		if isComment(pattern) || pattern == "$schema" {
			continue
		}
		if paths.Kind != jsondoc.Object {
			r.report(diag.Errorf(r.at(paths), "%q must be a stack's name or pattern that holds an object of paths", pattern).
				WithFix(`write {"*": {"PATH": VALUE}} to override every stack`))
			continue
		}
		groups = append(groups, OverrideGroup{Pattern: strings.TrimSpace(pattern), Where: r.at(paths), Entries: r.overrideEntries(paths)})
	}
	return groups, errors.Join(r.errs...)
}

func (r *reader) overrideEntries(paths *jsondoc.Node) []overrides.Entry {
	var entries []overrides.Entry
	firstSeen := map[string]string{}
	for text, value := range paths.Members() {
		if isComment(text) {
			continue
		}
		path, err := overrides.ParsePath(strings.TrimSpace(text))
		if err != nil {
			r.fail(value, "%v", err)
			continue
		}
		identity := strings.Join(path.Keys(), "\x00")
		if first, seen := firstSeen[identity]; seen {
			r.report(diag.Errorf(r.at(value), "duplicate path %s, first at %s", path, first).WithFix("keep one of the two"))
		}
		firstSeen[identity] = r.at(value)
		entries = append(entries, overrides.Entry{Path: path, Value: value.Compact(), Where: r.at(value)})
	}
	return entries
}
