//go:build linux

package main

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// On Linux terraform-exec starts the engine in a process group of its own, away from the terminal.

func unresolvedProject(t *testing.T, engine string) *testenv.Sandbox {
	s := testenv.New(t, engine)
	s.Write("cdktf.json", `{"stacks": {"web": "web.tf.json"}}`)
	s.Write("web.tf.json", `{"resource": {"random_pet": {"a": {}}}}`)
	return s
}

// withAskingHelper has the provider come from a registry, for which a credentials helper asks and then has no token.
func withAskingHelper(s *testenv.Sandbox) {
	s.Must(os.WriteFile(s.Path("cli.tfrc"), []byte("credentials_helper \"vault\" {}\n"), 0o666))
	registry := trustedRegistry(s)
	s.Must(registry.PublishProvider("random", "3.6.3", true))
	helper := `#!/bin/sh
stty -echo </dev/tty && printf 'passphrase: ' >/dev/tty && read phrase </dev/tty && stty echo </dev/tty
echo "$phrase for $TF_APPEND_USER_AGENT" >>"$HOME/../project/answers"
echo {}
`
	s.Must(fsutil.Replace(s.Path(".terraform.d", "plugins", "terraform-credentials-vault"), []byte(helper), 0o755, false))
}

func TestAHelperCanAskDuringTheResolvingInit(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine string) {
		s := unresolvedProject(t, engine)
		withAskingHelper(s)

		// Ctrl-C at the question reaches all of the job, as it would without us.
		term := onTerminal(s, "sh", "-c", `trap 'echo the script too' INT; tfsynth synth`)
		term.answer("passphrase: ", "\x03")
		term.await("the script too")
		term.end(1, "error: interrupted")

		onTerminal(s, "sh", "-c", "set -m; tfsynth synth & wait $!").end(1, "this run is in the background")

		// Afterwards the terminal is ours again.
		term = onTerminal(s, "tfsynth", "apply", "--engine", engine)
		term.answer("passphrase: ", "sesame\n")
		term.answer("Initialising web...\r\npassphrase: ", "again\n")
		term.answer("approves: ", "yes\n")
		term.end(0, "1 added")
		if got := s.Read("answers"); !strings.HasPrefix(got, "sesame for HashiCorp-terraform-exec/") {
			t.Errorf("the answers were %q", got)
		}
	})
}

func TestStoppingTheResolvingInitLeavesNoEngineBehindAWrapper(t *testing.T) {
	t.Parallel()
	for name, stop := range map[string]func(*terminal){
		"Ctrl-C":   func(term *terminal) { term.answer("", "\x03") },
		"a signal": func(term *terminal) { term.s.Must(term.cmd.Process.Signal(syscall.SIGTERM)) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := unresolvedProject(t, "terraform")
			// Its init is a child that does not heed an interrupt.
			wrapper := fmt.Sprintf(`#!/bin/sh
[ "$1" = init ] || exec %q "$@"
sh -c 'trap "" INT; echo $$ >"$HOME/pid.new"; mv "$HOME/pid.new" "$HOME/../project/pid"; exec sleep 600'
exit 1
`, testenv.Tool("bin", "terraform"))
			s.Must(fsutil.Replace(s.Path("terraform"), []byte(wrapper), 0o755, false))
			term := onTerminal(s, "tfsynth", "synth", "--engine", s.Path("terraform"))
			waitFor(t, "the init", func() bool { return exists(s.Dir + "/pid") })
			stop(term)
			term.end(1, "error: interrupted")
			waitFor(t, "the end of the engine", func() bool { return !exists("/proc/" + strings.TrimSpace(s.Read("pid")) + "/cwd") })
		})
	}
}
