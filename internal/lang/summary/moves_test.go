package summary

import (
	"testing"

	"github.com/tfsynth/tfsynth/internal/lang/config"
)

func TestAfterMoves(t *testing.T) {
	const text = `{"resource": {"t": {"kept": {}}}, "removed": {"from": "t.forgotten"}, "moved": [
		{"from": "t.a", "to": "t.b"}, {"from": "t.b", "to": "t.kept"}, {"from": "t.c", "to": "t.forgotten"},
		{"from": "t.keyed", "to": "t.keyed[0]"}, {"from": "module.m", "to": "module.n"}, {"from": "t.kept[0]", "to": "t.part"},
		{"from": "t.x", "to": "t.y"}, {"from": "t.y", "to": "t.x"}, {}]}`
	blocks, err := config.Skim(config.File{Name: "main.tf.json"}, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	m := &Module{Resources: map[string]bool{"t.kept": true}, Moves: movesIn(blocks)}
	for from, want := range map[string]string{
		"t.a[1]":       "t.kept[1]",
		"t.c":          "t.forgotten",
		"t.keyed":      "t.keyed",
		"t.kept":       "t.kept",
		"module.m.t.a": "module.n.t.a",
	} {
		if got := m.AfterMoves(from); got != want {
			t.Errorf("%s has become %s, want %s", from, got, want)
		}
	}
	if m.AccountsFor(m.AfterMoves("t.x")) || m.AccountsFor("t.keyed") || !m.AccountsFor("t.forgotten") {
		t.Errorf("only a declaration or a removed block accounts for an address: %+v", m.Moves)
	}
}
