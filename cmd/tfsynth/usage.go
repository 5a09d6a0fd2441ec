package main

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
	"github.com/tfsynth/tfsynth/synth"
)

// ownArguments leaves out what is meant for the engine.
func ownArguments(args []string) []string {
	if end := slices.Index(args, "--"); end >= 0 {
		return args[:end]
	}
	return args
}

// checkDashes catches a flag in the engine's spelling. It would be read as short flags: -auto-approve as -a with a value.
func checkDashes(root *cobra.Command, args []string) error {
	cmd, _, err := root.Find(args)
	if err != nil || cmd.DisableFlagParsing {
		return nil //nolint:nilerr // running the command reports it
	}
	takesValue := false
	for _, arg := range args {
		name, _, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		flag := cmd.Flag(name)
		if !takesValue && flag != nil && strings.HasPrefix(arg, "-"+name) {
			return diag.Errorf("", "-%s needs two dashes here", name).WithFix("write --%s", name)
		}
		takesValue = !takesValue && flag != nil && strings.HasPrefix(arg, "--") && !hasValue && flag.NoOptDefVal == ""
	}
	return nil
}

func flagError(cmd *cobra.Command, err error) error {
	d := diag.Errorf("", "%v", err).WithFix("see `%s --help`", cmd.CommandPath())
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok && invalid.GetFlag().Name == "context" {
		d.Where = "--context"
		d.Message = invalid.Unwrap().Error()
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		if instead := insteadOfFlag(cmd, unknown.GetSpecifiedName()); instead != "" {
			dashes := "--"
			if unknown.GetSpecifiedShortnames() != "" {
				dashes = "-"
			}
			return diag.Errorf("", "%s has no %s%s", cmd.CommandPath(), dashes, unknown.GetSpecifiedName()).WithFix("%s", instead)
		}
		if shorthands := unknown.GetSpecifiedShortnames(); shorthands != "" {
			d.Message = "unknown flag: -" + secret.InArgument(shorthands)
		}
	}
	return d
}

// withoutValues hides what an error repeats of a NAME=VALUE argument. One that went astray may well be a variable's.
func withoutValues(d synth.Diagnostic, args []string) synth.Diagnostic {
	hidden := d
	for i, arg := range args {
		// What is given to these is never repeated by mistake, and may rightly show, as a state's key does.
		inPlace := slices.ContainsFunc([]string{"--source", "--backend-config"}, func(flag string) bool {
			return strings.HasPrefix(arg, flag+"=") && !strings.HasPrefix(d.Message, "unknown") || i > 0 && args[i-1] == flag
		})
		if _, value, _ := strings.Cut(arg, "="); strings.HasPrefix(arg, "--") && !strings.HasPrefix(arg, "---") {
			arg = value
		}
		name, value, _ := strings.Cut(arg, "=")
		if value == "" || inPlace || strings.ContainsAny(name, "@?<>! ") || name == "" {
			continue // a constraint, a URL or a command
		}
		shown := secret.InArgument(arg)
		hide := strings.NewReplacer(strconv.Quote(arg), strconv.Quote(shown), arg, shown).Replace
		hidden.Where = hide(hidden.Where)
		hidden.Message = hide(hidden.Message)
	}
	return hidden
}
