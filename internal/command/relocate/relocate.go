// Package relocate makes the paths in a configuration lead, from another folder, where they led from its own.
package relocate

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/lang/fileref"
	"github.com/tfsynth/tfsynth/internal/lang/trace"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Move is from one folder that the engine runs in to another.
type Move struct {
	From, To string
	// Project is the folder that both belong to. With HidesProject, its absolute path may not stay.
	Project      string
	HidesProject bool
	// IsModule says that others will call it, so that no state holds its values.
	IsModule bool
	// TakesNeighbours says that a module's files come along with it, also those outside its folder.
	TakesNeighbours bool
	// Places has that of each stack's state, where the configuration is a stack of the project's.
	Places map[string]state.Place
	Report func(*diag.Diagnostic)
}

// Root is a root module that is about to move.
type Root struct {
	// Blocks are changed in place. Others are in files that are copied as they are.
	Blocks, Others []*config.Block
	Calls          map[string]*trace.Module
	Inputs         trace.Inputs
	// Sources has the new source of each call that gets one.
	Sources map[string]string
}

func (r Root) traced() *trace.Instance {
	return trace.Root(&trace.Module{Blocks: slices.Concat(r.Blocks, r.Others), Calls: r.Calls}, r.Inputs)
}

// Root respells the paths, and fails if any would still lead elsewhere. It leaves local backends to the caller.
// Changed has the values that a state holds, and that are no longer the same.
func (m Move) Root(r Root) (changed []*diag.Diagnostic, err error) {
	spelling := m.respell(r.Blocks)
	var refs []fileref.Ref
	if len(r.Calls)+len(r.Others) > 0 || spelling.seesPaths {
		before := r.traced()
		refs = fileref.Find(before, nil)
		if !m.IsModule {
			changed = spelling.changedValues(before, r.Sources)
		}
	}
	for a, value := range spelling.values {
		a.Value = value
	}
	for _, call := range config.OfType(r.Blocks, grammar.Module) {
		if source, moves := r.Sources[call.Labels[0]]; moves {
			call.Set("source", expr.String(source))
		}
	}
	refs = slices.DeleteFunc(refs, m.comesAlong)
	if len(refs) > 0 {
		err = m.checkPaths(refs, fileref.Find(r.traced(), nil))
	}
	return changed, errors.Join(err, m.finish(r.Blocks))
}

// eachArgument visits all but those that say where a state or a module is.
func eachArgument(blocks []*config.Block, visit func(*config.Block, *config.Argument)) {
	for _, b := range blocks {
		backend := b.Nested(grammar.Backend)
		if readsLocalState(b) || b.Type == grammar.Terraform && backend != nil && backend.Labels[0] == state.Local {
			continue
		}
		b.EachArgument(func(a *config.Argument) {
			if b.Type != grammar.Module || a.Name != "source" {
				visit(b, a)
			}
		})
	}
}

func readsLocalState(b *config.Block) bool {
	return b.Type == grammar.Data && b.Labels[0] == grammar.RemoteState && b.Get(grammar.Backend).Str() == state.Local
}

// finish moves the paths to local states, and takes the project's own path out where that may not stay.
func (m Move) finish(blocks []*config.Block) error {
	var errs []error
	if m.HidesProject {
		eachArgument(blocks, func(b *config.Block, a *config.Argument) { errs = append(errs, m.hideProject(b, a)) })
	}
	for _, b := range blocks {
		if readsLocalState(b) {
			b.Set("config", m.remoteState(b))
		}
	}
	return errors.Join(errs...)
}

// Path spells an absolute path from To, unless it has nothing to do with the project, as a shared drive has not.
func (m Move) Path(path string) string {
	common := fsutil.CommonFolder([]string{m.Project, path})
	if relative, err := filepath.Rel(m.To, path); err == nil && (filepath.Dir(common) != common || fsutil.Contains(m.From, path)) {
		return filepath.ToSlash(relative)
	}
	return path
}

// localSettings are those of a local backend, each a path.
var localSettings = []string{"path", state.WorkspaceDir}

