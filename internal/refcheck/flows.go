package refcheck

import (
	"cmp"
	"encoding/json"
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

// origin is where a value comes from: a place, or with no place the library. Only some kinds may come from it.
type origin struct {
	Place string
	Kinds kind
}

type origins map[origin]bool

func (all origins) add(more origins, kinds kind) (grew bool) {
	for o := range more {
		if o.Kinds &= kinds; o.Kinds != 0 && !all[o] {
			all[o], grew = true, true
		}
	}
	return grew
}

// edge takes a value into a place: a parameter, a field or a package's variable.
type edge struct {
	From origin
	To   string
}

// misuse is an operation that is wrong if a kind of value reaches it.
type misuse struct {
	File         string
	Line, Column int
	Message, Fix string
	Of           kind
	Origins      []origin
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
func (f *flows) GobEncode() ([]byte, error) {
	stored := storedFlows{Results: map[string][]origin{}, Misuses: f.Misuses, Reported: f.Reported}
	byEnds := func(a, b edge) int { return cmp.Or(a.From.compare(b.From), strings.Compare(a.To, b.To)) }
	stored.Edges = slices.SortedFunc(maps.Keys(f.Edges), byEnds)
	for place, all := range f.Results {
		stored.Results[place] = all.sorted()
	}
	return json.Marshal(stored)
}

// GobDecode reads that.
func (f *flows) GobDecode(data []byte) error {
	var stored storedFlows
	err := json.Unmarshal(data, &stored)
	*f = *merged([]*flows{{Misuses: stored.Misuses, Reported: stored.Reported}})
	for _, e := range stored.Edges {
		f.Edges[e] = true
	}
	for place, all := range stored.Results {
		f.Results[place] = origins{}
		for _, o := range all {
			f.Results[place][o] = true
		}
	}
	return err
}

type storedFlows struct {
	Edges    []edge
	Results  map[string][]origin
	Misuses  map[string]misuse
	Reported map[string]bool
}

func (o origin) compare(other origin) int {
	return cmp.Or(strings.Compare(o.Place, other.Place), cmp.Compare(o.Kinds, other.Kinds))
}

func (all origins) sorted() []origin { return slices.SortedFunc(maps.Keys(all), origin.compare) }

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
		leaving[e.From.Place] = append(leaving[e.From.Place], e)
	}
	reached := map[string]reach{"": {kinds: marked | spread}}
	for queue := []string{""}; len(queue) > 0; queue = queue[1:] {
		from := reached[queue[0]]
		edges := leaving[queue[0]]
		slices.SortFunc(edges, func(a, b edge) int {
			return cmp.Or(cmp.Compare(positions[a], positions[b]), strings.Compare(a.To, b.To))
		})
		for _, e := range edges {
			if to := reached[e.To]; from.kinds&e.From.Kinds&^to.kinds != 0 {
				reached[e.To] = reach{to.kinds | from.kinds&e.From.Kinds, cmp.Or(to.pos, positions[e], from.pos)}
				queue = append(queue, e.To)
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
		i := slices.IndexFunc(m.Origins, func(o origin) bool { return reached[o.Place].kinds&o.Kinds&m.Of != 0 })
		if i < 0 || t.Reported[key] {
			continue
		}
		pos, own := t.misuseAt[key]
		t.Reported[key] = true
		if pos = cmp.Or(pos, reached[m.Origins[i].Place].pos, files[0].Package); !t.isAllowed(pos) {
			findings = append(findings, finding{misuse: m, pos: pos, elsewhere: !own})
		}
	}
	slices.SortFunc(findings, func(a, b finding) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, strings.Compare(a.Message, b.Message))
	})
	return t.flows, findings
}
