package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/spf13/pflag"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/dev/testenv"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/console"
)

var (
	fencedBlock = regexp.MustCompile("(?ms)^```(\\w*)(?: title=\"([^\"]+)\")?\n(.*?)^```$")
	link        = regexp.MustCompile(`\]\(([^)#]+)[^)]*\)`)
)

func readRepo(t *testing.T, name string) string {
	data, err := os.ReadFile(filepath.Join(testenv.Root(), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// TestManual follows each page in an empty folder.
func TestManual(t *testing.T) {
	t.Parallel()
	pages, _ := filepath.Glob(filepath.Join(testenv.Root(), "docs", "*.md"))
	for i, page := range append(pages, filepath.Join(testenv.Root(), "README.md")) {
		if name := filepath.Base(page); name != installingPage && name != monorepoPage {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				followPage(manualSandbox(t, testenv.Engines[i%2]), page)
			})
		}
	}
}

// These need more than an empty folder, and have tests of their own.
const (
	installingPage = "installing.md"
	monorepoPage   = "monorepo.md"
)

func followPage(s *testenv.Sandbox, page string) {
	text, err := os.ReadFile(page)
	s.Must(err)
	for _, m := range fencedBlock.FindAllStringSubmatch(string(text), -1) {
		switch language, file, body := m[1], m[2], m[3]; {
		case file != "":
			s.Write(file, body)
		case language == "console":
			runTranscript(s, body)
		case language == "sh":
			checkBuildCommands(s.T, body)
		case language != "text" && language != "diff":
			s.T.Errorf("no test would run this block:\n%s", body)
		}
	}
	for _, m := range link.FindAllStringSubmatch(fencedBlock.ReplaceAllString(string(text), ""), -1) {
		if _, err := os.Stat(filepath.Join(filepath.Dir(page), m[1])); err != nil {
			s.T.Errorf("broken link: %v", err)
		}
	}
}

func manualSandbox(t *testing.T, engine string) *testenv.Sandbox {
	s := testenv.New(t, engine, "local 2.6.1", "tls 4.1.0")
	s.AddToPath(testenv.Tool("python", "bin"))
	for version := range strings.FieldsSeq("3.1.0 3.4.3 3.5.1 3.6.0 3.6.3 3.7.2 3.9.0") {
		s.Must(s.Publish("random", version))
	}
	registry := trustedRegistry(s)
	module := t.TempDir()
	s.Must(os.WriteFile(filepath.Join(module, "main.tf"), []byte("# empty\n"), 0o666))
	for _, version := range []string{"3.3.0", "3.4.1", "4.0.0"} {
		s.Must(registry.Publish("acme/vpc/aws", version, module))
	}
	return s
}

// runTranscript compares what the manual shows with the standard output, or for a command that fails with its errors.
func runTranscript(s *testenv.Sandbox, transcript string) {
	for _, step := range strings.Split("\n"+strings.TrimSuffix(transcript, "\n"), "\n$ ")[1:] {
		lines := strings.Split(step, "\n")
		_, code, _ := strings.Cut(lines[0], "# exits ")
		want, _ := strconv.Atoi(code)
		cmd := s.Command("sh", "-c", lines[0])
		var result, remarks strings.Builder
		cmd.Stdout, cmd.Stderr = &result, &remarks
		_ = cmd.Run()
		shown := result.String()
		if want == exitFailed {
			shown = remarks.String()
		}
		if cmd.ProcessState.ExitCode() != want || !shows(lines[1:], shown) {
			s.T.Fatalf("$ %s\nbut it ended with %v after:\n%s%s", step, cmd.ProcessState, &remarks, &result)
		}
	}
}

// shows reports whether the manual's lines are the output, in order and with none left out but where a line is "...".
// A command that the manual shows without output may print anything.
func shows(lines []string, output string) bool {
	pattern := `\A`
	for _, line := range lines {
		if line == "..." {
			pattern += `(?:.*\n)*`
		} else {
			pattern += regexp.QuoteMeta(line) + `\n`
		}
	}
	return len(lines) == 0 || regexp.MustCompile(pattern+`\z`).MatchString(strings.TrimLeft(output, "\n"))
}

func TestShows(t *testing.T) {
	for lines, want := range map[string]bool{"a b c": true, "a ... c": true, "... b ...": true, "a c": false, "b c": false, "a b": false,
		"... c a ...": false} {
		if shows(strings.Fields(lines), "a\nb\nc\n") != want {
			t.Errorf("%q: want %v", lines, want)
		}
	}
}

// checkBuildCommands cannot run `make test` from within it, so it checks that each command would start.
func checkBuildCommands(t testing.TB, block string) {
	for line := range strings.Lines(block) {
		line, _, _ = strings.Cut(line, "#")
		words := strings.Fields(line)
		cmd := exec.Command(words[0], slices.Insert(words[1:], len(words)-2, "-n")...)
		cmd.Dir = testenv.Root()
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%.500s", line, err, out)
		}
	}
}

