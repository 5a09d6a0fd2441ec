// Package crossing keeps a secret one when it passes to another stack. It gets there through a state, which forgets that it was sensitive.
package crossing

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/trace"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/schema"
)

// Producer is a stack that others may read.
type Producer struct {
	Root func() *trace.Instance
	// Schema returns that of a resource's block, or nil.
	Schema func(*config.Block) (*schema.Block, error)

	secrets trace.Search
}

// Judge tells which of the values that cross are secrets.
type Judge struct {
	// producers has them by the name of the data source that reads each.
	producers map[string]Producer
	err       error
}

// NewJudge takes the stacks by name.
func NewJudge(stacks map[string]Producer) *Judge {
	j := &Judge{producers: map[string]Producer{}}
	for name, producer := range stacks {
		producer.secrets = trace.NewSearch(func(v trace.Value) trace.Verdict { return j.verdict(producer, v) })
		j.producers[SourceOf(name)] = producer
	}
	return j
}

const (
	marked    = `(\bsensitive\()?`
	fixedKeys = `((?:\.[\w-]+|\[\d+\]|\["[^"\\$%]*"\])*)`
)

var (
	read      = regexp.MustCompile(marked + Reference.String() + fixedKeys)
	readAlone = regexp.MustCompile(`^\$\{` + Reference.String() + fixedKeys + `\}$`)
	eachValue = regexp.MustCompile(marked + `\beach\.value\b` + fixedKeys)
	key       = regexp.MustCompile(`\.([\w-]+)|\[(\d+)\]|\["([^"]*)"\]`)
)

func keysIn(text string) (keys []string) {
	for _, step := range key.FindAllStringSubmatch(text, -1) {
		keys = append(keys, strings.Join(step[1:], ""))
	}
	return keys
}

// Protect returns a stack in which each secret from another is marked sensitive again. With an error, some may not be.
func (j *Judge) Protect(s *stack.Stack) (*stack.Stack, error) {
	isCrossing := func(name string) bool { return strings.HasPrefix(name, protocol.RemoteStatePrefix) }
	if !slices.ContainsFunc(s.Doc.Get(grammar.Data, grammar.RemoteState).Keys(), isCrossing) {
		return s, nil
	}
	protected := s.Editable(s.Doc.Keys()...)
	j.err = nil
	j.protect(protected.Doc, nil)
	return protected, j.err
}

func (j *Judge) protect(n *jsondoc.Node, path []string) {
	for _, item := range n.Items {
		j.protect(item, path)
	}
	for name, member := range n.Members() {
		isOfBlock := len(path) > 0 && len(path) == 1+grammar.Of(path[0]).Labels
		if name == grammar.Comment || name == grammar.ForEach && isOfBlock && j.protectEach(n) {
			continue
		}
		j.protect(member, append(path, name))
	}
	if strings.Contains(n.Str(), protocol.OutputPrefix) && grammar.TextAt(path) == grammar.Template {
		mark(n, read, func(parts []string) bool { return j.isSecret(parts[0], parts[1], keysIn(parts[2])) })
	}
}

// protectEach is for a block that is repeated over another stack's collection, whose keys are no secrets. The engines refuse
// a sensitive for_each, so it marks the values where they are used.
func (j *Judge) protectEach(body *jsondoc.Node) bool {
	over := readAlone.FindStringSubmatch(body.Get(grammar.ForEach).Str())
	if over == nil {
		return false
	}
	isSecret := func(keys ...string) bool { return j.isSecret(over[1], over[2], append(keysIn(over[3]), keys...)) }
	if isSecret(trace.AnyKey) {
		return false
	}
	body.EachString(func(n *jsondoc.Node) {
		if grammar.HasTemplate(n.Text) {
			mark(n, eachValue, func(parts []string) bool {
				return isSecret(slices.Concat([]string{trace.AnyItem}, keysIn(parts[0]))...)
			})
		}
	})
	return true
}

// mark has each reference of a form be sensitive if it is a secret, which is judged by the form's groups after the first.
func mark(n *jsondoc.Node, form *regexp.Regexp, isSecret func(parts []string) bool) {
	n.Text = form.ReplaceAllStringFunc(n.Text, func(reference string) string {
		if parts := form.FindStringSubmatch(reference); parts[1] == "" && isSecret(parts[2:]) {
			return "sensitive(" + reference + ")"
		}
		return reference
	})
}

// isSecret judges a part of an output, given the name of the data source that reads it.
func (j *Judge) isSecret(source, output string, keys []string) bool {
	producer, exists := j.producers[source]
	if !exists {
		return false
	}
	root := producer.Root()
	return slices.ContainsFunc(root.Declared(grammar.Output+"."+output), func(b *config.Block) bool {
		return producer.secrets.In(trace.Value{Node: b.Get("value"), Scope: root.In(b), Keys: keys})
	})
}

func (j *Judge) verdict(producer Producer, v trace.Value) trace.Verdict {
	if v.Via != nil && j.declaresSecret(producer, v) || trace.FunctionOf(v.Node) == "sensitive" {
		return trace.Found
	}
	if trace.FunctionOf(v.Node) == "nonsensitive" {
		return trace.PassOver
	}
	return trace.LookFurther
}

func (j *Judge) declaresSecret(producer Producer, v trace.Value) bool {
	switch b := v.Via; {
	case b.Type == grammar.Variable || b.Type == grammar.Output:
		return b.IsMarked("sensitive")
	case !v.IsProvided():
		return false
	case b.Labels[0] == grammar.RemoteState:
		return len(v.Keys) > 1 && j.isSecret(b.Labels[1], v.Keys[1], v.Keys[2:])
	case len(v.Keys) > 0 && isIdentity(v.Keys[0]):
		return false
	}
	block, err := producer.Schema(v.Via)
	if err != nil {
		j.err = err
	}
	return block != nil && holdsSecret(block.Value(), v.Keys)
}

// isIdentity holds for the attributes that most references name. They are no secrets, which spares reading a schema.
func isIdentity(attribute string) bool {
	return slices.Contains([]string{"id", "arn", "name"}, attribute)
}

// holdsSecret reports whether the part of a value at some keys is sensitive, or holds anything that is.
func holdsSecret(t schema.Type, keys []string) bool {
	rest := keys[min(1, len(keys)):]
	if t.Element != nil {
		return holdsSecret(*t.Element, rest)
	}
	for name, attribute := range t.Attributes {
		isMeant := len(keys) == 0 || keys[0] == name || keys[0] == trace.AnyItem
		if isMeant && (attribute.Sensitive || holdsSecret(attribute.Type, rest)) {
			return true
		}
	}
	return false
}
