package fsutil

import (
	"os"
	"path/filepath"
	"testing"
)

func TestRunsShareNoScratch(t *testing.T) {
	t.Setenv("TFSYNTH_CACHE_DIR", t.TempDir())
	start := func() (string, func()) {
		_, scratch, clean, err := Scratch(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(clean)
		return scratch, clean
	}
	first, _ := start()
	plan := filepath.Join(first, "web.tfplan")
	if err := os.WriteFile(plan, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	second, endSecond := start()
	endSecond()
	if first == second || !Exists(plan) || Exists(second) {
		t.Errorf("the first run has %s, where its plan exists: %t; the second had %s", first, Exists(plan), second)
	}
}
