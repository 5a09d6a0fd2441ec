package refactor

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

// FileName is the record's, beside the project file.
const FileName = "tfsynth.moved.json"

const (
	formatKey = "format"
	keyPrefix = "stacks/"
)

// Record is every move that has been accepted.
type Record struct {
	path string
	// moves has each new address by stack and old address, and renames each rename by old name.
	moves   map[string]map[string]string
	renames map[string]Rename
	lines   map[string]int32 // by key
	remarks remarks
}

// Rename is a stack that has another name now.
type Rename struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Keeps names the backend's settings, each as TYPE.SETTING, in which the stack's first name goes on standing for its present one.
	Keeps []string `json:"keeps,omitempty"`
}

// Load reads a project's record, which is empty if there is no file.
func Load(projectDir string) (*Record, error) {
	r := &Record{
		path:    filepath.Join(projectDir, FileName),
		moves:   map[string]map[string]string{},
		renames: map[string]Rename{},
		lines:   map[string]int32{},
		remarks: remarks{},
	}
	var header owned.Header
	file, err := owned.MovedRecord.Load(r.path, FileName, &header)
	switch {
	case err != nil:
		return nil, err
	case !file.Exists:
		return r, nil
	case file.Unreadable != nil:
		return nil, file.Unreadable
	case header.Format != owned.MovedRecord.Format:
		return nil, diag.Errorf(FileName, "does not say which format it has").
			WithFix(`restore it from version control, or add "format": %d`, owned.MovedRecord.Format)
	}
	_, syntax, err := textfile.Syntax(FileName, file.Data)
	if err != nil {
		return nil, err
	}
	r.remarks = remarksIn(syntax)
	var errs []error
	for key, value := range file.Root.Members() {
		if key != grammar.Comment && key != formatKey {
			r.lines[key] = value.Line
			errs = append(errs, diag.Locate(diag.At(FileName, int(value.Line)), r.read(key, value)))
		}
	}
	return r, errors.Join(errs...)
}

func (r *Record) read(key string, value *jsondoc.Node) error {
	rest, known := strings.CutPrefix(key, keyPrefix)
	name, from, isMove := strings.Cut(rest, "/")
	to := value.Get("to").Str()
	switch {
	case !known || protocol.BadStackName(name) != "":
		return diag.Errorf("", "the key %q is not known", key).
			WithFix("a move's is stacks/STACK/ADDRESS, and a renamed stack's is stacks/STACK")
	case isMove:
		m, err := checked(Move{Stack: name, From: from, To: value.Str()})
		r.movesOf(name)[m.From] = m.To
		r.remarks.rekey(key, moveKey(name, m.From))
		return err
	case protocol.BadStackName(to) != "" || to == name:
		return diag.Errorf("", `stack %s needs its new name under "to"`, name)
	case r.before(to).From != "":
		return diag.Errorf("", "stacks %s and %s cannot both have become %s", r.before(to).From, name, to).
			WithFix("remove one of the two lines")
	}
	rename := Rename{From: name, To: to, Keeps: value.Get("keeps").Strings()}
	isUnknown := func(kept *jsondoc.Node) bool {
		kind, setting, _ := strings.Cut(kept.Str(), ".")
		return !state.LeadsToState(kind, setting)
	}
	if !value.Get("keeps").Is(jsondoc.Array) || slices.ContainsFunc(value.Get("keeps").Items, isUnknown) {
		return diag.Errorf("", `"keeps" must list the settings that lead stack %s to its state, such as "s3.key"`, rename.To).
			WithFix("restore it from version control")
	}
	r.renames[name] = rename
	return nil
}

func moveKey(stack, from string) string { return keyPrefix + stack + "/" + from }

func (r *Record) movesOfEveryName(stack string) map[string]string {
	all := map[string]string{}
	for _, name := range r.names(stack) {
		maps.Copy(all, r.moves[name])
	}
	return all
}

func (r *Record) movesOf(stack string) map[string]string {
	if r.moves[stack] == nil {
		r.moves[stack] = map[string]string{}
	}
	return r.moves[stack]
}

// before returns the rename that gave a stack its name, or the zero value.
func (r *Record) before(stack string) Rename {
	for _, rename := range r.renames {
		if rename.To == stack {
			return rename
		}
	}
	return Rename{}
}

