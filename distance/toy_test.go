package distance_test

import (
	"testing"

	"github.com/gauntlet/gauntlet/distance"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/nn/cpu"
)

// On the line a walker takes one step towards the held goal, and the episode ends there. It
// fails at the last cell. With chance dozing it rests instead.
const cells, gamma = 6, distance.DefaultDiscount

type walker struct {
	cell   int
	dozing float64
	random *env.Random
}

func line(dozing float64, horizon int) env.Game {
	spec := &env.Spec{
		Name: "line", Observation: []env.Field{{Name: "cell", Max: cells - 1}}, Start: []env.StartField{{Name: "cell", Max: cells - 1}},
		Actions:  env.Actions{Names: []string{"0", "1", "2", "3", "4", "5"}},
		Failures: []env.FailureKind{{Name: "edge", Risk: 1}}, SystemActions: []string{"left", "rest", "right"},
	}
	return env.WithHorizon(env.Batch(spec, &walker{dozing: dozing, random: env.NewRandom(0, "")}), horizon)
}

func (w *walker) Reset(start env.Start, out *env.State) error {
	w.random.Reseed(start.Seed, "walker")
	w.cell = int(start.Seed % cells)
	if cell, set := start.Values["cell"]; set {
		w.cell = int(cell)
	}
	out.Observation[0], out.Mask[w.cell] = float64(w.cell), false
	return nil
}

func (w *walker) Step(goal env.Action, out *env.State) error {
	move := min(1, max(-1, goal.Index-w.cell))
	if w.random.Float64() < w.dozing {
		move = 0
	}
	w.cell += move
	out.Observation[0], out.SystemAction, out.Mask[w.cell] = float64(w.cell), move+1, false
	if w.cell == goal.Index {
		if out.End = env.Terminated; w.cell == cells-1 {
			out.Fail(0, "")
		}
	}
	return nil
}

func walk(from, to int) distance.State {
	return distance.At(line(0, 1).Spec(), []float64{float64(from)}, env.Action{Index: to})
}

func allWalks() (states []distance.State) {
	for i := range cells * cells {
		if i/cells != i%cells {
			states = append(states, walk(i/cells, i%cells))
		}
	}
	return states
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func between(measure distance.Measure, a, b distance.State) float64 {
	profiles := must(measure.Profiles([]distance.State{a, b}))
	return measure.Between(profiles[0], profiles[1])
}

// gaps returns the mean and the largest difference of two measures, over all pairs of states.
func gaps(a, b distance.Measure, states []distance.State) (mean, largest float64) {
	p, q := must(a.Profiles(states)), must(b.Profiles(states))
	for i := range states {
		for j := range states {
			gap := a.Between(p[i], p[j]) - b.Between(q[i], q[j])
			mean, largest = mean+max(gap, -gap), max(largest, gap, -gap)
		}
	}
	return mean / float64(len(states)*len(states)), largest
}

func kernels() nn.Backend { return must(cpu.New(cpu.Options{Threads: 1})) }

func recorded(t *testing.T, game env.Game, steps int) *distance.Transitions {
	transitions := must(distance.NewTransitions(game.Spec()))
	if err := transitions.Record(t.Context(), game, steps, 1); err != nil || transitions.Len() != steps {
		t.Fatal(transitions.Len(), err)
	}
	return transitions
}

func learn(t *testing.T, game env.Game, method string, updates int, backend nn.Backend) *distance.Learned {
	transitions := recorded(t, game, 2000)
	learned := must(distance.New(transitions, method, gamma, distance.HoldOut{}, backend, 1))
	if err := learned.Train(t.Context(), transitions, distance.Training{Updates: updates, Seed: 1}); err != nil {
		t.Fatal(err)
	}
	return learned
}
