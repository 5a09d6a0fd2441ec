package engine

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-shellwords"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/sys/environ"
)

// Arguments is what the user has the engine add to a command, through TF_CLI_ARGS and TF_CLI_ARGS_command.
type Arguments []string

// ArgumentsIn splits the variables for a command as the engines do.
func ArgumentsIn(env environ.Vars, command string) (Arguments, error) {
	var all Arguments
	for _, name := range []string{"TF_CLI_ARGS_" + command, "TF_CLI_ARGS"} {
		words, err := shellwords.Parse(env.Get(name))
		if err != nil {
			return nil, diag.Errorf("$"+name, "cannot be split into arguments").WithFix("check its quotes")
		}
		all = append(all, words...)
	}
	return all, nil
}

// AssignmentsIn returns the -var and -var-file arguments for some commands.
func AssignmentsIn(env environ.Vars, commands ...string) (all Arguments, err error) {
	for _, command := range commands {
		arguments, err := ArgumentsIn(env, command)
		if err != nil {
			return nil, err
		}
		assignments, _ := arguments.TakeVariables()
		all = append(all, assignments...)
	}
	return all, nil
}

// split takes out every use of the flags, each as -NAME=VALUE or -NAME. Valued says that a value may also follow as the next word.
func (a Arguments) split(valued bool, flags ...string) (taken, rest Arguments) {
	for i := 0; i < len(a); i++ {
		flag := "-" + strings.TrimLeft(a[i], "-")
		name, _, hasValue := strings.Cut(flag[1:], "=")
		switch {
		case !strings.HasPrefix(a[i], "-") || !slices.Contains(flags, name):
			rest = append(rest, a[i])
		case valued && !hasValue && i+1 < len(a):
			i++
			taken = append(taken, flag+"="+a[i])
		default:
			taken = append(taken, flag)
		}
	}
	return taken, rest
}

// Take returns the values of a flag, and the other arguments.
func (a Arguments) Take(flag string) (values []string, rest Arguments) {
	taken, rest := a.split(true, flag)
	for _, use := range taken {
		_, value, _ := strings.Cut(use, "=")
		values = append(values, value)
	}
	return values, rest
}

// TakeVariables returns the -var and -var-file arguments, each with its value after an =, and the other arguments.
func (a Arguments) TakeVariables() (taken, rest Arguments) { return a.split(true, "var", "var-file") }

// TakeSwitch reports whether one of the flags is on at its last use, and returns the other arguments.
func (a Arguments) TakeSwitch(flags ...string) (on bool, rest Arguments) {
	taken, rest := a.split(false, flags...)
	last := map[string]bool{}
	for _, use := range taken {
		name, value, hasValue := strings.Cut(use, "=")
		isTrue, _ := strconv.ParseBool(value)
		last[name] = isTrue || !hasValue
	}
	return slices.Contains(slices.Collect(maps.Values(last)), true), rest
}

// The engine's apply is a plan and then the apply of that plan. Each half refuses or ignores the flags of the other.

// ForPlan leaves out what only applying takes.
func (a Arguments) ForPlan() Arguments {
	_, a = a.split(true, "backup", "state-out")
	_, a = a.split(false, "suppress-forget-errors")
	return a
}

// TakeScope returns those that say what to plan, beside the ones that are tfsynth's flags too, and the other arguments.
func (a Arguments) TakeScope() (taken, rest Arguments) {
	valued, rest := a.split(true, "exclude", "exclude-file", "target-file", "invoke")
	refresh, rest := rest.split(false, "refresh")
	return append(valued, refresh...), rest
}

// ForSavedPlan leaves out what a saved plan has settled.
func (a Arguments) ForSavedPlan() Arguments {
	_, a = a.TakeVariables()
	_, a = a.TakeScope()
	return a
}

// ForAnyPlan keeps only what a plan needs whatever it is made for.
func (a Arguments) ForAnyPlan() Arguments {
	valued, _ := a.split(true, "var", "var-file", "parallelism")
	return append(valued, a.ForLock()...)
}

// Narrows reports whether they leave resources out of a plan.
func (a Arguments) Narrows() bool {
	taken, _ := a.split(true, "target", "target-file", "exclude", "exclude-file")
	return len(taken) > 0
}

// ForLock keeps what says whether, and for how long, to try for a state's lock.
func (a Arguments) ForLock() Arguments {
	timeout, _ := a.split(true, "lock-timeout")
	lock, _ := a.split(false, "lock")
	return append(timeout, lock...)
}

var plainWord = regexp.MustCompile(`^[\w./=-]+$`)

// Quoted is the arguments as a shell takes them, and as such a variable holds them. There they stay out of the command line.
func (a Arguments) Quoted() string {
	quoted := slices.Clone(a)
	for i, word := range a {
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
