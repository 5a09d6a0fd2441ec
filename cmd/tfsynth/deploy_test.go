//go:build unix

package main

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/creack/pty"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
)

// graph writes stacks that each read their producers' state, and log to ./order when they are created and destroyed.
// A stack runs ./hook-NAME, if it exists, between creating its two resources.
func graph(s *testenv.Sandbox, producers map[string][]string) {
	stacks := map[string]string{}
	for name, reads := range producers {
		states, inputs := map[string]any{}, map[string]string{}
		for _, producer := range reads {
			states[producer] = map[string]any{"backend": "local",
				"config": map[string]string{"path": "../../../terraform." + producer + ".tfstate"}}
			inputs[producer] = "${data.terraform_remote_state." + producer + ".outputs.id}"
		}
		run := func(when, command string) any {
			return map[string]any{"local-exec": map[string]string{"when": when, "command": "cd ../../.. && " + command}}
		}
		doc, err := json.Marshal(map[string]any{
			"data": map[string]any{"terraform_remote_state": states},
			"resource": map[string]any{"random_pet": map[string]any{
				"first": map[string]any{"keepers": inputs},
				"second": map[string]any{"prefix": "${random_pet.first.id}", "provisioner": []any{
					run("create", fmt.Sprintf("{ ! test -e hook-%s || sh hook-%[1]s; } && echo %[1]s >>order", name)),
					run("destroy", fmt.Sprintf("echo %s >>order", name)),
				}},
			}},
			"output": map[string]any{"id": map[string]string{"value": "${random_pet.second.id}"}},
		})
		s.Must(err)
		stacks[name] = name + ".tf.json"
		s.Write(stacks[name], string(doc))
	}
	config, _ := json.Marshal(map[string]any{"stacks": stacks})
	s.Write("cdktf.json", string(config))
}

// summary runs tfsynth with --json, and returns "NAME:STATUS" for each stack, sorted.
func summary(s *testenv.Sandbox, during func(*os.Process), args ...string) string {
	var stdout, stderr bytes.Buffer
	cmd := s.Command("tfsynth", append(args, "--auto-approve", "--json")...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	s.Must(cmd.Start())
	if during != nil {
		during(cmd.Process)
	}
	_ = cmd.Wait()
	var result struct {
		Stacks []struct{ Name, Status string }
	}
	if json.Unmarshal(stdout.Bytes(), &result) != nil || len(result.Stacks) == 0 {
		s.T.Fatalf("%s%s", &stdout, &stderr)
	}
	var parts []string
	for _, stack := range result.Stacks {
		parts = append(parts, stack.Name+":"+stack.Status)
	}
	slices.Sort(parts)
	return fmt.Sprint(cmd.ProcessState.ExitCode(), " ", strings.Join(parts, " "))
}

// networkMirror serves random 3.9.0 over TLS, and counts its downloads.
func networkMirror(s *testenv.Sandbox) *atomic.Int32 {
	platform := runtime.GOOS + "_" + runtime.GOARCH
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	s.Must(w.AddFS(os.DirFS(testenv.Tool("mirror", "registry.terraform.io/hashicorp/random/3.9.0", platform))))
	s.Must(w.Close())
	var downloads atomic.Int32
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch filepath.Base(r.URL.Path) {
		case "index.json":
			fmt.Fprint(w, `{"versions": {"3.9.0": {}}}`)
		case "3.9.0.json":
			fmt.Fprintf(w, `{"archives": {%q: {"url": "package.zip"}}}`, platform)
		default:
			if r.Method == http.MethodGet {
				downloads.Add(1)
			}
			_, _ = w.Write(archive.Bytes())
		}
	}))
	s.T.Cleanup(server.Close)
	s.Must(s.Trust(server))
	s.Must(os.WriteFile(s.Path("cli.tfrc"), fmt.Appendf(nil, "provider_installation {\n network_mirror {\n url = \"%s/\"\n }\n}\n",
		server.URL), 0o666))
	s.Vars = append(s.Vars, "SSL_CERT_FILE="+s.Certificate())
	return &downloads
}

