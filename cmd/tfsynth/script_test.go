package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/dev/testenv"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/overrides"
)

// programs are on the tests' PATH.
var programs = map[string]func(){"tfsynth": main}

func TestMain(m *testing.M) { testscript.Main(m, programs) }

// aboutTheApp matches the stories in which the engines take turns.
var aboutTheApp = regexp.MustCompile(`^(typescript_|python_|module_python|go_|synth_|cli_|examples)|` +
	`^(cdktf_(apps|generator|outdir|settings)|environments_(bindings|objects)|export_scanners)`)

// TestScripts runs each user story in testdata/script with both engines. A script starts in its own
// empty project folder, with $ENGINE set and an empty provider mirror.
func TestScripts(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine string) {
		scripts, _ := filepath.Glob(filepath.Join(testenv.Root(), "testdata", "script", "*.txtar"))
		isTheOthers := func(script string) bool {
			name := filepath.Base(script)
			return aboutTheApp.MatchString(name) && !testenv.TakesTurn(engine, name)
		}
		testscript.Run(t, testscript.Params{
			Files: slices.DeleteFunc(scripts, isTheOthers),
			Setup: func(env *testscript.Env) error { return setUp(t, env, engine) },
			Cmds: map[string]command{
				"engine": engineCommand, "json": jsonCommand,
				"calls": positive(callsCommand), "mirror": positive(mirrorCommand), "standin": positive(standinCommand),
				"samejson": positive(sameJSONCommand), "replace": positive(replaceCommand), "expand": positive(expandCommand),
				"copy": positive(copyCommand), "exits": positive(exitsCommand), "snapshot": positive(snapshotCommand),
				"unchanged": positive(unchangedCommand), "await": positive(awaitCommand),
				"registry": positive(registryCommand), "states": positive(statesCommand), "hcp": positive(hcpCommand),
			},
		})
	})
}

type command = func(ts *testscript.TestScript, neg bool, args []string)

// positive refuses "!" before a command that has no opposite.
func positive(run func(*testscript.TestScript, []string)) command {
	return func(ts *testscript.TestScript, neg bool, args []string) {
		if neg {
			ts.Fatalf("this command takes no !")
		}
		run(ts, args)
	}
}

type scriptState struct {
	inputs   string // the content of the script's files
	home     testenv.Home
	snapshot map[string]string
	registry *testenv.Registry
	states   *testenv.HTTPStates
	hcp      *testenv.HCP
}

func state(ts *testscript.TestScript) *scriptState { return ts.Value("state").(*scriptState) }

func setUp(t *testing.T, env *testscript.Env, engine string) error {
	s := &scriptState{home: testenv.Home(t.TempDir())}
	vars, err := s.home.TestEnv(engine)
	if err != nil {
		return err
	}
	for path := range tree(env.WorkDir) {
		data, _ := os.ReadFile(path)
		s.inputs += string(data)
	}
	// tfsynth finds the real engine through a wrapper that logs each call.
	for _, name := range testenv.Engines {
		wrapper := fmt.Sprintf("#!/bin/sh\necho \"$1\" >>'%s'\nexec '%s' \"$@\"\n", s.home.Path("calls"), testenv.Tool("bin", name))
		err = errors.Join(err, fsutil.Replace(s.home.Path("bin", name), []byte(wrapper), 0o755, false))
	}
	own, _, _ := strings.Cut(env.Getenv("PATH"), ":")
	other := testenv.Engines[1-slices.Index(testenv.Engines, engine)]
	env.Vars = append(append(env.Vars, vars...), "GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH, "ENGINE="+engine, "OTHER_ENGINE="+other,
		"REPO="+testenv.Root(), "TMPDIR="+t.TempDir(),
		"PATH_WITHOUT_ENGINE="+own, "PATH="+s.home.Path("bin")+":"+own+":"+testenv.Tool("bin")+":"+os.Getenv("PATH"))
	env.Values["state"] = s
	return err
}

func expect(ts *testscript.TestScript, neg bool, err error) {
	if neg && err == nil {
		ts.Fatalf("unexpected success")
	} else if !neg {
		ts.Check(err)
	}
}

// engine DIR ARG... runs the real engine in a folder, or in a stack's if DIR starts with "@".
func engineCommand(ts *testscript.TestScript, neg bool, args []string) {
	dir := strings.Replace(args[0], "@", "cdktf.out/stacks/", 1)
	expect(ts, neg, ts.Exec(testenv.Tool("bin", ts.Getenv("ENGINE")),
		slices.Concat([]string{"-chdir=" + dir, args[1], "-no-color"}, args[2:])...))
}

// calls COMMAND N checks how often tfsynth ran an engine command, or "any", since the last check.
func callsCommand(ts *testscript.TestScript, args []string) {
	if !slices.Contains(strings.Fields("any init get plan apply destroy output validate providers state workspace show version"), args[0]) {
		ts.Fatalf("%q is not a command of the engine's", args[0])
	}
	log, _ := os.ReadFile(state(ts).home.Path("calls"))
	calls := slices.DeleteFunc(strings.Fields(string(log)), func(call string) bool { return args[0] != "any" && call != args[0] })
	ts.Check(os.RemoveAll(state(ts).home.Path("calls")))
	if args[1] != "reset" && strconv.Itoa(len(calls)) != args[1] {
		ts.Fatalf("the engine ran %q, want %s of %s", strings.Fields(string(log)), args[1], args[0])
	}
}

