package deploy

import (
	"os"
	"strings"

	"github.com/tfsynth/tfsynth/internal/fsutil"
)

// generatedFile returns where a plan is to write the resources that are imported but not declared, or "".
// That is outside the stack's folder, where the next apply would take the file for configuration.
func (r *run) generatedFile(t *target) (string, error) {
	chosen, _ := r.arguments.Take("generate-config-out")
	if r.action != Plan || r.Destroying || !t.config.ImportsUndeclared || len(chosen) > 0 {
		return "", nil
	}
	return r.records.Vacant("imported-" + t.name + ".tf")
}

func (r *run) showGenerated(t *target, file string) {
	generated, err := os.ReadFile(file)
	if err != nil || r.proposing {
		return
	}
	_ = os.Chmod(file, 0o600) // it holds the real objects' settings
	shown := r.screen.line(t.name, "Declare what is imported as in "+fsutil.Show(r.Project.Dir, file)+":")
	for line := range strings.SplitSeq(strings.TrimSpace(string(generated)), "\n") {
		shown = append(shown, r.screen.line(t.name, line)...)
	}
	r.screen.write(shown)
}
