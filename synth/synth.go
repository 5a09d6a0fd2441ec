// Package synth is tfsynth as a library. [Run] runs an app, chooses versions and writes the stacks.
// [Plan], [Apply], [Destroy] and [Outputs] then run the engine across them.
//
// A failed run changes neither the output nor the locks. Runs in one project take
// turns, also across processes. [Diagnostics] lists every problem in an error, each with its position and its fix,
// and [Options.Report] receives warnings as they happen.
package synth

import (
	"context"
	"io"

	"github.com/tfsynth/tfsynth/internal/command/synthesis"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/pinning"
)

// Options chooses the project, and overrides its settings for one run. The zero value is the project in the current folder.
type Options struct {
	// Dir is where the search for cdktf.json starts. Relative paths in other options start here too.
	Dir string
	// Environment is one that the project declares. Empty means the one in $TFSYNTH_ENV, or else all.
	Environment string
	// From has Upgrade give Environment the versions of this other one, in place of the newest.
	From string
	// Stacks holds names or patterns. Empty means all.
	Stacks []string
	// Engine is "terraform", "tofu" or a path. Empty means what the environment says, or what is on PATH.
	Engine string

	App, Output string
	Overrides   string         // the override file
	Policy      pinning.Policy // for providers
	ModuleMode  *bool
	Versions    string // VersionsInline, VersionsFile or VersionsNone
	// Sources swaps modules for this run, each as NAME=PATH or NAME=VERSION. No lock is then written.
	Sources []string
	// Context adds to the project's context for the app, and outranks it.
	Context map[string]string
	// Vars, each NAME=VALUE, and VarFiles outrank the project's own variable files. They say which files a path means,
	// and what Validate, Oldest and Newest judge.
	Vars, VarFiles []string
	// Folders has Oldest and Newest look at hand-written roots or modules instead of a project.
	// Where there is no project, it defaults to Dir. Each may be a pattern, and one that starts with "!" leaves folders out.
	Folders []string
	// Recursive adds all the roots and modules below those, or else below Dir.
	Recursive bool

	// Packages names Go packages for Get to generate although nothing imports them yet, such as "aws_vpc" or "aws/aws_vpc".
	Packages []string

	// Force overwrites files that were edited, and a stack's lock that the engine moved ahead.
	Force bool
	// Frozen fails the run if a lock would change.
	Frozen bool
	// Prune has Upgrade drop the locks' entries that this run does not use. Nothing else drops any.
	Prune bool
	// IncludeIgnored lets Export take the files that git ignores.
	IncludeIgnored bool
	// Lower lets Oldest lower a declared floor when it writes.
	Lower bool
	// Check writes neither output nor locks, and reports in Result.Changes what differs.
	Check bool

	// Log receives progress and the app's own output, and warnings and notes unless Report is set. It may be nil.
	Log io.Writer
	// Summary, if set, receives what Upgrade did, or what Plan has found, as Markdown, for a pull request.
	Summary io.Writer
	// Report, if set, receives each warning and note as it happens, one at a time.
	Report func(Diagnostic)
}

// The values of [Options.Versions].
const (
	VersionsInline = "inline"
	VersionsFile   = "file"
	VersionsNone   = "none"
)

// The values of [Change.Action].
const (
	ActionCreate = "create"
	ActionUpdate = "update"
	ActionDelete = "delete"
)

// The values of [Move.Kind].
const (
	KindProvider = synthesis.KindProvider
	KindModule   = synthesis.KindModule
)

// HeldByBindings is [Move.Held] for a provider whose version is fixed by bindings that do not follow the project's lock.
const HeldByBindings = synthesis.HeldByBindings

// Result describes a run.
type Result struct {
	// Output is the output folder's absolute path. It is empty if the run covers several environments.
	Output string `json:"output"`
	// Environments are those that the run has covered. Each entry of the lists below names its own, apart from a change of the locks.
	Environments []Environment `json:"environments,omitempty"`
	Stacks       []Stack       `json:"stacks"`
	Changes      []Change      `json:"changes"`
	// Moves lists the versions that changed. Upgrade also lists those that it could not move.
	Moves []Move `json:"moves"`
	// Pruned lists the entries that left the locks under Options.Prune.
	Pruned []Pruned `json:"pruned,omitempty"`
	// Proof is set by ProveUpgrade.
	Proof *Proof `json:"proof,omitempty"`
}

// Environment is one of a project's.
type Environment struct {
	Name   string `json:"name"`
	Output string `json:"output"`
}

// Pruned is an entry that left the locks.
type Pruned struct {
	Environment string `json:"environment,omitempty"`
	Kind        string `json:"kind"` // KindProvider or KindModule
	Source      string `json:"source"`
	Version     string `json:"version"`
	// Key names the stack or the call that it was for. It is empty for a provider's shared entry.
	Key string `json:"key,omitempty"`
}

// Stack is a synthesized stack.
type Stack struct {
	Environment  string   `json:"environment,omitempty"`
	Name         string   `json:"name"`
	Dir          string   `json:"dir"`
	ModuleMode   bool     `json:"moduleMode"`
	Dependencies []string `json:"dependencies"`
	Providers    []Pin    `json:"providers"`
	Modules      []Pin    `json:"modules"`
}

// Pin is the three versions of a provider or registry module in a stack.
type Pin struct {
	Name     string `json:"name"`
	Source   string `json:"source"`
	Declared string `json:"declared"`
	Resolved string `json:"resolved"`
	// Written is empty when no version is written.
	Written string `json:"written"`
	// Rule says what decided Written.
	Rule string `json:"rule"`
	// Constraints lists all that bore on Resolved.
	Constraints []Constraint `json:"constraints"`
}

// Constraint is one demand on a version.
type Constraint struct {
	Constraint string `json:"constraint"`
	From       string `json:"from"`
}

// Change is a file that was written or removed, or that would be.
type Change struct {
	Environment string `json:"environment,omitempty"`
	// Path is relative to the project where it lies inside.
	Path string `json:"path"`
	// Action is ActionCreate, ActionUpdate or ActionDelete.
	Action string `json:"action"`
	// Diff is set under Options.Check.
	Diff string `json:"diff,omitempty"`
}

// Move is a locked version before and after a run. From is empty for one that is locked for the first time.
type Move struct {
	Environment string   `json:"environment,omitempty"`
	Kind        string   `json:"kind"` // KindProvider or KindModule
	Source      string   `json:"source"`
	Stacks      []string `json:"stacks"`
	From        string   `json:"from"`
	To          string   `json:"to"`
	// Held says what keeps an upgrade from going further: HeldByBindings, HeldByPlan, or the constraints, in words.
	Held string `json:"held,omitempty"`
	// HeldBy names the package or the folder, for HeldByBindings.
	HeldBy string `json:"heldBy,omitempty"`
}

// Run synthesizes the project. Where it has to move a locked version, it warns as Upgrade does.
// In a project that has only bindings, it brings those and the locks up to date.
func Run(ctx context.Context, options Options) (*Result, error) {
	return within(ctx, options, func(all []*checkout.Checkout) (*Result, error) {
		return resultOf(synthesis.Run(ctx, all, options.internal()))
	})
}

// Versions works out what Run would pin, and writes neither output nor locks.
func Versions(ctx context.Context, options Options) (*Result, error) {
	return within(ctx, options, func(all []*checkout.Checkout) (*Result, error) {
		return resultOf(synthesis.Versions(ctx, all, options.internal()))
	})
}
