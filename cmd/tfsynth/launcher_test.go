//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
)

// The binary takes a prompt second signal for an echo, so only a stand-in shows how many the launcher has let through.
const signalCounter = `#!/usr/bin/env node
const got = [];
for (const signal of ["SIGINT", "SIGTERM"]) {
  process.on(signal, () => got.push(signal) > 1 || setTimeout(() => {
    require("fs").writeFileSync("got", got.join());
    process.exit(2);
  }, 1000));
}
setInterval(() => {}, 1000);
console.log("waiting on a terminal:", process.stdin.isTTY && process.stdout.isTTY, process.argv.slice(2));
`

func withLauncher(t *testing.T, binaryVersion string) *testenv.Sandbox {
	s := testenv.New(t, "terraform")
	platform := "@tfsynth/" + strings.TrimSpace(s.Run("node", "-p", "process.platform + '-' + process.arch"))
	s.Write("launcher.js", readRepo(t, "scripts/pack/launcher.js"))
	s.Write("package.json", `{"optionalDependencies": {"`+platform+`": "1.0.0"}}`)
	s.Write("node_modules/"+platform+"/package.json", `{"version": "`+binaryVersion+`"}`)
	s.Must(os.WriteFile(filepath.Join(s.Dir, "node_modules", platform, "tfsynth"), []byte(signalCounter), 0o777))
	s.Write("got", "")
	return s
}

func TestTheLauncherPassesEachSignalOnce(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		group  bool
		signal syscall.Signal
		want   string
	}{
		"Ctrl-C":               {true, syscall.SIGINT, "SIGINT"},
		"SIGINT to it alone":   {false, syscall.SIGINT, "SIGINT"},
		"SIGTERM to the group": {true, syscall.SIGTERM, "SIGTERM"},
		"SIGTERM to it alone":  {false, syscall.SIGTERM, "SIGTERM"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := withLauncher(t, "1.0.0")
			term := onTerminal(s, "node", "launcher.js", "a b", "--help")
			term.await("waiting on a terminal: true [ 'a b', '--help' ]")
			target := term.cmd.Process.Pid
			if c.group {
				target = -target
			}
			s.Must(syscall.Kill(target, c.signal))
			term.end(2, "")
			if got := s.Read("got"); got != c.want {
				t.Errorf("the binary got %s", got)
			}
		})
	}
}

func TestAKilledLauncherEndsTheBinary(t *testing.T) {
	t.Parallel()
	s := withLauncher(t, "1.0.0")
	s.Run("sh", "-c", "node launcher.js >said & until test -s said; do sleep 0.1; done; kill -9 $!")
	waitFor(t, "the binary's signal", func() bool { return s.Read("got") == "SIGTERM" })
}

func TestCancellingAScriptEndsTheBinary(t *testing.T) {
	t.Parallel()
	s := withLauncher(t, "1.0.0")
	s.Write("package.json", strings.Replace(s.Read("package.json"), "{", `{"scripts": {"deploy": "node launcher.js; true"}, `, 1))
	s.Run("sh", "-c", "npm run --silent --no-update-notifier deploy >said 2>&1 & until test -s said; do sleep 0.1; done; kill $!")
	waitFor(t, "the binary's signal", func() bool { return s.Read("got") == "SIGTERM" })
}

func TestTheLauncherRefusesAnotherVersionsBinary(t *testing.T) {
	t.Parallel()
	runTranscript(withLauncher(t, "0.9.0"), "$ node launcher.js 2>&1 | grep '1.0.0, which is not installed'\n$ node launcher.js # exits 1")
}
