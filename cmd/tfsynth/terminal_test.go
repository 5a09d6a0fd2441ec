//go:build unix

package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
)

// terminal is a command in the foreground of a pseudo-terminal.
type terminal struct {
	*os.File
	s      *testenv.Sandbox
	cmd    *exec.Cmd
	screen lockedBuffer
	copied chan struct{}
}

func onTerminal(s *testenv.Sandbox, name string, args ...string) *terminal {
	term := &terminal{s: s, cmd: s.Command(name, args...), copied: make(chan struct{})}
	file, err := pty.Start(term.cmd)
	s.Must(err)
	// Only a file that does not block can be closed while it is being read.
	fd, err := syscall.Dup(int(file.Fd()))
	s.Must(err)
	syscall.CloseOnExec(fd)
	s.Must(errors.Join(file.Close(), syscall.SetNonblock(fd, true)))
	term.File = os.NewFile(uintptr(fd), "terminal")
	s.T.Cleanup(func() { _ = term.Close() })
	go func() { _, _ = io.Copy(&term.screen, term.File); close(term.copied) }()
	return term
}

func (term *terminal) await(text string) {
	defer func() {
		if term.s.T.Failed() {
			term.s.T.Log(term.screen.String())
		}
	}()
	waitFor(term.s.T.(*testing.T), text, func() bool { return strings.Contains(term.screen.String(), text) })
}

func (term *terminal) answer(prompt, keys string) {
	term.await(prompt)
	_, err := term.WriteString(keys)
	term.s.Must(err)
}

func (term *terminal) end(code int, text string) {
	term.s.T.Helper()
	_ = term.cmd.Wait()
	<-term.copied
	if got := term.cmd.ProcessState.ExitCode(); got != code || !strings.Contains(term.screen.String(), text) {
		term.s.T.Fatalf("want exit %d and %q, got %d after:\n%s", code, text, got, term.screen.String())
	}
}

// askingProject has an app, a git module and a provisioner that each ask on the terminal.
func askingProject(t *testing.T, engine string) *testenv.Sandbox {
	s := testenv.New(t, engine)
	s.Write("ask", `printf '%s code: ' $1 >/dev/tty && read code </dev/tty && echo $1=$code >>`+s.Dir+`/answers`)
	s.Write("repository/main.tf", "# empty\n")
	s.Run("sh", "-c", "cd repository && git init -q && git add . && git commit -qm module")
	s.Write("ssh", `for last; do :; done; if mkdir $HOME/asked 2>/dev/null; then sh `+s.Dir+`/ask git; fi && exec sh -c "$last"`)
	s.Vars = append(s.Vars, "GIT_SSH_COMMAND=sh "+s.Dir+"/ssh", "GIT_SSH_VARIANT=simple")
	s.Write("web.json", fmt.Sprintf(`{"module": {"m": {"source": "git::ssh://git@example.test%s/repository"}},
		"resource": {"terraform_data": {"x": {"provisioner": {"local-exec": {"command": "sh ../../../ask provisioner"}}}}}}`, s.Dir))
	s.Write("cdktf.json", `{"app": "sh ask app && mkdir -p $CDKTF_OUTDIR/stacks/web && cp web.json $CDKTF_OUTDIR/stacks/web/cdk.tf.json"}`)
	return s
}

func TestChildrenCanAsk(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine string) {
		s := askingProject(t, engine)
		term := onTerminal(s, "tfsynth", "apply")
		term.answer("app code: ", "1\n")
		term.answer("git code: ", "2\n")
		term.answer("approves: ", "yes\n")
		term.answer("provisioner code: ", "3\n")
		term.end(0, "1 added")
		if got := s.Read("answers"); got != "app=1\ngit=2\nprovisioner=3\n" {
			t.Errorf("the answers were %q", got)
		}

		term = onTerminal(s, "tfsynth", "exec", "web", "--skip-synth", "--", "console")
		term.answer("> ", "40 + 2\r")
		term.answer("42", "exit\r")
		term.end(0, "")

		// Ctrl-C ends a run that waits for an answer.
		term = onTerminal(s, "tfsynth", "synth")
		term.answer("app code: ", "\x03")
		term.end(1, "error: interrupted")

		// In the background, where an answer cannot come, asking fails at once.
		onTerminal(s, "sh", "-c", "set -m; tfsynth synth & wait $!").end(1, "the app failed")
	})
}

func TestEachWayToStopIsOneInterrupt(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine string) { checkWaysToStop(t, engine, "tfsynth") })
}

// An engine that is interrupted once finishes the create that is under way, and saves it. Twice, or hung up on, it does not.
func checkWaysToStop(t *testing.T, engine, program string) {
	if signal.Ignored(syscall.SIGHUP) {
		// Under nohup our children would ignore it too. They do not inherit a handler.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	for name, stop := range map[string]func(*terminal){
		"Ctrl-C":                 func(term *terminal) { term.answer("", "\x03") },
		"a signal to us alone":   func(term *terminal) { term.s.Must(term.cmd.Process.Signal(syscall.SIGTERM)) },
		"a hang-up to the group": func(term *terminal) { term.s.Must(syscall.Kill(-term.cmd.Process.Pid, syscall.SIGHUP)) },
		"a closed terminal":      func(term *terminal) { term.s.Must(term.Close()) },
	} {
		t.Run(name, func(t *testing.T) { checkSaved(testenv.New(t, engine), program, stop) })
	}
	t.Run("a second Ctrl-C", func(t *testing.T) {
		term := slowCreate(testenv.New(t, engine), program)
		term.answer("", "\x03")
		term.await("a second Ctrl-C stops it")
		time.Sleep(time.Second) // or it would count as an echo of the first
		term.answer("", "\x03")
		term.end(1, "interrupted")
	})
}

func checkSaved(s *testenv.Sandbox, program string, stop func(*terminal)) {
	term := slowCreate(s, program)
	stop(term)
	waitFor(s.T.(*testing.T), "the engine's interrupt", func() bool { return strings.Contains(s.Read("log"), "Gracefully shutting down") })
	s.Run("cat", "fifo")
	term.end(1, "")
	if !strings.Contains(s.Read("terraform.web.tfstate"), `"slow"`) || strings.Contains(s.Read("log"), "Two interrupts") {
		s.T.Fatal(s.Read("log"))
	}
}

// slowCreate is an apply in the middle of a create that ends when ./fifo is read. The engine's lines go to ./log.
func slowCreate(s *testenv.Sandbox, program string) *terminal {
	s.Must(s.Publish("local", "2.6.1"))
	s.Must(syscall.Mkfifo(filepath.Join(s.Dir, "fifo"), 0o600))
	s.Write("cdktf.json", `{"stacks": {"web": "web.tf.json"}}`)
	s.Write("web.tf.json", `{"resource": {"local_file": {"slow": {"filename": "../../../fifo", "content": "x"}}}}`)
	s.Write("log", "")
	s.Vars = append(s.Vars, "TF_LOG_PROVIDER=trace", "TF_LOG_PATH="+s.Path("trace"))
	term := onTerminal(s, "sh", "-c", "exec "+program+" apply --auto-approve >log")
	waitFor(s.T.(*testing.T), "the create", func() bool {
		trace, _ := os.ReadFile(s.Path("trace"))
		return strings.Contains(string(trace), "Calling provider defined Resource Create")
	})
	return term
}