// LocalBackend spells out both places of a local state, since their defaults start in the folder that the engine runs in.
// Where is the backend's position.
func (m Move) LocalBackend(place state.Place, where string) (*config.Block, error) {
	backend := &config.Block{Type: grammar.Backend, Labels: []string{state.Local}}
	for _, name := range localSettings {
		if grammar.HasTemplate(place.Settings[name]) {
			const message = "the %s of the local backend is an expression, so from another folder it might mean another state"
			return nil, diag.Errorf(where, message, name).
				WithFix("make it a fixed path")
		}
		backend.Set(name, expr.String(m.Path(fsutil.Abs(m.Project, place.Settings[name]))))
	}
	return backend, nil
}

// remoteState returns the settings with which a data source reads a local state.
func (m Move) remoteState(b *config.Block) *expr.Node {
	given := b.Get("config")
	keys, fixed := given.FixedKeys()
	if !fixed {
		return given
	}
	name, isGenerated := strings.CutPrefix(b.Labels[1], protocol.RemoteStatePrefix)
	if producer := m.Places[name]; isGenerated && producer.Type == state.Local && !slices.Contains(keys, state.WorkspaceDir) {
		workspaces := expr.String(fsutil.Abs(m.Project, producer.Settings[state.WorkspaceDir]))
		given = expr.Of(expr.Object, "", append(slices.Clip(given.Items), expr.String(state.WorkspaceDir), workspaces)...)
	}
	return given.WithValues(func(name string, value *expr.Node) *expr.Node {
		if !slices.Contains(localSettings, name) {
			return value
		}
		parts := slices.Clone(value.Parts())
		if len(parts) > 1 && isOwnFolder(parts[0]) {
			parts[0] = expr.String(".")
			parts = expr.Joined(parts...).Parts()
		}
		if parts[0].Kind != expr.Text {
			const message = "%s has a computed path; if that is relative, the engine will find no state there"
			m.Report(diag.Warningf(b.String(), message, b.Address()))
			return value
		}
		dir, file := filepath.Split(parts[0].Text)
		parts[0] = expr.String(strings.TrimPrefix(m.Path(fsutil.Abs(m.From, dir))+"/"+file, "./"))
		return expr.Joined(parts...)
	})
}

func isOwnFolder(n *expr.Node) bool {
	names := n.Dotted()
	return len(names) == 2 && names[0] == "path"
}

func (m Move) hideProject(b *config.Block, a *config.Argument) (err error) {
	takesNoExpression := b.Type == grammar.Terraform || b.Type == grammar.Variable || b.Type == grammar.Output && a.Name == "description"
	a.Value = a.Value.Rewrite(func(n *expr.Node) *expr.Node {
		if n.Kind != expr.Text || !strings.Contains(WithSlashes(n.Text), WithSlashes(m.Project)) {
			return n
		}
		hidden := m.withoutProject(n)
		if takesNoExpression && hidden.Kind != expr.Text {
			err = diag.Errorf(a.String(), "%s: %s holds the project's absolute path, which an export must not", b.Address(), a.Name).
				WithFix("Terraform takes no expression there, so make it relative, or move it into a local value")
			return n
		}
		return hidden
	})
	return err
}

// WithSlashes is for finding paths in a text, which on Windows may have either separator. It keeps each position.
func WithSlashes(text string) string { return strings.ReplaceAll(text, `\`, "/") }

// withoutProject spells the project's path as an expression that has the same value here, and the right one in any clone.
func (m Move) withoutProject(n *expr.Node) *expr.Node {
	module := expr.Of(expr.Attribute, "module", expr.Of(expr.Name, "path"))
	project, assets := WithSlashes(m.Project), WithSlashes(m.From)+"/assets/"
	var parts []*expr.Node
	text := n.Text
	for at := strings.Index(WithSlashes(text), project); at >= 0; at = strings.Index(WithSlashes(text), project) {
		parts = append(parts, expr.String(text[:at]))
		text = text[at:]
		length := len(project)
		switch rest := text[length:]; {
		case rest != "" && (expr.IsIdentifier("a"+rest[:1]) || rest[0] == '.'):
			parts = append(parts, expr.String(text[:length])) // the start of another folder's name
		case strings.HasPrefix(WithSlashes(text), assets):
			parts = append(parts, expr.Of(expr.Call, "abspath", module))
			length = len(m.From)
		default:
			parts = append(parts, expr.Of(expr.Call, "abspath", expr.Joined(module, expr.String("/"+m.Path(m.Project)))))
		}
		text = text[length:]
	}
	return expr.Joined(append(parts, expr.String(text))...)
}
