package main

import (
	"cmp"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/project"
)

// cdktfCommands says what to do instead of each CDKTF command that tfsynth lacks.
var cdktfCommands = map[string]string{
	"watch":    "run `tfsynth apply --auto-approve` from a file watcher",
	"login":    "run the engine's own login",
	"debug":    "see `tfsynth --version` and `tfsynth versions`",
	"provider": "use `tfsynth add`, `tfsynth get`, `tfsynth upgrade` or `tfsynth versions`",
}

func addCDKTFHints(root *cobra.Command) {
	for name, instead := range cdktfCommands {
		root.AddCommand(&cobra.Command{Use: name, Hidden: true, DisableFlagParsing: true, RunE: func(*cobra.Command, []string) error {
			return diag.Errorf("", "tfsynth has no %s command", name).WithFix("%s", instead)
		}})
	}
}

// cdktfFlags says, by command, what to do instead of each CDKTF flag that tfsynth lacks. Those under "" are for any command.
var cdktfFlags = map[string]map[string]string{
	"": {
		"hcl":                      "run `tfsynth export --to DIR`; the output folder always holds JSON",
		"check-code-maker-output":  "leave it out: synth never requires the bindings folder",
		"skip-provider-lock":       "leave it out: providers are locked once, in .terraform.lock.hcl beside cdktf.json",
		"log-level":                "set TF_LOG to see the engine's log",
		"log-file-directory":       "set TF_LOG and TF_LOG_PATH to keep the engine's log",
		"disable-logging":          "leave it out: tfsynth writes no log file",
		"disable-plugin-cache-env": "leave it out: your own plugin cache is used if you have one, and tfsynth's otherwise",
		"context-json":             `use --context KEY=VALUE, or put the values under "context" in cdktf.json`,
		"version":                  "run `tfsynth --version`",

		"experimental-provider-schema-cache-path": "schemas are always cached; TFSYNTH_CACHE_DIR moves the cache",
	},
	"get": {
		"output":                `set "codeMakerOutput" in cdktf.json, so that synth finds the bindings too`,
		"language":              `set "language" in cdktf.json`,
		"force":                 "leave it out: get reads every file of the bindings, and writes again what is stale or damaged",
		"parallelism":           "leave it out: get chooses that itself",
		"show-performance-info": "leave it out",
	},
	"init": {
		"template":               "write --language with go, typescript or python; there are no other templates",
		"local":                  "leave it out: a new project keeps its state locally",
		"providers":              "run `tfsynth add PROVIDER` afterwards",
		"providers-force-local":  "leave it out: bindings are always generated",
		"project-name":           "name the folder, or give --module",
		"project-description":    "leave it out",
		"dist":                   "leave it out: the library comes with tfsynth",
		"cdktf-version":          "leave it out, and change the version in package.json afterwards",
		"from-terraform-project": "run `tfsynth convert DIR --to DIR`",
		"enable-crash-reporting": "leave it out: there is no telemetry",
		"tfe-hostname":           "give the stack a cloud backend afterwards",
	},
	"add": {"force-local": "leave it out: bindings are always generated"},
	"convert": {
		"language": "tfsynth convert writes Go only",
		"provider": "leave it out: the providers are those of the folder's required_providers",
	},
}

// cdktfShorthands are those of get.
var cdktfShorthands = map[string]string{"o": "output", "l": "language"}

var capital = regexp.MustCompile(`[A-Z]`)

// insteadOfFlag says what to do about a flag that CDKTF would take, or returns "". It also takes --autoApprove and --no-auto-approve.
func insteadOfFlag(cmd *cobra.Command, given string) string {
	name := strings.ToLower(capital.ReplaceAllString(given, "-$0"))
	positive := strings.TrimPrefix(name, "no-")
	switch {
	case cmd.Flag(name) != nil:
		return "write --" + name
	case cmd.Flag(positive) != nil:
		return "leave it out, or write --" + positive + "=false"
	case cmd.Name() == "get" && cdktfShorthands[name] != "":
		positive = cdktfShorthands[name]
	}
	return cmp.Or(cdktfFlags[cmd.Name()][positive], cdktfFlags[""][positive])
}

// sharedFlags are those that mean the same as CDKTF's, and so may also be given as CDKTF_NAME.
var sharedFlags = strings.Fields(`app output skip-synth auto-approve outputs-file outputs-file-include-sensitive-outputs
	ignore-missing-stack-dependencies parallelism terraform-parallelism refresh-only migrate-state var var-file no-color`)

func variableOf(flag string) string {
	return "CDKTF_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// readCDKTFVariables sets each flag that is not given from its variable.
func (c *cli) readCDKTFVariables(cmd *cobra.Command) error {
	_, noProject := project.Find(c.dir)
	isAboutFolders := cmd.Flag("folder") != nil && (noProject != nil || cmd.Flag("folder").Changed)
	for _, name := range sharedFlags {
		flag := cmd.Flag(name)
		value := os.Getenv(variableOf(name))
		// Approval is given for deploying, and not for what refactor would record.
		if flag == nil || flag.Changed || value == "" || isAboutFolders || cmd.Name() == "refactor" && name == "auto-approve" {
			continue
		}
		if flag.Value.Type() == "bool" && value != "true" {
			continue // CDKTF takes any other value for false
		}
		if cmd.Flags().Set(name, value) != nil {
			return diag.Errorf("$"+variableOf(name), "is not a valid value for --%s", name).WithFix("see `%s --help`", cmd.CommandPath())
		}
	}
	return nil
}

func (c *cli) noteUnreadVariables(cmd *cobra.Command) {
	instead := map[string]string{"SYNTH_HCL_OUTPUT": cdktfFlags[""]["hcl"], "CDKTF_HOME": "TFSYNTH_CACHE_DIR moves the cache"}
	for _, command := range []string{"", cmd.Name()} {
		for flag, advice := range cdktfFlags[command] {
			instead[variableOf(flag)] = advice
		}
	}
	delete(instead, variableOf("context-json")) // the app gets it
	delete(instead, variableOf("version"))      // scripts use it for their own ends
	for _, name := range slices.Sorted(maps.Keys(instead)) {
		if value := os.Getenv(name); value != "" && value != "false" {
			c.log.Report(diag.Notef("$"+name, "has no effect on `%s`", cmd.CommandPath()).WithFix("%s", instead[name]))
		}
	}
}

// chosenStacks is the arguments, or else what CDKTF would take in their place. No stacks at all would mean every one.
func chosenStacks(args []string) []string {
	chosen := cmp.Or(os.Getenv(variableOf("stacks")), os.Getenv(variableOf("stack")))
	if len(args) > 0 || chosen == "" {
		return args
	}
	return []string{chosen}
}
