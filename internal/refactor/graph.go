package refactor

import (
	"cmp"
	"hash/maphash"
	"strings"

	"github.com/tfsynth/tfsynth/internal/addr"
	"github.com/tfsynth/tfsynth/internal/expr"
	"github.com/tfsynth/tfsynth/internal/grammar"
	"github.com/tfsynth/tfsynth/internal/jsondoc"
)

// graph is who needs whom among a stack's resources and module calls.
type graph struct {
	// edges has what each needs, and then who needs each.
	edges [2]map[string][]string
	// closed says that the edges go all the way, as a state's do.
	closed  bool
	known   map[[2]string]bool
	reached map[string][2][]string
}

// farthest is how many others tell anything about a unit's place. To follow more would cost the square of a long chain.
const farthest = 128

type graphs struct{ before, after *graph }

func newGraph(closed bool) *graph {
	return &graph{edges: [2]map[string][]string{{}, {}}, closed: closed, known: map[[2]string]bool{}, reached: map[string][2][]string{}}
}

func (g *graph) add(from, to string) {
	if edge := [2]string{from, to}; !g.known[edge] {
		g.known[edge] = true
		g.edges[0][from] = append(g.edges[0][from], to)
		g.edges[1][to] = append(g.edges[1][to], from)
	}
}

func noGraphs() graphs { return graphs{before: &graph{}, after: &graph{}} }

// graphOf reads a document. Only two documents can be compared by their outputs.
func graphOf(doc *jsondoc.Node, withOutputs bool) *graph {
	g, nodes := newGraph(false), declaredIn(doc)
	for name, value := range doc.Get(grammar.Locals).Members() {
		nodes[grammar.AddressOf(grammar.Locals, name)] = value
	}
	for kind, named := range doc.Get(grammar.Data).Members() {
		for name, body := range named.Members() {
			nodes[grammar.AddressOf(grammar.Data, kind, name)] = body
		}
	}
	for name, body := range doc.Get(grammar.Output).Members() {
		if withOutputs {
			nodes[grammar.AddressOf(grammar.Output, name)] = body
		}
	}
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
	return sortedSet(addresses)
}

// placement sums up what a unit needs, and who needs it.
type placement [2]struct {
	// known is a hash of those that have an address on both sides, and open counts the others.
	known uint64
	open  int
}

var seed = maphash.MakeSeed()

func (g *graph) placementOf(address string, open map[string]bool, renamed map[string]string) (p placement) {
	for direction, others := range g.reach(address) {
		for _, other := range others {
			if open[other] {
				p[direction].open++
			} else {
				p[direction].known += maphash.String(seed, cmp.Or(renamed[other], other))
			}
		}
	}
	return p
}

// reach returns what a unit needs, and who needs it.
func (g *graph) reach(address string) [2][]string {
	reached, known := g.reached[address]
	if !known && len(g.known) > 0 {
		reached = [2][]string{g.follow(g.edges[0], address), g.follow(g.edges[1], address)}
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
			if seen[other] = true; len(seen) > farthest {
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
