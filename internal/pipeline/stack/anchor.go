package stack

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/lang/fileref"
	"github.com/tfsynth/tfsynth/internal/lang/trace"
)

// relativeAsset is an asset's folder where no other path leads up to it.
var relativeAsset = regexp.MustCompile(`(^|[^\w./-]|\\[nrt])(?:\./)?(assets/[^/\s"]+/[^/\s"\\$]+)`)

// anchorAssets makes asset paths independent of the folder that the engine runs in, which is the caller's.
func (s *Stack) anchorAssets() error {
	var errs []error
	folders := map[string]bool{}
	for _, file := range s.Files {
		folders[AssetFolder(file.Name)] = true
	}
	anchor := func(text string) string {
		if !strings.Contains(text, "assets/") {
			return text
		}
		return relativeAsset.ReplaceAllStringFunc(text, func(match string) string {
			if m := relativeAsset.FindStringSubmatch(match); folders[m[2]] {
				return m[1] + "${path.module}/" + m[2]
			}
			return match
		})
	}
	literal := map[*jsondoc.Node]bool{}
	for _, call := range s.Doc.Get(grammar.Module).Members() {
		literal[call.Get("source")] = true
	}
	for _, kind := range []string{grammar.Variable, grammar.Output} {
		for name, body := range s.Doc.Get(kind).Members() {
			literal[body.Get("description")] = true
			body.Get("default").EachString(func(n *jsondoc.Node) {
				literal[n] = true
				if anchor(n.Text) != n.Text {
					errs = append(errs, diag.Errorf(s.Where(n),
						"the default of variable %s is an asset's path, which will not be found from a caller's folder", name).
						WithFix("default to null, and choose the asset in a local value"))
				}
			})
		}
	}
	root := sync.OnceValue(func() *trace.Instance { return trace.Root(s.Traced(), trace.Inputs{IsCalled: true}) })
	s.Doc.EachString(func(n *jsondoc.Node) {
		if literal[n] {
			return
		}
		n.Text = anchor(n.Text)
		if s.Kind == Plain && strings.Contains(n.Text, "file") {
			n.Text = s.anchorReads(root(), n.Text)
		}
	})
	return errors.Join(errs...)
}

// anchorReads puts path.module before the relative paths by which a template reads files that came along with the stack.
func (s *Stack) anchorReads(root *trace.Instance, text string) string {
	insertions := map[int]string{}
	isAnchored := func(ref fileref.Ref) bool { return ref.Anchored || ref.Fixed == "" }
	cameAlong := func(ref fileref.Ref) bool { return s.Has(ref.Folder()) || ref.Folder() == "." && ref.IsPattern() }
	for _, call := range expr.CallsIn(text) {
		if !fileref.IsReader(call.Node) {
			continue
		}
		refs, complete := fileref.Reads(root.In(nil), call.Node)
		switch {
		case !complete || slices.ContainsFunc(refs, isAnchored) || !slices.ContainsFunc(refs, cameAlong):
		case call.IsQuoted:
			insertions[call.Start+1] = "${path.module}/"
		default:
			insertions[call.Start] = `"${path.module}/${`
			insertions[call.End] = `}"`
		}
	}
	for _, at := range slices.Backward(slices.Sorted(maps.Keys(insertions))) {
		text = text[:at] + insertions[at] + text[at:]
	}
	return text
}
