package target

import (
	"encoding/json"
	"os"

	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// LastInit is how a folder was initialised.
type LastInit struct {
	// Backend is the engine's record, which has no Type if there is none.
	Backend state.Backend
	// Digest is of that record.
	Digest string
	// IsOurs says that tfsynth did it, and so that Receipt is about it.
	IsOurs  bool
	Receipt Receipt
}

// Receipt is tfsynth's note of an init. It lies in the engine's data folder, so that it goes when that does.
type Receipt struct {
	// Record is a digest of the engine's record of the backend, which tells whether anyone has run init since.
	Record string `json:"record"`
	// Inputs is a digest of all that init depends on.
	Inputs string `json:"inputs"`
	// Declared is a digest of the backend block, and Partial names the settings that came from elsewhere.
	Declared string   `json:"declared"`
	Partial  []string `json:"partial,omitempty"`
}

// ReceiptFile is its name.
const ReceiptFile = "tfsynth-init.json"

// ReadLastInit takes what is missing or damaged for a folder that has yet to be initialised.
func ReadLastInit(data engine.Data) LastInit {
	record, _ := os.ReadFile(data.BackendFile())
	last := LastInit{Backend: state.ParseInitialised(record), Digest: fsutil.Key(string(record))}
	receipt, _ := os.ReadFile(data.Path(ReceiptFile))
	_ = json.Unmarshal(receipt, &last.Receipt)
	last.IsOurs = last.Receipt.Record == last.Digest
	return last
}

// IsFor reports whether the folder was initialised with just these settings.
func (l LastInit) IsFor(settings state.Backend) bool {
	if settings.Type == "" {
		return l.Backend.Type == ""
	}
	return l.Backend.Completes(settings) && settings.Completes(l.Backend)
}
