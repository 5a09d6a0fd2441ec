// Package fileref finds the files that a configuration names, as far as that can be known before a plan.
package fileref

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/lang/trace"
)

// Use is what a configuration does with a path.
type Use uint8

// The uses, each more certain to need the file than the one before.
const (
	Mentioned Use = iota // in a value that may never serve as a path
	Written              // by a resource
	Passed               // to a provider, a provisioner or whoever reads an output
	Read                 // by a function
)

// Ref is a path that an expression may mean.
type Ref struct {
	trace.Path
	// Pattern, if set, picks files below the path, as fileset's does. It may hold trace.Unknown too.
	Pattern string
	Use     Use
	// Function is the one that reads it. Silent says that the engine goes on without a word if the file is missing.
	Function string
	Silent   bool
	// Argument is the one that takes it as a path, if any. With neither, it only stands in a text such as a command.
	Argument string
	// In is the instance in which it stands, at Where.
	In    *trace.Instance
	Where string
}

var readers = strings.Fields("file fileexists fileset templatefile filemd5 filesha1 filesha256 filesha512 " +
	"filebase64 filebase64sha256 filebase64sha512")

// IsReader reports whether a node calls a function whose first argument is a path that it reads.
func IsReader(n *expr.Node) bool {
	return slices.Contains(readers, trace.FunctionOf(n)) && len(n.Items) > 0
}

// Writers has, for the types of resource that write a file, the argument that names it.
var Writers = map[string]string{"local_file": "filename", "local_sensitive_file": "filename", "archive_file": "output_path"}

// WrittenBy returns the argument that names the file which a top-level block writes, or "".
func WrittenBy(b *config.Block) string {
	if b.Type == grammar.Resource || b.Type == grammar.Data && b.Labels[0] == "archive_file" {
		return Writers[b.Labels[0]]
	}
	return ""
}

// TakesPath reports whether an argument's name suggests a path, and whether it leaves no doubt.
func TakesPath(argument string) (may, surely bool) {
	switch argument[strings.LastIndexByte(argument, '_')+1:] {
	case "dir", "file", "filename":
		return true, true
	case "path", "source", "chart", "context", "script", "scripts":
		return true, false
	}
	return false, false
}

// Full returns the clean path, with its pattern.
func (r Ref) Full() string { return path.Join(r.Name, r.Pattern) }

// IsKnown reports whether no part of it is left to the engine.
func (r Ref) IsKnown() bool { return !strings.Contains(r.Name+r.Pattern, trace.Unknown) }

// Folder returns one that holds whatever the path may mean, whichever values the variables have, or the file that it always means.
func (r Ref) Folder() string {
	if r.Fixed == r.Name && !r.IsGlob {
		return path.Clean(r.Name)
	}
	folder, _ := path.Split(r.Fixed)
	return path.Clean(folder)
}

// IsPattern reports whether it may mean several files.
func (r Ref) IsPattern() bool { return r.Pattern != "" || r.IsGlob || !r.IsKnown() }

var asText = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`, "}", `\}`).Replace

// Glob returns a pattern for all that it may mean, from a folder.
func (r Ref) Glob(folder string) string {
	glob := r.Full()
	if r.Pattern == "" && !r.IsGlob {
		glob = asText(glob)
	}
	return strings.ReplaceAll(path.Join(asText(folder), glob), trace.Unknown, "{*,*/**/*}")
}

// Means reports whether it may mean a file, or a folder that holds it. The name is from the folder that the engine runs in.
func (r Ref) Means(name string) bool {
	if r.IsPattern() {
		return doublestar.MatchUnvalidated(r.Glob(r.From.Place), name)
	}
	return strings.HasPrefix(name+"/", path.Join(r.From.Place, r.Name)+"/")
}
