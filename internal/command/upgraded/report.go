// Package upgraded says what an upgrade did, as Markdown for a pull request.
package upgraded

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/validate"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/sys/markdown"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
	"github.com/tfsynth/tfsynth/pinning"
)

// Marker is a report's first line.
const Marker = "<!-- Written by tfsynth upgrade. -->\n"

// Report is what moved, what is held back, and what that changes.
type Report struct {
	DryRun bool
	// From names the environment that the versions were promoted from, if any.
	From     string
	Warnings []string
	// Proof is nil unless one was asked for.
	Proof *Proof

	moves   []move
	held    []hold
	changes []change
}

type move struct {
	environment string
	source      string
	from, to    string
	stacks      []string
}

type hold struct {
	source     string
	at, newest pinning.Version // newest is zero if the releases could not be listed
	ceilings   require.Terms
}

type change struct {
	validate.Change
	uses int
}

// Add takes in one stack's changes, and warns of the first use of each thing, where there may be thousands.
func (r *Report) Add(changes []validate.Change) (warnings []*diag.Diagnostic) {
	told := map[int]bool{}
	for _, c := range changes {
		i := slices.IndexFunc(r.changes, func(known change) bool {
			return known.Message == c.Message && known.Source == c.Source && known.Version == c.Version
		})
		if i < 0 {
			i = len(r.changes)
			r.changes = append(r.changes, change{Change: c})
		}
		r.changes[i].uses++
		if !told[i] {
			told[i] = true
			warnings = append(warnings, diag.Warningf(c.Where, "%s %s %s", c.Source, c.Version, c.Message))
		}
	}
	return warnings
}

// List takes in an environment's answers, and asks the registries what lies past each ceiling.
// Last gives the version that a provider moves from.
func (r *Report) List(
	ctx context.Context, environment string, answers resolve.Answers,
	last func(resolve.Answer) pinning.Version, open func() (resolve.Registry, error),
) {
	client, unavailable := open()
	listed := map[string][]pinning.Version{}
	add := func(m move, at pinning.Version, stack string, upgraded bool, terms require.Terms, list func() ([]pinning.Version, error)) {
		m.environment = environment
		r.addMove(m, stack)
		if !upgraded || r.From != "" || at.IsZero() || !terms.Constraint().HasCeiling() {
			return
		}
		if _, known := listed[m.source]; !known && unavailable == nil {
			listed[m.source], _ = list() // the report says that it is unknown
		}
		r.addHold(m.source, at, pinning.Constraint{}.Select(listed[m.source]), terms)
	}
	for _, a := range answers.Providers {
		add(move{
			source: a.Provider.Short().String(),
			from:   last(a).String(),
			to:     a.Chosen.Version.String(),
		}, a.Chosen.Version, a.Stack, a.Upgraded, a.Terms, func() (all []pinning.Version, _ error) {
			releases, err := client.ProviderVersions(ctx, a.Provider, engine.Platform)
			for _, release := range releases {
				all = append(all, release.Version)
			}
			return all, err
		})
	}
	for _, a := range answers.Modules {
		add(move{
			source: a.Module.Origin(),
			from:   a.Previous.Beside(a.Chosen),
			to:     a.Chosen.Beside(a.Previous),
		}, a.Chosen.Version, a.Stack, a.Upgraded, a.Terms, func() ([]pinning.Version, error) {
			return client.ModuleVersions(ctx, a.Module)
		})
	}
}

func (r *Report) addMove(m move, stack string) {
	if m.from == m.to || m.to == "" {
		return
	}
	i := slices.IndexFunc(r.moves, func(known move) bool {
		return known.environment == m.environment && known.source == m.source && known.from == m.from && known.to == m.to
	})
	if i < 0 {
		i = len(r.moves)
		r.moves = append(r.moves, m)
	}
	if stack != "" {
		r.moves[i].stacks = sorted.Set(r.moves[i].stacks, []string{stack})
	}
}

