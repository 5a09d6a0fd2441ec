package outdir

import (
	"maps"
	"path"
	"path/filepath"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

const (
	privateDir = protocol.PrivateFolder
	ledgerFile = privateDir + "/ledger.json"
)

// ledger remembers the last run. Losing it costs only warnings and the pruning of files that carry no stamp.
type ledger struct {
	owned.Header
	// Files are those outside any stack.
	Files  owned.Claims      `json:"files,omitempty"`
	Stacks map[string]record `json:"stacks"`
}

type record struct {
	// Place is where the stack declared its state to be.
	Place state.Place `json:"place,omitzero"`
	// Former is where that was before the backend changed, until a run of the engine has dealt with the change.
	Former state.Place `json:"former,omitzero"`
	olderPlaces

	Files owned.Claims `json:"files,omitempty"`
	// Locked holds the releases that we put in the folder's lock, to tell them from the engine's upgrades.
	Locked []string `json:"locked,omitempty"`
	// Retired holds the entries that left that lock, for as long as state may still need them.
	Retired          lock.Entries `json:"retired,omitempty"`
	UserOwnsVersions bool         `json:"userOwnsVersions,omitempty"`
	// KeepsLock says that the folder's lock is ours all the same, because the user's versions come from an included file.
	KeepsLock bool `json:"keepsLock,omitempty"`
}

func newLedger() ledger {
	return ledger{Header: owned.Ledger.Header(), Files: owned.Claims{}, Stacks: map[string]record{}}
}

func (d *Previous) readLedger() error {
	d.ledger = newLedger()
	var read ledger
	file, err := owned.Ledger.Load(d.files.Abs(ledgerFile), d.files.Label(ledgerFile), &read)
	if err != nil {
		return diag.Flatten(err)[0].WithFix("update tfsynth, or delete that file")
	}
	if file.Exists && !file.Fits {
		d.log.Report(diag.Warningf(d.files.Label(ledgerFile), "is damaged, so it is started afresh"))
		return nil
	}
	maps.DeleteFunc(read.Stacks, func(name string, _ record) bool { return protocol.BadStackName(name) != "" })
	dropUnsafe(read.Files)
	for _, r := range read.Stacks {
		dropUnsafe(r.Files)
	}
	read.Header = owned.Ledger.Header()
	d.ledger = read
	d.ledgerData = file.Data
	d.convertOlderPlaces()
	return nil
}

// during is the ledger to keep while the files change from l to next: whichever content a crash leaves is ours.
func (l ledger) during(next ledger) ledger {
	both := newLedger()
	both.Files = l.Files.Union(next.Files)
	maps.Copy(both.Stacks, l.Stacks)
	for name, r := range next.Stacks {
		old := l.Stacks[name]
		r.Files = old.Files.Union(r.Files)
		r.Locked = sorted.Set(old.Locked, r.Locked)
		r.UserOwnsVersions = old.UserOwnsVersions || r.UserOwnsVersions
		if r.Former.IsZero() {
			r.Former = old.Former
		}
		both.Stacks[name] = r
	}
	return both
}

// dropUnsafe forgets names that point at state, or out of the stack's folder: anyone can edit where they came from.
func dropUnsafe(claims owned.Claims) {
	maps.DeleteFunc(claims, func(name string, _ []string) bool {
		top, _, _ := strings.Cut(name, "/")
		return !filepath.IsLocal(name) || path.Clean(name) != name || strings.Contains(name, `\`) || stack.IsEngines(top)
	})
}
