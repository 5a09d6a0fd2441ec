// Package refactor finds what was renamed or moved, keeps that in a file that is committed, and turns the file into moved blocks.
// It never touches a state.
package refactor

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/expr"
	"github.com/tfsynth/tfsynth/internal/grammar"
	"github.com/tfsynth/tfsynth/internal/jsondoc"
	"github.com/tfsynth/tfsynth/internal/protocol"
)

// Move is a resource, an instance or a module call that has another address now.
type Move struct {
	Stack string `json:"stack"`
	From  string `json:"from"`
	To    string `json:"to"`
	// Edited names the arguments that have changed as well.
	Edited []string `json:"edited,omitempty"`
}

// address is one that a moved block takes.
type address struct {
	text string // as the engines spell it
	// kind is its resource's type, or grammar.Module.
	kind string
	// config is text without any key.
	config string
	// modules are the instances of modules that it is or is in, from the outermost, and calls the same without their own keys.
	modules, calls []string
}

func parseAddress(text string) (a address, err error) {
	bad := diag.Errorf("", "%q is not the address of a resource or a module call", text).WithFix("spell it as a plan does, such as aws_vpc.main or module.network")
	const longest = 4096
	if len(text) > longest {
		return a, diag.Errorf("", "an address is longer than the limit of %d bytes", longest)
	}
	steps, problems := hclsyntax.ParseTraversalAbs([]byte(text), "", hcl.InitialPos)
	if problems.HasErrors() {
		return a, bad
	}
	var names []string
	for i, step := range steps {
		index, isKey := step.(hcl.TraverseIndex)
		switch {
		case !isKey:
			names = append(names, nameOf(step))
			a.text += "." + nameOf(step)
		case len(names)%2 == 1 || nameOf(steps[i-1]) == "":
			return a, bad
		case index.Key.Type() == cty.String:
			a.text += "[" + expr.String(index.Key.AsString()).Source() + "]"
		case index.Key.Type() == cty.Number && index.Key.AsBigFloat().IsInt() && index.Key.AsBigFloat().MantExp(nil) < 32:
			a.text += "[" + index.Key.AsBigFloat().Text('f', 0) + "]"
		default:
			return a, bad
		}
		switch isCall := len(names)%2 == 0 && names[len(names)-2] == grammar.Module; {
		case isCall && isKey:
			a.modules[len(a.modules)-1] = a.text[1:]
		case isCall:
			a.modules = append(a.modules, a.text[1:])
			a.calls = append(a.calls, a.text[1:])
		}
	}
	for i := 0; i < len(names); i += 2 {
		if i+1 == len(names) || names[i] == grammar.Data || i+2 < len(names) && names[i] != grammar.Module {
			return a, bad
		}
	}
	a.text = a.text[1:]
	a.kind = names[len(names)-2]
	a.config = strings.Join(names, ".")
	return a, nil
}

// These take a valid address.

func configOf(text string) string {
	if !strings.Contains(text, "[") {
		return text
	}
	a, _ := parseAddress(text)
	return a.config
}

func kindAt(text string) string {
	a, _ := parseAddress(text)
	return a.kind
}

// homeOf returns the instance of a module that a resource or a call is in, or "".
func homeOf(text string) string {
	a, _ := parseAddress(text)
	return a.home()
}

func (a address) home() string {
	around := a.modules
	if a.kind == grammar.Module {
		around = around[:len(around)-1]
	}
	if len(around) == 0 {
		return ""
	}
	return around[len(around)-1]
}

// resourceOf leaves out an instance's own key.
func resourceOf(text string) string {
	if !strings.HasSuffix(text, "]") {
		return text
	}
	a, _ := parseAddress(text)
	names := strings.Split(a.config, ".")
	return strings.TrimPrefix(a.home()+"."+a.kind+"."+names[len(names)-1], ".")
}

