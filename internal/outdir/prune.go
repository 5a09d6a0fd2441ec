package outdir

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/protocol"
	"github.com/tfsynth/tfsynth/internal/stack"
	"github.com/tfsynth/tfsynth/internal/state"
)

var hashedAssetFolder = regexp.MustCompile(`^assets/[^/]+/[0-9A-F]{32}$`)

// pruneFiles removes the unstamped files of a stack that are no longer wanted: those that the ledger or the stamp lists,
// and asset folders that neither does, which CDKTF or a run in another clone wrote.
func (p *Plan) pruneFiles(stackName string, wanted digests) {
	last := p.dir.ledger.Stacks[stackName].Files.union(p.dir.stampedFiles(stackName)).union(p.proved[stackName])
	known := map[string]bool{}
	for name := range last.union(wanted) {
		known[stack.AssetFolder(name+"/")] = true
	}
	maps.DeleteFunc(last, func(name string, _ []string) bool {
		return name == protocol.StackFile || name == protocol.VersionsFile && p.dir.isStamped(stackName, name)
	})
	copier{p, stackName}.prune(last, wanted)
	p.pruneUnlistedAssets(stackName, known)
}

// prune removes the last run's copies that are no longer wanted, unless they were edited.
func (c copier) prune(last, wanted digests) {
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(last))) {
		full := c.path(name)
		if wanted[name] != nil || c.isSettled(full) {
			continue
		}
		switch held, err := c.dir.holding(full); {
		case held == nothing || err != nil:
		case held == aFolder:
			if entries, err := os.ReadDir(c.dir.abs(full)); err == nil && len(entries) == 0 && slices.Contains(last[name], held) && !c.request.Check {
				c.remove(full)
			}
		case slices.Contains(last[name], held):
			c.remove(full)
		case !strings.HasPrefix(held, aLink):
			c.notes = append(c.notes, diag.Warningf(c.dir.label(full), "is no longer part of the output, but stays because it was edited"))
		}
	}
}

func (p *Plan) pruneUnlistedAssets(stackName string, known map[string]bool) {
	_, inLedger := p.dir.ledger.Stacks[stackName]
	folders, _ := fs.Glob(os.DirFS(p.dir.Folder(stackName)), "assets/*/*")
	document := sync.OnceValue(func() []byte { return p.dir.found(stackName).doc.Compact() })
	for _, folder := range folders {
		full := inStack(stackName, folder)
		if known[folder] || !hashedAssetFolder.MatchString(folder) || p.dir.checkParents(full+"/x") != nil {
			continue
		}
		if inLedger && !bytes.Contains(document(), []byte(folder)) {
			continue // it appeared since our last run, and no stack brought it
		}
		names, proved := provedOurs(p.dir.abs(full))
		if !proved {
			p.notes = append(p.notes, diag.Warningf(p.dir.label(full), "is no longer part of the stack, but stays because its name does not match what it holds").
				WithFix("delete it, once you have taken out anything of yours"))
		}
		for _, name := range names {
			p.remove(path.Join(full, name))
		}
	}
}

// pruneStacks removes our files from the folders of stacks that are gone, and says what stays.
func (p *Plan) pruneStacks(live protocol.Manifest) {
	if p.dir.checkParents("stacks/x") != nil {
		return
	}
	entries, _ := os.ReadDir(p.dir.abs("stacks"))
	for _, entry := range entries {
		name := entry.Name()
		if _, alive := live.Stacks[name]; alive || !entry.IsDir() || p.isLiveFolder(name, live) {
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
		p.notes = append(p.notes, p.goneNote(name, place, p.Changes[before:]))
	}
}

// isLiveFolder catches a stack renamed only in case, where the file system ignores case.
func (p *Plan) isLiveFolder(name string, live protocol.Manifest) bool {
	for other := range live.Stacks {
		if strings.EqualFold(name, other) {
			a, errA := os.Stat(p.dir.Folder(name))
			b, errB := os.Stat(p.dir.Folder(other))
			return errA == nil && errB == nil && os.SameFile(a, b)
		}
	}
	return false
}

func (p *Plan) goneNote(name string, place state.Place, removed []Change) *diag.Diagnostic {
	var kept []string
	entries, _ := os.ReadDir(p.dir.Folder(name))
	for _, entry := range entries {
		file := inStack(name, entry.Name())
		if !slices.ContainsFunc(removed, func(c Change) bool { return c.name == file || strings.HasPrefix(c.name, file+"/") }) {
			kept = append(kept, path.Base(file))
		}
	}
	var detail []string
	if len(kept) > 0 {
		detail = append(detail, "kept in "+p.dir.Label(name)+": "+strings.Join(kept, ", "))
	}
	if !place.IsZero() {
		detail = append(detail, "its state, if it was ever applied, stays in "+place.In(state.DefaultWorkspace).String())
	}
	return diag.Warningf("", "stack %s is gone; its generated files were removed, and nothing was destroyed", name).
		WithDetail(strings.Join(detail, "\n")).
		WithFix("if it belongs to another stage, give each stage its own --output; "+
			"if it was renamed, run `tfsynth refactor --move %s=NEW` and move your own files before you apply", name)
}
