package config

import (
	"cmp"
	"errors"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

// merged applies the blocks of override files as the engine does, which is not always as its manual says. What the engines refuse,
// or merge in a way that one block cannot say, is an error. The blocks are then still merged as well as may be.
func (r *Reader) merged(all []*Block) ([]*Block, error) {
	inOverride := func(b *Block) bool { return b.InOverride }
	if !slices.ContainsFunc(all, inOverride) {
		return all, nil
	}
	m := merger{tofu: r.tofu, named: map[string]*Block{}}
	for _, b := range all {
		if !b.InOverride {
			m.add(b)
		}
	}
	var errs []error
	for _, b := range all {
		if b.InOverride {
			errs = append(errs, m.override(b))
		}
	}
	return m.blocks, errors.Join(errs...)
}

type merger struct {
	tofu   bool
	blocks []*Block
	// named has the first block at each address. That of a local value is the block that holds it.
	named map[string]*Block
}

func (m *merger) add(b *Block) {
	m.blocks = append(m.blocks, b)
	for _, own := range Apart(b) {
		if address := own.Address(); len(own.Labels) > 0 && m.named[address] == nil {
			m.named[address] = b
		}
	}
}

func (m *merger) override(with *Block) error {
	switch with.Type {
	case grammar.Terraform:
		return m.overrideSettings(with)
	case grammar.Locals:
		return m.overrideLocals(with)
	case grammar.Ephemeral:
		if !m.tofu {
			return nil
		}
	case grammar.Check, grammar.Action:
		m.add(with)
		return cannotMerge(with.Position, "the "+with.Type+" block")
	}
	if b := m.named[with.Address()]; b != nil {
		err := checkOverride(b, with)
		dropIgnored(b, with)
		b.merge(with)
		return err
	}
	m.add(with)
	if with.Type == grammar.Provider && with.Get(grammar.Alias) == nil {
		return nil
	}
	return nothingToOverride(with.Position, with.Address())
}

func nothingToOverride(at Position, address string) error {
	return diag.Errorf(at.String(), "overrides %s, which no other file has", address).
		WithFix("move it into a file that is no override file")
}

func cannotMerge(at Position, what string) error {
	return diag.Errorf(at.String(), "%s of an override file cannot be merged so that it plans the same", what).
		WithFix("make that change in the block that it overrides")
}

func (m *merger) overrideLocals(with *Block) error {
	alone := &Block{Position: with.Position, Type: with.Type, InOverride: true}
	for _, a := range with.Arguments {
		cmp.Or(m.named[LocalAddress(a.Name)], alone).replace(a)
	}
	if len(alone.Arguments) == 0 {
		return nil
	}
	m.add(alone)
	return nothingToOverride(alone.Arguments[0].Position, LocalAddress(alone.Arguments[0].Name))
}

func isEmpty(n *expr.Node) bool { return n.IsCollection() && len(n.Items) == 0 }

func checkOverride(b, with *Block) error {
	ownBlocks := with.Blocks
	if b.Type != grammar.Variable && b.Type != grammar.Output {
		ownBlocks = nil
		for _, lifecycle := range OfType(with.Blocks, grammar.Lifecycle) {
			ownBlocks = append(ownBlocks, lifecycle.Blocks...)
		}
	}
	repeats := func(name string) bool { return b.Get(name) != nil || with.Get(name) != nil }
	switch {
	case len(ownBlocks) > 0:
		return cannotMerge(ownBlocks[0].Position, "the "+ownBlocks[0].Type+" block")
	case with.Get(grammar.DependsOn) != nil && !isEmpty(with.Get(grammar.DependsOn)):
		return cannotMerge(with.Position, grammar.DependsOn)
	case repeats(grammar.Count) && repeats(grammar.ForEach) && b.Type != grammar.Provider:
		return cannotMerge(with.Position, "the change between count and for_each")
	case b.Type == grammar.Variable && keepsFirstType(b, with):
		return cannotMerge(with.Position, "the type")
	}
	return nil
}

// keepsFirstType reports whether a variable's values would still show the type that it had: the engines convert its default
// to that first, and may keep the defaults of its optional attributes.
func keepsFirstType(b, with *Block) bool {
	first := b.Get("type")
	second := with.Get("type")
	if second == nil || first != nil && first.Source() == second.Source() {
		return false
	}
	hasDefaults := false
	expr.Of(expr.Tuple, "", first, second).Walk(func(n *expr.Node) bool {
		hasDefaults = hasDefaults || n.Calls("optional") && len(n.Items) > 1
		return true
	})
	return hasDefaults || first != nil && b.Get("default") != nil && with.Get("default") == nil
}

// dropIgnored removes from an overriding block what the engines pass over without a word.
func dropIgnored(b, with *Block) {
	with.Set(grammar.DependsOn, nil)
	switch with.Type {
	case grammar.Provider:
		with.Set(grammar.ForEach, nil)
	case grammar.Module:
		with.Drop(grammar.Lifecycle)
		if isEmpty(with.Get("providers")) {
			with.Set("providers", nil)
		}
	case grammar.Output:
		if description := with.Get("description"); description.Is(expr.Text) && description.Text == "" {
			with.Set("description", nil)
		}
	}
	for _, lifecycle := range OfType(with.Blocks, grammar.Lifecycle) {
		lifecycle.Set("enabled", nil)
		lifecycle.Set("replace_triggered_by", nil)
		ignored := b.Nested(grammar.Lifecycle).Get("ignore_changes")
		if isEmpty(lifecycle.Get("ignore_changes")) || ignored != nil && !ignored.Is(expr.Tuple) { // nothing takes "all" back
			lifecycle.Set("ignore_changes", nil)
		}
	}
}

// replace puts an argument in the place of the one of its name, and keeps the position that it came from.
func (b *Block) replace(a Argument) {
	if i := b.index(a.Name); i >= 0 {
		b.Arguments[i] = a
	} else {
		b.Arguments = append(b.Arguments, a)
	}
	b.Drop(a.Name)
}

// Drop removes the nested blocks of some types.
func (b *Block) Drop(types ...string) {
	b.Blocks = slices.DeleteFunc(b.Blocks, func(nested *Block) bool { return slices.Contains(types, nested.Makes()) })
}

// merge replaces arguments one by one, and nested blocks by type. Only a lifecycle is merged in turn.
func (b *Block) merge(with *Block) {
	b.Written = nil
	b.overriddenAt = with.Position
	for _, a := range with.Arguments {
		b.replace(a)
	}
	var added []*Block
	for _, nested := range with.Blocks {
		if own := b.Nested(grammar.Lifecycle); own != nil && nested.Type == grammar.Lifecycle {
			own.merge(nested)
			continue
		}
		b.Set(nested.Makes(), nil)
		b.Drop(nested.Makes())
		added = append(added, nested)
	}
	b.Blocks = append(b.Blocks, added...)
}

func (m *merger) overrideSettings(with *Block) error {
	with.Drop("provider_meta") // which the engines pass over
	var errs []error
	for _, b := range OfType(m.blocks, grammar.Terraform) {
		if own, overriding := b.Nested(grammar.Encryption), with.Nested(grammar.Encryption); own != nil && overriding != nil {
			with.Drop(grammar.Encryption)
			errs = append(errs, own.mergeEncryption(overriding))
		}
		if b.File != with.File {
			b.yieldSettings(with)
		}
	}
	m.add(with)
	return errors.Join(errs...)
}

// yieldSettings removes from a terraform block what another sets.
func (b *Block) yieldSettings(to *Block) {
	for _, a := range to.Arguments {
		b.Set(a.Name, nil)
	}
	for _, nested := range to.Blocks {
		switch nested.Type {
		case grammar.Backend, grammar.Cloud:
			b.Drop(grammar.Backend, grammar.Cloud)
		case grammar.RequiredProviders:
			for _, required := range OfType(b.Blocks, nested.Type) {
				required.yieldSettings(nested)
			}
		}
	}
}

// mergeEncryption merges each part with the one of its name. Once a target is enforced it stays so.
func (b *Block) mergeEncryption(with *Block) error {
	for _, part := range with.Blocks {
		i := slices.IndexFunc(b.Blocks, func(own *Block) bool { return own.Type == part.Type && slices.Equal(own.Labels, part.Labels) })
		switch {
		case i < 0:
			b.Blocks = append(b.Blocks, part)
		case part.Type == "remote_state_data_sources":
			if err := b.Blocks[i].mergeEncryption(part); err != nil {
				return err
			}
		case b.Blocks[i].Get("method") != nil && part.Get("method") == nil:
			return cannotMerge(part.Position, "a "+part.Type+" block without its method")
		default:
			part.Set("encrypted_metadata_alias", nil)
			if !part.IsMarked("enforced") {
				part.Set("enforced", nil)
			}
			b.Blocks[i].merge(part)
		}
	}
	return nil
}
