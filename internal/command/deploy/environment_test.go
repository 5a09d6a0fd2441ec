package deploy_test

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tfsynth/tfsynth/internal/command/deploy"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/dev/testenv"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/sys/console"
)

const greeting = `{"variable": {"given": {}, "left": {"default": "alone"}}, "output": {"o": {"value": "${var.given} ${var.left}"}}}`

func TestARunHasItsOwnEnvironment(t *testing.T) {
	testenv.NeedsTools(t)
	strayData := filepath.Join(t.TempDir(), "data")
	for name, value := range map[string]string{
		"TFSYNTH_CACHE_DIR":  t.TempDir(),
		"TFSYNTH_ENGINE":     "absent",
		"TF_CLI_CONFIG_FILE": t.TempDir(),
		"TF_CLI_ARGS":        "-unknown",
		"TF_CLI_ARGS_init":   "-plugin-dir=absent",
		"TF_DATA_DIR":        strayData,
		"TF_WORKSPACE":       "stray",
		"TF_VAR_given":       "stray",
		"TF_VAR_left":        "stray",
	} {
		t.Setenv(name, value)
	}
	for _, engine := range testenv.Engines {
		s := testenv.New(t, engine)
		s.Write("cdktf.json", `{"stacks": {"web": "web.tf.json"}}`)
		s.Write("web.tf.json", greeting)
		data := s.Path("data")
		report := apply(t, s, "TFSYNTH_ENGINE="+testenv.Tool("bin", engine), "TF_DATA_DIR="+data, "TF_VAR_given=left")
		if got := string(report.Outputs["o"].Value); got != `"left alone"` || report.Workspace != "" {
			t.Errorf("%s: got %s in workspace %q", engine, got, report.Workspace)
		}
		if _, err := os.Stat(filepath.Join(data, "web", "tfsynth-init.json")); err != nil {
			t.Errorf("%s: %v", engine, err)
		}
	}
	if _, err := os.Stat(strayData); err == nil {
		t.Error("the process's TF_DATA_DIR was used")
	}
}

func apply(t *testing.T, s *testenv.Sandbox, variables ...string) deploy.Report {
	result, err := deploy.Job{
		Settings: checkout.Settings{Dir: s.Dir, Log: console.New(nil), Env: slices.Concat(s.Vars, variables)},
		Options:  request.Options{AutoApprove: true, WantOutputs: true, Stream: io.Discard},
	}.Deploy(t.Context(), request.Apply)
	s.Must(err)
	return result.Stacks[0]
}
