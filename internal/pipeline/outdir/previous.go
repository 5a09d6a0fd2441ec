// Package outdir owns the output folder: it decides which files there are ours, and changes only those.
package outdir

import (
	"bytes"
	"context"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/engine/modulecache"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/sys/console"
	"github.com/tfsynth/tfsynth/internal/sys/environ"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

// Previous is an output folder as the last run left it, which need not exist yet. It only reads: Plan and Records write.
type Previous struct {
	Path string
	// Manifest is the last run's, or CDKTF's. It has no stacks if there is none.
	Manifest protocol.Manifest

	projectDir string
	env        environ.Vars
	files      *owned.Folder
	log        *console.Console
	ledger     ledger
	ledgerData []byte
	// documents has a found by stack, as the last run left it. Stacks that run side by side share it.
	documents sync.Map
}

// Open reads what an output folder says about the last run.
func Open(projectDir, path string, env environ.Vars, log *console.Console) (*Previous, error) {
	files := &owned.Folder{Path: path, Project: projectDir, Staging: tempDir}
	d := &Previous{Path: path, projectDir: projectDir, env: env, files: files, log: log}
	if fsutil.Exists(path) && !fsutil.IsDir(path) {
		return nil, diag.Errorf(d.files.Label(""), "is a file, so it cannot be the output folder").WithFix("choose another output")
	}
	if err := d.files.CheckParents(ledgerFile); err != nil {
		return nil, err
	}
	if data, err := textfile.Read(d.files.Abs(protocol.ManifestFile), protocol.ManifestFile, textfile.MaxStack); err == nil {
		d.Manifest, _ = parseManifest(data)
	}
	return d, d.readLedger()
}

// parseManifest returns false for some other file of that name.
func parseManifest(data []byte) (manifest protocol.Manifest, ok bool) {
	root, err := textfile.ParseObject(protocol.ManifestFile, data)
	if err != nil || !root.Get("stacks").Is(jsondoc.Object) || json.Unmarshal(root.Compact(), &manifest) != nil {
		return protocol.Manifest{}, false
	}
	for name, s := range manifest.Stacks {
		if s.SynthesizedStackPath == "" || protocol.BadStackName(name) != "" {
			return protocol.Manifest{}, false
		}
	}
	return manifest, manifest.Version != ""
}

func inStack(stack, name string) string { return path.Join(protocol.StacksFolder, stack, name) }

// Folder is a stack's folder.
func (d *Previous) Folder(stack string) string { return d.files.Abs(inStack(stack, "")) }

// Data is the engine's data folder for a stack.
func (d *Previous) Data(stack string) engine.Data { return engine.DataOf(d.Folder(stack), d.env) }

// Label is how messages call a stack's folder.
func (d *Previous) Label(stack string) string { return d.files.Label(inStack(stack, "")) }

// Wrote reports whether a file in a stack's folder came from us, whether or not it was edited since.
func (d *Previous) Wrote(stack, name string) bool {
	switch {
	case name == protocol.StackFile || d.Copied(stack, name):
		return true
	case name == hclFile:
		return d.hasHCLOutput(stack)
	}
	return name == protocol.VersionsFile && d.isStamped(stack, name)
}

// Copied reports whether it came as a copy of another file.
func (d *Previous) Copied(stack, name string) bool {
	return d.ledger.Stacks[stack].Files[name] != nil || d.stampedFiles(stack)[name] != nil
}

// Copies returns the names of all those.
func (d *Previous) Copies(stack string) map[string]bool {
	names := map[string]bool{}
	for name := range d.ledger.Stacks[stack].Files.Union(d.stampedFiles(stack)) {
		names[name] = true
	}
	return names
}

func (d *Previous) isStamped(stack, name string) bool { return d.inspect(inStack(stack, name)).marked }

// inspect takes a file that cannot be read for an empty one.
func (d *Previous) inspect(name string) found {
	data, _, _ := d.files.Read(name)
	return inspect(name, data)
}

// Document returns the stack as the last run wrote it, or nil.
func (d *Previous) Document(name string) *jsondoc.Node {
	if f := d.found(name); f.doc != nil {
		return f.relocated(d.projectDir, nil)
	}
	return nil
}

// stampedFiles returns the copies that a stack's document lists. Most list none, and are not parsed to learn that.
func (d *Previous) stampedFiles(name string) owned.Claims {
	if _, read := d.documents.Load(name); !read {
		if data, _, _ := d.files.Read(inStack(name, protocol.StackFile)); !bytes.Contains(data, []byte(`"files":`)) {
			return nil
		}
	}
	return d.found(name).files
}

func (d *Previous) found(name string) found {
	f, read := d.documents.Load(name)
	if !read {
		f, _ = d.documents.LoadOrStore(name, d.inspect(inStack(name, protocol.StackFile)))
	}
	return f.(found)
}

// WrittenElsewhere returns the other project folder whose paths a stack's output holds, or "".
func (d *Previous) WrittenElsewhere(name string) string {
	if home := d.found(name).home; home != d.projectDir {
		return home
	}
	return ""
}

// Stacks lists those of the last run.
func (d *Previous) Stacks() []string { return slices.Sorted(maps.Keys(d.Manifest.Stacks)) }

// Lock reads the lock file in a stack's folder.
func (d *Previous) Lock(stack string) (lock.Providers, error) {
	name := inStack(stack, lock.ProviderFile)
	return lock.ReadProviders(d.files.Abs(name), d.files.Label(name))
}

// InstalledModule returns what init has left for a call in a stack's folder, if anything. No call means any.
func (d *Previous) InstalledModule(ctx context.Context, stack, call string, m addr.Module) lock.Revision {
	return modulecache.Installed(ctx, d.Data(stack), call, m)
}

// HasOutput reports whether any run has written stacks here.
func (d *Previous) HasOutput() bool {
	entries, _ := os.ReadDir(d.files.Abs(protocol.StacksFolder))
	return fsutil.Exists(d.files.Abs(protocol.ManifestFile)) || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return fsutil.Exists(d.files.Abs(inStack(entry.Name(), protocol.StackFile)))
	})
}
