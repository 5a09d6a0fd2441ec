package preview

import (
	"fmt"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/trace"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// sensitiveOutputs marks those that are made of a marked value, which the engine would refuse in the copy alone.
func sensitiveOutputs(s *target.Stack, reads []Read) (overrides []byte) {
	if !slices.ContainsFunc(reads, Read.HidesAny) {
		return nil
	}
	root := s.Traced(true)
	search := trace.NewSearch(func(v trace.Value) trace.Verdict {
		isHidden := func(r Read) bool { return r.address() == v.Via.Address() && r.hidesAt(v.Keys) }
		switch {
		case trace.FunctionOf(v.Node) == "nonsensitive":
			return trace.PassOver
		case v.IsProvided() && slices.ContainsFunc(reads, isHidden):
			return trace.Found
		}
		return trace.LookFurther
	})
	var names []string
	for _, b := range config.OfType(root.Blocks, grammar.Output) {
		if search.In(trace.Value{Node: b.Get("value"), Scope: root.In(b)}) {
			names = append(names, b.Labels[0])
		}
	}
	for _, name := range sorted.Set(names) {
		overrides = fmt.Appendf(overrides, "output %q {\n  sensitive = true\n}\n", name)
	}
	return overrides
}

// ConfiguresProviders reports whether a provider's settings may be unknown in the copy: if one comes from any data source or resource.
func ConfiguresProviders(s *target.Stack) (found bool) {
	search := trace.NewSearch(func(v trace.Value) trace.Verdict {
		if v.IsProvided() {
			return trace.Found
		}
		return trace.LookFurther
	})
	for _, in := range s.Traced(true).All() {
		for _, b := range config.OfType(in.Blocks, grammar.Provider) {
			b.EachArgument(func(a *config.Argument) {
				found = found || search.In(trace.Value{Node: a.Value, Scope: in.In(b)})
			})
		}
	}
	return found
}

// hidesAt reports whether the part of the data source at some keys may hold a marked output.
func (r Read) hidesAt(keys []string) bool {
	if i := slices.Index(keys, "outputs"); i >= 0 && i+1 < len(keys) && keys[i+1] != trace.AnyItem {
		return r.hides(keys[i+1])
	}
	isSetting := func(key string) bool { return slices.Contains(settings, key) }
	return r.HidesAny() && !slices.ContainsFunc(keys, isSetting)
}
