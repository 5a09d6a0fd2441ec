package deploy

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/command/deploy/graph"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
)

// secrets are those that a stack's plan may hold without their mark: its own secret variables, and the sensitive outputs of all the stacks
// above it, as they were, are and will be. Where an app refers across stacks, synth has marked the secrets again.
func (s step) secrets() secret.Values {
	secrets := secretVariables(s.folder.Stack)
	for name := range s.Graph.Above(map[string]bool{s.folder.Name: true}) {
		for _, e := range s.Graph.Producers(name) {
			if !s.Request.IgnoreMissing || e.Producer.MayRun() && e.Consumer.MayRun() {
				s.addSecretsRead(secrets, e)
			}
		}
	}
	maps.Copy(secrets, s.earlier.plannedSecrets())
	return secrets
}

func secretVariables(s *target.Stack) secret.Values {
	secrets := secret.Values{}
	given, _ := s.Values() // the plan has said what is wrong
	for name, v := range s.Config.Variables {
		if !v.Sensitive && !secret.Named(name) {
			continue
		}
		secrets.Add(given.Get(name))
		if v.Default != nil {
			fallback, _ := expr.Evaluate(v.Default, nil)
			secrets.Add(fallback)
		}
	}
	return secrets
}

// addSecretsRead passes over a state that cannot be read. Then only the names of arguments tell.
func (s step) addSecretsRead(secrets secret.Values, e *graph.Edge) {
	isGenerated := func(read target.Read) bool { return strings.HasPrefix(read.Name, protocol.RemoteStatePrefix) }
	byHand := slices.DeleteFunc(slices.Clone(e.Reads), isGenerated)
	if len(byHand) == 0 {
		return
	}
	producer, _ := s.states.Of(e.Producer.Name)
	sensitive := producer.Secrets()
	maps.DeleteFunc(sensitive, func(name string, _ *jsondoc.Node) bool { return strings.HasPrefix(name, protocol.OutputPrefix) })
	if len(sensitive) == 0 {
		return
	}
	consumer, _ := s.states.Of(e.Consumer.Name)
	var seen []*jsondoc.Node
	for _, read := range byHand {
		seen = append(seen, consumer.Seen(read.Name)...)
	}
	for name, value := range sensitive {
		secrets.Add(value)
		for _, outputs := range seen {
			secrets.Add(outputs.Get(name))
		}
	}
}

// plannedSecrets are those that their plans, and the plans before those, will hand on.
func (all outcomes) plannedSecrets() secret.Values {
	secrets := secret.Values{}
	for _, o := range all {
		maps.Copy(secrets, o.plannedSecrets)
	}
	return secrets
}
