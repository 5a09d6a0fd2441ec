//go:build unix

package proc

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"testing"
)

func TestRunReportsWhatAShellWould(t *testing.T) {
	for line, want := range map[string]int{"true": 0, "exit 3": 3, "kill -KILL $$": 137} {
		if code, ran := ExitCode(Run(t.Context(), Shell(line), Brief)); code != want || !ran {
			t.Errorf("%s gives %d (ran: %t), want %d", line, code, ran, want)
		}
	}
	if _, ran := ExitCode(Run(t.Context(), exec.Command(t.TempDir()+"/absent"), Brief)); ran {
		t.Error("a program ran that does not exist")
	}
}

func TestAllOutputArrivesInOrder(t *testing.T) {
	for _, patience := range []Patience{Brief, Unlimited} {
		var output strings.Builder
		cmd := Shell("echo first; echo second >&2; cat")
		large := strings.Repeat("x", 1<<20) // more than a pipe holds
		cmd.Stdin = strings.NewReader(large)
		cmd.Stdout = &output
		cmd.Stderr = &output
		if err := Run(t.Context(), cmd, patience); err != nil || output.String() != "first\nsecond\n"+large {
			t.Errorf("got %d bytes that start with %.20q (%v)", output.Len(), output.String(), err)
		}
	}
}

func TestAReaderThatWentAwayDoesNotStopTheChild(t *testing.T) {
	reader, writer := io.Pipe()
	_ = reader.Close()
	cmd := Shell("cat")
	cmd.Stdin = strings.NewReader(strings.Repeat("x", 1<<20))
	cmd.Stdout = writer
	if err := Run(t.Context(), cmd, Unlimited); err != nil {
		t.Error(err)
	}
}

func TestNothingStartsAfterAnInterrupt(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	cmd := Shell("true")
	if err := Run(ctx, cmd, Unlimited); !errors.Is(err, context.Canceled) || cmd.Process != nil {
		t.Errorf("got %v, and the process %v", err, cmd.Process)
	}
}

// interrupted runs a script until its first line of output, and returns what it prints after the interrupt.
func interrupted(t *testing.T, script string, patience Patience) (output string, code int) {
	if signal.Ignored(os.Interrupt) {
		// As in a shell's background job. A child would inherit that, but not a handler.
		signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	reader, writer := io.Pipe()
	cmd := Shell(script)
	cmd.Stdout = writer
	go func() {
		code, _ = ExitCode(Run(ctx, cmd, patience))
		_ = writer.Close()
	}()
	lines := bufio.NewReader(reader)
	if _, err := lines.ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	cancel()
	rest, _ := io.ReadAll(lines)
	return string(rest), code
}

func TestAChildBehindAWrapperGetsToSaveItsState(t *testing.T) {
	const engine = `trap "echo saved; exit 1" INT; echo ready; while :; do sleep 1; done`
	if output, _ := interrupted(t, "sh -c '"+engine+"'; echo not reached", Unlimited); !strings.HasPrefix(output, "saved\n") {
		t.Errorf("got %q", output)
	}
}

func TestAChildWithNothingToSaveIsKilledIfItStays(t *testing.T) {
	if _, code := interrupted(t, `trap "" INT; echo ready; while :; do sleep 1; done`, Brief); code != 137 {
		t.Errorf("it ended with %d", code)
	}
}

func TestSuperviseEndsTheCallWithTheRun(t *testing.T) {
	failure := errors.New("failed")
	if err := Supervise(t.Context(), t.TempDir(), func(context.Context) error { return failure }); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	err := Supervise(ctx, t.TempDir(), func(calling context.Context) error {
		cancel()
		<-calling.Done()
		return calling.Err()
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
