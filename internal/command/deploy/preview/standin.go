package preview

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/command/deploy/plan"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Read is one of a state that a plan changes.
type Read struct {
	target.Read
	// Planned has the outputs that change, of those that are read.
	Planned plan.Outputs
	// IsFirst says that there is no state to read yet.
	IsFirst bool
}

// readsIn returns those of the module in a folder.
func readsIn(reads []Read, dir string) []Read {
	return slices.DeleteFunc(slices.Clone(reads), func(r Read) bool {
		return fsutil.Resolved(filepath.Dir(r.In.Files[0].Path)) != fsutil.Resolved(dir)
	})
}

func (r Read) address() string { return grammar.AddressOf(grammar.Data, grammar.RemoteState, r.Name) }

// hides reports whether an output is marked as sensitive in the copy. Every output for a reference across stacks is sensitive,
// and synth has marked those of them that are secrets.
func (r Read) hides(output string) bool {
	return r.Planned[output].Sensitive && !strings.HasPrefix(output, protocol.OutputPrefix)
}

// HidesAny reports whether the copy marks any of its outputs as sensitive.
func (r Read) HidesAny() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(r.Planned)), r.hides)
}

// HasUnknown reports whether it gets anything that only applying gives.
func (r Read) HasUnknown() bool {
	for _, output := range r.Planned {
		if !output.After.IsWhollyKnown() {
			return true
		}
	}
	return false
}

// These names put each override after the user's own, and after that which redirects reads.
const (
	localsFile    = protocol.TemporaryPrefix + "-planned.tf"
	overridesFile = protocol.TemporaryPrefix + "_reads_override.tf"
	settingsFile  = protocol.TemporaryPrefix + "_root_override.tf"
	// This is read where there is none yet, which the engines refuse.
	emptyStateFile = ownFolder + "/empty.tfstate"
	emptyState     = `{"version": 4, "terraform_version": "1.0.0", "serial": 1, "lineage": "none", "outputs": {}, "resources": []}`
)

// settings are the arguments that say which state is read.
var settings = []string{"backend", "config", "workspace"}

// These begin the names of a read's local values: the one that stands in for it, and the one with its planned outputs.
const (
	standInPrefix = "planned_" + protocol.TemporaryPrefix + "_"
	outputsPrefix = "outputs_" + protocol.TemporaryPrefix + "_"
)

// Unedited has the engine's text speak of a read, and not of what stands in for it.
func Unedited(text string) string {
	return strings.ReplaceAll(text, config.LocalAddress(standInPrefix), grammar.AddressOf(grammar.Data, grammar.RemoteState, ""))
}

// added is what a module gains.
type added struct {
	locals, overrides []byte
	// references has the local value that stands in for each data source, and inBlocks what changes in that one's own conditions.
	references map[string]string
	inBlocks   map[string]expr.Substitution
}

// standIns leaves each data source in place, so that it is repeated, and put off until the apply, just as the real one will be.
func standIns(reads []Read) added {
	a := added{references: map[string]string{}, inBlocks: map[string]expr.Substitution{}}
	for _, r := range reads {
		blocks := slices.DeleteFunc(config.Merged(r.In.Skim()), func(b *config.Block) bool { return b.Address() != r.address() })
		if len(blocks) == 0 {
			continue // it stands in a check, which has no say in the plan
		}
		a.references[r.address()] = config.LocalAddress(standInPrefix + r.Name)
		a.inBlocks[r.address()] = expr.Substitution{References: map[string]string{"self.outputs": r.outputs("self")}}
		const locals = "locals {\n  %s = %s\n  %s = %s\n}\n"
		a.locals = fmt.Appendf(a.locals, locals, standInPrefix+r.Name, r.standIn(blocks[0]), outputsPrefix+r.Name, r.planned().Source())
		if r.IsFirst {
			const form = "data %q %q {\n  backend = \"local\"\n  workspace = \"default\"\n  config = { path = %q }\n}\n"
			a.overrides = fmt.Appendf(a.overrides, form, grammar.RemoteState, r.Name, emptyStateFile)
		}
	}
	return a
}

func (r Read) standIn(b *config.Block) string {
	switch {
	case b.Get(grammar.ForEach) != nil:
		return fmt.Sprintf("{ for key, read in %s : key => %s }", r.address(), r.instance("read", nil))
	case b.Get("count") != nil:
		return fmt.Sprintf("[for read in %s : %s]", r.address(), r.instance("read", nil))
	}
	return r.instance(r.address(), b)
}

// instance spells one that has the planned outputs. With its block, it keeps the settings that the override has replaced.
func (r Read) instance(read string, b *config.Block) string {
	members := "outputs = " + r.outputs(read)
	for _, setting := range settings {
		if r.IsFirst && b != nil {
			members += ", " + setting + " = " + b.OrNull(setting).Source()
		}
	}
	return fmt.Sprintf("merge(%s, { %s })", read, members)
}

// outputs spells those of an instance: its defaults, those in the state that stay, and the planned ones.
func (r Read) outputs(read string) string {
	changing := expr.Of(expr.Tuple, "")
	for _, name := range slices.Sorted(maps.Keys(r.Planned)) {
		changing.Items = append(changing.Items, expr.String(name))
	}
	kept := fmt.Sprintf("{ for name, value in %s.outputs : name => value if !contains(%s, name) }", read, changing.Source())
	return fmt.Sprintf("merge(%s.defaults, %s, %s)", read, kept, config.LocalAddress(outputsPrefix+r.Name))
}

func (r Read) planned() *expr.Node {
	planned := expr.Of(expr.Object, "")
	for _, name := range slices.Sorted(maps.Keys(r.Planned)) {
		after := r.Planned[name].After
		value := expr.Typed(after)
		if r.hides(name) {
			value = expr.Of(expr.Call, "sensitive", value)
		}
		if !after.IsNull() { // a state keeps no such output
			planned.Items = append(planned.Items, expr.String(name), value)
		}
	}
	return planned
}
