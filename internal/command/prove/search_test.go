package prove

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestOneSubjectAmongFiftyReleases(t *testing.T) {
	const steps = 49
	for firstBad := 1; firstBad <= steps+1; firstBad++ {
		installed := map[int]bool{0: true}
		at, _ := highest(position{steps}, func(at position) (bool, error) {
			installed[at[0]] = true
			return at[0] < firstBad, nil
		})
		if at[0] != firstBad-1 || len(installed) > 8 || firstBad <= steps && !installed[firstBad] {
			t.Errorf("step %d is the first that fails: it stops at %d, after trying %v", firstBad, at[0], installed)
		}
	}
}

func TestHarmlessSubjectsAreTriedOnce(t *testing.T) {
	top := position{3, 1, 7, 2}
	questions := 0
	at, _ := highest(top, func(position) (bool, error) {
		questions++
		return true, nil
	})
	if !slices.Equal(at, top) || questions != 1 {
		t.Errorf("got %v after %d questions", at, questions)
	}
}

// Here a position fails for no reason that bisecting could rely on. The answer must hold all the same.
func TestTheAnswerPassesAndEachNextStepFails(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		top := make(position, 1+random.IntN(5))
		for i := range top {
			top[i] = 1 + random.IntN(9)
		}
		verdicts := map[string]bool{fmt.Sprint(make(position, len(top))): true}
		at, _ := highest(top, func(at position) (bool, error) {
			if _, isKnown := verdicts[fmt.Sprint(at)]; !isKnown {
				verdicts[fmt.Sprint(at)] = random.IntN(3) == 0
			}
			return verdicts[fmt.Sprint(at)], nil
		})
		if !verdicts[fmt.Sprint(at)] {
			t.Errorf("seed %d: %v was not seen to pass", seed, at)
		}
		for i := range top {
			if passes, wasTried := verdicts[fmt.Sprint(at.with(i, at[i]+1))]; at[i] < top[i] && (passes || !wasTried) {
				t.Errorf("seed %d: subject %d of %v is held without a reason", seed, i, at)
			}
		}
	}
}

func TestASubjectRisesOnceALaterOneLetsIt(t *testing.T) {
	at, _ := highest(position{4, 4}, func(at position) (bool, error) { return at[1] < 4 && (at[0] == 0 || at[1] > 0), nil })
	if !slices.Equal(at, position{4, 3}) {
		t.Errorf("got %v", at)
	}
}
