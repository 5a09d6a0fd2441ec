package trace

import (
	"path"
	"path/filepath"
	"strconv"
	"strings"
)

// A text may hold these marks, which no real name does.
const (
	// Unknown stands for a part that only the engine can work out.
	Unknown = "\x00"
	// A number between these stands for the folder of an instance.
	folderStart = "\x01"
	folderEnd   = "\x02"

	// The others take no room, and say something of what follows them.
	varies    = "\x03" // it depends on a variable, a loop or a function
	isGiven   = "\x04" // it is the value of a root's variable
	isGlob    = "\x05" // it stands for all that a pattern finds
	isForeign = "\x06" // it has nothing to do with the user's folders
)

func folderMark(number int) string { return folderStart + strconv.Itoa(number) + folderEnd }

var withoutMarks = strings.NewReplacer(varies, "", isGiven, "", isGlob, "", isForeign, "").Replace

// Path is a text that is read as a relative path.
type Path struct {
	// From is the instance in whose folder it starts.
	From *Instance
	// Name is not cleaned, and may hold Unknown.
	Name string
	// Fixed is the start of Name that no variable, loop or function can change.
	Fixed string
	// Anchored says that it starts with path.module or its like. Otherwise it starts wherever the engine runs.
	Anchored bool
	// IsGlob says that Name is a pattern, and IsGiven that a variable of the root has a say in it.
	IsGlob, IsGiven bool
}

// PathOf reads one of Texts. It is false for a path that is absolute, or is otherwise known to lead elsewhere.
func (in *Instance) PathOf(text string) (Path, bool) {
	p := Path{From: in.run.root, IsGlob: strings.Contains(text, isGlob), IsGiven: strings.Contains(text, isGiven)}
	leadingMarks := text[:len(text)-len(strings.TrimLeft(text, varies+isGiven+isGlob+isForeign))]
	for strings.HasPrefix(strings.TrimLeft(withoutMarks(text), "./"), folderStart) { // "${path.cwd}/${path.module}" names the second
		_, rest, _ := strings.Cut(text, folderStart)
		number, rest, _ := strings.Cut(rest, folderEnd)
		p.From = in.run.marked[folderStart+number+folderEnd]
		p.Anchored = true
		text = "." + rest
	}
	p.Name = withoutMarks(text)
	isAbsolute := path.IsAbs(p.Name) || filepath.IsAbs(p.Name)
	isElsewhere := isAbsolute && !in.run.TakesAbsolute || strings.HasPrefix(p.Name, "~")
	if isElsewhere || p.From == nil || strings.Contains(leadingMarks, isForeign) || strings.Contains(p.Name, folderStart) {
		return p, false
	}
	p.Fixed = text
	if end := strings.IndexAny(text, Unknown+varies+isForeign); end >= 0 {
		p.Fixed = text[:end]
	}
	return p, true
}

// Mentions returns the paths that start with a module's folder anywhere in a text, such as a command line.
// It offers each place where one may end, since a space or a quote may be part of a name, or end it.
func (in *Instance) Mentions(text string) (paths []string) {
	const longestPath = 1024
	text = strings.ReplaceAll(text, "${path.module}", in.mark) // escaped, for a template that is rendered later
	for _, rest := range strings.Split(text, folderStart)[1:] {
		rest, _, _ = strings.Cut(rest[:min(len(rest), longestPath)], "\n")
		hasEnded := false
		for i, c := range rest {
			if hasEnded && (strings.ContainsRune(Unknown+varies+isForeign, c) || strings.HasPrefix(rest[i:], "..")) {
				rest = rest[:i] // that belongs to another word
				break
			}
			if strings.ContainsRune(" \t\r\"'`$;&|<>(),:", c) {
				paths = append(paths, folderStart+rest[:i])
				hasEnded = true
			}
		}
		paths = append(paths, folderStart+rest)
	}
	return paths
}
