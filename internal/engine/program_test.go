//go:build unix

package engine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/sys/console"
)

// standIn puts shell scripts alone on PATH, and finds the engine among them.
func standIn(t *testing.T, choice string, scripts map[string]string, env ...string) *Engine {
	bin := t.TempDir()
	for name, script := range scripts {
		if err := os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+script+"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", bin+":/bin")
	return Find(t.Context(), Settings{Choice: choice, Project: t.TempDir(), Cache: t.TempDir(), Scratch: t.TempDir(),
		Log: console.New(nil), Env: append(env, "HOME="+t.TempDir())})
}

func TestFind(t *testing.T) {
	for name, c := range map[string]struct {
		choice  string
		scripts map[string]string
		want    string
	}{
		"terraform comes first":   {"", map[string]string{"terraform": "", "tofu": ""}, "terraform at terraform"},
		"unless it is not chosen": {"tofu", map[string]string{"terraform": "", "tofu": ""}, "tofu at tofu"},
		"an action's wrapper":     {"tofu", map[string]string{"tofu": "", "tofu-bin": ""}, "tofu at tofu-bin"},
		"a name that says little": {"tf", map[string]string{"tf": "echo OpenTofu v1.9.0"}, "tofu at tf"},
		"one that is missing":     {"no-tofu", nil, "tofu is missing"},
	} {
		e := standIn(t, c.choice, c.scripts)
		got := e.Name() + " at " + filepath.Base(e.Path())
		if e.Missing() != nil {
			got = e.Name() + " is missing"
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func sessionOf(t *testing.T, script string, env ...string) Session {
	e := standIn(t, "terraform", map[string]string{"terraform": script}, env...)
	session, err := e.Session(t.Context(), e.Project)
	if err != nil {
		t.Fatal(err)
	}
	return session
}

func TestACommandGetsOnlyWhatItIsPassed(t *testing.T) {
	session := sessionOf(t, `echo "$* | ${TF_WORKSPACE-none} | $TF_CLI_ARGS | $TF_CLI_ARGS_plan"; exit 2`,
		"TF_WORKSPACE=stray", "TF_CLI_ARGS=-destroy")
	for workspace, want := range map[string]string{"": "plan | none |  | '-var=a=b c'\n", "dev": "plan | dev |  | '-var=a=b c'\n"} {
		var out strings.Builder
		session.Workspace = workspace
		code, err := session.Stream(t.Context(), &out, &out, Arguments{"-var=a=b c"}, "plan")
		if out.String() != want || code != 2 || err != nil {
			t.Errorf("got %q, %d, %v; want %q", out.String(), code, err, want)
		}
	}
}

func TestAFailureHasTheErrorsAndNoSecret(t *testing.T) {
	session := sessionOf(t, `printf 'Warning: old\n\nError: cannot reach https://me:hunter2@host/x\n' >&2; exit 1`)
	_, err := session.Pull(t.Context())
	failure, ok := errors.AsType[*Failure](err)
	if !ok || failure.Command != "terraform state pull" || !strings.HasPrefix(failure.Output, "Error: cannot reach") {
		t.Fatalf("got %v", err)
	}
	if strings.Contains(err.Error(), "hunter2") {
		t.Errorf("the password shows in %v", err)
	}
}

func TestWorkspacesBehindAWrapper(t *testing.T) {
	session := sessionOf(t, `printf '[command]terraform\n  default\r\n* dev\n\n  a hint in words\n::debug::exitcode: 0\n'`)
	if names, err := session.Workspaces(t.Context()); fmt.Sprint(names) != "[default dev]" || err != nil {
		t.Errorf("got %q, %v", names, err)
	}
}
