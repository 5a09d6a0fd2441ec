package export

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/sys/markdown"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

const (
	readmeFile  = "README.md"
	beginMarker = "<!-- BEGIN TFSYNTH -->"
	endMarker   = "<!-- END TFSYNTH -->"
)

// section documents a module, with what the user's own files add to it.
func (s Stack) section(blocks []*config.Block) (string, error) {
	reader := config.NewReader(s.Tofu, nil)
	for _, file := range s.User.Files {
		text, err := file.Text()
		if err != nil {
			return "", err
		}
		theirs, err := reader.File(file.Name, text)
		if err != nil {
			return "", err
		}
		if !file.IsOverride() {
			blocks = slices.Concat(blocks, theirs)
		}
	}
	return table("Requirements", "Name Source Version", requirements(blocks)) + "\n" +
		table("Inputs", "Name Description Type Default", rows(blocks, grammar.Variable, input)) + "\n" +
		table("Outputs", "Name Description", rows(blocks, grammar.Output, output)), nil
}

func table(title, header string, rows [][]string) string {
	if len(rows) == 0 {
		return "## " + title + "\n\nNone.\n"
	}
	return "## " + title + "\n\n" + markdown.Table(append([][]string{strings.Fields(header)}, rows...)...)
}

func requirements(blocks []*config.Block) (rows [][]string) {
	for _, settings := range config.OfType(blocks, grammar.Terraform) {
		if version := settings.Get(grammar.RequiredVersion); version != nil {
			rows = slices.Insert(rows, 0, []string{"Terraform or OpenTofu", "", markdown.Code(version.Str())})
		}
		for _, required := range config.OfType(settings.Blocks, grammar.RequiredProviders) {
			for _, entry := range required.Arguments {
				name := markdown.Code(entry.Name)
				for _, alias := range cmp.Or(entry.Value.Member(grammar.ProviderAliases), &expr.Node{}).Items {
					name += ", " + markdown.Code(alias.Source())
				}
				rows = append(rows, []string{
					name,
					markdown.Code(entry.Value.Member("source").Str()),
					markdown.Code(entry.Value.Member("version").Str()),
				})
			}
		}
	}
	return rows
}

func rows(blocks []*config.Block, kind string, row func(*config.Block) []string) (all [][]string) {
	picked := config.OfType(blocks, kind)
	slices.SortStableFunc(picked, func(a, b *config.Block) int { return slices.Compare(a.Labels, b.Labels) })
	for _, b := range picked {
		all = append(all, row(b))
	}
	return all
}

func output(b *config.Block) []string {
	description := markdown.Text(b.Get("description").Str())
	if b.IsMarked("sensitive") {
		description = strings.TrimSpace(description + " (sensitive)")
	}
	return []string{markdown.Code(b.Labels[0]), description}
}

func input(b *config.Block) []string {
	byDefault := "required"
	switch value := b.Get("default"); {
	case value == nil:
	case value.Kind != expr.Null && (b.IsMarked("sensitive") || secret.Named(b.Labels[0]) && value.Str() != ""):
		byDefault = "not shown"
	default:
		byDefault = markdown.Code(secret.InURLs(value.Source()))
	}
	return append(output(b), markdown.Code(cmp.Or(b.Get("type"), expr.Of(expr.Name, "any")).Source()), byDefault)
}

// withSection returns a README with the section between its markers, or at its end if it has none. Its encoding and line ends stay.
func withSection(label string, original []byte, title, section string) ([]byte, error) {
	text := []byte("# " + markdown.Text(title) + "\n")
	if len(original) > 0 {
		var err error
		if text, err = textfile.Decode(label, original); err != nil {
			return nil, err
		}
	}
	newline := "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		newline = "\r\n"
	}
	lines := slices.Collect(strings.Lines(string(text)))
	var markers []string
	var at []int
	for i, line := range lines {
		for _, marker := range []string{beginMarker, endMarker} {
			if strings.EqualFold(strings.Join(strings.Fields(line), ""), strings.ReplaceAll(marker, " ", "")) {
				markers = append(markers, marker)
				at = append(at, i)
			}
		}
	}
	section = strings.ReplaceAll(section, "\n", newline)
	switch {
	case len(markers) == 0:
		if !bytes.HasSuffix(text, []byte("\n")) {
			lines = append(lines, newline)
		}
		lines = append(lines, newline, beginMarker, newline, section, endMarker, newline)
	case slices.Equal(markers, []string{beginMarker, endMarker}):
		lines = slices.Replace(lines, at[0]+1, at[1], section)
	default:
		return nil, diag.Errorf(diag.At(label, at[len(at)-1]+1), "the markers do not enclose one section; nothing was changed").
			WithFix("keep one line %s, and below it one line %s", beginMarker, endMarker)
	}
	return textfile.EncodeLike(original, []byte(strings.Join(lines, "")))
}
