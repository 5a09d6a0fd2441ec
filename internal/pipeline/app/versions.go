package app

import (
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/pinning"
)

// Embedded tells the project's own bindings, whose versions only follow the lock, from all others.
type Embedded struct {
	// Name is what its TypeScript or Python bindings call themselves.
	Name string
	// Providers, by local name, and Modules, by source, are the versions that those from CDKTF's generator write.
	Providers map[string]Generated
	Modules   map[string][]string
}

// Generated is a provider's Version in such bindings. Its Source is as declared, where they may have the engine's own registry before it.
type Generated struct{ Version, Source string }

// bindingsMark is the key in a stack's metadata under which our bindings give their versions:
// each construct by "SOURCE NAME", with the name of the bindings, and a provider block also by its local name.
const bindingsMark = "tfsynthBindings"

// readVersions works out what the versions in a CDKTF stack mean. It takes out those that come from bindings,
// notes which of them hold their provider, and notes the ones that the app has overridden.
func (st staging) readVersions(s *stack.Stack) {
	if !stack.FromCDKTF(s.Doc) {
		return
	}
	marks := s.Doc.Get(grammar.Comment, "metadata").Delete(bindingsMark)
	s.Side.VersionOverrides = map[string]string{}
	s.Held = map[string][]stack.Hold{}
	for name, entry := range s.Required().Members() {
		provider, _ := addr.ParseProvider(entry.Get("source").Str()) // a bad one is reported later
		marked, holds := st.readMarks(marks, provider)
		version := entry.Get("version").Str()
		generated := marks.Get(name)
		isAsGenerated := generated != nil && generated.Str() == version
		bare, notBare := pinning.ParseVersion(version)
		switch {
		case isAsGenerated && slices.Contains(marked, version):
			entry.Delete("version")
		case version != "" && version == st.Embedded.Providers[name].Version:
			entry.Delete("version")
			if declared := st.Embedded.Providers[name].Source; isOnHost(declared, st.Engine.Host(), provider) {
				entry.Set("source", jsondoc.NewString(declared))
			}
		case !isAsGenerated && st.mayBeOverridden(s, generated != nil, notBare == nil):
			s.Side.VersionOverrides[protocol.ProviderKey+name] = "stack " + s.Name
		case notBare == nil:
			entry.Delete("version")
			holds = append(holds, stack.Hold{Version: bare, By: st.Holder(provider, bare)})
		}
		s.Held[name] = holds
	}
	for _, call := range s.Doc.Get(grammar.Module).Members() {
		if slices.Contains(st.Embedded.Modules[call.Get("source").Str()], call.Get("version").Str()) {
			call.Delete("version")
		}
	}
}

// isOnHost reports whether a provider is a source with a registry spelt out.
func isOnHost(source, host string, provider addr.Provider) bool {
	declared, _ := addr.ParseProvider(source) // the project file has checked it
	return declared.On(host) == provider
}

// readMarks returns the versions of all the bindings that a stack has for a provider, and the holds of those from other projects.
func (st staging) readMarks(marks *jsondoc.Node, provider addr.Provider) (versions []string, holds []stack.Hold) {
	for key, version := range marks.Members() {
		source, bindings, _ := strings.Cut(key, " ")
		if address, _ := addr.ParseProvider(source); bindings == "" || address.Short() != provider.Short() {
			continue
		}
		versions = append(versions, version.Str())
		if v, err := pinning.ParseVersion(version.Str()); err == nil && bindings != st.Embedded.Name {
			holds = append(holds, stack.Hold{Version: v, By: "the bindings in " + bindings, Name: bindings})
		}
	}
	return versions, holds
}

// mayBeOverridden reports whether the app has set a version that our bindings did not write.
// Known says that the provider block is from those.
func (st staging) mayBeOverridden(s *stack.Stack, known, bare bool) bool {
	if !st.overridesTerraform(s) {
		return false
	}
	return known || !bare && (!st.hasOtherOverride(s) || st.Source.Mentions(grammar.RequiredProviders))
}

// overridesTerraform reports whether the app called addOverride on anything in the terraform block. CDKTF records no more than that.
func (st staging) overridesTerraform(s *stack.Stack) bool {
	return slices.Contains(s.Doc.Get(grammar.Comment, "metadata", "overrides", "stack").Strings(), grammar.Terraform)
}

// hasOtherOverride reports whether the terraform block may differ from what CDKTF's constructs give, apart from the versions.
func (st staging) hasOtherOverride(s *stack.Stack) bool {
	for _, key := range s.Doc.Get(grammar.Terraform).Keys() {
		if !slices.Contains([]string{grammar.RequiredProviders, grammar.Backend, grammar.Cloud}, key) {
			return true
		}
	}
	backends := stack.Backends(s.Doc)
	constructed := s.Doc.Get(grammar.Comment, "metadata", "backend").Str()
	return len(backends) != 1 || backends[0].Type != constructed || !s.IsImplicit(backends[0], st.Project.Dir)
}
