package distance_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/distance"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/envtest"
	"github.com/gauntlet/gauntlet/env/vacuum"
)

func exactMeasures(open func() env.Game, draws int) map[string]distance.Measure {
	return map[string]distance.Measure{
		"rollouts":    must(distance.NewRollouts(open(), gamma, draws)),
		"fixed point": must(distance.NewFixedPoint(open(), gamma, draws)),
	}
}

func TestExactDistancesHaveTheKnownValues(t *testing.T) {
	// The horizon is shorter than some walks, and must not show.
	for name, measure := range exactMeasures(func() env.Game { return line(0, 2) }, 1) {
		for _, c := range []struct {
			what string
			a, b distance.State
			want float64
		}{
			{"the same moves elsewhere", walk(0, 2), walk(2, 4), 0},
			{"one ends three steps sooner", walk(0, 1), walk(0, 4), gamma - math.Pow(gamma, 4)},
			{"opposite moves, the same ending", walk(2, 0), walk(2, 4), 1 - gamma*gamma},
			{"the same moves, another ending", walk(0, 3), walk(2, 5), gamma * gamma * gamma},
			{"nothing in common", walk(1, 0), walk(1, 5), 1},
			{"an illegal action", walk(1, 1), walk(1, 2), 1},
		} {
			if got := between(measure, c.a, c.b); math.Abs(got-c.want) > 1e-7 {
				t.Errorf("%s, %s: %v, not %v", name, c.what, got, c.want)
			}
		}
	}
}

func TestBothSidesMeetTheSameChance(t *testing.T) {
	const dozing = 0.3
	for name, measure := range exactMeasures(func() env.Game { return line(dozing, 100) }, 2000) {
		if got := between(measure, walk(0, 2), walk(2, 4)); got > 1e-7 {
			t.Errorf("%s: walkers that doze together are %v apart", name, got)
		}
		// They differ in the one step in which they move: Δ = p γ Δ + (1−p)(1−γ).
		if got, want := between(measure, walk(2, 1), walk(2, 3)), (1-dozing)*(1-gamma)/(1-dozing*gamma); math.Abs(got-want) > 0.005 {
			t.Errorf("%s: %v, not %v", name, got, want)
		}
	}
}

// The controller is arbitrary, so robots fall, arrive and go round in circles.
func arbitraryVacuum() env.Game {
	return must(vacuum.New(vacuum.DefaultConfig(), vacuum.Controller{Move: func(seen []float64) int {
		return int(37*seen[0]+91*seen[1]*seen[6]+53*seen[7]) % 4
	}}, 1))
}

func TestFixedPointAgreesWithRollouts(t *testing.T) {
	measures := exactMeasures(arbitraryVacuum, 1)
	states := must(distance.Sample(t.Context(), arbitraryVacuum(), 80, 1, distance.HoldOut{}))
	for _, some := range [][]distance.State{states[:40], states} {
		if _, largest := gaps(measures["rollouts"], measures["fixed point"], some); largest > 2e-4 {
			t.Errorf("they differ by %v", largest)
		}
	}
	many := must(distance.Sample(t.Context(), arbitraryVacuum(), distance.MaxNodes, 2, distance.HoldOut{}))
	if _, err := measures["fixed point"].Profiles(many); !errors.Is(err, distance.ErrTooManyStates) {
		t.Error(err)
	}
}

func TestAPrefixLeadsToTheState(t *testing.T) {
	rollouts, later := must(distance.NewRollouts(line(0, 3), gamma, 3)), walk(0, 5)
	later.Prefix = []env.Action{{Index: 4}, {Index: 3}}
	if got := between(rollouts, later, walk(2, 5)); got != 0 {
		t.Error(got)
	}
	later.Prefix = []env.Action{{Index: 1}, {Index: 3}}
	if _, err := rollouts.Profiles([]distance.State{later}); err == nil {
		t.Error("a prefix went on past its episode's end")
	}
}

func TestASystemMustReportItsActions(t *testing.T) {
	game := must(envtest.Corridor(1))
	_, rollouts := distance.NewRollouts(game, gamma, 1)
	_, transitions := distance.NewTransitions(game.Spec())
	for _, err := range []error{rollouts, transitions} {
		if err == nil || !strings.Contains(err.Error(), "system_actions") {
			t.Error(err)
		}
	}
}

func BenchmarkBetween(b *testing.B) {
	rollouts := must(distance.NewRollouts(arbitraryVacuum(), gamma, 1))
	states := must(distance.Sample(b.Context(), arbitraryVacuum(), 1024, 1, distance.HoldOut{}))
	learned := must(distance.New(must(distance.NewTransitions(arbitraryVacuum().Spec())), distance.Futures, gamma, distance.HoldOut{}, kernels(), 1))
	for name, measure := range map[string]distance.Measure{"exact": rollouts, "learned": learned} {
		profiles := must(measure.Profiles(states))
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				measure.Between(profiles[i%1024], profiles[i/1024%1024])
			}
		})
	}
}
