package bindings

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/bindings/cdktf"
)

// moduleKey is unlike a call's key, which has a slash.
func moduleKey(m cdktf.Module) string {
	return strings.ReplaceAll(strings.TrimPrefix(m.Path, "modules/"), "/", ".")
}

// moduleUnitName is that in a language whose files do not lie where TypeScript's do.
func moduleUnitName(m cdktf.Module) string { return "modules/" + moduleKey(m) }

// declareModules takes the modules that are wanted.
func (r *recorded) declareModules(wanted func(cdktf.Module) bool) error {
	var errs []error
	for _, declared := range r.project.Modules {
		m := cdktf.ModuleOf(declared)
		switch {
		case !wanted(m):
		case !filepath.IsLocal(m.Path):
			errs = append(errs, diag.Errorf(declared.Where, "the bindings of this module would lie outside %s", r.Location).
				WithFix(`give it a "name" without dots`))
		case slices.ContainsFunc(r.modules, func(other module) bool { return other.key == moduleKey(m) }):
			errs = append(errs, nameTaken(declared.Where, m.Path))
		default:
			r.modules = append(r.modules, module{Module: declared, key: moduleKey(m)})
		}
	}
	return errors.Join(errs...)
}