func (r *Report) addHold(source string, at, newest pinning.Version, terms require.Terms) {
	if !newest.IsZero() && newest.Compare(at) <= 0 {
		return
	}
	i := slices.IndexFunc(r.held, func(known hold) bool { return known.source == source && known.at == at })
	if i < 0 {
		i = len(r.held)
		r.held = append(r.held, hold{source: source, at: at, newest: newest})
	}
	for _, t := range terms {
		isKnown := slices.ContainsFunc(r.held[i].ceilings, func(known require.Term) bool { return known.Origin == t.Origin })
		if t.Constraint.HasCeiling() && !t.Constraint.Allows(newest) && !isKnown {
			r.held[i].ceilings = append(r.held[i].ceilings, t)
		}
	}
}

// Write does nothing without a writer.
func (r *Report) Write(to io.Writer) error {
	if to == nil {
		return nil
	}
	var b strings.Builder
	b.WriteString(Marker)
	if r.DryRun {
		b.WriteString("\nThis was a dry run, so no lock has changed.\n")
	}
	if r.From != "" {
		b.WriteString("\nThese versions are promoted from " + markdown.Text(r.From) + ".\n")
	}
	for _, warning := range sorted.Set(r.Warnings) {
		b.WriteString("\n**Warning:** " + markdown.Text(warning) + ".\n")
	}
	section(&b, "Moved", "No version moved.", []string{"Source", "From", "To", "Stacks"}, r.moveRows())
	if r.Proof != nil {
		r.Proof.write(&b)
	}
	if r.From == "" {
		header := []string{"Source", "At", "Newest", "Held by"}
		section(&b, "Held back by a ceiling", "No ceiling holds anything back.", header, r.holdRows())
	}
	header := []string{"Source", "Version", "Change", "First used at", "Uses"}
	section(&b, "Removed", "The new versions' schemas have all that is in use.", header, r.changeRows(false))
	section(&b, "Deprecated", "The new versions deprecate nothing that is in use.", header, r.changeRows(true))
	if r.Proof == nil {
		b.WriteString("\nThis compares schemas, and says nothing of behaviour. Read the plan before you apply.\n")
	} else {
		b.WriteString("\nThis compares plans, and says nothing of how a release carries out a later change.\n")
	}
	_, err := io.WriteString(to, b.String())
	return err
}

// mostRows keeps a report within what forges take as a pull request's text.
const mostRows = 60

func section(b *strings.Builder, title, ifEmpty string, header []string, rows [][]string) {
	b.WriteString("\n## " + title + "\n\n")
	if len(rows) == 0 {
		b.WriteString(ifEmpty + "\n")
		return
	}
	b.WriteString(markdown.Table(append([][]string{header}, rows[:min(len(rows), mostRows)]...)...))
	if len(rows) > mostRows {
		fmt.Fprintf(b, "\nThe command's own output has %d more.\n", len(rows)-mostRows)
	}
}

func (r *Report) moveRows() (rows [][]string) {
	const mostStacks = 8
	for _, m := range r.moves {
		stacks := markdown.Text(strings.Join(m.stacks[:min(len(m.stacks), mostStacks)], ", "))
		if len(m.stacks) > mostStacks {
			stacks += fmt.Sprintf(" and %d more", len(m.stacks)-mostStacks)
		}
		if m.environment != "" {
			stacks = strings.TrimPrefix(stacks+" in "+markdown.Text(m.environment), " ")
		}
		rows = append(rows, []string{markdown.Code(m.source), markdown.Text(m.from), markdown.Text(m.to), stacks})
	}
	return rows
}

func (r *Report) holdRows() (rows [][]string) {
	for _, h := range r.held {
		var by []string
		for _, t := range h.ceilings {
			by = append(by, markdown.Code(t.Constraint.String())+" from "+markdown.Text(t.Origin.String()))
		}
		if len(by) > 0 {
			newest := markdown.Text(cmp.Or(h.newest.String(), "unknown"))
			rows = append(rows, []string{markdown.Code(h.source), markdown.Text(h.at.String()), newest, strings.Join(by, "<br>")})
		}
	}
	return rows
}

func (r *Report) changeRows(deprecated bool) (rows [][]string) {
	for _, c := range r.changes {
		if c.Deprecated == deprecated {
			rows = append(rows, []string{
				markdown.Code(c.Source),
				markdown.Text(c.Version),
				markdown.Text(c.Message),
				markdown.Code(c.Where),
				strconv.Itoa(c.uses),
			})
		}
	}
	return rows
}
