package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
	"github.com/tfsynth/tfsynth/internal/sys/console"
)

var flagInHelp = regexp.MustCompile(`(?m)^ +(?:-(\w), )?--([a-z-]+)`)

// The real programs list their flags. Each must work here too, also as a variable, or have advice.
func TestEveryFlagOfTheOldCLIsIsAnswered(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"cdktf", "cdktn"} {
		s := testenv.New(t, "terraform")
		s.Vars = append(s.Vars, "CI=1", "DISABLE_VERSION_CHECK=1")
		for command := range strings.FieldsSeq("init get convert deploy destroy diff list synth output") {
			cmd, _, err := (&cli{log: console.New(nil)}).root().Find([]string{command})
			s.Must(err)
			flags := flagInHelp.FindAllStringSubmatch(s.Run(testenv.Tool(program+"-cli", "node_modules", ".bin", program), command,
				"--help"), -1)
			if len(flags) < 6 {
				t.Errorf("%s %s has only the flags %q", program, command, flags)
			}
			for _, m := range flags {
				shorthand, name := m[1], m[2]
				switch flag := cmd.Flag(name); {
				case name == "help", command == "convert" && name == "stack": // ours takes the stack's name
				case flag != nil && (flag.Shorthand != shorthand || !slices.Contains(sharedFlags, name)):
					t.Errorf("%s --%s lacks its shorthand or its variable", command, name)
				case flag == nil && (insteadOfFlag(cmd, name) == "" || shorthand != "" && insteadOfFlag(cmd, shorthand) == ""):
					t.Errorf("%s %s --%s has no advice", program, command, name)
				}
			}
		}
	}
}