// names returns a stack's names, from the first to this one.
func (r *Record) names(stack string) []string {
	names := []string{stack}
	for earlier := r.before(stack).From; earlier != "" && !slices.Contains(names, earlier); earlier = r.before(earlier).From {
		names = slices.Insert(names, 0, earlier)
	}
	return names
}

// FormerNames has the earlier names of each stack that was renamed.
func (r *Record) FormerNames() map[string][]string {
	former := map[string][]string{}
	for _, rename := range r.renames {
		names := r.names(rename.To)
		former[rename.To] = names[:len(names)-1]
	}
	return former
}

// FirstName is the one that a stack had before any rename.
func (r *Record) FirstName(stack string) string { return r.names(stack)[0] }

// LastName is the one that a stack has after every rename.
func (r *Record) LastName(stack string) string {
	for range r.renames {
		stack = cmp.Or(r.renames[stack].To, stack)
	}
	return stack
}

// NamesAmong returns LastName for a run that has some stacks. One of those keeps its name, also if a renamed one has had it before.
func (r *Record) NamesAmong(stacks []string) func(string) string {
	return func(name string) string {
		if slices.Contains(stacks, name) {
			return name
		}
		return r.LastName(name)
	}
}

// Mentions reports whether anything is on record for a stack.
func (r *Record) Mentions(stack string) bool {
	return len(r.moves[stack]) > 0 || r.before(stack).From != ""
}

// Unclaimed lists the moves of the stacks that are not among some, under any of their names.
func (r *Record) Unclaimed(stacks []string) (moves []Move) {
	for _, name := range slices.Sorted(maps.Keys(r.moves)) {
		if slices.Contains(stacks, name) || slices.Contains(stacks, r.LastName(name)) {
			continue
		}
		for _, from := range slices.Sorted(maps.Keys(r.moves[name])) {
			moves = append(moves, Move{Stack: name, From: from, To: r.moves[name][from]})
		}
	}
	return moves
}

// Add takes in a move. One that goes back cancels the way out.
func (r *Record) Add(m Move) error {
	m, err := checked(m)
	if err == nil {
		delete(r.movesOf(m.Stack), m.To)
		r.movesOf(m.Stack)[m.From] = m.To
	}
	return err
}

// Rename takes in a stack's new name, and brings its moves along.
func (r *Record) Rename(rename Rename) {
	for from, to := range r.moves[rename.From] {
		r.movesOf(rename.To)[from] = to
		r.remarks.rekey(moveKey(rename.From, from), moveKey(rename.To, from))
	}
	delete(r.moves, rename.From)
	names := r.names(rename.From)
	back := slices.Index(names, rename.To)
	if back < 0 {
		r.renames[rename.From] = rename
		return
	}
	for _, name := range names[back:] {
		delete(r.renames, name)
	}
}

// Save writes an entry on each line, in sorted order. The format comes last, so that every entry ends in a comma,
// and keeping both sides of a merge gives a valid file.
func (r *Record) Save() error {
	values := map[string]*jsondoc.Node{}
	for name, rename := range r.renames {
		values[keyPrefix+name] = jsondoc.NewObject().Add("to", jsondoc.NewString(rename.To)).Add("keeps", jsondoc.NewStrings(rename.Keeps))
	}
	for stack, moves := range r.moves {
		for from, to := range moves {
			values[moveKey(stack, from)] = jsondoc.NewString(to)
		}
	}
	keys := map[string]string{} // by line
	for key, value := range values {
		keys[fmt.Sprintf("%s: %s,", jsondoc.NewString(key).Compact(), value.Compact())] = key
	}
	var text strings.Builder
	text.WriteString(r.remarks[openingBrace].around("", openingBrace))
	for _, line := range slices.Sorted(maps.Keys(keys)) {
		text.WriteString(r.remarks[keys[line]].around("  ", line))
	}
	last := r.remarks[formatKey]
	for _, key := range slices.Sorted(maps.Keys(r.remarks)) {
		if values[key] == nil && key != formatKey && key != openingBrace {
			last.above = append(last.above, r.remarks[key].alone()...)
		}
	}
	text.WriteString(last.around("  ", fmt.Sprintf("%q: %d", formatKey, owned.MovedRecord.Format)) + closingBrace + "\n")
	return fsutil.Replace(fsutil.Resolved(r.path), []byte(text.String()), 0o644, true)
}
