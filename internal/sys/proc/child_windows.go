package proc

import (
	"cmp"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/windows"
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

// child is a started command, in a process group of its own. The console's Ctrl-C passes such a group by, and Ctrl-Break
// can be sent to it alone, which the engines take for an interrupt. So it gets each from us, and once.
type child struct{ pid int }

func start(cmd *exec.Cmd, _ Patience) (*child, error) {
	if cmd.Stdin == nil && term.IsTerminal(int(os.Stdin.Fd())) {
		cmd.Stdin = os.Stdin
	}
	cmd.SysProcAttr = cmp.Or(cmd.SysProcAttr, &syscall.SysProcAttr{})
	cmd.SysProcAttr.CreationFlags |= windows.CREATE_NEW_PROCESS_GROUP
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &child{cmd.Process.Pid}, nil
}

func (*child) gotCtrlC() bool { return false }
func (*child) lives() bool    { return false }

// interrupt leaves it to a console that is closing, which tells every process itself.
func (c *child) interrupt() {
	if !terminated.Load() {
		c.interruptAgain()
	}
}

// interruptAgain fails only without a console. The child then runs to its end, and loses nothing.
func (c *child) interruptAgain() {
	_ = windows.GenerateConsoleCtrlEvent(windows.CTRL_BREAK_EVENT, uint32(c.pid))
}

func (*child) dismissGuardian() {}

// relayed adds nothing: here a write to a broken pipe only fails.
func relayed(to *os.File) *os.File { return to }

func (c *child) kill() { _ = exec.Command("taskkill", "/t", "/f", "/pid", strconv.Itoa(c.pid)).Run() }

func exitCode(state *os.ProcessState) int { return state.ExitCode() }
