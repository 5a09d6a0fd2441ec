package owned

import (
	"encoding/json"
	"errors"
	"io/fs"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

// Stored is a kind of JSON file that one run leaves for the next. Every later release must go on reading it.
type Stored struct {
	// Format is the newest that this release reads, and the one that it writes.
	Format int

	limit int64
	// committed says that people merge and edit the file, so it may have comments or another encoding.
	committed bool
}

// The stored files. A new one gets a row here, and a type that embeds Header in the package that uses it.
// The notes in a .terraform need none: one that cannot be read only has its work done again.
var (
	ProjectLock    = Stored{Format: 1, limit: textfile.MaxSettings, committed: true} // tfsynth.lock.json
	MovedRecord    = Stored{Format: 1, limit: textfile.MaxStack, committed: true}    // tfsynth.moved.json
	ExportRecord   = Stored{Format: 1, limit: textfile.MaxSettings, committed: true} // tfsynth.export.json, in an export
	BindingsRecord = Stored{Format: 1, limit: textfile.MaxSettings, committed: true} // tfsynth.bindings.json, beside the bindings
	Inventory      = Stored{Format: 1, limit: textfile.MaxSettings, committed: true} // each file in tfsynth.states
	Ledger         = Stored{Format: 1, limit: textfile.MaxStack}                     // .tfsynth/ledger.json, in the output folder
	States         = Stored{Format: 1, limit: textfile.MaxSettings}                  // .tfsynth/states.json
	SavedPlan      = Stored{Format: 1, limit: textfile.MaxStack}                     // what `plan --out` writes, once it is unpacked
	PendingMoves   = Stored{limit: textfile.MaxStack}                                // .tfsynth/moves.json, which names no format
)

// Header is the part of a stored file that every format has.
type Header struct {
	Format int `json:"format"`
}

func (h Header) format() int { return h.Format }

// Header is for a file that this release writes.
func (s Stored) Header() Header { return Header{Format: s.Format} }

// Loaded says how reading a stored file went. What a damaged one means is for its user to decide.
type Loaded struct {
	Exists bool
	// Unreadable says why the file could not be read, or what is wrong with a committed one's syntax.
	Unreadable error
	// Fits says that the value now holds the file's content, with the first of any duplicate keys. Otherwise it may hold a part.
	Fits bool
	Data []byte
	// Root is the content of a committed file, with line numbers.
	Root *jsondoc.Node
}

// Load decodes a file, which need not exist, into the value that a pointer leads to. Label is how messages call the file.
// The only error is that a later release has written it.
func (s Stored) Load(path, label string, value any) (Loaded, error) {
	data, err := textfile.Read(path, label, s.limit)
	if errors.Is(err, fs.ErrNotExist) {
		return Loaded{}, nil
	}
	if err != nil {
		return Loaded{Exists: true, Unreadable: err}, nil //nolint:nilerr // a run may go on without some of these files
	}
	return s.Decode(label, data, value)
}

// Decode is Load for a file that has been read.
func (s Stored) Decode(label string, data []byte, value any) (Loaded, error) {
	loaded := Loaded{Exists: true, Data: data}
	if s.committed {
		loaded.Root, loaded.Unreadable = textfile.ParseObject(label, data)
		if loaded.Root == nil {
			return loaded, nil
		}
		data = loaded.Root.Compact()
	}
	loaded.Fits = json.Unmarshal(data, value) == nil
	if header, ok := value.(interface{ format() int }); ok && header.format() > s.Format {
		newer := diag.Errorf(label, "has format %d, but this tfsynth reads up to %d", header.format(), s.Format)
		return Loaded{}, newer.WithFix("update tfsynth")
	}
	return loaded, nil
}

// Encode returns a value as canonical JSON.
func Encode(value any) ([]byte, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return jsondoc.FromValid(data).Canonical(), nil
}
