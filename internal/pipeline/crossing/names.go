package crossing

import (
	"regexp"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
)

// Reference is how an app refers to another stack's value. Its groups are the names of the data source and of the output.
var Reference = regexp.MustCompile(
	`data\.` + grammar.RemoteState + `\.(` + protocol.RemoteStatePrefix + `[\w-]+)\.outputs\.(` + protocol.OutputPrefix + `[\w-]*)`)

// SourceOf names the data source through which others read a stack.
func SourceOf(stack string) string {
	return protocol.RemoteStatePrefix + protocol.NameCharacters(stack)
}