func nameOf(step hcl.Traverser) string {
	switch step := step.(type) {
	case hcl.TraverseRoot:
		return step.Name
	case hcl.TraverseAttr:
		return step.Name
	}
	return ""
}

// ParseMove reads OLD=NEW, which are addresses or the names of stacks. A key may hold an equals sign too.
func ParseMove(text string) (Move, error) {
	from, to, _ := strings.Cut(text, "=")
	_, badFrom := parseAddress(from)
	_, badTo := parseAddress(to)
	if badFrom != nil && badTo != nil && protocol.BadStackName(from)+protocol.BadStackName(to) == "" {
		return Move{From: from, To: to}, nil
	}
	var err error = diag.Errorf("", "%q is not of the form OLD=NEW", text)
	for i, c := range text {
		if c == '=' {
			var m Move
			if m, err = checked(Move{From: text[:i], To: text[i+1:]}); err == nil {
				return m, nil
			}
		}
	}
	return Move{}, err
}

// checked respells a move's addresses, and refuses one that no engine would carry out.
func checked(m Move) (Move, error) {
	from, err := parseAddress(m.From)
	if err != nil {
		return m, err
	}
	to, err := parseAddress(m.To)
	switch {
	case err != nil:
		return m, err
	case from.text == to.text:
		return m, diag.Errorf("", "%s cannot move to itself", from.text)
	case (from.kind == grammar.Module) != (to.kind == grammar.Module):
		return m, diag.Errorf("", "%s cannot become %s, since only one is a module call", from.text, to.text)
	}
	m.From, m.To = from.text, to.text
	return m, nil
}

// CheckGiven refuses a move that a stack with some declared addresses could never carry out.
func CheckGiven(moves []Move, declared []string) error {
	for _, m := range moves {
		if slices.Contains(declared, m.From) && slices.Contains(declared, TopOf(m.To)) && TopOf(m.To) != m.From {
			return diag.Errorf("", "%s cannot move while the stack declares it", m.From).
				WithFix("give the new one another name, or add it once every environment has applied the move")
		}
	}
	return nil
}

// Within reports whether an address is another, or one of its instances or members.
func Within(inner, outer string) bool {
	rest, starts := strings.CutPrefix(inner, outer)
	return starts && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// TopOf returns the resource or module call in the stack itself that a valid address belongs to.
func TopOf(address string) string {
	kind, rest, _ := strings.Cut(address, ".")
	return kind + "." + rest[:strings.IndexAny(rest+".", ".[")]
}

// typeOf returns a top-level address's resource type, or grammar.Module.
func typeOf(address string) string {
	kind, _, _ := strings.Cut(address, ".")
	return kind
}

// declaredIn returns the bodies of a document's resources and module calls, by address.
func declaredIn(doc *jsondoc.Node) map[string]*jsondoc.Node {
	bodies := map[string]*jsondoc.Node{}
	for kind, named := range doc.Get(grammar.Resource).Members() {
		for name, body := range named.Members() {
			bodies[kind+"."+name] = body
		}
	}
	for name, body := range doc.Get(grammar.Module).Members() {
		bodies[grammar.Module+"."+name] = body
	}
	return bodies
}

// endsOf returns the top-level addresses at one end, "from" or "to", of a document's blocks of some kinds.
func endsOf(doc *jsondoc.Node, end string, kinds ...string) map[string]bool {
	ends := map[string]bool{}
	for _, kind := range kinds {
		for _, block := range doc.Get(kind).List() {
			ends[TopOf(block.Get(end).Str())] = true
		}
	}
	return ends
}

// Unaccounted returns those of some addresses that no moved or removed block of a document starts from.
func Unaccounted(addresses []string, doc *jsondoc.Node) []string {
	left := endsOf(doc, "from", grammar.Moved, grammar.Removed)
	return slices.DeleteFunc(slices.Clone(addresses), func(address string) bool { return left[TopOf(address)] })
}
