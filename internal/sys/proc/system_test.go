package proc

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"testing"
	"time"
)

// The child is this test again, which takes interrupts as the engines do.
func TestAChildIsInterruptedOnceOnThisSystem(t *testing.T) {
	const role = "TFSYNTH_TEST_CHILD"
	if os.Getenv(role) != "" {
		interrupts := make(chan os.Signal, 2)
		signal.Notify(interrupts, os.Interrupt)
		fmt.Println("waiting")
		select {
		case <-interrupts:
			time.Sleep(200 * time.Millisecond)
			os.Exit(10 + 1 + len(interrupts))
		case <-time.After(time.Minute):
			os.Exit(10)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	said, output := io.Pipe()
	go func() {
		_, _ = bufio.NewReader(said).ReadString('\n')
		cancel()
	}()
	cmd := exec.Command(os.Args[0], "-test.run", t.Name())
	cmd.Env = append(os.Environ(), role+"=1")
	cmd.Stdout = output
	if code, _ := ExitCode(Run(ctx, cmd, Unlimited)); code != 11 {
		t.Errorf("it counted %d interrupts", code-10)
	}
}
