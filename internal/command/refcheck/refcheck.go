// Package refcheck finds Go code that uses a Terraform reference as if it were the value, which only the engine will know,
// and the literal "" where it would mean that an argument is unset.
//
// It follows each value back to its origins: a call of the library, a parameter, a field or a package's variable. A function's results
// are worked out for each call. A field is one place for all values of its struct, and the order of assignments does not count.
package refcheck

import (
	"context"
	"errors"
	"go/token"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/packages"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/bindings/golang"
	"github.com/tfsynth/tfsynth/internal/sys/environ"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Analyzer is the checker, for go vet.
var Analyzer = &analysis.Analyzer{
	Name:      "tfref",
	Doc:       "report Terraform references that are compared, switched on, indexed by, measured, ranged over or hashed as plain values",
	FactTypes: []analysis.Fact{(*flows)(nil)},
	Run:       run,
}

func run(pass *analysis.Pass) (any, error) {
	if m := pass.Module; m == nil || m.Path == "" || m.Version != "" || m.Path == golang.LibraryModule {
		return nil, nil // not the user's own code
	}
	var imported []*flows
	for _, fact := range pass.AllPackageFacts() {
		imported = append(imported, fact.Fact.(*flows))
	}
	own, findings := check(pass.Fset, pass.Files, pass.Pkg, pass.TypesInfo, imported)
	pass.ExportPackageFact(own)
	for _, f := range findings {
		message := f.Message
		if f.elsewhere {
			message = "at " + diag.At(f.Filename, f.Line) + ", " + message
		}
		pass.Reportf(f.pos, "%s; %s", message, f.Fix)
	}
	return nil, nil
}

// App is a Go project to check.
type App struct {
	// Dir holds its packages, Command runs it, and Generated is the import path of its bindings.
	Dir, Command, Generated string
	// Cache is where a clean result is remembered.
	Cache string
	// Env is the app's, whose GOFLAGS may choose its files. Nil is the process's.
	Env environ.Vars
}

// Check returns an error for each misuse in the app's packages and in those that they import. Notes say what could not be checked.
// Source that has passed before is not looked at again.
func (a App) Check(ctx context.Context) (notes []*diag.Diagnostic, err error) {
	if a.hasPassed() {
		return nil, nil
	}
	began := time.Now()
	checked, folders, err := a.load(ctx)
	if err != nil {
		return []*diag.Diagnostic{diag.Notef("", notChecked).WithDetail(err.Error())}, ctx.Err()
	}
	var known []*flows
	var errs []error
	for _, p := range checked {
		if len(p.Errors) > 0 {
			notes = append(notes, diag.Notef(p.PkgPath, "does not compile, so "+notChecked).WithDetail(p.Errors[0].Error()))
			continue
		}
		all, findings := check(p.Fset, p.Syntax, p.Types, p.TypesInfo, known)
		known = []*flows{all}
		for _, f := range findings {
			if isOwn(p.Module) { // what a downloaded module does by itself, nobody here can mend
				errs = append(errs, f.asError(a.Dir, p.Fset))
			}
		}
	}
	if len(errs)+len(notes) == 0 {
		a.notePassed(folders, began)
	}
	return notes, errors.Join(errs...)
}

const notChecked = "the Go code is not checked for references that are used as values"

func isOwn(m *packages.Module) bool {
	return m != nil && (m.Main || m.Replace != nil && m.Replace.Version == "")
}

func (f finding) asError(dir string, fset *token.FileSet) error {
	problem := diag.Errorf(diag.At(fsutil.Show(dir, f.Filename), f.Line), "%s", f.Message).
		WithFix("%s; if this is meant, end the line with //%s", f.Fix, allowance)
	if from := fset.Position(f.pos); f.elsewhere {
		return problem.WithDetail("it comes from " + diag.At(fsutil.Show(dir, from.Filename), from.Line))
	}
	return problem
}

// load type-checks the packages that a reference may reach, in the order of their imports. Folders are those that can change.
func (a App) load(ctx context.Context) (checked []*packages.Package, folders []string, err error) {
	const graph = packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedModule
	config := &packages.Config{Context: ctx, Dir: a.Dir, Env: a.Env, Mode: graph}
	if found := tagsFlag.FindStringSubmatch(a.Command); found != nil {
		config.BuildFlags = []string{"-tags=" + found[1]} // to choose the files that the app's command does
	}
	listed, err := packages.Load(config, "./...")
	if err != nil {
		return nil, nil, err
	}
	usesLibrary := map[*packages.Package]bool{}
	for p := range packages.Postorder(listed) {
		usesLibrary[p] = p.PkgPath == libraryPackage
		for _, imported := range p.Imports {
			usesLibrary[p] = usesLibrary[p] || usesLibrary[imported]
		}
	}
	var paths []string
	for p := range packages.Postorder(slices.DeleteFunc(listed, func(p *packages.Package) bool { return !usesLibrary[p] })) {
		if isOwn(p.Module) {
			folders = append(folders, p.Dir, p.Module.Dir)
		}
		isGenerated := strings.HasPrefix(p.PkgPath, a.Generated+"/")
		if p.Module != nil && (isOwn(p.Module) || usesLibrary[p]) && p.Module.Path != golang.LibraryModule && !isGenerated {
			paths = append(paths, p.PkgPath)
		}
	}
	if len(paths) == 0 {
		return nil, folders, nil
	}
	config.Mode = packages.LoadSyntax | packages.NeedModule
	checked, err = packages.Load(config, paths...)
	slices.SortFunc(checked, func(a, b *packages.Package) int {
		return slices.Index(paths, a.PkgPath) - slices.Index(paths, b.PkgPath)
	})
	return checked, folders, err
}

var tagsFlag = regexp.MustCompile(`\s--?tags[= ]+["']?([\w,.]+)`)
