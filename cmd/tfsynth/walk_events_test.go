//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
)

// What happens to a walk beside its own steps: another stage, a kill, and a teammate.

// locking turns a place's lock on, where that takes a setting.
func locking(b testenv.Backend) testenv.Backend {
	switch b.Type {
	case "http":
		return with(b, map[string]any{"lock_address": b.Settings["address"], "unlock_address": b.Settings["address"]})
	case "s3":
		return with(b, map[string]any{"use_lockfile": true})
	}
	return b
}

// visitOtherStage has the app make a stack that is just like web in its place, and does all that a notice could advise.
func (w *walk) visitOtherStage() {
	before, id := w.census(), idIn(w.preview, "default")
	w.stacks = map[string]string{}
	w.stack("preview", w.preview)
	w.log = append(w.log, "$ in the other stage: refactor, apply")
	w.ok("refactor --auto-approve")
	if id == "" && w.home < 0 {
		w.ok("apply --reconfigure") // with no output folder, its first deployment looks like a rename
	} else {
		w.ok("apply")
	}
	w.stacks = map[string]string{}
	if now := w.created(w.preview, "default"); before.has(now) || id != "" && now != id || fmt.Sprint(before) != fmt.Sprint(w.census()) {
		w.fail("the other stage had %q, and now has %q beside %v", id, now, w.census())
	}
}

// untilInterrupted is a resource that keeps the engine printing, and leaves its process id in the file engine.
const untilInterrupted = `"resource": {"terraform_data": {"y": {"depends_on": ["terraform_data.x"], "provisioner": {"local-exec": {
	"command": "echo $PPID >../../../pid && mv ../../../pid ../../../engine; while echo busy; do sleep 0.01; done"}}}}}`

// run applies web. A run that gets far enough to be killed counts as one that has succeeded, since its state must be saved and unlocked.
func (w *walk) run(place testenv.Backend, workspace, flag string) (output string, code int) {
	line := fmt.Sprintf("TF_WORKSPACE=%s apply %s", workspace, flag)
	if !w.killing {
		w.stack("web", place)
		return w.try(line)
	}
	w.stack("web", place, untilInterrupted)
	w.remove("engine")
	var out lockedBuffer
	cmd := w.command(line)
	cmd.Stdout = &out
	cmd.Stderr = &out
	w.Must(cmd.Start())
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(ended)
	}()
	isAtWork := func() bool { return exists(filepath.Join(w.Dir, "engine")) }
	waitFor(w.T.(*testing.T), "the engine", func() bool { return isAtWork() || isClosed(ended) })
	if !isAtWork() {
		return out.String(), cmd.ProcessState.ExitCode()
	}
	w.Must(cmd.Process.Kill())
	<-ended
	engine, err := strconv.Atoi(strings.TrimSpace(w.Read("engine")))
	w.Must(err)
	waitFor(w.T.(*testing.T), "the engine to end", func() bool { return hasEnded(engine) })
	return out.String() + "(killed)\n", 0
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// hasEnded counts an orphan that nobody has reaped, as in a container.
func hasEnded(pid int) bool {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return syscall.Kill(pid, 0) != nil || strings.Contains(string(status), ") Z ")
}

// whileATeammateApplies has the bare engine wait for approval, with the lock of the state that was last used.
func (w *walk) whileATeammateApplies(step func()) {
	if w.home < 0 || idIn(w.places[w.home], w.workspace) == "" {
		return
	}
	place := w.places[w.home]
	if place.Type == "" {
		place = w.local("terraform.web")
		place.Settings["workspace_dir"] = filepath.Join(w.Dir, "terraform.web.tfstate.d")
	}
	w.remove("../mate")
	w.Write("../mate/main.tf.json", fmt.Sprintf(`{"terraform": {"backend": {%q: %s}}}`, place.Type, asJSON(place.Settings)))
	w.Run(w.Engine, "-chdir=../mate", "init")
	var out lockedBuffer
	mate := w.Command(w.Engine, "-chdir=../mate", "apply")
	mate.Env = append(mate.Env, "TF_WORKSPACE="+w.workspace)
	mate.Stdout = &out
	answer, err := mate.StdinPipe()
	w.Must(err)
	w.Must(mate.Start())
	defer func() {
		_ = answer.Close()
		_ = mate.Wait()
		w.lockedID = ""
	}()
	waitFor(w.T.(*testing.T), "the teammate's plan", func() bool { return strings.Contains(out.String(), "Enter a value") })
	w.lockedID = idIn(w.places[w.home], w.workspace)
	w.log = append(w.log, fmt.Sprintf("$ a teammate locks place %d, workspace %s", w.home, w.workspace))
	if w.random.IntN(2) == 0 {
		w.current = w.random.IntN(len(w.places))
	}
	step()
}