func TestHelpAndReferenceCoverEveryCommand(t *testing.T) {
	reference := readRepo(t, "docs/reference.md")
	newRoot := (&cli{log: console.New(nil)}).root
	for _, cmd := range newRoot().Commands() {
		if cmd.Hidden {
			continue
		}
		if !strings.Contains(reference, "| `"+cmd.Use+"`") || !strings.Contains(cmd.Example, "tfsynth "+cmd.Name()) {
			t.Errorf("%s lacks a row in the reference, or an example", cmd.Use)
		}
		for example := range strings.Lines(cmd.Example) {
			if found, args, err := newRoot().Find(strings.Fields(example)[1:]); err != nil || found.ParseFlags(args) != nil {
				t.Errorf("the example %q does not parse", example)
			}
		}
		cmd.Flags().AddFlagSet(cmd.InheritedFlags())
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if !strings.Contains(reference, "`--"+f.Name+"`") {
				t.Errorf("the reference lacks --%s", f.Name)
			}
		})
	}
}

// TestJSONSchemasAgreeWithTheReaders puts values of every type under every key.
func TestJSONSchemasAgreeWithTheReaders(t *testing.T) {
	values := []string{`null`, `1`, `true`, `"floor"`, `"file"`, `[]`, `[1]`, `["linux_amd64"]`, `{}`, `{"a": "exact"}`, `{"a": 1}`,
		`{"a": {}}`, `{"//": 1}`}
	var projects []string
	for _, value := range values {
		for _, key := range append(slices.Clone(project.Keys), "unknown") {
			if !strings.HasPrefix(key, "terraform") || value != `["linux_amd64"]` { // a source's syntax is beyond the schema
				projects = append(projects, fmt.Sprintf(`{%q: %s}`, key, value))
			}
		}
		for _, key := range append(slices.Clone(project.EnvironmentKeys), "unknown") {
			projects = append(projects, fmt.Sprintf(`{"environments": {"dev": {%q: %s}}}`, key, value))
		}
		for _, key := range append(slices.Clone(project.PinningKeys), "unknown") {
			projects = append(projects, fmt.Sprintf(`{"pinning": {%q: %s}}`, key, value),
				fmt.Sprintf(`{"pinning": {"stacks": {"a": {%q: %s}}}}`, key, value))
		}
	}
	projects = append(projects, `{"terraformProviders": ["a/b@1", {"name": "c", "version": "1"}]}`,
		`{"terraformProviders": [{"name": "c", "v": "1"}]}`,
		`{"terraformModules": [{}]}`, readRepo(t, "testdata/cdktf-apps/basic/cdktf.json"))
	overrides := []string{`{}`, `{"*": {"locals.a": null}}`, `{"*": 1}`, `{"*": null}`, `{"*": {"": 1}}`, `{"$schema": "x", "//": 1}`}

	dir := t.TempDir()
	for file, c := range map[string]struct {
		samples []string
		read    func(string) error
	}{
		"cdktf": {projects, func(text string) error { _, err := project.Parse(dir, []byte(text)); return err }},
		"overrides": {overrides, func(text string) error {
			_ = os.WriteFile(filepath.Join(dir, "o.json"), []byte(text), 0o666)
			_, err := (&project.Project{Dir: dir}).LoadOverrides(filepath.Join(dir, "o.json"))
			return err
		}},
	} {
		schema, err := jsonschema.NewCompiler().Compile(filepath.Join(testenv.Root(), "docs/schemas", file+".schema.json"))
		if err != nil {
			t.Fatal(err)
		}
		for _, sample := range c.samples {
			instance, _ := jsonschema.UnmarshalJSON(strings.NewReader(sample))
			if bySchema, byReader := schema.Validate(instance), c.read(sample); (bySchema == nil) != (byReader == nil) {
				t.Errorf("%s\nschema: %v\nreader: %v", sample, bySchema, byReader)
			}
		}
	}
	keys := jsondoc.FromValid([]byte(readRepo(t, "docs/schemas/cdktf.schema.json"))).Get("properties").Keys()
	if !slices.Equal(keys, project.Keys) {
		t.Errorf("the schema has %v, the reader %v", keys, project.Keys)
	}
}
