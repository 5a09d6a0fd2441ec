package console

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/base/diag"
)

func TestAWarningStandsOnceOnItsOwnLineWithoutSecrets(t *testing.T) {
	var out strings.Builder
	c := New(&out)
	_, _ = io.WriteString(c, "unfinished")
	for range 2 {
		c.Report(diag.Warningf("a.tf:1", "cannot reach https://me:hunter2@example.test/x"))
	}
	got := out.String()
	if !strings.HasPrefix(got, "unfinished\nwarning: a.tf:1: ") || strings.Count(got, "\n") != 2 || strings.Contains(got, "hunter2") {
		t.Errorf("got %q", got)
	}
}

func TestLinesAreWholeHoweverTheyArrive(t *testing.T) {
	const text = "one\r\n\ntwo\nlast"
	for size := 1; size <= len(text); size++ {
		var got []string
		lines := &Lines{Each: func(line string) { got = append(got, line) }}
		for piece := range slices.Chunk([]byte(text), size) {
			_, _ = lines.Write(piece)
		}
		lines.Flush()
		if !slices.Equal(got, []string{"one", "", "two", "last"}) {
			t.Errorf("in pieces of %d: got %q", size, got)
		}
	}
}
