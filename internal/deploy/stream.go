package deploy

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/tfsynth/tfsynth/internal/console"
	"github.com/tfsynth/tfsynth/internal/engine"
)

// streamed is what is kept of a command whose output was shown.
type streamed struct {
	code int
	// summary is the engine's count of what it has planned or done, also before an error.
	summary       string
	saidNoChanges bool
	// saidNoneDestroyed leaves replacements aside, and saves reading the plan. Words that we do not know leave it unset.
	saidNoneDestroyed bool
	// errors are the labelled lines from the engine's first error on, which are not shown yet.
	errors      []byte
	plainErrors string
}

var (
	colorCode    = regexp.MustCompile("\x1b\\[[0-9;]*m")
	summaryLine  = regexp.MustCompile(`^(?:Plan: |\w+ complete! Resources: )(.*?)\.?$`)
	replacedLine = regexp.MustCompile(`^  # \S.* must be replaced$`)
	errorLine    = regexp.MustCompile(`^(?:│ )?Error: (.*?)\.?$`)
	// sourceLine is a warning's position, or the line that it quotes.
	sourceLine = regexp.MustCompile(`^(?:│ )? +(?:\d+: |on .* line \d+)`)
)

// stream runs the engine with each line labelled, and makes the line that sums the command up the stack's detail.
func (r *run) stream(ctx context.Context, t *target, to io.Writer, user engine.Arguments, args []string) (streamed, error) {
	var s streamed
	var firstError string
	replaced := 0
	explained := func(line, plain string) []byte {
		if fit := t.session.Explain(plain); fit != plain {
			line = fit
		}
		return r.screen.line(t.name, line)
	}
	stdout := &console.Lines{Each: func(line string) {
		plain, labelled := colorCode.ReplaceAllString(line, ""), r.screen.line(t.name, line)
		s.saidNoChanges = s.saidNoChanges || strings.HasPrefix(plain, "No changes. ")
		if replacedLine.MatchString(plain) {
			replaced++
		}
		if m := summaryLine.FindStringSubmatch(plain); m != nil {
			s.summary = m[1]
		}
		if sourceLine.MatchString(plain) {
			labelled = explained(line, plain)
		}
		_, _ = to.Write(labelled)
	}}
	stderr := &console.Lines{Prompt: func(text string) { r.screen.prompt(t.name, text) }, Each: func(line string) {
		plain := colorCode.ReplaceAllString(line, "")
		if m := errorLine.FindStringSubmatch(plain); m != nil && firstError == "" {
			firstError = t.session.Explain(m[1])
		}
		if s.errors == nil && firstError == "" && plain != "╷" {
			if plain != "" {
				r.screen.write(explained(line, plain))
			}
			return
		}
		s.errors, s.plainErrors = append(s.errors, explained(line, plain)...), s.plainErrors+strings.TrimPrefix(plain, "│")+"\n"
	}}
	code, err := t.session.Stream(ctx, stdout, stderr, user, args...)
	stdout.Flush()
	stderr.Flush()
	s.code = code
	t.detail = cmp.Or(firstError, s.summary)
	s.saidNoChanges = s.saidNoChanges && s.summary == ""
	s.saidNoneDestroyed = strings.Contains(s.summary, fmt.Sprintf(", %d to destroy", replaced))
	return s, err
}
