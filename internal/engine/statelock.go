package engine

import (
	"bytes"
	"context"
	"os"
	"path/filepath"

	"github.com/tfsynth/tfsynth/internal/sys/proc"
)

// The engines have no command that only takes a state's lock. But a plan takes it first, and then asks for the variables that
// have no value. So a plan that waits for an answer holds the lock, and frees it when its input ends, also if we are killed.

const (
	unansweredFile = "tfsynth-lock.tf.json"
	unanswered     = `{"variable": {"tfsynth_holds_the_lock": {"type": "bool"}}}`
	// moreThanAPipeHolds can be written only to an engine that has begun to read.
	moreThanAPipeHolds = 2 << 20
)

// Lock takes the lock of the workspace's state. The folder must be a temporary one. Passed is what the plan gets of the user's arguments.
func (s Session) Lock(ctx context.Context, passed Arguments) (unlock func() error, err error) {
	file := filepath.Join(s.dir, unansweredFile)
	if err := os.WriteFile(file, []byte(unanswered), 0o600); err != nil {
		return nil, err
	}
	defer os.Remove(file)
	env := helperEnv(s.engine.Env)
	delete(env, "TF_INPUT")
	env["TF_CLI_ARGS"] = passed.Quoted()
	env["TF_FORCE_LOCAL_BACKEND"] = "1" // or HCP Terraform would start a run
	cmd, err := s.command(env, []string{"plan", "-no-color", "-refresh=false"})
	if err != nil {
		return nil, err
	}
	question, answer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	var stderr bytes.Buffer
	cmd.Stdin = question
	cmd.Stderr = &stderr
	ended := make(chan error, 1)
	go func() {
		defer question.Close()
		ended <- proc.Run(ctx, cmd, proc.Unlimited)
	}()
	if _, err := answer.Write(bytes.Repeat([]byte("x"), moreThanAPipeHolds)); err != nil {
		_ = answer.Close()
		if failure := <-ended; failure != nil {
			return nil, s.engine.program.outcome(ctx, "plan", s.Explain(stderr.String()), failure)
		}
		return nil, err
	}
	return func() error {
		err := answer.Close()
		<-ended // it fails, since that is no bool
		return err
	}, nil
}
