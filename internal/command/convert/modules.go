package convert

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/bindings/golang"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/fileref"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/pipeline/modtree"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/schema"
)

// declaration is an entry of the project file.
type declaration struct {
	Name    string `json:"name"`
	Source  string `json:"source"`
	Version string `json:"version,omitempty"`
}

// declareModules declares each source and version once, and has the local ones copied. It returns the new source of each of those, by call.
func (c *Conversion) declareModules() (map[string]string, error) {
	places := map[string]string{}
	sources := map[string]string{}
	refs := fileref.Find(c.traced(), nil)
	for _, b := range config.OfType(c.blocks, grammar.Module) {
		call := c.Source.Set.Calls[slices.IndexFunc(c.Source.Set.Calls, func(call require.Call) bool { return call.Name == b.Labels[0] })]
		if call.Computed {
			continue
		}
		m := declaration{Source: call.Source.Source, Version: call.Version}
		word := strings.TrimSuffix(call.Name, "_module")
		if addr.IsLocal(m.Source) {
			target := modtree.TargetOf(call, c.Source.Dir, c.Source.Label)
			var err error
			if m.Source, err = c.copyModule(target, places, refs); err != nil {
				return nil, err
			}
			if !strings.HasPrefix(m.Source, "./assets/") {
				word = filepath.Base(target.Dir)
			}
			sources[call.Name] = m.Source
		} else if source, _ := addr.ParseModule(m.Source); source.IsRegistry() {
			word = path.Base(path.Join(path.Dir(source.Package), source.Subdir))
		}
		i := slices.IndexFunc(c.modules, func(other declaration) bool { return other.Source == m.Source && other.Version == m.Version })
		if i < 0 {
			m.Name = c.freeName(word, call.Name)
			i = len(c.modules)
			c.modules = append(c.modules, m)
		}
		c.declaredAs[call.Name] = c.modules[i].Name
	}
	return sources, nil
}

// freeName returns one that no other module's bindings have.
func (c *Conversion) freeName(word, call string) string {
	name := path.Base(golang.ModuleFolder(strings.TrimPrefix(word, "terraform-")))
	for i := 1; slices.ContainsFunc(c.modules, func(m declaration) bool { return m.Name == name }); i++ {
		name = path.Base(golang.ModuleFolder(call))
		if i > 1 {
			name += strconv.Itoa(i)
		}
	}
	return name
}

// copyModule returns a local module's source in the project. One that needs nothing outside the source's folder keeps its path,
// and so its path.module. Any other gets room around it for all that it reads. Places holds where those have gone.
func (c *Conversion) copyModule(target modtree.Target, places map[string]string, refs []fileref.Ref) (string, error) {
	dirs, err := c.Source.Tree.LocalClosure(target)
	if err != nil {
		return "", err
	}
	root := fsutil.CommonFolder(slices.Concat(dirs, reachOf(refs, dirs)))
	place := "."
	if fsutil.Contains(c.Source.Dir, root) {
		root = c.Source.Dir
	} else if place = places[root]; place == "" {
		place = "modules/" + filepath.Base(root)
		isInPlace := func(e filetree.Entry) bool { return strings.HasPrefix(e.Name, place+"/") }
		for fsutil.Exists(fsutil.Abs(c.Source.Dir, place)) || slices.ContainsFunc(c.copies, isInPlace) {
			place += "_"
		}
		places[root] = place
		c.Report(diag.Notef(target.Where, "%s lies outside the source, so the project has a copy of what it needs from there in %s",
			fsutil.Relative(c.Source.Dir, root), place))
	}
	names := make([]string, len(dirs))
	for i, dir := range dirs {
		names[i] = fsutil.Show(root, dir)
	}
	neverCopied := stack.NeverCopied(c.To)
	skip := func(name, file string) bool {
		isNeeded := slices.ContainsFunc(dirs, func(dir string) bool { return fsutil.Contains(file, dir) })
		return neverCopied(name, file) || !isNeeded && (path.Base(name) == ".github" || len(summary.Files(file, "", c.Tofu)) > 0)
	}
	listing, err := stack.Gather(root, names, skip, c.label, c.Report)
	c.copies = append(c.copies, filetree.Below(place, filetree.WithoutFolders(listing.Copyable()))...)
	return "./" + path.Join(place, names[0]), err
}

func (c *Conversion) label(file string) string {
	return path.Join(c.Source.Label, fsutil.Relative(c.Source.Dir, file))
}

// typeInputs gives the arguments of module calls the one spelling that their variables' types allow.
func (c *Conversion) typeInputs(blocks []*config.Block, interfaces map[string]*schema.Module) {
	for _, b := range config.OfType(blocks, grammar.Module) {
		called := cmp.Or(interfaces[c.declaredAs[b.Labels[0]]], &schema.Module{})
		for _, a := range b.Arguments {
			if input := called.Inputs.Attributes[a.Name]; input != nil {
				b.Set(a.Name, config.Converted(config.WithoutUnset(a.Value, input.Type, true), input.Type))
			}
		}
	}
}