func TestDiamondOfTwenty(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine string) {
		s := testenv.New(t, engine)
		downloads := networkMirror(s)
		producers := map[string][]string{"z-top": nil}
		for i := range 9 {
			left, right := fmt.Sprint("m", i), fmt.Sprint("b", i)
			producers[left], producers[right] = []string{"z-top"}, []string{left, fmt.Sprint("m", (i+1)%9)}
			producers["a-bottom"] = append(producers["a-bottom"], right)
		}
		graph(s, producers)
		// These two can finish only if they run side by side.
		for own, other := range map[string]string{"m0": "m1", "m1": "m0"} {
			const meet = "touch %s.started; for i in $(seq 1200); do test -e %s.started && exit; sleep 0.1; done; exit 1"
			s.Write("hook-"+own, fmt.Sprintf(meet, own, other))
		}
		for _, action := range []string{"apply", "destroy"} {
			s.Write("order", "")
			s.Run("tfsynth", action, "*", "--auto-approve", "--parallelism", "9")
			order := strings.Fields(s.Read("order"))
			if action == "destroy" {
				slices.Reverse(order)
			}
			for name, reads := range producers {
				for _, producer := range reads {
					if len(order) != 20 || slices.Index(order, producer) > slices.Index(order, name) {
						t.Fatalf("%s: %s and %s are out of order in %v", action, producer, name, order)
					}
				}
			}
		}
		if n := downloads.Load(); n != 1 {
			t.Errorf("the provider was downloaded %d times", n)
		}
	})
}

func TestFailureAndInterruptLeaveStateReadable(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine string) {
		s := testenv.New(t, engine, "random 3.9.0")
		graph(s, map[string][]string{"a": nil, "b": {"a"}, "c": {"b"}, "d": {"a"}})
		expect := func(got, want string) {
			t.Helper()
			state := s.Run(engine, "-chdir=cdktf.out/stacks/b", "state", "list")
			if got != want || !strings.Contains(state, "random_pet.first") {
				t.Fatalf("got %q, want %q; the state of b holds %q", got, want, state)
			}
		}
		s.Write("hook-b", "exit 1")
		expect(summary(s, nil, "apply"), "1 a:applied b:failed c:skipped d:applied")

		s.Write("hook-b", "touch started; exec sleep 600")
		expect(summary(s, func(p *os.Process) {
			waitFor(t, "the provisioner", func() bool { return exists(filepath.Join(s.Dir, "started")) })
			s.Must(p.Signal(os.Interrupt))
		}, "apply", "b", "c"), "1 b:interrupted c:skipped")

		s.Write("hook-b", "true")
		expect(summary(s, nil, "apply"), "0 a:unchanged b:applied c:applied d:unchanged")
	})
}

func TestPromptOnATerminal(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine string) {
		s := testenv.New(t, engine, "random 3.9.0")
		graph(s, map[string][]string{"a": nil, "b": {"a"}})
		converse := func(answers ...func() string) (string, int) {
			cmd := s.Command("tfsynth", "apply")
			terminal, err := pty.Start(cmd)
			s.Must(err)
			defer terminal.Close()
			screen := &lockedBuffer{}
			copied := make(chan struct{})
			go func() { _, _ = io.Copy(screen, terminal); close(copied) }()
			for i, answer := range answers {
				waitFor(t, "a prompt", func() bool { return strings.Count(screen.String(), "Only 'yes' approves") > i })
				_, err = terminal.WriteString(answer())
				s.Must(err)
			}
			_ = cmd.Wait()
			<-copied
			return screen.String(), cmd.ProcessState.ExitCode()
		}
		say := func(text string) func() string { return func() string { return text } }

		for _, refusal := range []string{"y\n", "\x03"} {
			screen, code := converse(say(refusal))
			if code != 1 || !strings.Contains(screen, "2 to add") || exists(filepath.Join(s.Dir, "order")) {
				t.Fatalf("after %q: exit %d\n%s", refusal, code, screen)
			}
		}
		// What is applied is the plan that was shown, not what the folder holds by then.
		screen, code := converse(func() string {
			s.Write("cdktf.out/stacks/a/late.tf", `resource "random_pet" "late" {}`)
			return "yes\n"
		}, say("yes\n"))
		if code != 0 || s.Read("order") != "a\nb\n" || strings.Contains(s.Read("terraform.a.tfstate"), `"late"`) {
			t.Fatalf("exit %d\n%s", code, screen)
		}
		if !strings.Contains(screen, "a | Planning...") || strings.Contains(screen, "\x1b[1") {
			t.Errorf("want a progress line, and no colour under NO_COLOR:\n%q", screen)
		}
	})
}

type lockedBuffer struct {
	sync.Mutex
	text []byte
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	b.text = append(b.text, p...)
	return len(p), nil
}

func (b *lockedBuffer) String() string {
	b.Lock()
	defer b.Unlock()
	return string(b.text)
}
