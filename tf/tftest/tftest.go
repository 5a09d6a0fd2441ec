// Package tftest has assertions for unit tests of constructs. It needs no engine and writes no file.
package tftest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/overrides"
	"github.com/tfsynth/tfsynth/tf"
)

// Stack is a synthesized stack to make assertions about. A failed one marks the test as failed, and goes on.
type Stack struct {
	tf.Synthesized
	t   testing.TB
	doc *jsondoc.Node
}

// Synth synthesizes the app and returns one of its stacks. Any problem in the app ends the test.
func Synth(t testing.TB, app *tf.App, stack string) *Stack {
	t.Helper()
	stacks, err := app.Synth()
	var names []string
	for _, s := range stacks {
		names = append(names, s.Name)
		if s.Name == stack {
			return &Stack{Synthesized: s, t: t, doc: jsondoc.FromValid(s.JSON)}
		}
	}
	if err == nil {
		err = fmt.Errorf("the app has no stack %q; %s", stack, diag.Choices(stack, names))
	}
	t.Fatal(err)
	return nil
}

// Fails asserts that synthesis reports problems, and that they mention each of the given texts.
func Fails(t testing.TB, app *tf.App, mentions ...string) {
	t.Helper()
	_, err := app.Synth()
	if err == nil {
		t.Errorf("synthesis succeeded, but should fail with %q", mentions)
		return
	}
	for _, mention := range mentions {
		if !strings.Contains(err.Error(), mention) {
			t.Errorf("no problem mentions %q; got:\n%v", mention, err)
		}
	}
}

func (s *Stack) at(path string) *jsondoc.Node {
	s.t.Helper()
	parsed, err := overrides.ParsePath(path)
	if err != nil {
		s.t.Fatal(err)
	}
	return s.doc.Follow(parsed.Keys())
}

func (s *Stack) encode(value any) *jsondoc.Node {
	s.t.Helper()
	data, err := json.Marshal(value)
	if err != nil {
		s.t.Fatalf(`write the expected value as Terraform JSON, with references as strings such as "${var.name}": %v`, err)
	}
	return jsondoc.FromValid(data)
}

// Has asserts what is at a path, such as "resource.aws_vpc.main" or "output.id.value". The value is Terraform JSON:
// a reference is a string such as "${aws_vpc.main.id}". An object may have further keys; one given as nil must be absent.
func (s *Stack) Has(path string, want any) {
	s.t.Helper()
	if got, expected := s.at(path), s.encode(want); got == nil || !matches(got, expected) {
		s.t.Errorf("stack %s: %s is %s, want %s", s.Name, path, show(got), show(expected))
	}
}

// Lacks asserts that there is nothing at a path.
func (s *Stack) Lacks(path string) {
	s.t.Helper()
	if got := s.at(path); got != nil {
		s.t.Errorf("stack %s: %s should be absent, but is %s", s.Name, path, show(got))
	}
}

// HasResources asserts that exactly n resource blocks of a type match args, which is read as in [Stack.Has].
// Use it where names come from groups. Nil args match every one.
func (s *Stack) HasResources(n int, resourceType string, args tf.Body) {
	s.t.Helper()
	expected := s.encode(args)
	found := 0
	all := s.doc.Get("resource", resourceType)
	for _, body := range all.Members() {
		if args == nil || matches(body, expected) {
			found++
		}
	}
	if found != n {
		s.t.Errorf("stack %s: %d of %s match %s, want %d; there are %s", s.Name, found, resourceType, show(expected), n, show(all))
	}
}

// Warns asserts that a warning mentions the text.
func (s *Stack) Warns(mention string) {
	s.t.Helper()
	if !slices.ContainsFunc(s.Warnings, func(warning string) bool { return strings.Contains(warning, mention) }) {
		s.t.Errorf("stack %s: no warning mentions %q; got %q", s.Name, mention, s.Warnings)
	}
}

func matches(got, want *jsondoc.Node) bool {
	switch {
	case got == nil || got.Kind != want.Kind:
		return got == nil && want.Kind == jsondoc.Null
	case want.Kind == jsondoc.Number && got.Text != want.Text && strings.ContainsAny(got.Text+want.Text, ".eE"):
		a, _ := strconv.ParseFloat(got.Text, 64)
		b, _ := strconv.ParseFloat(want.Text, 64)
		return a == b
	}
	return got.Text == want.Text && slices.EqualFunc(got.Items, want.Items, matches) &&
		!slices.ContainsFunc(want.Fields, func(f jsondoc.Field) bool { return !matches(got.Get(f.Key), f.Value) })
}

func show(n *jsondoc.Node) string {
	if n == nil {
		return "absent"
	}
	return strings.TrimSpace(string(n.Canonical()))
}
