package app

import (
	"regexp"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
)

// linesMark is the key in a stack's metadata under which our bindings give, by construct path, a frame as Node's stack traces have them.
const linesMark = "tfsynthLines"

var frame = regexp.MustCompile(`^\s*at (?:.*?\()?(?:file://)?(.+):(\d+):\d+\)?$`)

func (st staging) readLines(s *stack.Stack) {
	s.Lines = map[string]string{}
	for construct, text := range s.Doc.Get(grammar.Comment, "metadata").Delete(linesMark).Members() {
		if m := frame.FindStringSubmatch(text.Str()); m != nil {
			s.Lines[construct] = st.Project.Label(st.Project.Path(m[1])) + ":" + m[2]
		}
	}
}
