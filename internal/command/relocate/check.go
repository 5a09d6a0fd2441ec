package relocate

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/lang/fileref"
	"github.com/tfsynth/tfsynth/internal/lang/trace"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// moves reports whether what a path names is copied to the new folder.
func (m Move) moves(p trace.Path) bool {
	return filepath.IsLocal(path.Join(p.From.Place, p.Name)) || m.TakesNeighbours && !p.From.IsRoot()
}

// comesAlong holds for a reference that needs no checking.
func (m Move) comesAlong(ref fileref.Ref) bool {
	whole := ref.Path
	whole.Name = ref.Full()
	return ref.Use == fileref.Mentioned || ref.From.Place == "" || m.moves(whole)
}

// checkPaths refuses each path out of the folder that has not been respelled, unless it leads to nothing from either.
func (m Move) checkPaths(before, after []fileref.Ref) error {
	leadsTo := func(folder string, ref fileref.Ref) string {
		return fsutil.Abs(folder, path.Join(ref.From.Place, ref.Full()))
	}
	type lead struct{ where, target string }
	reached := map[lead]bool{}
	isRelative := map[string]bool{}
	for _, ref := range after {
		reached[lead{ref.Where, leadsTo(m.To, ref)}] = true
		isRelative[ref.Where] = true
	}
	var errs []error
	for _, ref := range before {
		name, _, _ := strings.Cut(ref.Full(), trace.Unknown)
		if ref.IsPattern() || ref.Use == fileref.Written {
			name, _ = doublestar.SplitPattern(name)
		}
		name = path.Join(ref.From.Place, name)
		isSomething := fsutil.Exists(fsutil.Abs(m.From, name)) || fsutil.Exists(fsutil.Abs(m.To, name))
		if isSomething && !reached[lead{ref.Where, leadsTo(m.From, ref)}] && isRelative[ref.Where] {
			delete(isRelative, ref.Where) // one message for each place is enough
			const fix = `start the path itself, not a pattern, with "../" in a string of the root module, ` +
				`or move what it names into its folder`
			errs = append(errs, diag.Errorf(ref.Where, "a path leads to %s, and cannot be respelled to do so from another folder",
				fsutil.Relative(m.Project, fsutil.Abs(m.From, name))).
				WithFix(fix))
		}
	}
	return errors.Join(errs...)
}

// changedValues returns each place where a resource or an output takes a value that depends on where the folder is.
func (s *spelling) changedValues(root *trace.Instance, sources map[string]string) (changed []*diag.Diagnostic) {
	search := s.searchForChanges(newPlaces(root, sources))
	for _, in := range root.All() {
		for _, b := range in.Blocks {
			eachStored(in, b, func(a config.Argument) {
				if search.In(trace.Value{Node: a.Value, Scope: in.In(b)}) {
					const message = "%s: %s holds a path that is spelt otherwise from %s, so a plan would change it"
					changed = append(changed, diag.Errorf(a.String(), message,
						b.Address(), a.Name, fsutil.Relative(s.Project, s.To)))
				}
			})
		}
	}
	const most = 10 // one path may reach every resource
	return changed[:min(len(changed), most)]
}

// newPlaces returns the path.module of each instance that gets another.
func newPlaces(root *trace.Instance, sources map[string]string) map[*trace.Instance]string {
	places := map[*trace.Instance]string{}
	for call, source := range sources {
		child := root.Child(call)
		if child == nil || child.Place == path.Clean(source) {
			continue
		}
		for _, in := range child.All() {
			if in.Place != "" {
				places[in] = path.Join(source, fsutil.Relative(child.Dir, in.Dir))
			}
		}
	}
	return places
}

func (s *spelling) searchForChanges(places map[*trace.Instance]string) (search trace.Search) {
	search = trace.NewSearch(func(v trace.Value) trace.Verdict {
		n := v.Node
		newPlace := places[v.Scope.Instance]
		folder, isName := folderNamedBy(n)
		switch {
		case isName && folder == "module" && !v.Scope.IsRoot():
			return verdict(newPlace != "" && path.Base(newPlace) != filepath.Base(v.Scope.Dir))
		case isName:
			return verdict(!s.named[n] && filepath.Base(s.From) != filepath.Base(s.To))
		case fileref.IsReader(n):
			return verdict(slices.ContainsFunc(n.Items[1:], func(n *expr.Node) bool {
				return search.In(trace.Value{Node: n, Scope: v.Scope})
			}))
		case trace.FunctionOf(n) == "abspath" && len(n.Items) == 1:
			return verdict(slices.ContainsFunc(v.Scope.Texts(n), func(text string) bool {
				p, isRelative := v.Scope.PathOf(text)
				return isRelative && (p.From.Place == "" || s.moves(p))
			}))
		case isOwnFolder(n):
			return verdict(n.Text == "cwd" || n.Text == "module" && newPlace != "")
		case s.replaced[n]:
			return trace.Found
		}
		return trace.LookFurther
	})
	return search
}

func verdict(found bool) trace.Verdict {
	if found {
		return trace.Found
	}
	return trace.PassOver
}

// eachStored visits the arguments of a top-level block whose values a state holds.
func eachStored(in *trace.Instance, b *config.Block, visit func(config.Argument)) {
	if b.Type != grammar.Resource && (b.Type != grammar.Output || !in.IsRoot()) {
		return
	}
	for _, a := range b.Arguments {
		visit(a)
	}
	for _, nested := range b.Blocks {
		if !slices.Contains([]string{grammar.Provisioner, grammar.Connection, grammar.Lifecycle, "precondition"}, nested.Type) {
			nested.EachArgument(func(a *config.Argument) { visit(*a) })
		}
	}
}
