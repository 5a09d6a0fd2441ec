// Package screen shows what stacks that run side by side have to say, each line under its stack's name.
package screen

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/sys/console"
)

// Screen is shared by those stacks. While a question is open their lines wait in memory: blocking them would stall the engines.
type Screen struct {
	out   io.Writer
	log   *console.Console
	width int

	question sync.Mutex

	mu      sync.Mutex
	asking  bool
	waiting bytes.Buffer
}

// New makes one that has room for the names of some stacks.
func New(out io.Writer, log *console.Console, stacks []string) *Screen {
	s := &Screen{out: out, log: log}
	for _, name := range stacks {
		s.width = max(s.width, len([]rune(name)))
	}
	return s
}

func (s *Screen) label(stack string) string { return fmt.Sprintf("%-*s |", s.width, stack) }

// Line labels a text, and does not show it yet.
func (s *Screen) Line(stack, text string) []byte {
	return []byte(strings.TrimRight(s.label(stack)+" "+text, " ") + "\n")
}

// Write never fails: a closed pipe must not disturb an apply.
func (s *Screen) Write(lines []byte) (int, error) {
	s.Show(lines)
	return len(lines), nil
}

// Show takes lines that are labelled.
func (s *Screen) Show(lines []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.asking {
		s.waiting.Write(lines)
	} else {
		_, _ = s.out.Write(lines)
	}
}

// Prompt shows a question of a child process, which ends no line.
func (s *Screen) Prompt(stack, text string) {
	s.question.Lock()
	defer s.question.Unlock()
	fmt.Fprint(s.log, s.label(stack)+" "+text)
}

// Report shows diagnostics once no question is open.
func (s *Screen) Report(err error) {
	s.question.Lock()
	defer s.question.Unlock()
	for _, d := range diag.Flatten(err) {
		s.log.Report(d)
	}
}

// Ask shows a plan and its notices, and keeps all else back until approve returns.
func (s *Screen) Ask(ctx context.Context, plan []byte, notices []string, approve func() bool) bool {
	s.question.Lock()
	defer s.question.Unlock()
	if ctx.Err() != nil {
		return false
	}
	s.setAsking(true, plan)
	defer s.setAsking(false, nil)
	for _, notice := range notices {
		fmt.Fprintf(s.log, "\n%s", notice)
	}
	return approve()
}

func (s *Screen) setAsking(asking bool, text []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asking = asking
	_, _ = s.out.Write(text)
	_, _ = s.waiting.WriteTo(s.out)
}
