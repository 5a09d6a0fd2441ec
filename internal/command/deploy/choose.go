package deploy

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/command/deploy/graph"
	"github.com/tfsynth/tfsynth/internal/command/deploy/inputs"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/glob"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

// Rest is what a run under --changed-since does not cover.
type Rest struct {
	// LeftOut counts the stacks that are as they were, and that no plan has affected.
	LeftOut int `json:"leftOut,omitempty"`
	// Gone names those of the earlier list that the project no longer has.
	Gone []string `json:"gone,omitempty"`
}

// choose loads the output with the stacks chosen that the request means. Rest does not count those that stand by.
func choose(co *checkout.Checkout, r request.Request) (output target.Output, rest Rest, err error) {
	output, err = target.Load(co, r)
	if err != nil || r.ChangedSince == "" && !r.WithDependencies && !r.WithDependents {
		return output, rest, err
	}
	named := setOf(output.Stacks.Chosen().Names())
	chosen := named
	if r.ChangedSince != "" {
		if chosen, rest.Gone, err = changedSince(co, r.ChangedSince, output.Stacks); err != nil {
			return output, rest, err
		}
	}
	g := graph.New(output.Stacks, (*target.Stack).Reads)
	chosen = widened(g, r, chosen)
	standingBy := g.Readers(chosen)
	maps.DeleteFunc(standingBy, func(name string, _ bool) bool { return !named[name] })
	for _, s := range output.Stacks.Chosen() {
		if !chosen[s.Name] && !standingBy[s.Name] {
			rest.LeftOut++
		}
	}
	// A stack that is chosen gets the flags' backend settings, and its faults count.
	wider := maps.Clone(named)
	maps.Copy(wider, chosen)
	if len(wider) > len(named) {
		r.Stacks = slices.Collect(maps.Keys(wider))
		output, err = target.Load(co, r)
	}
	output.Stacks = output.Stacks.Choosing(chosen, standingBy)
	return output, rest, err
}

func setOf(names []string) map[string]bool {
	set := map[string]bool{}
	for _, name := range names {
		set[name] = true
	}
	return set
}

// widened never brings back a stack that a "!" has left out.
func widened(g graph.Graph, r request.Request, chosen map[string]bool) map[string]bool {
	all := maps.Clone(chosen)
	if r.WithDependencies {
		maps.Copy(all, g.Above(chosen))
	}
	if r.WithDependents {
		maps.Copy(all, g.Below(chosen))
	}
	maps.DeleteFunc(all, func(name string, _ bool) bool {
		spares := func(pattern string) bool { return strings.HasPrefix(pattern, "!") && !glob.Match(pattern, name) }
		return !chosen[name] && slices.ContainsFunc(r.Stacks, spares)
	})
	return all
}

// changedSince returns those of the chosen stacks that differ from the list in a file, and the ones in that list that are gone.
func changedSince(co *checkout.Checkout, file string, all target.Stacks) (changed map[string]bool, gone []string, err error) {
	earlier, err := readList(fsutil.Abs(co.Start, file), file, co.Environment.Name)
	if err != nil {
		return nil, nil, err
	}
	changed = map[string]bool{}
	var inSecrets []string
	for name, now := range digestsOf(co, all.Chosen()) {
		if now != earlier[name] || now.Digest == "" {
			changed[name] = true
		}
		if now.Digest == earlier[name].Digest && now.Secrets != earlier[name].Secrets {
			inSecrets = append(inSecrets, name)
		}
	}
	if len(inSecrets) > 0 {
		slices.Sort(inSecrets)
		const message = "these stacks differ only in a secret, or the list was made under another key: %s"
		co.Log.Report(diag.Notef(file, message, strings.Join(inSecrets, ", ")).
			WithFix("give every machine the same %s", inputs.KeyVariable))
	}
	gone = slices.DeleteFunc(slices.Sorted(maps.Keys(earlier)), func(name string) bool { return all.Named(name) != nil })
	return changed, gone, nil
}

// readList returns the digests that a list has for an environment's stacks.
func readList(path, name, environment string) (map[string]inputs.Digests, error) {
	const fix = "give what `tfsynth list --json` has printed"
	if !fsutil.Exists(path) {
		return nil, diag.Errorf(name, "does not exist").WithFix(fix)
	}
	data, err := textfile.ReadStream(path, name, textfile.MaxSettings)
	if err != nil {
		return nil, err
	}
	root, err := textfile.ParseObject(name, data)
	if err != nil {
		return nil, diag.Flatten(err)[0].WithFix(fix)
	}
	stacks := root.Get("stacks")
	isOther := func(s *jsondoc.Node) bool { return s.Get("name").Str() == "" || s.Get("dependencies") == nil }
	if !stacks.Is(jsondoc.Array) || slices.ContainsFunc(stacks.Items, isOther) {
		return nil, diag.Errorf(name, "is no list of stacks").WithFix(fix)
	}
	digests := map[string]inputs.Digests{}
	for _, s := range stacks.Items {
		if s.Get("environment").Str() == environment {
			digests[s.Get("name").Str()] = inputs.Digests{Digest: s.Get("digest").Str(), Secrets: s.Get("secretsDigest").Str()}
		}
	}
	return digests, nil
}
