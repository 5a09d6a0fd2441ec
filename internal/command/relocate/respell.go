package relocate

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/lang/fileref"
	"github.com/tfsynth/tfsynth/internal/lang/trace"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// spelling is the new values of the arguments that hold a path out of the folder.
type spelling struct {
	Move
	values map[*config.Argument]*expr.Node
	// replaced holds the texts that those no longer have.
	replaced map[*expr.Node]bool
	// named holds the calls for the folder's name whose value is written out in their place.
	named map[*expr.Node]bool
	// seesPaths says that there is any sign of a path at all.
	seesPaths bool
}

// role is what is known of a string.
type role uint8

const (
	anyText role = iota
	aPath
	aCommand
)

// respell changes nothing yet.
func (m Move) respell(blocks []*config.Block) *spelling {
	s := &spelling{Move: m, values: map[*config.Argument]*expr.Node{}, replaced: map[*expr.Node]bool{}, named: map[*expr.Node]bool{}}
	eachArgument(blocks, func(b *config.Block, a *config.Argument) {
		if b.Type == grammar.Terraform || a.Name == "description" {
			return
		}
		if value := s.node(a.Value, roleOf(b, a)); value != a.Value {
			s.values[a] = value
		}
	})
	return s
}

func roleOf(b *config.Block, a *config.Argument) role {
	changesFolder := false
	if a.Name == "command" {
		b.EachArgument(func(other *config.Argument) { changesFolder = changesFolder || other.Name == "working_dir" })
	}
	switch {
	case a.Name == "command" && !changesFolder:
		return aCommand
	case a.Name == fileref.WrittenBy(b):
		return aPath
	}
	return anyText
}

func (s *spelling) node(n *expr.Node, is role) *expr.Node {
	if n == nil {
		return nil
	}
	s.seesPaths = s.seesPaths || isOwnFolder(n) || fileref.IsReader(n) || trace.FunctionOf(n) == "abspath"
	if n.Kind == expr.Text {
		return s.text(n, nil, is)
	}
	if _, isName := folderNamedBy(n); isName && !s.IsModule && filepath.Base(s.From) != filepath.Base(s.To) {
		s.named[n] = true
		return expr.String(filepath.Base(s.From))
	}
	changed := n.WithItems(func(i int, item *expr.Node) *expr.Node {
		switch {
		case n.Kind == expr.Template && item.Kind == expr.Text && i > 0:
			return s.text(item, n.Items[i-1], is)
		case n.Kind == expr.Template && i == 0:
			return s.node(item, is)
		case i == 0 && fileref.IsReader(n):
			return s.node(item, aPath)
		}
		return s.node(item, anyText)
	})
	if changed != n && n.Kind == expr.Template {
		return expr.Joined(changed.Items...)
	}
	return changed
}

// folderNamedBy reads basename(path.cwd), basename(abspath(path.module)) and their like, with which people name things
// after a folder. It returns the attribute of path.
func folderNamedBy(n *expr.Node) (attribute string, isName bool) {
	if trace.FunctionOf(n) != "basename" || len(n.Items) != 1 {
		return "", false
	}
	folder := n.Items[0]
	if trace.FunctionOf(folder) == "abspath" && len(folder.Items) == 1 {
		return folder.Items[0].Text, isOwnFolder(folder.Items[0])
	}
	return folder.Text, isOwnFolder(folder) && folder.Text == "cwd"
}

// climb is a word that starts with "..", and what comes before it.
var climb = regexp.MustCompile(`(^/?|[\s"'=])((?:\./)?\.\.(?:/[^\s"';&|]*|$|[\s"';&|]))`)

// text respells a piece of a string. Before is the part that it follows, or nil.
func (s *spelling) text(n, before *expr.Node, is role) *expr.Node {
	if s.HidesProject && strings.Contains(n.Text, s.From+"/assets/") {
		s.replaced[n] = true
		s.seesPaths = true // it will name the export's copy
	}
	if !strings.Contains(n.Text, "..") {
		return n
	}
	s.seesPaths = true
	text := n.Text
	for _, match := range slices.Backward(climb.FindAllStringSubmatchIndex(n.Text, -1)) {
		lead := n.Text[match[2]:match[3]]
		word := strings.TrimRight(n.Text[match[4]:match[5]], " \t\r\n\"';&|")
		exists := func(name string) bool { return fsutil.Exists(fsutil.Abs(s.From, name)) }
		var respelled string
		switch {
		case lead == "/" && isOwnFolder(before):
			respelled = s.rebased(word, func(dir string) string { return fsutil.Relative(s.To, dir) })
		case lead == "" && before == nil && (is == aPath || word != ".." && exists(word) || word != n.Text && exists(n.Text)),
			lead != "" && lead != "/" && is == aCommand && exists(word) && !changesFolder.MatchString(n.Text[:match[2]]):
			respelled = s.rebased(word, s.Path)
		default:
			continue
		}
		text = text[:match[4]] + respelled + text[match[4]+len(word):]
	}
	if text == n.Text {
		return n
	}
	s.replaced[n] = true
	return &expr.Node{Kind: expr.Text, Line: n.Line, Text: text}
}

// changesFolder matches a command up to a word that comes after a cd and its own argument.
var changesFolder = regexp.MustCompile(`\b(cd|pushd)\s+\S`)

// rebased spells the folders of a path anew. Its last name may be only the start of one.
func (m Move) rebased(word string, spell func(dir string) string) string {
	dir, file := path.Split(word)
	if file == ".." {
		return spell(fsutil.Abs(m.From, word))
	}
	return spell(fsutil.Abs(m.From, dir)) + "/" + file
}
