package fileref

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/lang/trace"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

// Templates returns the files that a path which is given to templatefile may mean.
type Templates func(Ref) []string

// Find returns each reference in a root and the modules below it, and in the templates that they render.
func Find(root *trace.Instance, templates Templates) []Ref {
	f := &finder{templates: templates, seen: map[Ref]bool{}}
	for _, in := range root.All() {
		for _, b := range in.Blocks {
			f.topBlock(in, b)
		}
	}
	return f.refs
}

type finder struct {
	templates Templates
	refs      []Ref
	seen      map[Ref]bool
}

// site is what surrounds an expression.
type site struct {
	scope *trace.Scope
	where string
	use   Use
	// key is the name of the argument or the member whose whole value it is.
	key    string
	silent bool
	// rendering holds the templates that lead to it.
	rendering []string
}

func (f *finder) add(ref Ref, at site) {
	ref.In = at.scope.Instance
	ref.Where = at.where
	if !f.seen[ref] {
		f.seen[ref] = true
		f.refs = append(f.refs, ref)
	}
}

func (f *finder) topBlock(in *trace.Instance, b *config.Block) {
	at := site{scope: in.In(b), use: Passed}
	switch {
	case b.Type == grammar.Terraform || b.Type == grammar.Data && b.Labels[0] == grammar.RemoteState:
		return // where a state is has its own rules
	case b.Type == grammar.Locals || b.Type == grammar.Variable || b.Type == grammar.Module || b.Type == grammar.Output && !in.IsRoot():
		at.use = Mentioned
	}
	f.block(at, b)
}

func (f *finder) block(at site, b *config.Block) {
	for _, a := range b.Arguments {
		inner := at
		inner.where = a.String()
		inner.key = a.Name
		switch {
		case b.Type == grammar.Module && a.Name == "source":
			continue
		case b.Type == grammar.Locals:
			inner.key = ""
		case len(b.Labels) == 2 && a.Name == WrittenBy(b):
			inner.use = Written
		}
		f.value(inner, a.Value)
	}
	for _, nested := range b.Blocks {
		inner := at
		if over := nested.Get(grammar.ForEach); nested.IsDynamic() && over != nil {
			inner.scope = at.scope.Iterating(nested.Iterator(), over)
		}
		f.block(inner, nested)
	}
}

func (f *finder) value(at site, n *expr.Node) {
	if n == nil {
		return
	}
	if n.Kind == expr.Object {
		f.object(at, n)
		return
	}
	if n.Kind != expr.Tuple {
		f.named(at, n)
		at.key = ""
	}
	function := trace.FunctionOf(n)
	for i, item := range n.Items {
		inner := at
		switch {
		case i == 0 && IsReader(n):
			f.read(at, n)
			inner.use = Mentioned
		case function == "can" || function == "try" && i < len(n.Items)-1:
			inner.silent = true
		case n.Kind == expr.For && i > 0:
			inner.scope = at.scope.Within(n)
		}
		f.value(inner, item)
	}
}

func (f *finder) object(at site, n *expr.Node) {
	// Without a schema, JSON's dynamic blocks are read as objects.
	if over := n.Member(grammar.ForEach); over != nil && n.Member(grammar.Content) != nil {
		iterator := at.key
		if chosen := n.Member(grammar.Iterator).Str(); chosen != "" {
			iterator = chosen
		}
		at.scope = at.scope.Iterating(iterator, over)
	}
	for key, value := range n.Pairs() {
		at.key = ""
		f.value(at, key)
		at.key = key.Str()
		f.value(at, value)
	}
}

// named notes the paths in a string: the whole of it where its argument takes one, and any that starts with a module's folder.
func (f *finder) named(at site, n *expr.Node) {
	function := trace.FunctionOf(n)
	isString := n.IsString() || function == "format" || function == "join"
	takesPath, surely := TakesPath(at.key)
	if takesPath && at.use == Passed && strings.HasPrefix(at.key, "output_") {
		at.use = Written
	}
	if !isString && !takesPath {
		return
	}
	for _, text := range at.scope.Texts(n) {
		for _, mention := range at.scope.Mentions(text) {
			if p, ok := at.scope.PathOf(mention); ok && strings.HasPrefix(p.Name, "./") {
				f.add(Ref{Path: p, Use: at.use}, at)
			}
		}
		if p, ok := at.scope.PathOf(text); ok && takesPath && p.Name != "" && (surely || strings.ContainsAny(p.Name, "./")) {
			ref := Ref{Path: p, Use: at.use, Argument: at.key}
			if at.key == "source_dir" && at.use == Passed {
				ref.Pattern = "**" // it is packed, with whatever it happens to hold
			}
			f.add(ref, at)
		}
	}
}

func (f *finder) read(at site, call *expr.Node) {
	refs, _ := Reads(at.scope, call)
	for _, ref := range refs {
		ref.Silent = ref.Silent || at.silent
		f.add(ref, at)
		if ref.Function == "templatefile" && len(call.Items) == 2 && f.templates != nil {
			inner := at
			inner.scope = at.scope.Template(call.Items[1])
			inner.use = Mentioned
			for _, file := range f.templates(ref) {
				f.template(inner, file)
			}
		}
	}
}

func (f *finder) template(at site, file string) {
	text, _ := textfile.Read(file, file, textfile.MaxSettings) // the engine says what is wrong with it
	if slices.Contains(at.rendering, file) || !strings.Contains(string(text), "file") {
		return
	}
	parsed, _ := expr.ParseTemplate(string(text))
	at.rendering = append(slices.Clip(at.rendering), file)
	f.value(at, parsed)
}

// Reads returns what the call of a reader may read, and whether that is all: it may also lead elsewhere.
func Reads(scope *trace.Scope, call *expr.Node) (refs []Ref, complete bool) {
	function := trace.FunctionOf(call)
	complete = true
	if call.Flag {
		call = spreadOut(call)
	}
	for _, text := range scope.Texts(call.Items[0]) {
		p, ok := scope.PathOf(text)
		if !ok {
			complete = false
			continue
		}
		ref := Ref{Path: p, Use: Read, Function: function, Silent: function == "fileset" || function == "fileexists"}
		if function != "fileset" || len(call.Items) < 2 {
			refs = append(refs, ref)
			continue
		}
		for _, pattern := range scope.Texts(call.Items[1]) {
			if whole, ok := scope.PathOf(text + "/" + pattern); ok {
				refs = append(refs, ref.picking(whole))
			}
		}
	}
	return refs, complete
}

// picking gives a reference the pattern that ends a longer path.
func (r Ref) picking(whole trace.Path) Ref {
	r.Pattern = strings.TrimPrefix(whole.Name, r.Name+"/")
	r.IsGiven = whole.IsGiven
	if path.Clean(r.Fixed) == "." && r.Fixed == r.Name && whole.Fixed != whole.Name {
		r.Fixed = whole.Fixed // the pattern is what varies
	}
	return r
}

// spreadOut returns a reader's call whose last argument is a list of the rest, as one with the first two in their places.
func spreadOut(call *expr.Node) *expr.Node {
	last := len(call.Items) - 1
	arguments := slices.Clone(call.Items[:last])
	for i := range 2 {
		arguments = append(arguments, expr.Of(expr.Index, "", call.Items[last], expr.Of(expr.Number, strconv.Itoa(i))))
	}
	return expr.Of(expr.Call, call.Text, arguments...)
}
