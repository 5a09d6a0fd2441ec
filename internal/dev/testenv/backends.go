package testenv

import (
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// Backend is a place for state on a server that a test has started.
type Backend struct {
	Type     string
	Settings map[string]any
	// Read returns a workspace's state as the server holds it, or nothing.
	Read func(workspace string) []byte
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func freeAddress(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// serve runs a server until the test ends, and waits for it to be ready.
func serve(t testing.TB, cmd *exec.Cmd, ready func() bool) {
	var log strings.Builder
	cmd.Stdout = &log
	cmd.Stderr = &log
	must(t, cmd.Start())
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(ended)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		<-ended
	})
	for deadline := time.After(2 * time.Minute); !ready(); {
		select {
		case <-ended:
			t.Fatalf("%s ended:\n%s", cmd.Path, &log)
		case <-deadline:
			t.Fatalf("%s did not start", cmd.Path)
		case <-time.After(50 * time.Millisecond):
		}
	}
}
