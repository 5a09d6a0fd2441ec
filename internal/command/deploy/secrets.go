package deploy

import (
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
)

// secrets are those that a stack's plan may hold without their mark: its sensitive variables, and its producers' sensitive outputs
// as they are and as they will be. Where an app refers across stacks, synth has marked the secrets again.
func (s step) secrets() secret.Values {
	secrets := secret.Values{}
	declared := s.folder.Config.Variables
	given, _ := s.folder.Variables.InFolder(s.folder.Folder).WithEnvironment(declared) // the plan has said what is wrong
	for name, v := range declared {
		if !v.Sensitive {
			continue
		}
		secrets.Add(given.Get(name))
		if v.Default != nil {
			fallback, _ := expr.Evaluate(v.Default, nil)
			secrets.Add(fallback)
		}
	}
	isByHand := func(read target.Read) bool { return !strings.HasPrefix(read.Name, protocol.RemoteStatePrefix) }
	for _, e := range s.Graph.Producers(s.folder.Name) {
		if !slices.ContainsFunc(e.Reads, isByHand) {
			continue
		}
		snapshot, _ := s.states.Of(e.Producer.Name) // then only the names of arguments tell
		for name, value := range snapshot.Secrets() {
			if !strings.HasPrefix(name, protocol.OutputPrefix) {
				secrets.Add(value)
			}
		}
		s.earlier[e.Producer.Name].planned.AddSecrets(secrets)
	}
	return secrets
}
