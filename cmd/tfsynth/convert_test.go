package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
)

func TestNestedBlocksConvert(t *testing.T) {
	t.Parallel()
	s := testenv.New(t, "terraform", "aws 6.46.0")
	summary := s.Run("tfsynth", "convert", filepath.Join(testenv.Root(), "testdata", "hcl", "blocks"), "--to", ".")
	if !strings.Contains(summary, "0 tf.Raw, 0 Override") || !strings.HasSuffix(summary, "Blocks proved equal: 8\n") {
		t.Error(summary)
	}
	s.Run("go", "vet", ".")
	s.Run("tfsynth", "validate")
}
