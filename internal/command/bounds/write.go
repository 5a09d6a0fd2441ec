package bounds

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/validate"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/pinning"
)

// Move is a new bound for a provider: a floor, or the first version past a ceiling.
type Move struct {
	Question
	To        pinning.Version
	IsCeiling bool
	// mayLower lets a floor go down, and listing tells whether it has to go up.
	mayLower bool
	listing  listing
}

// Floor is the move to an answer of Oldest. That a release accepts says nothing of why the author has excluded it, so the floor
// only rises unless the user asks for more.
func (q Question) Floor(b Bound, mayLower bool) Move {
	return Move{Question: q, To: b.Version, mayLower: mayLower, listing: b.listing}
}

// changes reports whether the move has anything to do with a constraint.
func (m Move) changes(c pinning.Constraint) bool {
	if m.IsCeiling {
		return c.HasCeiling()
	}
	return m.mayLower || m.listing.admitsBelow(c, m.To)
}

// of returns a constraint with the bound moved, which is "" for none.
func (m Move) of(c pinning.Constraint) (string, error) {
	text := c.WithFloor(m.To)
	other := "newest"
	if m.IsCeiling {
		text = c.WithCeiling(m.To)
		other = "oldest"
	} else if m.To.IsPrerelease() {
		text = m.To.String()
	}
	if moved, _ := pinning.Parse(pinning.Provider, text); !moved.Satisfiable() {
		return "", diag.Errorf("", "the constraint of %s would become %q, which no release meets; nothing was written", m.Name, text).
			WithFix("correct its other bound first, with `tfsynth %s %s --write`", other, m.Name)
	}
	return text, nil
}

func (m Move) isElsewhere(other Move) bool { return other.Subjects[0].Name != m.Subjects[0].Name }

// Written is a constraint as it now stands.
type Written struct{ Constraint, Where string }

// WriteProject moves the bounds in the project file. It adds no ceiling.
func WriteProject(p *project.Project, moves []Move, raises []Raise) ([]Written, error) {
	written := make([]Written, len(moves))
	var declarations []project.Declaration
	for i, m := range moves {
		if !m.changes(m.Declared()) {
			continue
		}
		text, err := m.of(m.Declared())
		if err != nil {
			return nil, err
		}
		d := project.Declaration{List: project.ProvidersKey, Index: -1, Source: m.Provider.Short().String(), Constraint: text}
		if m.Declaration != nil {
			d.Index = m.Declaration.Index
		} else if m.Name != m.Provider.Type {
			d.Name = m.Name
		}
		written[i] = Written{text, project.FileName}
		declarations = append(declarations, d)
	}
	declared, err := p.With(declarations...)
	if err != nil {
		return nil, err
	}
	if err := fsutil.Apply(p.EditTo(declared)); err != nil {
		return nil, err
	}
	return written, summary.Apply(editsOf(raises))
}

// place is where a constraint stands, under whatever name its file is linked.
type place struct {
	path  string
	start int
}

func placeOf(l summary.Literal) place {
	return place{path: fsutil.Resolved(l.File.Path), start: l.Start}
}

// WriteFolders moves the bounds in the folders' own files. One that several folders share moves to where it holds for all.
func WriteFolders(moves []Move, raises []Raise, warn func(*diag.Diagnostic)) ([]Written, error) {
	strictest := map[place]Move{}
	edits := map[place]summary.Edit{}
	places := make([][]place, len(moves))
	for i, m := range moves {
		found, err := m.constraints(warn)
		if err != nil {
			return nil, err
		}
		for _, edit := range found {
			at := placeOf(edit.At)
			if other, shared := strictest[at]; !shared || m.IsCeiling == (m.To.Compare(other.To) < 0) {
				strictest[at] = m
				edits[at] = edit
			}
			places[i] = append(places[i], at)
			if filepath.Dir(at.path) != filepath.Dir(edit.At.File.Path) && !slices.ContainsFunc(moves, m.isElsewhere) {
				warn(diag.Warningf(edit.At.File.Name, "is a link, so other folders may share this constraint").
					WithFix("name them all with --folder, to get the bound that holds for all"))
			}
		}
	}
	for at, edit := range edits {
		var old pinning.Constraint
		if !edit.Adds {
			old, _ = pinning.Parse(pinning.Provider, edit.At.Text) // it has been read before
		}
		var err error
		if edit.Constraint, err = strictest[at].of(old); err != nil {
			return nil, diag.Locate(edit.At.Where, err)
		}
		edits[at] = edit
	}
	written := make([]Written, len(moves))
	for i, own := range places {
		var constraints, lines []string
		for _, at := range own {
			constraints = append(constraints, edits[at].Constraint)
			lines = append(lines, edits[at].At.Where)
		}
		written[i] = Written{strings.Join(constraints, ", "), strings.Join(lines, " with ")}
	}
	return written, summary.Apply(slices.AppendSeq(editsOf(raises), maps.Values(edits)))
}

// constraints returns the places that a move changes in its folder. It reads that again, since a search takes a while.
func (m Move) constraints(warn func(*diag.Diagnostic)) (edits []summary.Edit, err error) {
	if !m.changes(m.Declared()) {
		return nil, nil
	}
	f := m.Subjects[0].Configuration.(validate.HandWritten)
	now, err := f.Reread()
	if err != nil {
		return nil, err
	}
	for _, entry := range f.Set.EntriesOf(m.Provider) {
		r := now.Requirements[entry.Name]
		for i, literal := range r.Constraints {
			if m.changes(entry.Declared[i].Constraint) {
				edits = append(edits, summary.Edit{At: literal})
			}
		}
		if !m.IsCeiling && len(r.Constraints) == 0 && r.Source != "" {
			edits = append(edits, summary.Edit{At: r.SourceAt, Adds: true})
		}
	}
	if !m.IsCeiling && len(edits) == 0 {
		warn(diag.Warningf(f.Label, "has no entry of its own for %s, so no lower bound was written", m.Name).
			WithFix(`add %s = { source = %q, version = ">= %s" } to required_providers`, m.Name, m.Provider.Short(), m.To))
	}
	return edits, nil
}
