package engine

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/variables"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/proc"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
)

// Session runs the engine in a folder that has a backend. It is a value: a copy may be changed for one command.
type Session struct {
	engine *Engine
	dir    string
	start  starter
	// DataDir is the folder's .terraform, or what stands in for it.
	DataDir Data
	// Workspace is empty for the one that the folder has selected.
	Workspace string
	Variables variables.Given
}

// Session prepares to run in dir.
func (e *Engine) Session(ctx context.Context, dir string) (Session, error) {
	start, err := e.program.starterFor(ctx, dir)
	return Session{engine: e, dir: dir, start: start, DataDir: DataOf(dir, e.Env)}, err
}

// In returns the session for a copy of its folder, which lies beside that.
func (s Session) In(dir string, data Data) Session {
	s.dir = dir
	s.DataDir = data
	return s
}

// Root returns where it runs.
func (s Session) Root() Root {
	// A relative data folder stays as it is, since it shows in path.module.
	spelt := cmp.Or(s.engine.Env.Get("TF_DATA_DIR"), ".terraform")
	if filepath.IsAbs(spelt) || s.DataDir != DataOf(s.dir, s.engine.Env) {
		spelt = string(s.DataDir)
	}
	return Root{Dir: s.dir, Data: s.DataDir, spelt: spelt}
}

func (s Session) command(env map[string]string, args []string) (*exec.Cmd, error) {
	if err := s.engine.Missing(); err != nil {
		return nil, err
	}
	cache, err := s.engine.pluginCache()
	if err != nil {
		return nil, err
	}
	env["TF_PLUGIN_CACHE_DIR"] = cache.dir
	env[project.WorkspaceVariable] = s.Workspace
	if s.Workspace == "" {
		delete(env, project.WorkspaceVariable) // the cloud backend takes even an empty one for a choice
	}
	if args[0] == "init" {
		s.engine.devOverrides().skipIn(env)
	}
	if spelt := s.Root().spelt; filepath.IsAbs(spelt) {
		env["TF_DATA_DIR"] = spelt
	}
	if args, err = s.withVariables(env, args); err != nil {
		return nil, err
	}
	return s.start(s.dir, env, args...), nil
}

// withVariables passes the variables as files where the command takes those, and in the environment elsewhere.
func (s Session) withVariables(env map[string]string, args []string) ([]string, error) {
	if len(s.Variables.Files) == 0 {
		return args, nil
	}
	words := commandWords(args)
	takes, err := s.takesVariables(args)
	if !takes {
		maps.Copy(env, s.Variables.Env)
		return args, err
	}
	var flags []string
	for _, file := range s.Variables.Files {
		flags = append(flags, "-var-file="+file.Path)
	}
	return slices.Concat(words, flags, args[len(words):]), err
}

// commandWords returns the start of args that names a command, such as "plan" or "state list".
func commandWords(args []string) []string {
	if len(args) > 1 && slices.Contains([]string{"state", "workspace", "providers"}, args[0]) && !strings.HasPrefix(args[1], "-") {
		return args[:2]
	}
	return args[:1]
}

func (s Session) takesVariables(args []string) (bool, error) {
	const never = "99.0"
	switch strings.Join(commandWords(args), " ") {
	case "plan", "destroy", "refresh", "import", "console":
		return true, nil
	case "apply":
		if last := args[len(args)-1]; len(args) == 1 || !fsutil.Exists(fsutil.Abs(s.dir, last)) {
			return true, nil
		}
		// Engines with ephemeral variables need a saved plan's variables again. Older ones refuse them.
		return s.engine.program.since("1.10", "1.11")
	case "init", "validate", "get", "state pull", "state push":
		return s.engine.program.since("1.15", "1.8")
	case "output", "show", "graph", "taint", "untaint", "force-unlock", "test", "providers", "providers schema", "providers lock",
		"state list", "state show", "state mv", "state rm", "state replace-provider",
		"workspace list", "workspace new", "workspace select", "workspace delete":
		return s.engine.program.since(never, "1.8")
	}
	return false, nil
}

// Stream runs a command that the user asked for, and returns its exit code. Passed is what it gets of the user's own arguments.
// After an interrupt it waits for as long as the engine needs.
func (s Session) Stream(ctx context.Context, stdout, stderr io.Writer, passed Arguments, args ...string) (int, error) {
	env := userEnv(s.engine.Env)
	delete(env, "TF_CLI_ARGS")
	env["TF_CLI_ARGS_"+args[0]] = passed.Quoted()
	cmd, err := s.command(env, args)
	if err != nil {
		return 0, err
	}
	cmd.Stdout, cmd.Stderr = stdout, stderr
	return finish(ctx, cmd)
}

// Terminal is the user's standard streams.
type Terminal struct{ In, Out, Err *os.File }

