package synthesis

import (
	"cmp"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/bounds"
	"github.com/tfsynth/tfsynth/internal/command/upgraded"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/pipeline/draft"
	"github.com/tfsynth/tfsynth/internal/pipeline/modtree"
	"github.com/tfsynth/tfsynth/internal/pipeline/outdir"
	"github.com/tfsynth/tfsynth/internal/pipeline/refactor"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/appsource"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/project/variables"
	"github.com/tfsynth/tfsynth/internal/sys/console"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/pinning"
)

// input is what one pass through the pipeline starts from. It is complete before the first stage, and no stage changes it.
type input struct {
	Options // checked, and with absolute paths

	co      *checkout.Checkout
	project *project.Project
	// ownOutput is the output folder that the project file names.
	ownOutput string
	source    appsource.Source
	overrides []project.OverrideGroup
	moved     *refactor.Record
	choices   draft.Choices
	swaps     []require.Swap
	locks     *lock.Project
	previous  *outdir.Previous
	// onlyBindings has the pass make do with no stacks, and leave the output folder alone.
	onlyBindings bool
	// replaced are the versions of the prebuilt packages that the run takes the app off.
	replaced lock.Entries
	// preload is app.Request's.
	preload string
	// proof is that of an upgrade, or nil.
	proof *upgraded.Proof

	// These reach the outside world.
	log       *console.Console
	engine    *engine.Engine
	registry  func() (resolve.Registry, error)
	resolver  *resolve.Resolver
	modules   *modtree.Tree
	journal   *fsutil.Journal // of the bindings
	variables func() (variables.Set, error)
}

// purpose is what a command asks of a pass beside the user's options.
type purpose struct {
	// installer stands in for the engine where new versions are chosen. It may be nil.
	installer func(in input) resolve.Engine
}

// projectOf returns the project with a run's app and output.
func projectOf(co *checkout.Checkout, o Options) *project.Project {
	p := new(*co.Project)
	p.App = cmp.Or(o.App, p.App)
	p.Output = co.Out.Path
	return p
}

// read checks the options and reads the override file.
func (r run) read(co *checkout.Checkout, locks *lock.Project) (in input, err error) {
	o := r.options
	if e := co.Engine; e.Missing() != nil && e.Choice != "" && e.Choice != e.Name() {
		return in, e.Missing() // a path does not say whose addresses to use
	}
	in = input{
		Options:   o,
		co:        co,
		project:   projectOf(co, o),
		ownOutput: co.Project.Path(co.Project.Output),
		choices:   draft.Choices{Stacks: o.Stacks, ModuleMode: o.ModuleMode, Tofu: co.Engine.Tofu, IsOneOfSeveral: co.IsOneOfAll()},
		locks:     locks.In(co.Environment.Name),
		previous:  co.Out,
		log:       co.Log,
		engine:    co.Engine,
		registry:  co.Registry,
		journal:   r.journal,
		variables: func() (variables.Set, error) { return co.Variables(o.VarFiles, o.Vars) },
	}
	in.source = appsource.Of(co.Project, in.project.App)
	if o.Policy != "" {
		if in.Policy, err = pinning.ParsePolicy(string(o.Policy)); err != nil {
			return in, diag.Locate("--pinning", err)
		}
	}
	if o.Versions != "" {
		if in.choices.Placement, err = project.ParsePlacement(o.Versions); err != nil {
			return in, diag.Locate("--versions", err)
		}
	}
	if in.swaps, err = require.ParseSwaps(co.Start, o.Sources); err != nil {
		return in, err
	}
	if o.Overrides != "" {
		in.Overrides = fsutil.Abs(co.Start, o.Overrides)
	}
	var installer resolve.Engine = co.Engine
	if r.purpose.installer != nil {
		installer = r.purpose.installer(in)
	}
	installed, err := in.readCommonOutput()
	if err != nil {
		return in, err
	}
	sources := resolve.Sources{Engine: installer, Registry: in.registry, Packages: co.Packages, Installed: installed}
	in.resolver = resolve.New(sources, in.project, in.locks.State).Beside(in.locks.Others()).OnlyComparing(o.Check || o.Frozen)
	in.modules = modtree.New(co.Engine, co.Packages, in.project.Dir).Keeping(in.placesOfCopies())
	if in.moved, err = refactor.Load(in.project.Dir); err != nil {
		return in, err
	}
	in.choices.FormerNames = in.moved.FormerNames()
	in.overrides, err = in.project.LoadOverrides(in.Overrides)
	return in, err
}

// readCommonOutput lets an environment have the user's files in that folder, and until it has an output, the versions installed there.
func (in *input) readCommonOutput() (resolve.Installed, error) {
	common, err := in.co.CommonOutput()
	if common == nil {
		return in.previous, err
	}
	in.choices.Common = common
	if in.previous.HasOutput() {
		return in.previous, err
	}
	return common, err
}

// allowingOnlyBindings is for a command that is of use in a project with nothing else.
// An output shows that there have been stacks, and then their absence stays an error.
func (in input) allowingOnlyBindings() input {
	in.onlyBindings = in.project.HasOnlyBindings() && len(in.previous.Stacks()) == 0
	return in
}

func (in input) report(all []*diag.Diagnostic) {
	for _, d := range all {
		in.log.Report(d)
	}
}

func judgeIn(co *checkout.Checkout) bounds.ByEngine {
	return bounds.ByEngine{Engine: co.Engine, Registry: co.Registry}
}
