package fsutil

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestStreamingAgreesWithReadingWhole(t *testing.T) {
	dir := t.TempDir()
	a := filepath.Join(dir, "a")
	b := filepath.Join(dir, "b")
	for before := bufferSize - 3; before <= bufferSize+1; before++ {
		for _, rest := range []string{"", "\r", "\r\n", "\r\r\n", "\rx\r\n"} {
			data := []byte(strings.Repeat("x", before) + rest)
			if err := errors.Join(os.WriteFile(a, data, 0o600), os.WriteFile(b, UnixLines(data), 0o600)); err != nil {
				t.Fatal(err)
			}
			got, err := DigestFile(a)
			if err != nil || got != Digest(UnixLines(data)) || SameContent(a, b) == strings.Contains(rest, "\n") {
				t.Errorf("%q after %d bytes (%v)", rest, before, err)
			}
		}
	}
}
