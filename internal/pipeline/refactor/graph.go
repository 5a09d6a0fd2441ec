package refactor

import (
	"cmp"
	"hash/maphash"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// graph is who needs whom among a stack's resources and module calls.
type graph struct {
	needs, neededBy map[string][]string
	// closed says that the edges go all the way, as a state's do.
	closed  bool
	known   map[edge]bool
	reached map[string]reach
}

type edge struct{ from, to string }

// reach is all that a unit needs, and all that need it.
type reach struct{ needs, neededBy []string }

// farthest is how many others tell anything about a unit's place. To follow more would cost the square of a long chain.
const farthest = 128

type graphs struct{ before, after *graph }

func newGraph(closed bool) *graph {
	return &graph{
		needs:    map[string][]string{},
		neededBy: map[string][]string{},
		closed:   closed,
		known:    map[edge]bool{},
		reached:  map[string]reach{},
	}
}

func (g *graph) add(from, to string) {
	if e := (edge{from, to}); !g.known[e] {
		g.known[e] = true
		g.needs[from] = append(g.needs[from], to)
		g.neededBy[to] = append(g.neededBy[to], from)
	}
}

func noGraphs() graphs { return graphs{before: &graph{}, after: &graph{}} }

// graphOf reads a document, with its blocks of some further kinds. Only two documents can be compared by their outputs.
func graphOf(doc *jsondoc.Node, further ...string) *graph {
	g := newGraph(false)
	nodes := DeclaredIn(doc, append(further, grammar.Locals, grammar.Data)...)
	for address, body := range nodes {
		needed := referencesIn(body)
		for _, text := range body.Get(grammar.DependsOn).Strings() {
			needed = append(needed, addr.TopOf(strings.Trim(text, "${}")))
		}
		for _, other := range needed {
			if nodes[other] != nil {
				g.add(address, other)
			}
		}
	}
	return g
}

// referencesIn returns what the templates at or below a value refer to, each by the address of its block.
func referencesIn(n *jsondoc.Node) (addresses []string) {
	n.EachString(func(s *jsondoc.Node) {
		if !grammar.HasTemplate(s.Text) {
			return
		}
		template, _ := expr.ParseTemplate(s.Text) // the engine says what is wrong with it
		template.References(func(reference grammar.Reference) {
			if reference.Name != "" {
				addresses = append(addresses, reference.Address())
			}
		})
	})
	return sorted.Set(addresses)
}

// placement sums up what a unit needs, and who needs it.
type placement struct{ needs, neededBy neighbours }

type neighbours struct {
	// known is a hash of those that have an address on both sides, and open counts the others.
	known uint64
	open  int
}

var seed = maphash.MakeSeed()

func (g *graph) placementOf(address string, open map[string]bool, renamed map[string]string) placement {
	sum := func(others []string) (n neighbours) {
		for _, other := range others {
			if open[other] {
				n.open++
			} else {
				n.known += maphash.String(seed, cmp.Or(renamed[other], other))
			}
		}
		return n
	}
	reached := g.reachOf(address)
	return placement{needs: sum(reached.needs), neededBy: sum(reached.neededBy)}
}

func (g *graph) reachOf(address string) reach {
	reached, known := g.reached[address]
	if !known && len(g.known) > 0 {
		reached = reach{needs: g.follow(g.needs, address), neededBy: g.follow(g.neededBy, address)}
		g.reached[address] = reached
	}
	return reached
}

// follow leaves out data sources and local values, which may have been renamed without a trace.
func (g *graph) follow(edges map[string][]string, start string) (reached []string) {
	seen := map[string]bool{start: true}
	for queue := []string{start}; len(queue) > 0; queue = queue[1:] {
		for _, other := range edges[queue[0]] {
			if seen[other] {
				continue
			}
			seen[other] = true
			if len(seen) > farthest {
				return []string{"too many"}
			}
			if !strings.HasPrefix(other, grammar.Data+".") && !strings.HasPrefix(other, "local.") {
				reached = append(reached, other)
			}
			if !g.closed {
				queue = append(queue, other)
			}
		}
	}
	return reached
}
