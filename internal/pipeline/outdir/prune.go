package outdir

import (
	"bytes"
	"cmp"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
)

var hashedAssetFolder = regexp.MustCompile(`^assets/[^/]+/[0-9A-F]{32}$`)

// pruneFiles removes the unstamped files of a stack that are no longer wanted: those that the ledger or the stamp lists,
// and asset folders that neither does, which CDKTF or a run in another clone wrote.
func (p *Plan) pruneFiles(stackName string, wanted owned.Claims) {
	last := p.dir.ledger.Stacks[stackName].Files.Union(p.dir.stampedFiles(stackName)).Union(p.proved[stackName])
	known := map[string]bool{}
	for name := range last.Union(wanted) {
		known[stack.AssetFolder(name+"/")] = true
	}
	maps.DeleteFunc(last, func(name string, _ []string) bool {
		return name == protocol.StackFile || name == protocol.VersionsFile && p.dir.isStamped(stackName, name)
	})
	copier{p, stackName}.prune(last, wanted)
	p.pruneUnlistedAssets(stackName, known)
}

// prune removes the last run's copies that are no longer wanted, unless they were edited.
func (c copier) prune(last, wanted owned.Claims) {
	unwanted := owned.Claims{}
	for name, contents := range last {
		if wanted[name] == nil {
			unwanted[c.path(name)] = contents
		}
	}
	for name, held := range c.Leftovers(unwanted) {
		switch isOurs := unwanted.Cover(name, held); {
		case held == owned.AFolder:
			if entries, err := os.ReadDir(c.Folder.Abs(name)); err == nil && len(entries) == 0 && isOurs && !c.Check {
				c.Remove(name)
			}
		case isOurs:
			c.Remove(name)
		case !owned.IsLink(held):
			c.warn(c.Folder.Label(name), "is no longer part of the output, but stays because it was edited")
		}
	}
}

func (p *Plan) pruneUnlistedAssets(stackName string, known map[string]bool) {
	_, inLedger := p.dir.ledger.Stacks[stackName]
	document := sync.OnceValue(func() []byte { return p.dir.found(stackName).doc.Compact() })
	for _, folder := range fsutil.Glob(p.dir.Folder(stackName), "assets/*/*") {
		full := inStack(stackName, folder)
		if known[folder] || !hashedAssetFolder.MatchString(folder) || p.Folder.CheckParents(full+"/x") != nil {
			continue
		}
		if inLedger && !bytes.Contains(document(), []byte(folder)) {
			continue // it appeared since our last run, and no stack brought it
		}
		names, proved := provedOurs(p.Folder.Abs(full))
		if !proved {
			const problem = "is no longer part of the stack, but stays because its name does not match what it holds"
			note := diag.Warningf(p.Folder.Label(full), problem).WithFix("delete it, once you have taken out anything of yours")
			p.notes = append(p.notes, note)
		}
		for _, name := range names {
			p.Remove(path.Join(full, name))
		}
	}
}

// pruneStacks removes our files from the folders of stacks that are gone, and says what stays.
func (p *Plan) pruneStacks(live protocol.Manifest) {
	if p.Folder.CheckParents(inStack("x", "")) != nil {
		return
	}
	for _, name := range fsutil.Subfolders(p.Folder.Abs(protocol.StacksFolder)) {
		if _, alive := live.Stacks[name]; alive || p.isLiveFolder(name, live) {
			continue
		}
		last, inLedger := p.dir.ledger.Stacks[name]
		_, listed := p.dir.Manifest.Stacks[name]
		before := len(p.Changes)
		place := p.dir.LastPlace(name, state.Backend{})
		p.terraform(name, protocol.StackFile, nil)
		if !inLedger && !listed && len(p.Changes) == before {
			continue // not a stack's folder, or one that an earlier run has dealt with
		}
		if !last.UserOwnsVersions && !p.request.UserOwnsVersions(name) {
			p.terraform(name, protocol.VersionsFile, nil)
		}
		p.pruneFiles(name, nil)
		if note := p.goneNote(name, place, p.Changes[before:]); note != nil {
			p.notes = append(p.notes, note)
		}
	}
}

// isLiveFolder catches a stack renamed only in case, where the file system ignores case.
func (p *Plan) isLiveFolder(name string, live protocol.Manifest) bool {
	for other := range live.Stacks {
		if strings.EqualFold(name, other) {
			a, _ := os.Stat(p.dir.Folder(name))
			b, _ := os.Stat(p.dir.Folder(other))
			return os.SameFile(a, b) // false if either is missing
		}
	}
	return false
}

// goneNote is nil for a stack whose new name is on record, unless it has left files of the user's behind.
func (p *Plan) goneNote(name string, place state.Place, removed []owned.Change) *diag.Diagnostic {
	var kept []string
	entries, _ := os.ReadDir(p.dir.Folder(name))
	for _, entry := range entries {
		file := inStack(name, entry.Name())
		isIn := func(c owned.Change) bool { return c.Name == file || strings.HasPrefix(c.Name, file+"/") }
		if !slices.ContainsFunc(removed, isIn) {
			kept = append(kept, path.Base(file))
		}
	}
	isUsers := func(name string) bool { return !stack.IsEngines(name) }
	if slices.Contains(p.request.Renamed, name) && !slices.ContainsFunc(kept, isUsers) {
		return nil
	}
	var detail []string
	if len(kept) > 0 {
		detail = append(detail, "kept in "+p.dir.Label(name)+": "+strings.Join(kept, ", "))
	}
	if workspace := cmp.Or(p.dir.env.Get(project.WorkspaceVariable), state.DefaultWorkspace); !place.IsZero() {
		detail = append(detail, "its state, if it was ever applied, stays in "+place.In(workspace).String())
	}
	fix := "if it was renamed, run `tfsynth refactor --move %s=NEW` and move your own files before you apply"
	if !p.request.IsInEnvironment {
		fix = "if it belongs to another stage, give each stage its own --output; " + fix
	}
	return diag.Warningf("", "stack %s is gone; its generated files were removed, and nothing was destroyed", name).
		WithDetail(strings.Join(detail, "\n")).
		WithFix(fix, name)
}
