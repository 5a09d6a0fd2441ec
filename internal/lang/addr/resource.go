package addr

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

// Resource is the address of a managed resource or a module call, or of an instance of either, as a moved block takes it.
// It has a step for each module that it is in, and then its own. The zero value stands for the root module.
type Resource []Step

// Step is one resource or call.
type Step struct {
	// Type is the resource's, or grammar.Module.
	Type, Name string
	// Key is empty, or has its brackets and is spelled as the engines spell it.
	Key string
}

// ParseResource reads an address as a plan shows it. With an error it returns the zero value.
func ParseResource(text string) (Resource, error) {
	const longest = 4096
	if len(text) > longest {
		return nil, diag.Errorf("", "an address is longer than the limit of %d bytes", longest)
	}
	if r := resourceOf(expr.ParseTraversal(text)); r != nil {
		return r, nil
	}
	return nil, diag.Errorf("", "%q is not the address of a resource or a module call", text).
		WithFix("spell it as a plan does, such as aws_vpc.main or module.network")
}

// ResourceAt is ParseResource for an address that comes from an engine, or that an engine will judge.
func ResourceAt(text string) Resource {
	r, _ := ParseResource(text)
	return r
}

// resourceOf reads the last step, and then the module that it is in. It returns nil for what is no address.
func resourceOf(n *expr.Node) Resource {
	var step Step
	if n.Is(expr.Index) && isKey(n.Items[1]) {
		step.Key = "[" + n.Items[1].Source() + "]"
		n = n.Items[0]
	}
	if !n.Is(expr.Attribute) || n.Items[0].Is(expr.Index) || n.Items[0].Text == grammar.Data {
		return nil
	}
	kind := n.Items[0]
	step.Type = kind.Text
	step.Name = n.Text
	if kind.Is(expr.Name) {
		return Resource{step}
	}
	if home := resourceOf(kind.Items[0]); home.IsCall() {
		return append(home, step)
	}
	return nil
}

func isKey(n *expr.Node) bool {
	_, err := strconv.ParseInt(n.Text, 10, 32)
	return n.Is(expr.Text) || n.Is(expr.Number) && err == nil
}

func (r Resource) String() string {
	steps := make([]string, len(r))
	for i, step := range r {
		steps[i] = step.Type + "." + step.Name + step.Key
	}
	return strings.Join(steps, ".")
}

// Type is the resource's, or grammar.Module.
func (r Resource) Type() string {
	if len(r) == 0 {
		return ""
	}
	return r[len(r)-1].Type
}

// IsCall reports whether it is a module call, or an instance of one.
func (r Resource) IsCall() bool { return r.Type() == grammar.Module }

// Home is the instance of a module that it is in.
func (r Resource) Home() Resource { return r[:max(0, len(r)-1)] }

// InHome is its address within Home.
func (r Resource) InHome() Resource { return r[len(r.Home()):] }

// Whole leaves out its own key, but not those of the modules around it.
func (r Resource) Whole() Resource {
	return append(slices.Clip(r.Home()), r.InHome().Config()...)
}

// Config leaves out every key.
func (r Resource) Config() Resource {
	config := make(Resource, len(r))
	for i, step := range r {
		config[i] = Step{Type: step.Type, Name: step.Name}
	}
	return config
}

// Modules lists the instances of modules that it is or is in, from the outermost.
func (r Resource) Modules() (modules []string) {
	for i, step := range r {
		if step.Type == grammar.Module {
			modules = append(modules, r[:i+1].String())
		}
	}
	return modules
}

// Calls is Modules, each without its own key.
func (r Resource) Calls() (calls []string) {
	for i, step := range r {
		if step.Type == grammar.Module {
			calls = append(calls, r[:i+1].Whole().String())
		}
	}
	return calls
}

// These are asked of every instance in a plan, so they spare the parser.

// Within reports whether an address is another, or one of its instances or members.
func Within(inner, outer string) bool {
	rest, starts := strings.CutPrefix(inner, outer)
	return starts && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// TopOf returns the resource or module call in the root module that a valid address belongs to.
func TopOf(address string) string {
	kind, rest, _ := strings.Cut(address, ".")
	return kind + "." + rest[:strings.IndexAny(rest+".", ".[")]
}

// ConfigOf returns a valid address without its keys.
func ConfigOf(address string) string {
	if !strings.Contains(address, "[") {
		return address
	}
	return ResourceAt(address).Config().String()
}