// Attach is Stream as if the user had typed the command in the folder.
func (s Session) Attach(ctx context.Context, to Terminal, color bool, args ...string) (int, error) {
	env := withoutStepOutputs(userEnv(s.engine.Env))
	if !color {
		env["TF_CLI_ARGS"] += " -no-color" // the engine knows where that goes in each command
	}
	env["TF_IN_AUTOMATION"] = s.engine.Env.Get("TF_IN_AUTOMATION")
	cmd, err := s.command(env, args)
	if err != nil {
		return 0, err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = to.In, to.Out, to.Err
	return finish(ctx, cmd)
}

func finish(ctx context.Context, cmd *exec.Cmd) (int, error) {
	err := proc.Run(ctx, cmd, proc.Unlimited)
	if code, ran := proc.ExitCode(err); ran {
		return code, nil
	}
	return 0, err
}

// Explain makes a message of the engine's fit to show.
func (s Session) Explain(message string) string {
	for _, file := range s.Variables.Files {
		message = file.Explain(message)
	}
	return secret.InText(message)
}

// capture returns the standard output of a command that must succeed. Passed is what it gets of the user's own arguments.
func (s Session) capture(ctx context.Context, passed Arguments, args ...string) ([]byte, error) {
	env := helperEnv(s.engine.Env)
	env["TF_CLI_ARGS"] = passed.Quoted()
	cmd, err := s.command(env, args)
	if err != nil {
		return nil, err
	}
	out, err := s.engine.program.captureWith(ctx, cmd, proc.Unlimited)
	if failure, ok := errors.AsType[*Failure](err); ok {
		failure.Output = s.Explain(failure.Output)
	}
	return out, err
}

// ask is capture for a command of our own.
func (s Session) ask(ctx context.Context, args ...string) ([]byte, error) {
	return s.capture(ctx, Arguments{"-no-color"}, args...)
}

// Init initialises the folder, taking its turn at the plugin cache. Partial, if it has a path, completes the backend's settings.
func (s Session) Init(ctx context.Context, partial secret.File, user Arguments) error {
	cache, err := s.engine.pluginCache()
	if err != nil {
		return err
	}
	release, err := cache.takeTurn(ctx)
	if err != nil {
		return err
	}
	defer release()
	args := []string{"init", "-input=false", "-no-color"}
	if partial.Path != "" {
		args = append(args, "-backend-config="+partial.Path)
	}
	_, err = s.capture(ctx, user, args...)
	if failure, ok := errors.AsType[*Failure](err); ok && partial.Path != "" {
		failure.Output = partial.Explain(failure.Output)
	}
	return err
}

// Pull returns the workspace's state, decrypted, or nothing if there is none.
func (s Session) Pull(ctx context.Context) ([]byte, error) {
	out, err := s.ask(ctx, "state", "pull")
	return stateIn(out), err
}

// stateIn does not take a state that a wrapper has mangled for none. A wrapper's own lines alone are none.
func stateIn(output []byte) []byte {
	document := jsonIn(output)
	if document == nil && bytes.Contains(output, []byte("lineage")) {
		return output
	}
	return document
}

// Push writes the workspace's state. The engine takes the lock, and refuses to replace another state.
func (s Session) Push(ctx context.Context, state []byte, passed Arguments) error {
	file, err := os.CreateTemp(s.engine.Scratch, "state")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(state)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	_, err = s.capture(ctx, passed, "state", "push", "-no-color", file.Name())
	return err
}

// Workspaces lists the backend's workspaces.
func (s Session) Workspaces(ctx context.Context) ([]string, error) {
	out, err := s.ask(ctx, "workspace", "list")
	return workspacesIn(string(out)), err
}

// NewWorkspace makes the session's workspace.
func (s Session) NewWorkspace(ctx context.Context) error {
	_, err := s.ask(ctx, "workspace", "new", s.Workspace)
	return err
}

var workspaceLine = regexp.MustCompile(`(?m)^[* ] +(\S+)[ \t\r]*$`)

func workspacesIn(listing string) (names []string) {
	for _, m := range workspaceLine.FindAllStringSubmatch(listing, -1) {
		names = append(names, m[1])
	}
	return names
}

// Output is a root module's output.
type Output struct {
	Sensitive bool            `json:"sensitive"`
	Value     json.RawMessage `json:"value,omitempty"`
}

// Outputs reads the stack's outputs.
func (s Session) Outputs(ctx context.Context) (map[string]Output, error) {
	out, err := s.ask(ctx, "output", "-json")
	if err != nil {
		return nil, err
	}
	outputs := map[string]Output{}
	if json.Unmarshal(jsonIn(out), &outputs) != nil {
		return nil, fmt.Errorf("%s output printed no valid JSON", s.engine.Name())
	}
	return outputs, nil
}
