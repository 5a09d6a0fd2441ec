package tf

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/diag"
)

// position is a few frames of a call stack. Looking them up waits until it is needed.
type position struct {
	frames   [6]uintptr
	bindings string // a generated package, whose New is not the user's code
}

func here() position {
	var p position
	runtime.Callers(3, p.frames[:])
	return p
}

// formatter is the caller's position where package fmt may lie in between.
func formatter() (p position) {
	var frames [32]uintptr
	for _, frame := range frames[:runtime.Callers(2, frames[:])] {
		name := runtime.FuncForPC(frame - 1).Name()
		if !strings.HasPrefix(name, ownPackage) && !strings.HasPrefix(name, "fmt.") && !isWrapper(name) {
			p.frames[0] = frame
			break
		}
	}
	return p
}

// isWrapper holds for a method that a type has from the Expr which it embeds.
func isWrapper(function string) bool {
	return strings.HasSuffix(function, ".Format") || strings.HasSuffix(function, ".String")
}

// given returns a callback, or after reporting a nil one a function that does nothing.
func given[F any](callback F) F {
	v := reflect.ValueOf(callback)
	if !v.IsNil() {
		return callback
	}
	strays.problems.errorf(here(), "the function is nil")
	return reflect.MakeFunc(v.Type(), func([]reflect.Value) (results []reflect.Value) {
		for result := range v.Type().Outs() {
			results = append(results, reflect.Zero(result))
		}
		return results
	}).Interface().(F)
}

type location struct {
	file string
	line int
}

var (
	ownPackage = reflect.TypeFor[position]().PkgPath() + "."
	locations  sync.Map
)

func (p position) location() location {
	if known, ok := locations.Load(p); ok {
		return known.(location)
	}
	frames := runtime.CallersFrames(p.frames[:max(1, slices.Index(append(p.frames[:], 0), 0))])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, ownPackage) && frame.Function != p.bindings+".New" {
			found := location{relative(frame.File), frame.Line}
			locations.Store(p, found)
			return found
		}
	}
}

// relative spells a source file from the working folder, also in a binary built with -trimpath.
func relative(file string) string {
	if filepath.IsAbs(file) {
		wd, _ := os.Getwd()
		if rel, err := filepath.Rel(wd, file); err == nil && filepath.IsLocal(rel) {
			return filepath.ToSlash(rel)
		}
		return file
	}
	for rest, more := file, !strings.Contains(file, "@"); more; _, rest, more = strings.Cut(rest, "/") {
		if _, err := os.Stat(rest); err == nil {
			return rest
		}
	}
	return file
}

func (p position) String() string { return diag.At(p.location().file, p.location().line) }

func (p position) compare(other position) int {
	a := p.location()
	b := other.location()
	return cmp.Or(strings.Compare(a.file, b.file), a.line-b.line)
}

type problem struct {
	at      position
	message string
}

// problems is a list that any goroutine may add to.
type problems struct {
	mu  sync.Mutex
	all []problem
}

func (ps *problems) errorf(at position, format string, args ...any) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.all = append(ps.all, problem{at, fmt.Sprintf(format, args...)})
}

// sorted lists the distinct problems of some lists, in the order of the source.
func sorted(lists ...*problems) []problem {
	var all []problem
	for _, ps := range lists {
		ps.mu.Lock()
		all = append(all, ps.all...)
		ps.mu.Unlock()
	}
	order := func(a, b problem) int { return cmp.Or(a.at.compare(b.at), strings.Compare(a.message, b.message)) }
	slices.SortFunc(all, order)
	return slices.CompactFunc(all, func(a, b problem) bool { return order(a, b) == 0 })
}

// Errorf makes synthesis fail. Given a [Node], it points at that element.
func Errorf(scope Scope, format string, args ...any) {
	at, message := about(scope, here(), format, args)
	groupOf(scope).app.problems.errorf(at, "%s", message)
}

// Warnf adds a warning that tfsynth shows. Given a [Node], it points at that element.
func Warnf(scope Scope, format string, args ...any) {
	at, message := about(scope, here(), format, args)
	g := groupOf(scope)
	warnings := &g.app.warnings
	if g.stack != nil {
		warnings = &g.stack.warnings
	}
	warnings.errorf(at, "%s", message)
}

func about(scope Scope, caller position, format string, args []any) (position, string) {
	if node, ok := scope.(Node); ok && node.el != nil {
		return node.el.at, node.el.label() + ": " + fmt.Sprintf(format, args...)
	}
	return caller, fmt.Sprintf(format, args...)
}
