//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
)

func TestRandomWalks(t *testing.T) { takeWalks(t, 4) }

func takeWalks(t *testing.T, count int) {
	t.Parallel()
	s := startServers(t)
	for seed := range count {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			p := newTeam(t, testenv.Engines[seed%2])
			w := &walk{team: p, random: rand.New(rand.NewPCG(uint64(seed), 12)), workspace: "default", live: map[string]string{}}
			w.places = []testenv.Backend{p.local(""), p.local("a"), p.local("b"), s.place("http"), s.place("pg"), s.place("s3")}
			w.places = append(w.places, s.place(remoteKinds[w.random.IntN(len(remoteKinds))]))
			for i, place := range w.places {
				w.places[i] = locking(place)
			}
			w.preview = s.place(remoteKinds[w.random.IntN(len(remoteKinds))])
			w.take(20)
		})
	}
}

var walkWorkspaces = []string{"default", "blue", "green"}

// walk does to a stack what people do, in any order, and judges by what the servers hold.
type walk struct {
	*team
	random    *rand.Rand
	places    []testenv.Backend
	current   int
	workspace string
	// home is the place of the last run that succeeded, or -1 if the record of that is deleted.
	home int
	// live is the resource of each workspace that must not be made a second time.
	live map[string]string
	log  []string

	// preview is the place of the project's other stage.
	preview testenv.Backend
	// killing has the next apply killed while the engine is at work.
	killing bool
	// lockedID is the resource in the state that a teammate has locked, or "".
	lockedID string
}

// census is the resource in each place, by workspace.
type census []map[string]string

func (c census) has(id string) bool {
	return slices.ContainsFunc(c, func(ids map[string]string) bool {
		return slices.ContainsFunc(walkWorkspaces, func(workspace string) bool { return ids[workspace] == id })
	})
}

func (w *walk) census() (c census) {
	for _, place := range w.places {
		ids := map[string]string{}
		for _, workspace := range walkWorkspaces {
			if id := idIn(place, workspace); id != "" {
				ids[workspace] = id
			}
		}
		c = append(c, ids)
	}
	return c
}

func (w *walk) fail(format string, args ...any) {
	w.T.Fatalf("%s\n\n%s", fmt.Sprintf(format, args...), strings.Join(w.log, "\n"))
}

func (w *walk) take(steps int) {
	w.current = w.random.IntN(len(w.places))
	w.home = w.current
	w.apply("")
	for range steps {
		switch n := w.random.IntN(26); {
		case n < 5:
			w.current = w.random.IntN(len(w.places))
		case n < 8:
			w.workspace = walkWorkspaces[w.random.IntN(len(walkWorkspaces))]
		case n < 10:
			w.log = append(w.log, "$ rm .terraform")
			w.remove("cdktf.out/stacks/web/.terraform")
		case n < 11:
			w.deleteOutput()
		case n < 13:
			w.visitOtherStage()
		case n < 15:
			w.killing = true
			w.apply(w.anyFlag())
			w.killing = false
		case n < 17:
			w.whileATeammateApplies(func() { w.apply(w.anyFlag()) })
		default:
			w.apply(w.anyFlag())
		}
	}
}

func (w *walk) anyFlag() string {
	switch n := w.random.IntN(9); {
	case n < 4:
		return ""
	case n < 8:
		return "--migrate-state"
	}
	return "--reconfigure"
}

// deleteOutput is the stated limit: afterwards, only a state in the default files can still be seen.
func (w *walk) deleteOutput() {
	w.log, w.home = append(w.log, "$ rm cdktf.out"), -1
	w.remove("cdktf.out")
	for workspace, id := range w.live {
		if id != idIn(w.places[0], workspace) {
			delete(w.live, workspace)
		}
	}
}

func (w *walk) apply(flag string) {
	place, workspace := w.places[w.current], w.workspace
	if place.Type == "http" {
		workspace = "default" // it has no others
	}
	before := w.census()
	out, code := w.run(place, workspace, flag)
	if strings.Contains(out, "its backend has no workspace "+workspace) {
		if idIn(place, workspace) != "" {
			w.fail("workspace %s exists:\n%s", workspace, out)
		}
		w.ok(fmt.Sprintf("TF_WORKSPACE=%s exec web -- workspace new %[1]s", workspace))
		out, code = w.run(place, workspace, "")
	}
	after := w.census()
	w.log = append(w.log, fmt.Sprintf("$ in place %d (%s), workspace %s: apply %s\n%s%v", w.current, place.Type, workspace, flag,
		ownLines(out), after))

	w.checkNothingLost(before, after)
	if code != 0 {
		if fmt.Sprint(before) != fmt.Sprint(after) {
			w.fail("a run that failed changed a state")
		}
		w.checkRefusal(flag, out, before)
		return
	}
	for name, id := range after[w.current] {
		if id == w.lockedID && before[w.current][name] == "" {
			w.fail("workspace %s was copied while it was locked", name)
		}
	}
	if id := after[w.current][workspace]; id == "" || !before.has(id) && w.live[workspace] != "" && flag != "--reconfigure" {
		w.fail("workspace %s had %q, and now has %q", workspace, w.live[workspace], id)
	}
	for _, name := range walkWorkspaces {
		id, live := after[w.current][name], w.live[name]
		if live != "" && id != live && flag != "--reconfigure" && (w.home >= 0 || id == "") {
			w.fail("workspace %s was left behind", name)
		}
		w.live[name] = id
	}
	w.home = w.current
}

func (w *walk) checkNothingLost(before, after census) {
	for i, ids := range before {
		for workspace, id := range ids {
			setAside := after[i][workspace] == "" && slices.Contains([]string{"", "local"}, w.places[i].Type) &&
				after[w.current][workspace] == id
			if after[i][workspace] != id && !setAside {
				w.fail("workspace %s of place %d held %s", workspace, i, id)
			}
		}
	}
}

// checkRefusal keeps a tfsynth that refused everything from passing.
func (w *walk) checkRefusal(flag, out string, before census) {
	hasNothingToMove := w.home < 0 || w.home == w.current || len(before[w.home]) == 0
	switch {
	case w.lockedID != "" && strings.Contains(out, "Error acquiring the state lock"):
	case flag == "--migrate-state" && hasNothingToMove && strings.Contains(out, "knows of nothing to move"):
	case flag == "--reconfigure" || w.home == w.current:
		w.fail("nothing stood in the way")
	case flag == "--migrate-state" && w.home >= 0 && len(before[w.current]) == 0 && w.places[w.current].Type != "http" &&
		w.places[w.home].Type != "http":
		// The http backend has one workspace, and a password that only its folder remembers.
		w.fail("the new place was empty")
	}
}

func ownLines(output string) (own string) {
	for line := range strings.Lines(output) {
		if !strings.HasPrefix(line, "web |") || strings.Contains(line, "Error") {
			own += line
		}
	}
	return own
}
