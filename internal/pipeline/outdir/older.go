package outdir

import (
	"bytes"
	"encoding/json"
	"maps"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
)

// This file is all that knows the ledger of the first release, which described places in sentences. Reading turns those into a
// record's Place and Former. Writing puts them back for a stack that no run has written since, as the digest would be lost otherwise.

// olderPlaces is what such a record has for its Place and its Former.
type olderPlaces struct {
	Described described `json:"backend,omitzero"`
	Left      string    `json:"left,omitempty"`
}

// described is a backend in a sentence that leaves some settings out, and a digest of them all.
type described struct {
	Place  string `json:"place"`
	Digest string `json:"digest,omitempty"`
}

// convertOlderPlaces gives each record of the ledger today's form.
func (d *Previous) convertOlderPlaces() {
	for name, r := range d.ledger.Stacks {
		if r.Described.Place != "" {
			r.Place = r.Described.place(d.Around(name), stack.Backends(d.Document(name)))
		}
		if r.Left != "" {
			r.Former = described{Place: r.Left}.place(d.Around(name), nil)
		}
		d.ledger.Stacks[name] = r
	}
}

// wasMadeFrom reports whether the digest is that of a backend, whose place is then exact where the sentence's is vague.
func (o olderPlaces) wasMadeFrom(b state.Backend) bool { return o.Described.isOf(b) }

func (old described) isOf(b state.Backend) bool {
	return old.Digest != "" && old.Digest == fsutil.Key(b.Type, string(b.Config.Compact()))
}

// place prefers a backend that the digest matches to the sentence.
func (old described) place(around state.Surroundings, candidates []state.Backend) state.Place {
	for _, b := range candidates {
		if old.isOf(b) {
			return b.Place(around)
		}
	}
	config := jsondoc.NewObject()
	if file, ok := strings.CutPrefix(old.Place, "the file "); ok {
		config.Add("path", jsondoc.NewString(fsutil.Abs(around.Project, file)))
		config.Add(state.WorkspaceDir, jsondoc.NewString(old.Digest)) // which a local backend has in place of a digest
		return state.Backend{Type: state.Local, Config: config, Literal: true}.Place(around)
	}
	kind, settings, _ := strings.Cut(strings.TrimPrefix(old.Place, "the backend "), " ")
	for setting := range strings.FieldsSeq(settings) {
		key, value, _ := strings.Cut(setting, "=")
		if key == "workspaces" && json.Valid([]byte(value)) {
			config.Set(key, jsondoc.FromValid([]byte(value)))
		} else {
			config.Set(key, jsondoc.NewString(value))
		}
	}
	place := state.Backend{Type: kind, Config: config}.Place(around)
	place.Vague = true
	return place
}

// encode returns the ledger's file, in which each place is spelt as it was read.
func (l ledger) encode() []byte {
	l.Stacks = maps.Clone(l.Stacks)
	for name, r := range l.Stacks {
		if r.Described.Place != "" {
			r.Place = state.Place{}
		}
		if r.Former.IsZero() {
			r.Left = "" // a run has dealt with it
		} else if r.Left != "" {
			r.Former = state.Place{}
		}
		l.Stacks[name] = r
	}
	data, _ := owned.Encode(l) // strings only
	return data
}

// onlyRespelt reports whether next says what l does, but for places that l describes in the older way.
// That alone is no reason to write.
func (l ledger) onlyRespelt(next ledger) bool {
	respelt := newLedger()
	respelt.Files = l.Files
	for name, r := range l.Stacks {
		if r.Described.Place != "" && r.Left == "" {
			r.Described = described{}
			r.Place = next.Stacks[name].Place
		}
		respelt.Stacks[name] = r
	}
	return bytes.Equal(respelt.encode(), next.encode())
}
