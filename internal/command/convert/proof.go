package convert

import (
	"errors"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/compare"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/schema"
)

// Prove compares the stack that the app has made, and its requirements, with the source. It counts the blocks that are equal,
// and returns each difference as an error at its line.
func (c *Conversion) Prove(made *stack.Stack, set *require.Set, interfaces map[string]*schema.Module) (equal int, err error) {
	where := func(keys []string, _ *jsondoc.Node) string { return made.PositionOf(keys...) }
	blocks, err := c.reader.JSON(made.Where(nil), made.Doc, where)
	if err != nil {
		return 0, err
	}
	c.typeInputs(blocks, interfaces)
	isImplicit := slices.ContainsFunc(stack.Backends(made.Doc), func(b state.Backend) bool { return made.IsImplicit(b, c.To) })
	if isImplicit {
		blocks = withoutSetting(blocks, grammar.Backend)
	}
	result := compare.Configurations(withoutSetting(c.blocks, grammar.RequiredProviders), withoutSetting(blocks, grammar.RequiredProviders))
	var errs []error
	for _, d := range result.Differences {
		errs = append(errs, diag.Errorf(d.String(), "in the Go, %s %s", d.Place, d.Message))
	}
	for _, p := range c.Source.Set.Providers {
		ours, _ := set.Named(p.Name)
		switch {
		case ours.Address != p.Address || ours.Declared.Constraint().String() != p.Declared.Constraint().String():
			where := c.Source.Requirements[p.Name].Where
			errs = append(errs, diag.Errorf(where, "in the project, provider %s has another source or constraint", p.Name))
		case !p.Implied:
			result.Equal++
		}
	}
	return result.Equal, errors.Join(errs...)
}

// withoutSetting returns blocks without those of a type within terraform.
func withoutSetting(blocks []*config.Block, blockType string) []*config.Block {
	blocks = slices.Clone(blocks)
	for i, b := range blocks {
		if b.Type == grammar.Terraform {
			blocks[i] = new(*b)
			blocks[i].Blocks = slices.Clone(b.Blocks)
			blocks[i].Drop(blockType)
		}
	}
	return blocks
}

// Changes returns an error for each value that the project says as the source does, but that comes out otherwise in its folder.
func (c *Conversion) Changes() error {
	var errs []error
	for _, problem := range c.changed {
		errs = append(errs, problem.
			WithFix("keep the folder's path out of that value, or accept the change once you have read the first plan"))
	}
	return errors.Join(errs...)
}
