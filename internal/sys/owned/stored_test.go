package owned_test

import (
	"path/filepath"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
)

func TestLoad(t *testing.T) {
	const sound = `{"format": 1, "name": "a"}`
	for name, c := range map[string]struct {
		kind                      owned.Stored
		text                      string
		fits                      bool
		value, unreadable, refuse string
	}{
		"sound":                  {kind: owned.Ledger, text: sound, fits: true, value: "a"},
		"cut short":              {kind: owned.Ledger, text: sound[:20]},
		"another shape":          {kind: owned.Ledger, text: `{"format": 1, "name": []}`},
		"newer":                  {kind: owned.Ledger, text: `{"format": 2}`, refuse: "format 2, but this tfsynth reads up to 1"},
		"newer in another shape": {kind: owned.ExportRecord, text: `{"name": [], "format": 2}`, refuse: "update tfsynth"},
		"as an editor saves it":  {kind: owned.ExportRecord, text: "\ufeff// mine\r\n" + sound, fits: true, value: "a"},
		"half merged":            {kind: owned.ExportRecord, text: "<<<<<<< ours\n" + sound, unreadable: "label:1: holds merge-conflict"},
		"merged from both sides": {
			kind:       owned.BindingsRecord,
			text:       `{"format": 1, "name": "a", "name": "b"}`,
			fits:       true,
			value:      "a",
			unreadable: "duplicate key",
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := stagetest.Files{"stored.json": c.text}.Write(t, t.TempDir())
			var value struct {
				owned.Header
				Name string `json:"name"`
			}
			file, err := c.kind.Load(filepath.Join(dir, "stored.json"), "label", &value)
			stagetest.Mentions(t, err, c.refuse)
			stagetest.Mentions(t, file.Unreadable, c.unreadable)
			if err == nil && (!file.Exists || file.Fits != c.fits || value.Name != c.value) {
				t.Errorf("got %+v from %+v", value, file)
			}
		})
	}
}

func TestAMissingFileIsNotADamagedOne(t *testing.T) {
	dir := t.TempDir()
	missing, err := owned.States.Load(filepath.Join(dir, "none"), "none", &owned.Header{})
	if err != nil || missing.Exists || missing.Unreadable != nil {
		t.Errorf("got %+v, %v", missing, err)
	}
	folder, err := owned.States.Load(dir, "folder", &owned.Header{})
	if err != nil || !folder.Exists || folder.Unreadable == nil {
		t.Errorf("got %+v, %v", folder, err)
	}
}
