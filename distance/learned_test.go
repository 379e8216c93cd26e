package distance_test

import (
	"bytes"
	"errors"
	"testing"

	"pgregory.net/rapid"

	"github.com/gauntlet/gauntlet/distance"
	"github.com/gauntlet/gauntlet/env"
)

// The recorded tester changes its goal at every step, and episodes are cut after two.
func TestLearningFindsTheExactDistance(t *testing.T) {
	exact := must(distance.NewRollouts(line(0, 2), gamma, 1))
	for method, c := range map[string]struct {
		updates int
		within  float64
	}{distance.Futures: {500, 0.01}, distance.Pairs: {3000, 0.04}} {
		if mean, _ := gaps(exact, learn(t, line(0, 2), method, c.updates, kernels()), allWalks()); mean > c.within {
			t.Errorf("%s is off by %v", method, mean)
		}
	}
}

func TestEveryMeasureIsSymmetricAndZeroOnItself(t *testing.T) {
	measures := exactMeasures(func() env.Game { return line(0.2, 4) }, 5)
	for _, method := range []string{distance.Futures, distance.Pairs} {
		measures[method] = learn(t, line(0.2, 4), method, 20, kernels())
	}
	rapid.Check(t, func(t *rapid.T) {
		walks := rapid.SampledFrom(allWalks())
		a, b, c := walks.Draw(t, "a"), walks.Draw(t, "b"), walks.Draw(t, "c")
		for name, measure := range measures {
			if _, learned := measure.(*distance.Learned); learned {
				a := a
				a.Observation = []float64{rapid.Float64Range(-env.MaxValue, env.MaxValue).Draw(t, "anywhere")}
				if there, back := between(measure, a, b), between(measure, b, a); there != back || between(measure, a, a) != 0 {
					t.Fatalf("%s: %v there and %v back", name, there, back)
				}
			}
			there, back, self := between(measure, a, b), between(measure, b, a), between(measure, a, a)
			if there != back || self != 0 || there < 0 || there > 1+1e-9 {
				t.Fatalf("%s: %v there, %v back, %v to itself", name, there, back, self)
			}
			if detour := between(measure, a, c) + between(measure, c, b); name != distance.Pairs && there > detour+1e-6 {
				t.Fatalf("%s: %v, but %v by a detour", name, there, detour)
			}
		}
	})
}

func TestPairsOfProfilesDoNotAllocate(t *testing.T) {
	measures := exactMeasures(func() env.Game { return line(0, 4) }, 1)
	for _, method := range []string{distance.Futures, distance.Pairs} {
		measures[method] = learn(t, line(0, 4), method, 1, kernels())
	}
	for name, measure := range measures {
		profiles := must(measure.Profiles(allWalks()))
		if count := testing.AllocsPerRun(10, func() { measure.Between(profiles[0], profiles[9]) }); count > 0 {
			t.Errorf("%s allocates %v times", name, count)
		}
	}
}

func TestAStoredDistanceIsTheSameAndCanBeFineTuned(t *testing.T) {
	learned := learn(t, line(0, 4), distance.Futures, 300, kernels())
	file := must(learned.Marshal())
	if !bytes.Equal(file, must(learn(t, line(0, 4), distance.Futures, 300, kernels()).Marshal())) {
		t.Error("the same seed gave another file")
	}
	stored := must(distance.Unmarshal(file, kernels()))
	if _, largest := gaps(learned, stored, allWalks()); largest != 0 {
		t.Errorf("storing changed it by %v", largest)
	}
	file[len(file)-1]++
	if _, err := distance.Unmarshal(file, kernels()); err == nil {
		t.Error("a damaged file was read")
	}

	// The system now dozes, and the stored distance must come near one that knew no other.
	fresh := learn(t, line(0.5, 4), distance.Futures, 500, kernels())
	before, _ := gaps(fresh, stored, allWalks())
	if err := stored.Train(t.Context(), recorded(t, line(0.5, 4), 2000), distance.Training{}); err != nil {
		t.Fatal(err)
	}
	if after, _ := gaps(fresh, stored, allWalks()); after > before/2 || stored.Transitions != 4000 || stored.Updates <= 300 {
		t.Errorf("the error went from %v to %v: %+v", before, after, stored.About)
	}
	if err := stored.Train(t.Context(), recorded(t, arbitraryVacuum(), 10), distance.Training{}); err == nil {
		t.Error("it learned from another system")
	}
}

func TestHeldOutRoomsAreSampledAndNotLearned(t *testing.T) {
	game, holdOut := arbitraryVacuum(), distance.HoldOut{Fields: []int{2, 3, 4, 5}, Seed: 1}
	unseen := must(distance.NewTransitions(game.Spec()))
	for _, state := range must(distance.Sample(t.Context(), game, 200, 1, holdOut)) {
		if err := unseen.Add(state.Observation, state.Held, &env.State{Observation: state.Observation}); err != nil {
			t.Fatal(err)
		}
	}
	all := recorded(t, game, 10_000)
	learned := must(distance.New(all, distance.Futures, gamma, holdOut, kernels(), 1))
	if err := learned.Train(t.Context(), unseen, distance.Training{}); !errors.Is(err, distance.ErrNothingToLearn) {
		t.Error(err)
	}
	if err := learned.Train(t.Context(), all, distance.Training{Updates: 1}); err != nil || learned.Transitions < 7000 || learned.Transitions > 9000 {
		t.Error(learned.Transitions, err)
	}
}
