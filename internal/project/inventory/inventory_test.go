package inventory_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/project/inventory"
	"github.com/tfsynth/tfsynth/internal/project/state"
)

func entry(project, kind, settings, lineage string) inventory.Entry {
	b := state.Backend{Type: kind, Config: jsondoc.FromValid([]byte(settings))}
	return inventory.Entry{Place: b.Place(state.Surroundings{Project: project, Folder: project}), Workspace: "default", Lineage: lineage}
}

func unrenamed(name string) string { return name }

func TestARecordChangesOnlyWithItsStates(t *testing.T) {
	dir := t.TempDir()
	inv, err := inventory.Load(dir, "dev", unrenamed)
	stagetest.Mentions(t, err, "")
	for _, step := range []struct {
		settings, lineage string
		changes           bool
		states            int
	}{
		{settings: `{"bucket": "b", "key": "a", "profile": "ann"}`, lineage: "1", changes: true, states: 1},
		{settings: `{"bucket": "b", "key": "a", "profile": "bo", "secret_key": "x"}`, lineage: "1", states: 1},
		{settings: `{"bucket": "b", "key": "copy"}`, lineage: "1", changes: true, states: 1},
		{settings: `{"bucket": "b", "key": "other"}`, lineage: "2", changes: true, states: 2},
	} {
		changed, err := inv.Put("web", inv.Stacks["web"].With(entry(dir, "s3", step.settings, step.lineage)))
		stagetest.Mentions(t, err, "")
		inv, err = inventory.Load(dir, "dev", unrenamed)
		if got := len(inv.Stacks["web"].States); err != nil || changed != step.changes || got != step.states {
			t.Errorf("%s: changed is %v, with %d states: %v", step.settings, changed, got, err)
		}
	}
}

func TestARecordFollowsARenameAndAMovedRepository(t *testing.T) {
	repository := stagetest.Files{"a/.git/HEAD": ""}.Write(t, t.TempDir())
	dir := filepath.Join(repository, "a", "infra")
	inv, _ := inventory.Load(dir, "", unrenamed)
	_, err := inv.Put("web", inventory.Record{}.With(entry(dir, "local", `{"path": "../web.tfstate"}`, "1")))
	stagetest.Mentions(t, err, "")
	stagetest.Mentions(t, os.Rename(filepath.Join(repository, "a"), filepath.Join(repository, "b")), "")

	dir = filepath.Join(repository, "b", "infra")
	inv, _ = inventory.Load(dir, "", unrenamed)
	_, err = inv.Put("site", inventory.Record{}.Declaring(entry(dir, "http", `{"address": "http://h/site"}`, "")))
	stagetest.Mentions(t, err, "")
	inv, _ = inventory.Load(dir, "", func(string) string { return "site" })
	if !inv.Stacks["site"].Has(entry(dir, "local", `{"path": "../web.tfstate"}`, "").Location()) {
		t.Fatalf("got %v", inv.Stacks)
	}
	_, err = inv.Put("site", inv.Stacks["site"].With(entry(dir, "local", `{}`, "2")))
	files, _ := filepath.Glob(filepath.Join(dir, "tfsynth.states", "*"))
	if err != nil || len(files) != 1 || !strings.HasSuffix(files[0], "web.json") {
		t.Errorf("got %v: %v", files, err)
	}
}

func TestADamagedRecordIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		``:                              "is empty",
		`{"states": []}`:                "does not say where",
		`{"format": 1, "states": {}}`:   "does not say where",
		`{"format": 1, "states": [{}]}`: "does not say where",
		`{"format": 2}`:                 "update tfsynth",
		"\ufeff{\"format\": 1,\r\n\"declared\": [{\"place\": {\"type\": \"http\"}, \"workspace\": \"default\"}], // one\r\n}": "",
	} {
		_, err := inventory.Load(stagetest.Files{"tfsynth.states/web.json": text}.Write(t, t.TempDir()), "", unrenamed)
		stagetest.Mentions(t, err, want)
	}
}
