package bounds_test

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/command/bounds"
	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/engine/registry"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/pinning"
)

// verdicts has a letter for each release from 0.0.0 on: Accepted, Refused, Skipped, or refused for something that only Old ones lack.
// The last release is the locked one.
type verdicts string

func release(i int) pinning.Version {
	v, _ := pinning.ParseVersion(fmt.Sprintf("%d.0.0", i))
	return v
}

func (v verdicts) Releases(context.Context, addr.Provider) (all []registry.ProviderVersion, _ error) {
	for i := range v {
		all = append(all, registry.ProviderVersion{Version: release(i), FromRegistry: true})
	}
	return all, nil
}

func (v verdicts) Try(
	_ context.Context, _ addr.Provider, r registry.ProviderVersion, _ []bounds.Subject, _ bounds.Depth,
) (bounds.Trial, error) {
	major, _, _ := strings.Cut(r.Version.String(), ".")
	i, err := strconv.Atoi(major)
	verdict := map[byte]bounds.Verdict{'A': bounds.Accepted, 'R': bounds.Refused, 'O': bounds.Refused, 'S': bounds.Skipped}[v[i]]
	return bounds.Trial{Version: r.Version, Verdict: verdict, Complaints: []bounds.Complaint{{Message: string(v[i])}}}, err
}

func (v verdicts) question(declared string) bounds.Question {
	c, _ := pinning.Parse(pinning.Provider, declared)
	answer := resolve.Answer{Need: resolve.Need{Terms: require.Declared(c, "")}, Chosen: lock.Entry{Version: release(len(v) - 1)}}
	return bounds.Question{Subjects: []bounds.Subject{{
		Set:     &require.Set{Stack: "a"},
		Answers: resolve.Answers{Providers: []resolve.Answer{answer}},
	}}}
}

func TestOldest(t *testing.T) {
	for _, v := range []verdicts{
		"A", "AAAA", "RRRA", "RRAAA", "RSSAA", "SSSA", "RRSRASSA", verdicts(strings.Repeat("R", 41) + strings.Repeat("A", 23)),
	} {
		b, err := v.question("").Oldest(t.Context(), v)
		if err != nil || b.Version != release(strings.Index(string(v), "A")) || len(b.Trials) > 7 || b.Available != len(v) {
			t.Errorf("%s: got %+v, %v", v, b, err)
		}
	}
	if _, err := verdicts("AR").question("").Oldest(t.Context(), verdicts("AR")); err == nil {
		t.Error("a search started from a release that refuses")
	}
}

func TestCheckFloor(t *testing.T) {
	for _, c := range []struct {
		verdicts verdicts
		declared string
		tried    int
		holds    bool
	}{
		{verdicts: "RAA", declared: ">= 1", tried: 1, holds: true},
		{verdicts: "RAA", tried: 0, holds: false},
		{verdicts: "RSRA", declared: ">= 1", tried: 2, holds: false},
		{verdicts: "RSAA", declared: ">= 1", tried: 2, holds: true},
	} {
		b, err := c.verdicts.question(c.declared).CheckFloor(t.Context(), c.verdicts)
		if err != nil || b.Version != release(c.tried) || b.Holds != c.holds {
			t.Errorf("%+v: got %+v, %v", c, b, err)
		}
	}
}

func TestNewestEqualsTryingEveryRelease(t *testing.T) {
	cases := []verdicts{"A", "AAR", "ASR", "AASS", "ARA", "RRARRRR", "OOSASRSR", "RRRRRRRRAR"}
	for old := range 200 {
		for _, accepting := range []int{1, 2, 30} {
			cases = append(cases, verdicts((strings.Repeat("O", old) + strings.Repeat("A", accepting) + strings.Repeat("R", 200))[:200]))
		}
	}
	for _, v := range cases {
		u, err := v.question("").Newest(t.Context(), v)
		newest := strings.LastIndex(string(v), "A")
		limit := release(newest + 1 + max(0, strings.Index(string(v[newest+1:]), "R")))
		if err != nil || u.Version != release(newest) || u.Limit() != limit || len(u.Trials) > 10 {
			t.Errorf("%s: got %s and the limit %s after %d trials, %v", v, u.Version, u.Limit(), len(u.Trials), err)
		}
	}
	none := verdicts(strings.Repeat("R", 200))
	if _, err := none.question("").Newest(t.Context(), none); err == nil || !strings.Contains(err.Error(), "14 of 200 were tried") {
		t.Errorf("got %v", err)
	}
}

