package console

import (
	"bytes"
	"strings"
	"sync"
	"time"
)

// promptDelay is how long a line must stay unfinished to count as a question.
const promptDelay = 300 * time.Millisecond

// Lines is a writer that hands on a child's output line by line.
type Lines struct {
	Each func(line string)
	// Prompt, if set, gets the start of a line that does not end, since the child may be waiting for an answer.
	Prompt func(text string)

	mu      sync.Mutex
	partial []byte
	waiting *time.Timer
}

func (l *Lines) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.partial = append(l.partial, p...)
	for {
		line, rest, whole := bytes.Cut(l.partial, []byte("\n"))
		if !whole {
			break
		}
		l.Each(strings.TrimSuffix(string(line), "\r"))
		l.partial = rest
	}
	if l.waiting != nil {
		l.waiting.Stop()
	}
	if len(l.partial) > 0 && l.Prompt != nil {
		l.waiting = time.AfterFunc(promptDelay, func() { l.handOn(l.Prompt) })
	}
	return len(p), nil
}

// Flush ends the last line.
func (l *Lines) Flush() { l.handOn(l.Each) }

func (l *Lines) handOn(to func(string)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.partial) > 0 {
		to(string(l.partial))
		l.partial = nil
	}
}
