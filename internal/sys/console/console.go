// Package console is the side channel of a run: progress, warnings, and the output of child processes.
package console

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
)

const clearLine = "\r\x1b[K"

// Console writes to one stream from many goroutines, and remembers what it reported.
type Console struct {
	*stream
	// environment is what the diagnostics are about, or "".
	environment string
}

type stream struct {
	mu       sync.Mutex
	out      io.Writer
	animate  bool
	color    bool
	steps    []*step
	drawn    bool // a progress line is on the screen
	midLine  bool // a child process left a line unfinished
	reported []diag.Diagnostic
	divert   func(diag.Diagnostic)
}

type step struct {
	title string
	start time.Time
}

// New makes a console on out, which may be nil.
func New(out io.Writer) *Console {
	if out == nil {
		out = io.Discard
	}
	return &Console{stream: &stream{out: out, animate: IsTerminal(out) && os.Getenv("TERM") != "dumb", color: Color(out)}}
}

// In returns a console on the same stream whose diagnostics name an environment.
func (c *Console) In(environment string) *Console {
	return &Console{stream: c.stream, environment: environment}
}

// Locate has an error name the console's environment too.
func (c *Console) Locate(err error) error {
	for _, d := range diag.Flatten(err) {
		d.Environment = cmp.Or(d.Environment, c.environment)
	}
	return err
}

// IsTerminal reports whether a reader or writer is a terminal.
func IsTerminal(stream any) bool {
	f, ok := stream.(interface{ Fd() uintptr })
	return ok && term.IsTerminal(int(f.Fd()))
}

// Color reports whether output to w may be coloured.
func Color(w io.Writer) bool {
	return IsTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// Interactive reports whether someone may be watching.
func (c *Console) Interactive() bool { return IsTerminal(c.out) }

// Divert has diagnostics handed to a function, one at a time, instead of printed.
func (c *Console) Divert(to func(diag.Diagnostic)) { c.divert = to }

// NoColor turns colour off.
func (c *Console) NoColor() { c.color = false }

// Write passes a child process's output through.
func (c *Console) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
	if len(p) > 0 {
		c.midLine = p[len(p)-1] != '\n'
	}
	return c.out.Write(p)
}

// Report prints a diagnostic, unless the same one was printed before.
func (c *Console) Report(given *diag.Diagnostic) {
	c.mu.Lock()
	defer c.mu.Unlock()
	d := secret.InDiagnostic(*given)
	d.Environment = cmp.Or(d.Environment, c.environment)
	if slices.Contains(c.reported, d) {
		return
	}
	c.reported = append(c.reported, d)
	if c.divert != nil {
		c.clear()
		c.divert(d)
		return
	}
	label := string(d.Severity) + ":"
	if c.color {
		code := map[diag.Severity]string{diag.Error: "31", diag.Warning: "33", diag.Note: "36"}[d.Severity]
		label = "\x1b[1;" + code + "m" + label + "\x1b[0m"
	}
	c.println(label + " " + d.Error())
}

// Reported returns every diagnostic so far.
func (c *Console) Reported() []diag.Diagnostic {
	c.mu.Lock()
	defer c.mu.Unlock()
	return append([]diag.Diagnostic{}, c.reported...)
}

// Announce is Step for work that may ask on the terminal, where a running clock would erase the question.
func (c *Console) Announce(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.println(c.title(format, args) + "...")
}

// Step announces long work: a line with a running clock on a terminal, one plain line elsewhere.
// Call the result when the work ends.
func (c *Console) Step(format string, args ...any) (done func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := &step{title: c.title(format, args), start: time.Now()}
	if !c.animate {
		c.println(s.title + "...")
		return func() {}
	}
	c.steps = append(c.steps, s)
	c.draw()
	stop := make(chan struct{})
	go c.tick(stop)
	return sync.OnceFunc(func() {
		close(stop)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.steps = slices.DeleteFunc(c.steps, func(other *step) bool { return other == s })
		c.erase()
	})
}

func (c *Console) title(format string, args []any) string {
	if c.environment == "" {
		return fmt.Sprintf(format, args...)
	}
	return c.environment + ": " + fmt.Sprintf(format, args...)
}

func (c *Console) tick(stop <-chan struct{}) {
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-stop:
			return
		case <-ticker.C:
			c.mu.Lock()
			c.draw()
			c.mu.Unlock()
		}
	}
}

func (c *Console) draw() {
	if len(c.steps) == 0 || c.midLine {
		return
	}
	s := c.steps[len(c.steps)-1]
	elapsed := time.Since(s.start)
	line := []rune(fmt.Sprintf("%c %s (%.0fs)", `|/-\`[elapsed.Milliseconds()/100%4], s.title, elapsed.Seconds()))
	if f, ok := c.out.(*os.File); ok {
		// A line that wraps could not be erased.
		if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 1 && len(line) >= width {
			line = line[:width-1]
		}
	}
	fmt.Fprint(c.out, clearLine+string(line))
	c.drawn = true
}

func (c *Console) erase() {
	if c.drawn {
		fmt.Fprint(c.out, clearLine)
		c.drawn = false
	}
}

// clear leaves the cursor at the start of an empty line.
func (c *Console) clear() {
	c.erase()
	if c.midLine {
		fmt.Fprintln(c.out)
		c.midLine = false
	}
}

func (c *Console) println(line string) {
	c.clear()
	fmt.Fprintln(c.out, line)
}
