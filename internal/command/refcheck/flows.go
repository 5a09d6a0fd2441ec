package refcheck

import (
	"cmp"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
)

// kind is what a value may be. The kinds combine.
type kind uint8

const (
	// marked is a string with a reference in it, or something that holds such strings.
	marked kind = 1 << iota
	// spread is a slice or a map whose one entry stands for a whole collection.
	spread
	// emptied is the result of a function that may return the literal "". It flows no further.
	emptied
)

// origins says where a value comes from, and which kinds may come from there: from places, and from the library.
type origins map[string]kind

// library is the origin of every reference.
const library = ""

func (all origins) add(more origins, kinds kind) (grew bool) {
	for place, theirs := range more {
		if added := theirs & kinds &^ all[place]; added != 0 {
			all[place] |= added
			grew = true
		}
	}
	return grew
}

// edge takes a value into a place: a parameter, a field or a package's variable.
type edge struct {
	from, to string
	kinds    kind
}

// MarshalText lets an edge be a key in JSON.
func (e edge) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%q %q %d", e.from, e.to, e.kinds), nil
}

// UnmarshalText reads that.
func (e *edge) UnmarshalText(text []byte) error {
	_, err := fmt.Sscanf(string(text), "%q %q %d", &e.from, &e.to, &e.kinds)
	return err
}

// misuse is an operation that is wrong if a kind of value reaches it.
type misuse struct {
	token.Position
	fault
	Of kind
	// Origins are those from which that kind may come.
	Origins []string
}

// flows is what a package and those that it imports do with values.
type flows struct {
	Edges map[edge]bool
	// Results has the origins of each result, by the place of that result. A function's own parameters stand for the arguments of a call.
	Results map[string]origins
	// Misuses are by position and message, as are those of them that have been reported.
	Misuses  map[string]misuse
	Reported map[string]bool
}

func (*flows) AFact() {}

func (*flows) String() string { return "flows" }

// GobEncode gives the same bytes for the same flows, which gob does not for maps.
func (f *flows) GobEncode() ([]byte, error) { return json.Marshal(f) }

// GobDecode reads that.
func (f *flows) GobDecode(data []byte) error { return json.Unmarshal(data, f) }

func merged(all []*flows) *flows {
	f := &flows{Edges: map[edge]bool{}, Results: map[string]origins{}, Misuses: map[string]misuse{}, Reported: map[string]bool{}}
	for _, other := range all {
		maps.Copy(f.Edges, other.Edges)
		maps.Copy(f.Results, other.Results)
		maps.Copy(f.Misuses, other.Misuses)
		maps.Copy(f.Reported, other.Reported)
	}
	return f
}

// reach is what has come into a place, and by which line of the package that is being checked.
type reach struct {
	kinds kind
	pos   token.Pos
}

// solve returns what reaches each place. Positions has those of the package's own edges.
func (f *flows) solve(positions map[edge]token.Pos) map[string]reach {
	leaving := map[string][]edge{}
	for e := range f.Edges {
		leaving[e.from] = append(leaving[e.from], e)
	}
	reached := map[string]reach{library: {kinds: marked | spread}}
	for queue := []string{library}; len(queue) > 0; queue = queue[1:] {
		from := reached[queue[0]]
		edges := leaving[queue[0]]
		slices.SortFunc(edges, func(a, b edge) int {
			return cmp.Or(cmp.Compare(positions[a], positions[b]), strings.Compare(a.to, b.to))
		})
		for _, e := range edges {
			if to := reached[e.to]; from.kinds&e.kinds&^to.kinds != 0 {
				reached[e.to] = reach{to.kinds | from.kinds&e.kinds, cmp.Or(to.pos, positions[e], from.pos)}
				queue = append(queue, e.to)
			}
		}
	}
	return reached
}

// finding is a misuse that a reference reaches. If that is in another package, pos is where this one passes the reference on.
type finding struct {
	misuse
	pos       token.Pos
	elsewhere bool
}

// check returns a package's flows, with those that it imports, and the misuses that it is the first to bring about.
func check(fset *token.FileSet, files []*ast.File, pkg *types.Package, info *types.Info, imported []*flows) (*flows, []finding) {
	files = slices.DeleteFunc(slices.Clone(files), ast.IsGenerated)
	t := &tracer{
		program: program{
			fset:     fset,
			pkg:      pkg,
			info:     info,
			closures: map[types.Object]*ast.FuncLit{},
			sources:  map[types.Object]ast.Expr{},
			allowed:  allowedLines(fset, files),
		},
		flows:    merged(imported),
		locals:   map[types.Object]origins{},
		firsts:   map[types.Object]ast.Expr{},
		cleared:  map[types.Object]bool{},
		edgeAt:   map[edge]token.Pos{},
		misuseAt: map[string]token.Pos{},
	}
	for t.grew = true; t.grew; {
		t.grew = false
		for _, file := range files {
			t.trace(file, "")
		}
	}
	for _, file := range files {
		t.findMisuses(file)
	}
	reached := t.solve(t.edgeAt)
	var findings []finding
	for key, m := range t.Misuses {
		i := slices.IndexFunc(m.Origins, func(place string) bool { return reached[place].kinds&m.Of != 0 })
		if i < 0 || t.Reported[key] {
			continue
		}
		pos, own := t.misuseAt[key]
		t.Reported[key] = true
		pos = cmp.Or(pos, reached[m.Origins[i]].pos, files[0].Package)
		if !t.isAllowed(pos) {
			findings = append(findings, finding{misuse: m, pos: pos, elsewhere: !own})
		}
	}
	slices.SortFunc(findings, func(a, b finding) int {
		return cmp.Or(strings.Compare(a.Filename, b.Filename), a.Line-b.Line, a.Column-b.Column, strings.Compare(a.Message, b.Message))
	})
	return t.flows, findings
}
