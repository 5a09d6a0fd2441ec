package outdir

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/lock"
	"github.com/tfsynth/tfsynth/internal/protocol"
	"github.com/tfsynth/tfsynth/internal/stack"
	"github.com/tfsynth/tfsynth/internal/state"
	"github.com/tfsynth/tfsynth/internal/textfile"
)

const (
	privateDir   = protocol.PrivateFolder
	ledgerFile   = privateDir + "/ledger.json"
	ledgerFormat = 1
)

// ledger remembers the last run. Losing it costs only warnings and the pruning of files that carry no stamp.
type ledger struct {
	Format int `json:"format"`
	// Files are those outside any stack.
	Files  digests           `json:"files,omitempty"`
	Stacks map[string]record `json:"stacks"`
}

// digests maps a file to the contents that count as ours: one, or two while a run is under way.
type digests map[string][]string

type record struct {
	// Place is where the stack declared its state to be.
	Place state.Place `json:"place,omitzero"`
	// Former is where that was before the backend changed, until a run of the engine has dealt with the change.
	Former state.Place `json:"former,omitzero"`
	// Described and Left are those two in older ledgers. They are read, but never written anew.
	Described described `json:"backend,omitzero"`
	Left      string    `json:"left,omitempty"`

	Files digests `json:"files,omitempty"`
	// Locked holds the releases that we put in the folder's lock, to tell them from the engine's upgrades.
	Locked []string `json:"locked,omitempty"`
	// Retired holds the entries that left that lock, for as long as state may still need them.
	Retired          lock.Entries `json:"retired,omitempty"`
	UserOwnsVersions bool         `json:"userOwnsVersions,omitempty"`
	// KeepsLock says that the folder's lock is ours all the same, because the user's versions come from an included file.
	KeepsLock bool `json:"keepsLock,omitempty"`
}

func (d *Previous) readLedger() error {
	d.ledger = ledger{Format: ledgerFormat}
	data, err := textfile.Read(d.abs(ledgerFile), ledgerFile, textfile.MaxStack)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var read ledger
	damaged := json.Unmarshal(data, &read) != nil
	if read.Format > ledgerFormat {
		return diag.NewerFormat(d.label(ledgerFile), read.Format, ledgerFormat).WithFix("update tfsynth, or delete that file")
	}
	if damaged {
		d.log.Report(diag.Warningf(d.label(ledgerFile), "is damaged, so it is started afresh"))
		return nil //nolint:nilerr // it only remembers, so the run goes on
	}
	maps.DeleteFunc(read.Stacks, func(name string, _ record) bool { return protocol.BadStackName(name) != "" })
	read.Files.dropUnsafe()
	for _, r := range read.Stacks {
		r.Files.dropUnsafe()
	}
	d.ledger, d.ledgerData = ledger{ledgerFormat, read.Files, read.Stacks}, data
	return nil
}

// during is the ledger to keep while the files change from l to next: whichever content a crash leaves is ours.
func (l ledger) during(next ledger) ledger {
	both := ledger{ledgerFormat, l.Files.union(next.Files), map[string]record{}}
	maps.Copy(both.Stacks, l.Stacks)
	for name, r := range next.Stacks {
		old := l.Stacks[name]
		r.Files, r.Locked = old.Files.union(r.Files), union(old.Locked, r.Locked)
		r.UserOwnsVersions = old.UserOwnsVersions || r.UserOwnsVersions
		if r.Former.IsZero() {
			r.Former = old.Former
		}
		both.Stacks[name] = r
	}
	return both
}

// dropUnsafe forgets names that point at state, or out of the stack's folder: anyone can edit where they came from.
func (a digests) dropUnsafe() {
	maps.DeleteFunc(a, func(name string, _ []string) bool {
		top, _, _ := strings.Cut(name, "/")
		return !filepath.IsLocal(name) || path.Clean(name) != name || strings.Contains(name, `\`) || stack.IsEngines(top)
	})
}

func (a digests) union(b digests) digests {
	both := digests{}
	maps.Copy(both, a)
	for name, sums := range b {
		both[name] = union(a[name], sums)
	}
	return both
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// onlyRespelt reports whether next says what l does, but for places that l describes in the older way.
// That alone is no reason to write.
func (l ledger) onlyRespelt(next ledger) bool {
	respelt := ledger{ledgerFormat, l.Files, map[string]record{}}
	for name, r := range l.Stacks {
		if r.Described.Place != "" && r.Left == "" {
			r.Described, r.Place = described{}, next.Stacks[name].Place
		}
		respelt.Stacks[name] = r
	}
	before, _ := canonical(respelt)
	after, err := canonical(next)
	return err == nil && bytes.Equal(before, after)
}
