package export

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project/variables"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/gitignore"
)

// linkPrefix has the engine read the links last, as tfsynth has it read their files.
const linkPrefix = "zz_"

// variableLinks returns links to the variable files that a run of tfsynth gives a stack, if the engine would otherwise plan with
// a default in place of one of their values. No value is copied, since any may be a secret.
func (t Target) variableLinks(ctx context.Context, s Stack) ([]stack.File, error) {
	dir := t.Folder(s.Name)
	defaults := s.defaults()
	own, err := namesSetIn(dir)
	errs := []error{err}
	inOutput := slices.DeleteFunc(variables.Automatic(s.Folder), func(f config.File) bool { return !slices.Contains(s.DataFiles, f.Name) })
	var links []stack.File
	isNeeded := false
	ofProject := slices.Concat(inOutput, variables.Automatic(t.project.Dir))
	for i, file := range slices.Concat(ofProject, variables.FilesOf(t.environment, t.project.Dir)) {
		values, err := summary.ReadSettings(file, true)
		errs = append(errs, err)
		setsAny := false
		for name, value := range values.Members() {
			byDefault, isDeclared := defaults[name]
			setsAny = setsAny || isDeclared
			isNeeded = isNeeded || byDefault != nil && !own[name] && !bytes.Equal(byDefault.Canonical(), value.Canonical())
		}
		switch {
		case setsAny && i < len(ofProject):
			links = append(links, linkTo(dir, file.Path, linkName(file.Name, i < len(inOutput))))
		case setsAny:
			isNeeded = true // nothing else would tell whoever runs the engine which file is this environment's
			links = append(links, linkTo(dir, file.Path, environmentLinkName(file.Name, i-len(ofProject))))
		}
	}
	if !isNeeded {
		links = nil
	}
	absent, err := linksToAbsentFiles(ctx, dir)
	links = append(links, absent...)
	slices.SortFunc(links, func(a, b stack.File) int { return strings.Compare(a.Name, b.Name) })
	return links, errors.Join(append(errs, err)...)
}

// defaults has that of each variable, or nil.
func (s Stack) defaults() map[string]*jsondoc.Node {
	defaults := map[string]*jsondoc.Node{}
	for name, body := range s.Doc.Get(grammar.Variable).Members() {
		defaults[name] = body.Get("default")
	}
	for name, v := range s.User.Variables {
		if v.Default != nil {
			defaults[name], _ = expr.Evaluate(v.Default, nil)
		} else if _, isDeclared := defaults[name]; !isDeclared {
			defaults[name] = nil
		}
	}
	return defaults
}

// namesSetIn returns the variables that the user's own files in an export set.
func namesSetIn(dir string) (map[string]bool, error) {
	names := map[string]bool{}
	for _, file := range variables.Automatic(dir) {
		if strings.HasPrefix(file.Name, linkPrefix) {
			continue
		}
		values, err := summary.ReadSettings(file, true)
		if err != nil {
			return nil, err
		}
		for _, name := range values.Keys() {
			names[name] = true
		}
	}
	return names, nil
}

// linkName is one that the engine loads by itself, in the order of variables.Automatic.
func linkName(file string, isInOutput bool) string {
	stem, isJSON := strings.CutSuffix(file, ".json")
	stem, isAuto := strings.CutSuffix(strings.TrimSuffix(stem, ".tfvars"), ".auto")
	rank, ending := 1, ".auto.tfvars"
	if isJSON {
		rank = 2
		ending = ".auto.tfvars.json"
	}
	if isAuto {
		rank += 2
	}
	if isInOutput {
		return fmt.Sprint(linkPrefix, "0", rank, "_", stem, ending)
	}
	return fmt.Sprint(linkPrefix, rank, "_", stem, ending)
}

func linkTo(dir, file, name string) stack.File {
	return stack.File{Name: name, Kind: filetree.Link, Target: fsutil.Relative(dir, file)}
}

// linksToAbsentFiles keeps those whose file git ignores, and this clone does not have.
func linksToAbsentFiles(ctx context.Context, dir string) (links []stack.File, err error) {
	names := map[string]string{}
	for _, file := range variables.Automatic(dir) {
		if target, err := os.Readlink(file.Path); err == nil && strings.HasPrefix(file.Name, linkPrefix) && !fsutil.Exists(file.Path) {
			names[filepath.Join(dir, target)] = file.Name
		}
	}
	ignored, err := gitignore.Among(ctx, slices.Collect(maps.Keys(names)))
	for _, file := range slices.Sorted(maps.Keys(ignored)) {
		links = append(links, linkTo(dir, file, names[file]))
	}
	return links, err
}

const linksFile = "variable_files.tf"

// requiring returns a file that stops the engine if a link leads nowhere. Terraform would only say so, and plan with the defaults.
func requiring(links []stack.File) []byte {
	reads := expr.Of(expr.Tuple, "")
	for _, link := range links {
		reads.Items = append(reads.Items, expr.Of(expr.Call, "filemd5", expr.String(link.Name)))
	}
	locals := &config.Block{Type: grammar.Locals, Comment: "Fails if the project's variable files are not where these links lead."}
	locals.Set("tfsynth_variable_files", reads)
	return append([]byte(header), formatted(locals)...)
}
