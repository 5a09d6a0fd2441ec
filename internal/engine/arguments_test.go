package engine

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestUserArguments(t *testing.T) {
	all, err := ArgumentsIn([]string{
		`TF_CLI_ARGS_init=--backend-config="a=b c" -upgrade -backend-config file.hcl -reconfigure=false -var "x=it's"`,
		"TF_CLI_ARGS=-force-copy",
	}, "init")
	values, rest := all.Take("backend-config")
	reconfigure, rest := rest.TakeSwitch("reconfigure")
	migrate, rest := rest.TakeSwitch("migrate-state", "force-copy")
	got := fmt.Sprintf("%q %t %t %q %v", values, reconfigure, migrate, rest, err)
	if got != `["a=b c" "file.hcl"] false true ["-upgrade" "-var" "x=it's"] <nil>` {
		t.Errorf("got %s", got)
	}
	if again, _ := ArgumentsIn([]string{"TF_CLI_ARGS=" + rest.Quoted()}, "other"); !slices.Equal(again, rest) {
		t.Errorf("%q came back as %q", rest, again)
	}
}

func TestJSONInOutput(t *testing.T) {
	for output, want := range map[string]string{
		"": "", "No state.\n": "", "{\n}\n": "{\n}", "[command]terraform\n{\"a\": 1}\n::debug::stdout: {}\n": `{"a": 1}`,
		"{\"cut": "{\"cut",
	} {
		if got := string(jsonIn([]byte(output))); got != want {
			t.Errorf("jsonIn(%q) = %q", output, got)
		}
	}
}

func TestAMangledStateIsNotAnAbsentOne(t *testing.T) {
	for output, isAbsent := range map[string]bool{"": true, "[command]terraform state pull\n": true,
		"out: {\nout: \"lineage\": \"a\"\nout: }\n": false} {
		if got := stateIn([]byte(output)); (got == nil) != isAbsent {
			t.Errorf("%q gives %q", output, got)
		}
	}
}

func TestASwitchIsReadAsTheEngineReadsIt(t *testing.T) {
	for words, want := range map[string]bool{
		"": false, "-destroy": true, "--destroy=1": true, "-destroy=0": false, "-destroy=F": false, "-destroy=maybe": false,
		"-destroy -destroy=false": false, "-destroy=false -destroy": true, "-destroyer": false,
	} {
		if got, _ := Arguments(strings.Fields(words)).TakeSwitch("destroy"); got != want {
			t.Errorf("%q gives %t", words, got)
		}
	}
}

func TestEachHalfOfAnApplyGetsItsOwnArguments(t *testing.T) {
	all := Arguments(strings.Fields("-backup old -var a=1 -refresh=false -exclude t.a -lock=false -compact-warnings"))
	got := fmt.Sprint(all.ForPlan(), all.ForSavedPlan(), all.ForAnyPlan())
	want := "[-var a=1 -refresh=false -exclude t.a -lock=false -compact-warnings] " +
		"[-backup old -lock=false -compact-warnings] [-var=a=1 -lock=false]"
	if got != want {
		t.Errorf("got %s", got)
	}
}
