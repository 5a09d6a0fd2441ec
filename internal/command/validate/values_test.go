package validate

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/project/variables"
)

func TestProbes(t *testing.T) {
	const declared = `;variable "plain" { default = "p" };variable "given" {};variable "key" {;default = "k";sensitive = true;}`
	values, err := variables.Load(t.TempDir(), "", nil, []string{"given=g"}, nil)
	stagetest.Mentions(t, err, "")
	for body, want := range map[string]string{
		`name = "fixed"`:                       "",
		`name = var.plain`:                     `{"name":"p"} a.tf:2 private=false given=false`,
		`name = var.given`:                     `{"name":"g"} a.tf:2 private=true given=true`,
		`old = var.given;name = var.key`:       `{"name":"k","old":"g"} a.tf:3 private=true given=false`,
		`name = var.plain;gone = 1`:            "",
		`name = var.plain;count = 0`:           "",
		`name = var.plain;provider = other`:    "",
		`name = var.plain;rule { port = 443 }`: `{"name":"p","rule":[{"note":null,"port":443}]} a.tf:2 private=false given=false`,
	} {
		probes, err := handWritten(t, stagetest.Files{"a.tf": vm(body) + declared}, nil).tree().probes(acme(t), values)
		var got []string
		for name, p := range probes {
			r := p.refusal(found{Path: []string{"resource", "acme_vm", name, "name"}})
			got = append(got, fmt.Sprintf("%s %s private=%t given=%t", p.Body.Compact(), r.Where, p.isPrivate(), r.Given))
		}
		if err != nil || strings.Join(got, "; ") != want {
			t.Errorf("%s: got %q, %v; want %q", body, got, err, want)
		}
	}
}

func TestModuleChanges(t *testing.T) {
	s := subjectOf(t, "", stagetest.Files{"web.tf.json": `{
		"module": {"m": {"source": "a/b/c", "old": 1, "gone": 1}, "many": {"source": "a/b/c", "count": 2, "new": 1}},
		"output": {"o": {"value": "${[module.m.kept, module.m.lost, module.many.x]}"}}
	}`})
	next := moduleOf(t, "", stagetest.Files{"a.tf": `variable "old" {;default = 1;deprecated = "why";};variable "new" {};output "kept" {}`})
	for call, want := range map[string][]string{
		"m":    {"deprecates the input old: why", "has no input gone", "requires the input new", "has no output lost"},
		"many": nil,
	} {
		var got []string
		for _, f := range append(s.checkInputs(call, next), s.checkOutputs(call, next)...) {
			got = append(got, f.Message)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", call, got, want)
		}
	}
}
