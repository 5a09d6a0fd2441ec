package summary

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

// summarize takes merged blocks. It ignores whatever it does not need: judging that is the engine's job.
func (m *Module) summarize(blocks []*config.Block) {
	for _, b := range blocks {
		m.add(b)
	}
	m.Moves = movesIn(blocks)
	// These depend on all the others.
	providers := config.OfType(blocks, grammar.Provider)
	slices.SortStableFunc(providers, func(a, b *config.Block) int {
		return cmp.Compare(a.Get(grammar.Alias).Str(), b.Get(grammar.Alias).Str())
	})
	for _, b := range providers {
		m.Requirements[b.Labels[0]].constrain(literalOf(b.AsWritten("version")))
	}
	for _, b := range config.OfType(blocks, grammar.Import) {
		m.addImport(b)
	}
}

func (m *Module) add(b *config.Block) {
	switch b.Type {
	case grammar.Terraform:
		for _, nested := range b.Blocks {
			m.addSettings(nested)
		}
	case grammar.Provider:
		m.ConfiguresProviders = true
		m.imply(b.Labels[0], b)
	case grammar.Check:
		for _, data := range config.OfType(b.Blocks, grammar.Data) {
			if len(data.Labels) == grammar.LabelsOf(grammar.Data) {
				m.addTyped(data)
			}
		}
	case grammar.Module:
		m.Calls[b.Labels[0]] = callOf(b)
	case grammar.Variable:
		m.Variables[b.Labels[0]] = variableOf(b)
	case grammar.Output:
		m.Outputs[b.Labels[0]] = &Output{
			Description: b.AsWritten("description").Literal(),
			value:       b.AsWritten("value"),
			declared:    b.AsWritten("type"),
		}
	case grammar.Locals:
		for _, a := range b.Arguments {
			m.Locals[a.Name] = a.Written
		}
	case grammar.Resource, grammar.Data, grammar.Ephemeral, grammar.Action:
		m.addTyped(b)
	}
}

func callOf(b *config.Block) *Call {
	source, version := b.AsWritten("source"), b.AsWritten("version")
	isComputed := func(w *config.Written) bool {
		return w != nil && (w.Constant() == nil || grammar.HasTemplate(w.Literal()))
	}
	return &Call{
		Source:   source.Literal(),
		Version:  version.Literal(),
		Where:    b.LastSetAt().String(),
		Computed: isComputed(source) || isComputed(version),
	}
}

func variableOf(b *config.Block) *Variable {
	return &Variable{
		Type:        b.AsWritten("type").Syntax(),
		Description: b.AsWritten("description").Literal(),
		Deprecated:  b.AsWritten("deprecated").Literal(),
		Required:    b.AsWritten("default") == nil && !b.InOverride,
		Default:     b.AsWritten("default").Syntax(),
		Sensitive:   b.AsWritten("sensitive").IsTrue() || b.AsWritten("ephemeral").IsTrue(),
		Ephemeral:   b.AsWritten("ephemeral").IsTrue(),
	}
}

func (m *Module) addTyped(b *config.Block) {
	address := b.Address()
	m.Resources[address] = true
	protects := func(nested *config.Block) bool {
		return nested.Type == grammar.Lifecycle && nested.AsWritten("prevent_destroy").IsTrue()
	}
	if b.Type == grammar.Resource && slices.ContainsFunc(b.Blocks, protects) {
		m.Protected = append(m.Protected, address)
	}
	if b.Type == grammar.Data && b.Labels[0] == grammar.RemoteState {
		m.RemoteStates[b.Labels[1]] = b.Settings()
	}
	// A block that is left of an override file changes one elsewhere, which may name another provider than its type does.
	if !b.InOverride || b.AsWritten(grammar.Provider) != nil {
		m.imply(b.ProviderName(), b)
	}
}

// addImport requires a provider only where the engine is to generate the resource.
func (m *Module) addImport(b *config.Block) {
	names := config.NamesIn(b.Get("to"))
	if names == nil {
		return
	}
	if to := grammar.ReferenceOf(names); to.Kind != grammar.Module && !m.Resources[to.Address()] {
		chosen := config.NamesIn(b.Get(grammar.Provider))
		m.imply(grammar.ProviderOf(names[0], strings.Join(chosen, ".")), b)
		m.ImportsUndeclared = true
	}
}

func (m *Module) imply(name string, b *config.Block) {
	if m.Requirements[name] == nil {
		m.Requirements[name] = &Requirement{Implied: true, Where: b.String()}
	}
}

// addSettings takes a block within a terraform block.
func (m *Module) addSettings(b *config.Block) {
	switch {
	case b.Type == grammar.Backend && len(b.Labels) == 1:
		m.Backend = &Backend{Type: b.Labels[0], Config: b.Settings(), Where: b.String(), Override: b.InOverride}
	case b.Type == grammar.Cloud:
		m.Backend = &Backend{Type: b.Type, Config: b.Settings(), Where: b.String(), Override: b.InOverride}
	case b.Type == grammar.RequiredProviders:
		if !b.InOverride {
			m.RequiredAt = b.String()
			m.RequiredIn = b.Written.Path
		}
		for _, entry := range b.Arguments {
			m.Requirements[entry.Name] = requirementOf(entry)
		}
	}
}

func requirementOf(entry config.Argument) *Requirement {
	r := &Requirement{Where: entry.String()}
	r.constrain(literalOf(entry.Written))
	for key, value := range entry.Written.Members() {
		switch key {
		case "source":
			r.SourceAt = literalOf(value)
			r.Source = r.SourceAt.Text
		case "version":
			r.constrain(literalOf(value))
		case grammar.ProviderAliases:
			r.Aliases = aliasesIn(value.Node())
		}
	}
	return r
}

func aliasesIn(list *expr.Node) (aliases []string) {
	for _, item := range list.Items {
		if names := config.NamesIn(item); list.Is(expr.Tuple) && len(names) > 1 {
			aliases = append(aliases, names[1])
		}
	}
	return aliases
}

func literalOf(w *config.Written) Literal {
	if w == nil {
		return Literal{}
	}
	start, end := w.Range()
	return Literal{Text: w.Literal(), Where: w.Position().String(), File: w.File, Start: start, End: end}
}

func (r *Requirement) constrain(l Literal) {
	if l.Text != "" {
		r.Version = strings.TrimPrefix(r.Version+", "+l.Text, ", ")
		r.Constraints = append(r.Constraints, l)
	}
}
