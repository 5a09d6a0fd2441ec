package bindings

import (
	"context"
	"errors"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/bindings/golang"
	"github.com/tfsynth/tfsynth/internal/engine/schemacache"
	"github.com/tfsynth/tfsynth/internal/pipeline/modtree"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/schema"
)

func (w goWriter) followModule(ctx context.Context, declared module) (written bool, err error) {
	m, err := w.load(ctx, declared)
	if err != nil {
		return false, err
	}
	folder := golang.ModuleFolder(declared.Name)
	module := golang.Module{
		Name: declared.Name, Source: declared.Source, Constraint: declared.Version,
		Revision: declared.revision.Version.String() + " " + fsutil.Key(declared.Source, declared.Version, m.Digest)[:12],
	}
	if w.tree.Headers[folder] == module.Header() {
		return false, nil
	}
	shape, err := w.interfaceOf(ctx, m)
	if err != nil {
		return false, err
	}
	if err := w.tree.Write(folder, module.Generate(shape)); err != nil {
		return false, err
	}
	w.tree.Headers[folder] = module.Header()
	return true, nil
}

// interfaceOf types a module's outputs by the schemas of the providers that they come from. It locks nothing.
func (f *Folder) interfaceOf(ctx context.Context, m modtree.Module) (*schema.Module, error) {
	schemas := map[string]*schemacache.Schema{}
	var errs []error
	shape := m.Interface(func(kind, typeName string) *schema.Block {
		p, required := m.Set.Named(grammar.ProviderOf(typeName, ""))
		if _, tried := schemas[p.Name]; required && !tried {
			loaded, err := f.schemaOf(ctx, p)
			schemas[p.Name] = loaded
			errs = append(errs, err)
		}
		if schemas[p.Name] == nil {
			return nil
		}
		block, err := schemas[p.Name].Block(kind, typeName)
		errs = append(errs, err)
		return block
	})
	return shape, errors.Join(errs...)
}

func (f *Folder) schemaOf(ctx context.Context, p require.Provider) (*schemacache.Schema, error) {
	entry, err := f.Resolver.Any(ctx, resolve.Need{Provider: p.Address, Terms: p.Declared})
	if err != nil {
		return nil, err
	}
	return schemacache.Load(ctx, f.Engine, p.Address, entry)
}

// Interfaces returns, by name, those that the Go packages of the declared modules have at some versions.
func (f *Folder) Interfaces(ctx context.Context, versions resolve.Answers) (map[string]*schema.Module, error) {
	interfaces := map[string]*schema.Module{}
	for _, declared := range f.modules {
		declared.revision = versions.Module(declared.key)
		m, err := f.load(ctx, declared)
		if err == nil {
			interfaces[declared.Name], err = f.interfaceOf(ctx, m)
		}
		if err != nil {
			return nil, err
		}
	}
	return interfaces, nil
}
