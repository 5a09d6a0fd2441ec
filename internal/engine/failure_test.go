package engine

import (
	"fmt"
	"testing"
)

func TestWhatAFailureMeansWhereverItsLinesBreak(t *testing.T) {
	for output, want := range map[string]string{
		"Error: Saving a generated plan is currently\n not supported":        "true false false",
		"Error: Module not installed\n\nRun \"tofu\ninit\" to install it":    "false true false",
		"Provider a/b v1.0.0 does not have a package\navailable for your os": "false false true",
		"Error: could not query provider registry: timeout":                  "false false false",
		"Error: see terraform initialisation":                                "false false false",
	} {
		f := &Failure{Output: output}
		if got := fmt.Sprint(f.CannotSavePlan(), f.AsksForInit(), f.CannotRunHere()); got != want {
			t.Errorf("%q: got %s, want %s", output, got, want)
		}
	}
}

func TestOnlyErrorsWithAPositionAreTheConfigurations(t *testing.T) {
	const output = `Error: Unsupported block type

  on mod/main.tf line 3:
   3: secret "hunter2" {

Blocks of that type are
not expected here.

Error: Failed to download module

  on main.tf line 1:
   1: module "a" {

No route.

Error: Backend unreachable`
	want := "[{false Unsupported block type Blocks of that type are not expected here. mod/main.tf 3}]"
	if got := fmt.Sprint((&Failure{Output: output}).configurationProblems()); got != want {
		t.Errorf("got %s", got)
	}
}
