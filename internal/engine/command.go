package engine

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/sys/console"
	"github.com/tfsynth/tfsynth/internal/sys/environ"
	"github.com/tfsynth/tfsynth/internal/sys/proc"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
)

// userEnv is the user's environment, made safe for running in another folder.
func userEnv(vars environ.Vars) map[string]string {
	env := map[string]string{"CHECKPOINT_DISABLE": "1", "TF_IN_AUTOMATION": "1"}
	for name, value := range vars.All() {
		switch name {
		case "TF_CLI_CONFIG_FILE", "TERRAFORM_CONFIG", "TF_PLUGIN_CACHE_DIR", "SSL_CERT_FILE":
			if absolute, err := filepath.Abs(value); err == nil && value != "" {
				value = absolute
			}
		}
		env[name] = value
	}
	return env
}

// Environment is for a program that runs the engine on our behalf.
func (e *Engine) Environment() []string {
	env := helperEnv(e.Env)
	delete(env, "TF_DATA_DIR")
	if config, err := e.Config(); err == nil {
		var arguments Arguments
		for _, dir := range config.PluginDirs {
			arguments = append(arguments, "-plugin-dir="+dir)
		}
		env["TF_CLI_ARGS_init"] = arguments.Quoted()
	}
	return listed(env)
}

func listed(env map[string]string) (variables []string) {
	for name, value := range env {
		variables = append(variables, name+"="+value)
	}
	return variables
}

// helperEnv is for a command that the user did not ask for, whose output is ours to read. Their arguments would break it.
func helperEnv(vars environ.Vars) map[string]string {
	env := withoutStepOutputs(userEnv(vars))
	maps.DeleteFunc(env, func(name, _ string) bool { return strings.HasPrefix(name, "TF_CLI_ARGS") })
	return env
}

// withoutStepOutputs keeps a CI wrapper that we do not know from publishing what the engine prints, such as a state.
func withoutStepOutputs(env map[string]string) map[string]string {
	if env["GITHUB_OUTPUT"] != "" {
		env["GITHUB_OUTPUT"] = os.DevNull
	}
	return env
}

// command prepares to start the engine directly, for what terraform-exec cannot run: it takes no TF_WORKSPACE, TF_VAR_* or
// TF_CLI_ARGS, and kills an interrupted engine, perhaps before its state is saved.
func (p *program) command(dir string, env map[string]string, args ...string) *exec.Cmd {
	cmd := exec.Command(p.path, args...)
	cmd.Dir = dir
	env["PWD"] = dir
	cmd.Env = listed(env)
	return cmd
}

// capture returns the standard output of a command that must succeed, and has no state to save.
func (p *program) capture(ctx context.Context, cmd *exec.Cmd) ([]byte, error) {
	return p.captureWith(ctx, cmd, proc.Brief)
}

func (p *program) captureWith(ctx context.Context, cmd *exec.Cmd, patience proc.Patience) ([]byte, error) {
	if p.missing != nil {
		return nil, p.missing
	}
	var stdout, stderr bytes.Buffer
	lines := p.errorLines(&stderr)
	cmd.Stdout = &stdout
	cmd.Stderr = lines
	err := proc.Run(ctx, cmd, patience)
	lines.Flush()
	words := slices.DeleteFunc(slices.Clone(cmd.Args[1:]), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	return stdout.Bytes(), p.outcome(ctx, strings.Join(words[:min(len(words), 2)], " "), stderr.String(), err)
}

// outcome says how a command has ended.
func (p *program) outcome(ctx context.Context, command, stderr string, err error) error {
	code, ran := proc.ExitCode(err)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case !ran:
		return fmt.Errorf("running %s %s: %w", p.path, command, err)
	}
	return p.failure(command, cmp.Or(stderr, fmt.Sprint("exit code ", code)))
}

// errorLines keeps the engine's standard error. What comes before its own errors is a helper's, which may be asking
// the user for something, so that is shown too.
func (p *program) errorLines(kept *bytes.Buffer) *console.Lines {
	passing := p.Log.Interactive()
	return &console.Lines{
		Each: func(line string) {
			kept.WriteString(line + "\n")
			passing = passing && !strings.Contains(line, "Error")
			if passing && line != "" {
				fmt.Fprintln(p.Log, secret.InText(line))
			}
		},
		Prompt: func(text string) { fmt.Fprint(p.Log, text) },
	}
}

// jsonIn returns the JSON object in a command's output, without what a wrapper or a warning put around it.
// It is nil if there is none, and the rest of the output if that is not valid.
func jsonIn(output []byte) []byte {
	start := 0
	if !bytes.HasPrefix(output, []byte("{")) {
		start = bytes.Index(output, []byte("\n{"))
		if start < 0 {
			return nil
		}
	}
	var document json.RawMessage
	if json.NewDecoder(bytes.NewReader(output[start:])).Decode(&document) != nil {
		return output[start:]
	}
	return document
}
