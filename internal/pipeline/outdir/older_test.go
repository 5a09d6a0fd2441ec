package outdir_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/pipeline/outdir"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/console"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

func TestALedgerOfSentencesKeepsWhatItKnows(t *testing.T) {
	const settings = `{"address":"https://example.test/state"}`
	backend := state.Backend{Type: state.HTTP, Config: jsondoc.FromValid([]byte(settings))}
	digest := fsutil.Key(state.HTTP, settings)
	const ledger = "out/.tfsynth/ledger.json"
	record := `{"backend": {"place": "the backend http", "digest": "` + digest + `"}, "left": "the file first.tfstate"}`
	dir := stagetest.Files{ledger: `{"format": 1, "stacks": {"old": ` + record + `}}`}.Write(t, t.TempDir())
	open := func() *outdir.Previous {
		previous, err := outdir.Open(dir, filepath.Join(dir, "out"), nil, console.New(nil))
		if err != nil {
			t.Fatal(err)
		}
		return previous
	}

	// A run for another stack writes the ledger.
	_, err := write(t, dir, outdir.Request{Partial: true}, "a", "first")
	stagetest.Mentions(t, err, "")
	previous := open()
	if place := previous.LastPlace("old", state.Backend{}); !place.Vague || place.Type != state.HTTP {
		t.Errorf("the sentence gives %+v", place)
	}
	if place := previous.LastPlace("old", backend); place.Vague || place.Moved(backend.Place(previous.Around("old"))) {
		t.Errorf("the digest gives %+v", place)
	}
	if file := previous.FormerPlace("old").In(state.DefaultWorkspace).File(); file != "first.tfstate" {
		t.Errorf("the state was left in %q", file)
	}

	stagetest.Mentions(t, outdir.Records{Previous: previous}.Settle(outdir.States{}, []string{"old"}), "")
	if place := open().FormerPlace("old"); !place.IsZero() {
		t.Errorf("the change is dealt with, but the ledger still has %+v", place)
	}
	text, _ := os.ReadFile(filepath.Join(dir, ledger))
	if !strings.Contains(string(text), digest) || strings.Contains(string(text), "vague") {
		t.Errorf("the ledger is now:\n%s", text)
	}
}
