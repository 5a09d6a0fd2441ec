// Package owned answers "is this file ours?", and changes only the files that are.
//
// What tfsynth writes into a folder that people use too, it claims: by a stamp or a header in the file, or in a Stored record.
// A Plan compares the wanted files and those claims with a Folder, and Commit carries it out in one go. Generated is for source
// code, which is written as it is made, and taken back if the run fails.
package owned

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// What a path holds is recorded as one of these, as a link with its target, or as a file's digest, which leaves out line ends.
const (
	Nothing = ""
	AFolder = "folder"

	linkPrefix = "link:"
	other      = "other"
)

// IsLink reports whether a path holds a link.
func IsLink(held string) bool { return strings.HasPrefix(held, linkPrefix) }

// IsFile reports whether it holds a regular file.
func IsFile(held string) bool {
	return held != Nothing && held != AFolder && held != other && !IsLink(held)
}

// Claims maps a path to the contents that count as ours: one, or two while a run replaces it.
type Claims map[string][]string

// Cover reports whether a path holds what we put there.
func (c Claims) Cover(name, held string) bool { return slices.Contains(c[name], held) }

// Union returns what either claims. Kept while files change from one to the other, it makes ours whatever a crash leaves.
func (c Claims) Union(more Claims) Claims {
	both := Claims{}
	maps.Copy(both, c)
	for name, contents := range more {
		both[name] = sorted.Set(c[name], contents)
	}
	return both
}

// Standing says whose something is.
type Standing int

// The standings.
const (
	Ours    Standing = iota // as we wrote it, or absent
	Edited                  // written by us, and changed since
	Foreign                 // never ours
)

// StandingOf judges what is at a path for which some contents are claimed. Only a file can be an edit, which --force may discard.
// A folder is never ours to replace, since it may hold anything.
func StandingOf(held string, claimed []string) Standing {
	switch {
	case held == Nothing || held != AFolder && slices.Contains(claimed, held):
		return Ours
	case IsFile(held) && claimed != nil:
		return Edited
	}
	return Foreign
}