func TestCheckCeiling(t *testing.T) {
	for _, c := range []struct {
		verdicts verdicts
		declared string
		tried    int
		holds    bool
	}{
		{verdicts: "AAR", declared: "< 2", tried: 1, holds: true},
		{verdicts: "AAR", tried: 2, holds: false},
		{verdicts: "ARS", declared: ">= 0", tried: 1, holds: false},
	} {
		q := c.verdicts.question(c.declared)
		q.Subjects[0].Set = &require.Set{} // a folder, whose start is not admitted for being locked
		u, err := q.CheckCeiling(t.Context(), c.verdicts)
		if err != nil || u.Version != release(c.tried) || u.Holds != c.holds {
			t.Errorf("%+v: got %+v, %v", c, u, err)
		}
	}
}

// mirror has only those releases that are not marked with a dash.
type mirror struct{ verdicts }

func (m mirror) Releases(context.Context, addr.Provider) (all []registry.ProviderVersion, _ error) {
	for i, verdict := range m.verdicts {
		if verdict != '-' {
			all = append(all, registry.ProviderVersion{Version: release(i)})
		}
	}
	return all, nil
}

func TestAFloorIsProvedOrNotClaimed(t *testing.T) {
	for _, c := range []struct {
		verdicts          verdicts
		declared, problem string
	}{
		{verdicts: "--AA", declared: ">= 2"},
		{verdicts: "--AA"},
		{verdicts: "--RA", declared: ">= 1"}, // it is proved wrong
		{verdicts: "--AA", declared: ">= 1", problem: "between 1.0.0 and 2.0.0 is not in the mirror"},
		{verdicts: "A-AA", declared: ">= 1", problem: "between 1.0.0 and 2.0.0 is not in the mirror"},
		{verdicts: "ASAA", declared: ">= 1", problem: "between 1.0.0 and 2.0.0 is not in the mirror"},
		{verdicts: "RRRR", declared: ">= 1", problem: "no bound is to blame"},
		{verdicts: "---R", declared: "3.0.0", problem: "no bound is to blame"},
		{verdicts: "ARRR", declared: "3.0.0"},
	} {
		_, err := c.verdicts.question(c.declared).CheckFloor(t.Context(), mirror{c.verdicts})
		stagetest.Mentions(t, err, c.problem)
	}
}

func TestWritingAFloor(t *testing.T) {
	const v = verdicts("RRAA")
	for _, c := range []struct {
		judge          bounds.Judge
		declared, want string
		mayLower       bool
	}{
		{judge: v, declared: ">=1, <9", want: ">= 2.0.0, <9"},
		{judge: v, declared: "<9", want: ">= 2.0.0, <9"},
		{judge: v, declared: ">=2", want: ">=2"},
		{judge: v, declared: "~> 3.0", want: "~> 3.0"},
		{judge: v, declared: "3.0.0", want: "3.0.0"},
		{judge: v, declared: "> 1.0.0", want: "> 1.0.0"},
		{judge: mirror{v}, declared: "> 1.0.0", want: ">= 2.0.0"},
		{judge: v, declared: "~> 3.0", want: ">= 2.0.0, < 4.0.0", mayLower: true},
	} {
		file := func(constraint string) string { return `{"terraformProviders": ["a@` + constraint + `"]}` }
		p, err := project.Load(stagetest.Files{project.FileName: file(c.declared)}.Write(t, t.TempDir()))
		stagetest.Mentions(t, err, "")
		q := v.question(c.declared)
		q.Declaration = &p.Providers[0]
		b, err := q.Oldest(t.Context(), c.judge)
		stagetest.Mentions(t, err, "")
		_, err = bounds.WriteProject(p, []bounds.Move{q.Floor(b, c.mayLower)}, nil)
		if got, _ := os.ReadFile(p.Path(project.FileName)); err != nil || string(got) != file(c.want) {
			t.Errorf("%q: got %s, %v", c.declared, got, err)
		}
	}
}
