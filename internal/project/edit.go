package project

import (
	"strings"

	"github.com/tailscale/hujson"

	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

// The lists of declarations.
const (
	ProvidersKey = "terraformProviders"
	ModulesKey   = "terraformModules"
)

// Declaration is an entry to write into one of the lists.
type Declaration struct {
	List string
	// Index is the entry to replace, or -1 to add one.
	Index int
	// Name is set only where it differs from the one that Source implies.
	Name, Source, Constraint string
	// Anew replaces the whole entry at Index, where otherwise only its constraint changes.
	Anew bool
}

// With returns the project with some declarations.
func (p *Project) With(declarations ...Declaration) (*Project, error) {
	text := p.text
	for _, d := range declarations {
		var err error
		if text, err = textfile.EditJSON(FileName, text, d.apply); err != nil {
			return nil, err
		}
	}
	return Parse(p.Dir, text)
}

// WithSetting returns the project with a string under a top-level key.
func (p *Project) WithSetting(key, value string) (*Project, error) {
	text, err := textfile.SetText(FileName, p.text, value, key)
	if err != nil {
		return nil, err
	}
	return Parse(p.Dir, text)
}

// EditTo is what turns the project's file into that of another, which was made of it.
func (p *Project) EditTo(changed *Project) fsutil.Edit {
	return fsutil.Edit{Path: p.Path(FileName), Name: FileName, Before: p.text, After: changed.text}
}

func (d Declaration) entry() string {
	if d.Name == "" {
		return textfile.Quote(strings.TrimSuffix(d.Source+"@"+d.Constraint, "@"))
	}
	fields := `"name": ` + textfile.Quote(d.Name) + `, "source": ` + textfile.Quote(d.Source)
	if d.Constraint != "" {
		fields += `, "version": ` + textfile.Quote(d.Constraint)
	}
	return "{" + fields + "}"
}

func (d Declaration) apply(text []byte, root *hujson.Value) []byte {
	list := root.Find("/" + d.List)
	if list == nil {
		return textfile.Append(text, root, textfile.Quote(d.List)+": ["+d.entry()+"]")
	}
	array, isArray := list.Value.(*hujson.Array)
	switch {
	case !isArray:
		return textfile.Replace(text, list, "["+d.entry()+"]")
	case d.Index < 0 || d.Index >= len(array.Elements):
		return textfile.Append(text, list, d.entry())
	}
	existing := &array.Elements[d.Index]
	if d.Anew {
		return textfile.Replace(text, existing, d.entry())
	}
	if d.Constraint == "" {
		return text
	}
	if short, isString := existing.Value.(hujson.Literal); isString {
		// The source stays as the user spelled it.
		spelled := short.String()
		if i := strings.IndexAny(spelled, "@~<>=!?"); i > 0 {
			spelled = spelled[:i]
		}
		d.Name = ""
		d.Source = strings.TrimSpace(spelled)
		return textfile.Replace(text, existing, d.entry())
	}
	if version := existing.Find("/version"); version != nil {
		return textfile.Replace(text, version, textfile.Quote(d.Constraint))
	}
	return textfile.Append(text, existing, `"version": `+textfile.Quote(d.Constraint))
}
