package prove

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/deploy"
	"github.com/tfsynth/tfsynth/internal/command/deploy/preview"
	"github.com/tfsynth/tfsynth/internal/command/synthesis"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// judge plans each stack once under each set of versions. A stack goes by its index among the variants.
type judge struct {
	job        deploy.Job
	candidates *synthesis.Candidates
	// opened has the stacks' trials, which those of one environment share.
	opened map[*checkout.Checkout]*deploy.Trials
	tried  map[string]deploy.Trial
}

func newJudge(job deploy.Job, c *synthesis.Candidates) *judge {
	return &judge{job: job, candidates: c, opened: map[*checkout.Checkout]*deploy.Trials{}, tried: map[string]deploy.Trial{}}
}

func (j *judge) close() {
	for _, trials := range j.opened {
		trials.Close()
	}
}

func keyOf(v synthesis.Variant) string {
	return fmt.Sprintf("%s %s %#v", v.In.Environment.Name, v.Name, v.Uses)
}

func objects(t deploy.Trial) bool { return t.Failure != nil || len(t.Differences) > 0 }

// objecting returns the stacks whose plans change or fail, among some, or with nil among all.
func (j *judge) objecting(ctx context.Context, variants []synthesis.Variant, among map[int]bool) (stacks []int, _ error) {
	var open []int
	for i, v := range variants {
		_, isTried := j.tried[keyOf(v)]
		if (among == nil || among[i]) && !isTried && !maps.Equal(v.Uses, j.candidates.Locked[i].Uses) {
			open = append(open, i)
		}
	}
	for _, co := range j.candidates.Environments() {
		if err := j.try(ctx, co, variants, open); err != nil {
			return nil, co.Log.Locate(err)
		}
	}
	for i, v := range variants {
		if (among == nil || among[i]) && objects(j.tried[keyOf(v)]) {
			stacks = append(stacks, i)
		}
	}
	return stacks, nil
}

// try plans those of some stacks that are in an environment.
func (j *judge) try(ctx context.Context, co *checkout.Checkout, variants []synthesis.Variant, stacks []int) error {
	stacks = slices.DeleteFunc(slices.Clone(stacks), func(i int) bool { return variants[i].In != co })
	if len(stacks) == 0 {
		return nil
	}
	trials, err := j.trialsIn(ctx, co)
	if err != nil {
		return err
	}
	versions := map[string]preview.Versions{}
	var moves []string
	for _, i := range stacks {
		versions[variants[i].Name] = versionsOf(variants[i])
		for _, m := range movesBetween(j.candidates.Locked[i], variants[i]) {
			moves = append(moves, m.String())
		}
	}
	const most = 4
	co.Log.Announce("Planning %s with %s", counted(versions), strings.Join(diag.Some(sorted.Set(moves), most), ", "))
	tried, err := trials.Try(ctx, versions)
	if err != nil {
		return err
	}
	for _, i := range stacks {
		j.tried[keyOf(variants[i])] = tried[variants[i].Name]
	}
	return nil
}

// trialsIn has the stacks that are concerned planned under the locked versions.
func (j *judge) trialsIn(ctx context.Context, co *checkout.Checkout) (_ *deploy.Trials, err error) {
	if trials := j.opened[co]; trials != nil {
		return trials, nil
	}
	if len(j.opened) == 0 {
		if err := j.candidates.WriteLocked(ctx); err != nil {
			return nil, err
		}
	}
	locked := map[string]preview.Versions{}
	concerned := map[string]bool{}
	for i, v := range j.candidates.Locked {
		if v.In == co {
			locked[v.Name] = versionsOf(v)
		}
		if v.In == co && j.candidates.Concerns(i) {
			concerned[v.Name] = true
		}
	}
	co.Log.Announce("Planning %s with the locked versions", counted(concerned))
	j.opened[co], err = j.job.Trials(ctx, co, concerned, locked)
	return j.opened[co], err
}

func versionsOf(v synthesis.Variant) preview.Versions {
	return preview.Versions{Files: v.Files, Providers: v.Lock, Modules: v.Modules}
}

func counted[T any](stacks map[string]T) string {
	if len(stacks) == 1 {
		return slices.Collect(maps.Keys(stacks))[0]
	}
	return fmt.Sprint(len(stacks), " stacks")
}
