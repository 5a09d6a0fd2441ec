package python

import (
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/bindings/cdktf"
	"github.com/tfsynth/tfsynth/internal/bindings/typescript"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
)

// Module returns the files of a module's package, by their names in that.
func Module(library typescript.Library, m cdktf.Module, config *summary.Module) map[string][]byte {
	files := runtimeFiles(library.Package, library.ModuleScript(m, config))
	files[indexFile] = moduleSource(library, m, config)
	return files
}

func moduleSource(library typescript.Library, m cdktf.Module, config *summary.Module) []byte {
	inputs, outputs := cdktf.ModuleMembers(config)
	c := &cdktf.Class{Kind: grammar.Module, Name: m.Class(), Config: m.Class() + "Config"}
	t := types{names: names{}, lackTokens: true}
	var accessors []string
	for _, input := range inputs {
		c.Members = append(c.Members, &input.Member)
		accessors = append(accessors, t.claim(snake(input.Accessor)))
	}
	f := &file{class: c, table: cdktf.Provider{}.TableOf(c)}
	f.printf(preamble+"from . import _runtime\n", library.Package)
	f.startClass(c.Name, kinds[c.Kind].base, "")
	f.constructor(t)
	for i, input := range inputs {
		f.accessor(t, accessors[i], t.of(input.Value), input.Accessor, f.table.Code(input.Value), input.Optional)
	}
	for _, output := range outputs {
		name := t.claim(snake(output.Accessor))
		f.getter(t, name, t.builtin("str"), described(output.Description, false), output.Accessor, string(cdktf.String))
	}
	f.config(true)
	return f.end()
}
