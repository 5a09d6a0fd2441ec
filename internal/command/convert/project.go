package convert

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/bindings"
	"github.com/tfsynth/tfsynth/internal/bindings/scaffold"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/pinning"
)

// Create writes all of the project but its Go, unless any of that exists. Remove takes away what it wrote, and what later steps add.
// The project is marked as not proved from its first file until Approve.
func (c *Conversion) Create(ctx context.Context) (remove func(), err error) {
	texts, err := c.texts(ctx)
	if err != nil {
		return nil, err
	}
	tops := []string{
		project.DefaultOutput, bindings.DefaultGoFolder, lock.OwnFile, lock.ProviderFile, project.OverridesFile, project.UnprovedFile,
	}
	for name := range texts {
		top, _, _ := strings.Cut(name, "/")
		tops = append(tops, top)
	}
	own := slices.Clone(tops)
	for _, entry := range c.copies {
		top, _, _ := strings.Cut(entry.Name, "/")
		if slices.Contains(own, top) && top != bindings.DefaultGoFolder || filepath.Ext(top) == ".go" {
			const message = "is read by the configuration, but the project needs the name %s for itself"
			return nil, diag.Errorf(c.label(entry.Source), message, top).
				WithFix("rename it in the source")
		}
		tops = append(tops, top)
	}
	if err := c.checkFree(tops); err != nil {
		return nil, err
	}
	existed := fsutil.Exists(c.To)
	remove = func() {
		// None existed before, and half a project would block the next try.
		program := fsutil.Glob(c.To, "*.go")
		for _, top := range slices.Concat(program, tops) {
			if top != project.UnprovedFile {
				_ = os.RemoveAll(filepath.Join(c.To, top))
			}
		}
		_ = c.Approve()
		if !existed {
			_ = os.Remove(c.To)
		}
	}
	if err = c.Write(map[string][]byte{project.UnprovedFile: []byte(unprovedText)}); err == nil {
		err = c.Write(texts)
	}
	if err == nil {
		err = filetree.Copy(c.To, c.copies, filetree.NeverShare)
	}
	if err != nil {
		remove()
	}
	return remove, err
}

const unprovedText = `tfsynth convert has not proved this project equal to its source: it found a difference, or it was cut short.

While this file is here, tfsynth applies and destroys nothing. Either remove the project and convert again,
or read ` + "`tfsynth plan`" + `, and delete this file if you accept what that shows.
`

// Approve marks the project as proved.
func (c *Conversion) Approve() error { return os.Remove(filepath.Join(c.To, project.UnprovedFile)) }

func (c *Conversion) checkFree(names []string) error {
	entries, err := os.ReadDir(c.To)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return diag.Locate(c.ToLabel, err)
	}
	var taken []string
	for _, entry := range entries {
		name := entry.Name()
		isOurs := slices.ContainsFunc(names, func(ours string) bool { return strings.EqualFold(ours, name) })
		if isOurs || filepath.Ext(name) == ".go" || strings.Contains(name, ".tfvars") || strings.HasSuffix(name, ".tfstate") {
			taken = append(taken, name)
		}
	}
	if slices.Contains(taken, project.UnprovedFile) {
		return diag.Errorf(c.ToLabel, "holds a conversion that is not proved, or was cut short").
			WithFix("remove that project, and run this again")
	}
	if len(taken) > 0 {
		return diag.Errorf(c.ToLabel, "convert overwrites nothing, and this has %s already", strings.Join(taken, ", ")).
			WithFix("give --to an empty folder")
	}
	return nil
}

// Write adds files to the project.
func (c *Conversion) Write(files map[string][]byte) error {
	for name, content := range files {
		if err := fsutil.Replace(fsutil.Abs(c.To, name), content, 0o644, false); err != nil {
			return err
		}
	}
	return nil
}

// Seed copies the files that resources have written to where the engine will look for them.
func (c *Conversion) Seed() error {
	if c.ModuleMode {
		return nil
	}
	return filetree.Copy(c.stackFolder(), c.seeds, filetree.NeverShare)
}

func (c *Conversion) texts(ctx context.Context) (map[string][]byte, error) {
	texts, err := scaffold.Files(c.To, c.GoModule)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(texts, func(name string, _ []byte) bool { return name == "main.go" || name == "main_test.go" })
	ignored, err := ignoredCopies(ctx, c.Source, c.copies)
	if err != nil {
		return nil, err
	}
	rules, err := ignoreRules(c.Source, c.copies, ignored)
	if err != nil {
		return nil, err
	}
	texts[ignoreFile] = append([]byte(rules), texts[ignoreFile]...)
	if texts[project.FileName], err = c.projectFile(c.includesInAnyClone(ignored)); err != nil {
		return nil, err
	}
	updates, err := new(lock.Project).Updates(lock.State{Shared: c.Lock, Modules: c.Source.LockedAs(c.Stack)})
	for _, update := range updates {
		texts[update.Name] = update.New
	}
	return texts, err
}

func (c *Conversion) projectFile(includes []string) ([]byte, error) {
	file := struct {
		Language     string                    `json:"language"`
		App          string                    `json:"app"`
		Providers    []declaration             `json:"terraformProviders"`
		Modules      []declaration             `json:"terraformModules"`
		LocalModules project.LocalModules      `json:"localModules"`
		Include      map[string][]string       `json:"include,omitempty"`
		Pinning      map[string]pinning.Policy `json:"pinning"`
	}{
		Language:     "go",
		App:          "go run .",
		Providers:    []declaration{},
		Modules:      c.modules,
		LocalModules: project.MirrorModules,
		Pinning:      map[string]pinning.Policy{"policy": pinning.PolicyConstraint},
	}
	for _, p := range c.Source.Set.Providers {
		file.Providers = append(file.Providers, declaration{
			Name:    p.Name,
			Source:  p.Address.Short().String(),
			Version: p.Declared.Constraint().String(),
		})
	}
	if len(includes) > 0 {
		file.Include = map[string][]string{c.Stack: includes}
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(file)
	return text.Bytes(), err
}
