package plan

import (
	"cmp"
	"context"
	"io"
	"regexp"
	"strings"

	"github.com/tfsynth/tfsynth/internal/command/deploy/backend"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/sys/console"
)

// Said is what is kept, for showing, of a command's text.
type Said struct {
	// Summary is the engine's count of what it has planned or done, also before an error.
	Summary string
	// Detail is the one line that sums the command up.
	Detail string
	// Errors are the labelled lines from the engine's first error on, which are not shown yet.
	Errors []byte
}

// streamed is how a command has ended.
type streamed struct {
	Said
	code    int
	failure engine.Failure
	// confirmsNoChanges is a second witness beside the exit code, which a wrapper may have made. Unknown words leave it unset.
	confirmsNoChanges bool
}

var (
	colorCode   = regexp.MustCompile("\x1b\\[[0-9;]*m")
	summaryLine = regexp.MustCompile(`^(?:Plan: |\w+ complete! Resources: )(.*?)\.?$`)
	errorLine   = regexp.MustCompile(`^(?:│ )?Error: (.*?)\.?$`)
	// sourceLine is a warning's position, or the line that it quotes.
	sourceLine = regexp.MustCompile(`^(?:│ )? +(?:\d+: |on .* line \d+)`)
)

// stream runs the engine with each line labelled.
func (p Planner) stream(ctx context.Context, f backend.Folder, to io.Writer, user engine.Arguments, args []string) (s streamed, err error) {
	var firstError, onlyOutputs string
	explained := func(line, plain string) []byte {
		if fit := f.Session.Explain(plain); fit != plain {
			line = fit
		}
		return p.Screen.Line(f.Name, line)
	}
	stdout := &console.Lines{Each: func(line string) {
		plain := colorCode.ReplaceAllString(line, "")
		s.confirmsNoChanges = s.confirmsNoChanges || strings.HasPrefix(plain, "No changes. ")
		if strings.HasPrefix(plain, "You can apply this plan to save these new output values") {
			onlyOutputs = Counts{}.summary()
		}
		if m := summaryLine.FindStringSubmatch(plain); m != nil {
			s.Summary = m[1]
		}
		if sourceLine.MatchString(plain) {
			_, _ = to.Write(explained(line, plain))
		} else {
			_, _ = to.Write(p.Screen.Line(f.Name, line))
		}
	}}
	stderr := &console.Lines{Prompt: func(text string) { p.Screen.Prompt(f.Name, text) }}
	stderr.Each = func(line string) {
		plain := colorCode.ReplaceAllString(line, "")
		if m := errorLine.FindStringSubmatch(plain); m != nil && firstError == "" {
			firstError = f.Session.Explain(m[1])
		}
		switch {
		case s.Errors != nil || firstError != "" || plain == "╷":
			s.Errors = append(s.Errors, explained(line, plain)...)
			s.failure.Output += strings.TrimPrefix(plain, "│") + "\n"
		case plain != "":
			p.Screen.Show(explained(line, plain))
		}
	}
	s.code, err = f.Session.Stream(ctx, stdout, stderr, user, args...)
	stdout.Flush()
	stderr.Flush()
	s.Detail = cmp.Or(firstError, s.Summary, onlyOutputs)
	s.confirmsNoChanges = s.confirmsNoChanges && s.Summary == ""
	return s, err
}