// mirror TYPE VERSION... publishes real releases.
func mirrorCommand(ts *testscript.TestScript, args []string) {
	for _, version := range args[1:] {
		ts.Check(state(ts).home.Publish(args[0], version))
	}
}

// standin SOURCE VERSION RANDOM_VERSION [PLATFORM] publishes a release of random under another name.
func standinCommand(ts *testscript.TestScript, args []string) {
	ts.Check(state(ts).home.PublishAs(args[0], args[1], append(args, "")[3], "random", args[2]))
}

func readJSON(ts *testscript.TestScript, file string) *jsondoc.Node {
	if stack, ok := strings.CutPrefix(file, "@"); ok {
		file = "cdktf.out/stacks/" + stack + "/cdk.tf.json"
	}
	return jsondoc.FromValid([]byte(strings.ReplaceAll(ts.ReadFile(file), "PROJECT_DIR", ts.MkAbs("."))))
}

// json FILE PATH [VALUE] checks a value: a string as text, anything else as compact JSON. With no VALUE it checks
// existence. FILE may be "@STACK", and PATH may start with "pin:" for a required_providers entry's version.
func jsonCommand(ts *testscript.TestScript, neg bool, args []string) {
	text := args[1]
	if name, ok := strings.CutPrefix(text, "pin:"); ok {
		text = "terraform.required_providers." + name + ".version"
	}
	path, err := overrides.ParsePath(text)
	ts.Check(err)
	n := readJSON(ts, args[0]).Follow(path.Keys())
	if neg && n == nil {
		checkSpelling(ts, path.Keys(), len(args) > 2)
	}
	got := string(n.Compact())
	if n.Is(jsondoc.String) {
		got = n.Text
	}
	if n == nil || len(args) > 2 && got != args[2] {
		err = fmt.Errorf("%s is %s", text, got)
	}
	expect(ts, neg, err)
}

// checkSpelling keeps "! json" from passing on a mistyped path: each key must be Terraform's, the lock's or in the script's files.
func checkSpelling(ts *testscript.TestScript, keys []string, hasValue bool) {
	if hasValue {
		ts.Fatalf("there is no value at %q to compare", keys)
	}
	known := slices.Concat(grammar.SettingsKeys, grammar.RequirementKeys, []string{"providers", "modules", "platforms"})
	for _, key := range keys {
		if grammar.Of(key).Name == "" && !slices.Contains(known, key) && !strings.Contains(state(ts).inputs, `"`+key+`"`) {
			ts.Fatalf("nothing in this script is named %q", key)
		}
	}
}

// samejson FILE FILE compares JSON values, apart from the top-level comment.
func sameJSONCommand(ts *testscript.TestScript, args []string) {
	a, b := readJSON(ts, args[0]), readJSON(ts, args[1])
	a.Delete("//")
	b.Delete("//")
	if len(a.Fields) == 0 || string(a.Canonical()) != string(b.Canonical()) {
		ts.Fatalf("got:\n%s\nwant:\n%s", a.Canonical(), b.Canonical())
	}
}

// replace FILE OLD NEW edits a file, which must hold OLD. In both, \n and \r are line ends.
func replaceCommand(ts *testscript.TestScript, args []string) {
	text, unescape := ts.ReadFile(args[0]), strings.NewReplacer(`\n`, "\n", `\r`, "\r").Replace
	if !strings.Contains(text, unescape(args[1])) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, unescape(args[1]), unescape(args[2]))), 0o666))
}

// expand FILE... replaces $WORK and the servers' variables in files.
func expandCommand(ts *testscript.TestScript, args []string) {
	for _, file := range args {
		text := ts.ReadFile(file)
		for _, name := range []string{"WORK", "REGISTRY", "STATES", "HCP"} {
			text = strings.ReplaceAll(text, "$"+name, ts.Getenv(name))
		}
		ts.Check(os.WriteFile(ts.MkAbs(file), []byte(text), 0o666))
	}
}

// copy FROM TO copies a folder.
func copyCommand(ts *testscript.TestScript, args []string) {
	ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS(ts.MkAbs(args[0]))))
}

// exits CODE PROGRAM ARG... checks an exit code.
func exitsCommand(ts *testscript.TestScript, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

// await FILE waits until a file exists.
func awaitCommand(ts *testscript.TestScript, args []string) {
	await(ts, args[0], func() bool { return fsutil.Exists(ts.MkAbs(args[0])) })
}

func await(ts *testscript.TestScript, what string, done func() bool) {
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("gave up waiting for %s", what)
		}
	}
}

// tree describes every file below dir, so that even rewriting one with the same bytes shows.
func tree(dir string) map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if files[path] = "folder"; !entry.IsDir() {
			info, _ := entry.Info()
			data, _ := os.ReadFile(path)
			files[path] = fmt.Sprint(info.ModTime(), fsutil.Digest(data))
		}
		return nil
	})
	return files
}

// snapshot remembers the current folder, and unchanged checks that nothing in it was written since.
func snapshotCommand(ts *testscript.TestScript, _ []string) {
	state(ts).snapshot = tree(ts.MkAbs("."))
}

func unchangedCommand(ts *testscript.TestScript, _ []string) {
	before, after := state(ts).snapshot, tree(ts.MkAbs("."))
	for _, path := range slices.Concat(slices.Sorted(maps.Keys(before)), slices.Sorted(maps.Keys(after))) {
		if before[path] != after[path] {
			ts.Fatalf("%s changed", path)
		}
	}
}
