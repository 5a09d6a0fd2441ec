package synthesis

import (
	"fmt"
	"io/fs"
	"strings"
	"syscall"
	"testing"

	"github.com/tfsynth/tfsynth/internal/base/diag"
)

// Tests may run as root, whom no permission stops.
func TestACheckThatCannotWriteSaysWhy(t *testing.T) {
	for _, cause := range []error{fs.ErrPermission, syscall.EROFS} {
		fail := func(run) (*Outcome, error) { return nil, fmt.Errorf("mkdir generated: %w", cause) }
		_, err := perform(nil, Options{Check: true}, purpose{}, fail)
		said := diag.Flatten(err)
		if len(said) != 1 || !strings.Contains(said[0].Fix, "a copy") || !strings.Contains(said[0].Detail, "generated") {
			t.Errorf("%v gives %v", cause, said)
		}
	}
}
