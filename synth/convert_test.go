package synth

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/command/synthesis"
	"github.com/tfsynth/tfsynth/internal/dev/testenv"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
)

// inProcess gives this process the sandbox's environment.
func inProcess(t *testing.T, s *testenv.Sandbox) {
	for _, entry := range s.Vars {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
}

func TestTheProofFailsForEachMutation(t *testing.T) {
	s := testenv.New(t, "terraform", "random 3.9.0")
	inProcess(t, s)
	s.Write("old/main.tf", `variable "size" {
  default = 3
}
resource "random_pet" "a" {
  count  = 2
  length = var.size + 1
  prefix = "a\tb"
}
`)
	options := Options{Dir: s.Dir}
	plan, err := planConversion(t.Context(), options, Conversion{From: "old", To: "new"}, newLog(options))
	s.Must(err)
	_, err = plan.Create(t.Context())
	s.Must(err)
	options.Dir = plan.To
	written, err := within(t.Context(), options, func(only []*checkout.Checkout) (*synthesis.Program, error) {
		return synthesis.WriteProgram(t.Context(), only[0], plan)
	})
	s.Must(err)
	prove := func(only []*checkout.Checkout) (int, error) {
		return synthesis.ProveConversion(t.Context(), only[0], plan, written)
	}
	if equal, err := within(t.Context(), options, prove); equal != 2 || err != nil {
		t.Fatalf("%d blocks are equal: %v", equal, err)
	}
	program := s.Read("new/main.go")
	for _, c := range []struct{ old, mutated, want string }{
		{".Add(", ".Sub(", "old/main.tf:6: in the Go, random_pet.a.length has the operator - where the original has the operator +"},
		{"tf.Default(3)", "tf.Default(4)", "old/main.tf:2: in the Go, var.size.default differs in a number"},
		{`a\tb`, `a\\tb`, "old/main.tf:7: in the Go, random_pet.a.prefix differs in a text"},
		{"tf.Num(2)", "tf.Num(1)", "old/main.tf:5: in the Go, random_pet.a.count differs in a number"},
		{`(stack, "a"`, `(stack, "b"`, "old/main.tf:4: in the Go, random_pet.a is missing"},
	} {
		s.Must(os.WriteFile(filepath.Join(plan.To, "main.go"), []byte(strings.Replace(program, c.old, c.mutated, 1)), 0o666))
		if _, err := within(t.Context(), options, prove); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %s: got %v, want %s", c.mutated, err, c.want)
		}
	}
}
