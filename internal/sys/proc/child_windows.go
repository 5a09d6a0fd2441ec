package proc

import (
	"cmp"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/term"
)

// Shell prepares a command line.
func Shell(line string) *exec.Cmd {
	shell := cmp.Or(os.Getenv("ComSpec"), "cmd.exe")
	cmd := exec.Command(shell)
	// cmd.exe does not follow the quoting rules by which Go would join arguments.
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `"` + shell + `" /d /s /c "` + line + `"`}
	return cmd
}

// child is a started command. Windows cannot send it an interrupt, but the console's own Ctrl-C reaches it.
type child struct{ pid int }

func start(cmd *exec.Cmd, _ Patience) (*child, error) {
	if cmd.Stdin == nil && term.IsTerminal(int(os.Stdin.Fd())) {
		cmd.Stdin = os.Stdin
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &child{cmd.Process.Pid}, nil
}

func (*child) gotCtrlC() bool  { return false }
func (*child) lives() bool     { return false }
func (*child) interrupt()      {}
func (*child) interruptAgain() {}

func (*child) dismissGuardian() {}

// relayed adds nothing: here a write to a broken pipe only fails.
func relayed(to *os.File) *os.File { return to }

func (c *child) kill() { _ = exec.Command("taskkill", "/t", "/f", "/pid", strconv.Itoa(c.pid)).Run() }

func exitCode(state *os.ProcessState) int { return state.ExitCode() }
