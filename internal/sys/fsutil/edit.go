package fsutil

import (
	"bytes"
	"os"

	"github.com/tfsynth/tfsynth/internal/base/diag"
)

// Edit is new content for a file of the user's, made from what it held before.
type Edit struct {
	// Name is how messages call Path.
	Path, Name    string
	Before, After []byte
}

// Apply writes the edits, or none if one of the files has changed since it was read. Each keeps its owner and its mode.
func Apply(edits ...Edit) error {
	var commits []func() error
	for _, e := range edits {
		if bytes.Equal(e.Before, e.After) {
			continue
		}
		if now, err := os.ReadFile(e.Path); err != nil || !bytes.Equal(now, e.Before) {
			return ChangedMeanwhile(e.Name)
		}
		pending, err := Prepare(e.Path, e.After, 0o644, true)
		if err != nil {
			return err
		}
		defer pending.Discard()
		commit := pending.Commit
		if !pending.sameOwner {
			// Only a privileged user may give a new file away.
			commit = func() error { return os.WriteFile(e.Path, e.After, 0o644) }
		}
		commits = append(commits, commit)
	}
	for _, commit := range commits {
		if err := commit(); err != nil {
			return err
		}
	}
	return nil
}

// ChangedMeanwhile refuses to write what was worked out from an earlier form of a file or a folder.
func ChangedMeanwhile(name string) error {
	return diag.Errorf(name, "has changed during this run, so nothing was written").WithFix("run this again")
}
