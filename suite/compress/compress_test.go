package compress

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/distance"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/nn/cpu"
	"github.com/gauntlet/gauntlet/suite"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// cart moves one unit towards a lure. It falls into a pit from 45 to 55, where it cannot start.
type cart struct{ x float64 }

func (c *cart) inPit() bool { return math.Abs(c.x-50) <= 5 }

func (c *cart) Reset(start env.Start, out *env.State) error {
	if c.x = start.Values["x"]; c.inPit() || c.x != math.Trunc(c.x) {
		return env.ErrBadStart
	}
	out.Observation[0] = c.x
	return nil
}

func (c *cart) Step(action env.Action, out *env.State) error {
	if out.SystemAction = 0; action.Vector[0] > c.x {
		out.SystemAction = 1
	}
	if c.x += float64(2*out.SystemAction - 1); c.inPit() {
		out.End = env.Terminated
		out.Fail(0, "")
	}
	out.Observation[0] = c.x
	return nil
}

func rail() env.Game {
	spec := &env.Spec{
		Name: "rail", Observation: []env.Field{{Name: "x", Max: 100}}, Start: []env.StartField{{Name: "x", Max: 100}},
		Actions: env.Actions{Box: []env.Field{{Name: "lure", Max: 100}}}, SystemActions: []string{"west", "east"},
		Failures: []env.FailureKind{{Name: "fall", Risk: 3}},
	}
	return env.WithHorizon(env.Copies(spec, 1, func() env.Lane { return &cart{} }), 30)
}

func original(x float64, lures ...float64) cases.Fitted {
	o := cases.Fitted{Name: fmt.Sprint(x, lures), Case: &cases.Case{Failure: "fall", Risk: 3, Start: map[string]float64{"x": x}}}
	for _, lure := range lures {
		o.Actions = append(o.Actions, env.Action{Vector: []float64{lure}})
	}
	return o
}

// besideThePit has starts on both sides, so that what lies between them is no start.
func besideThePit(count int, seed int64) (originals []cases.Fitted) {
	random := env.NewRandom(seed, "")
	for range count {
		x := 50 + float64((6+random.IntN(10))*(2*random.IntN(2)-1))
		originals = append(originals, original(x, x+24*random.Float64()-12))
	}
	return originals
}

func prepare(t *testing.T, originals ...cases.Fitted) (*Suite, error) {
	game := rail()
	return New(t.Context(), game, originals, must(distance.NewRollouts(game, 0.8, 1)), must(cpu.New(cpu.Options{Threads: 1})), 1)
}

func TestTheGradientIsThatOfTheLoss(t *testing.T) {
	const step = 1e-3
	backend, random := must(cpu.New(cpu.Options{Threads: 1})), env.NewRandom(1, "")
	a, scratch := newAutoencoder(backend, 3, 2, random), nn.NewMatrix(backend, 2, latentSize)
	copy(a.rows.values, []float32{0.3, -1, 0.5, -0.7, 0.2, 1.1})
	copy(a.noise, []float64{0.8, -1.3, -0.4, 1.7})
	a.backward(scratch)
	gradients := [][]float32{a.encoder.Gradient(), a.decoder.Gradient()}
	for n, network := range []*nn.Network{a.encoderNet, a.decoderNet} {
		var misses, squares float64
		for i, got := range gradients[n] {
			lossAt := func(change float32) float64 {
				before, changed := network.Parameters(), network.Parameters()
				changed[i] += change
				_ = network.SetParameters(changed)
				defer func() { _ = network.SetParameters(before) }()
				return a.backward(scratch)
			}
			want := (lossAt(step) - lossAt(-step)) / (2 * step)
			misses, squares = misses+math.Pow(want-float64(got), 2), squares+want*want
		}
		if relative := math.Sqrt(misses / squares); !(relative < 0.003) {
			t.Errorf("network %d: the gradient is off by %v of its length", n, relative)
		}
	}
}

func TestGeneratedCasesAreValidAndReplayAsRecorded(t *testing.T) {
	s := must(prepare(t, besideThePit(200, 1)...))
	for _, method := range []string{Autoencoder, Pivot} {
		result := must(s.Compress(t.Context(), method, 30))
		if len(result.Kept) != 30 || result.Mean > 0.2 {
			t.Errorf("%s: %d cases at a mean distance of %v", method, len(result.Kept), result.Mean)
		}
		for _, kept := range result.Kept {
			game := rail()
			replayed, err := suite.Replay(game, kept.Case, must(kept.Case.ActionsFor(game.Spec())), suite.ReplayOptions{})
			if err != nil || replayed.FirstDifference != nil || kept.Original != "" {
				t.Errorf("%s: %+v replayed as %+v, %v", method, kept, replayed, err)
			}
			c := kept.Case
			if fell := math.Abs(c.Trace[len(c.Trace)-1].Observation[0]-50) <= 5; fell != (c.Failure != "") || fell != (c.Risk > 0) {
				t.Errorf("%s: fell is %v, with the failure %q and the risk %v", method, fell, c.Failure, c.Risk)
			}
		}
	}
	in := must(s.project([]float64{(49 - s.coding.mean[0]) / s.coding.spread[0], 99}))
	if x, lure := in.Case.Start["x"], in.state.Held.Vector[0]; math.Abs(x-50) <= 5 || lure != 100 {
		t.Errorf("a start in the pit and a lure off the rail became %v and %v", x, lure)
	}
}

func TestTheGridHasTheSizeAndTheQuantiles(t *testing.T) {
	for n := 1; n <= 90; n++ {
		if len(grid(n)) != n {
			t.Errorf("%d points for %d", len(grid(n)), n)
		}
	}
	if nine := grid(9); math.Abs(nine[0][0]+2.32635) > 1e-5 || math.Hypot(nine[4][0], nine[4][1]) > 1e-9 {
		t.Errorf("got %v", nine)
	}
}

func TestSwappingReachesTheLeastRadiusOfAnyThree(t *testing.T) {
	improved := 0
	for seed := range int64(5) {
		s := must(prepare(t, besideThePit(40, seed)...))
		radius := func(kept ...int) float64 { return s.cover(s.fill(kept, 3)).Radius }
		least := math.Inf(1)
		for a := range s.behaviours {
			for b := range a {
				for c := range b {
					least = min(least, radius(a, b, c))
				}
			}
		}
		farthest := distance.FarthestFirst(len(s.behaviours), 3, equalWorth, s.between)
		stages := newSwapper(s.table, farthest, env.NewRandom(seed, "")).lowerRadius(t.Context())
		if got := radius(stages[len(stages)-1]...); got > least+1e-5 || radius(farthest...) > 2*least {
			t.Errorf("seed %d: swapping gives %v and farthest first %v, and the least is %v", seed, got, radius(farthest...), least)
		}
		improved += len(stages) - 1
	}
	if improved == 0 {
		t.Error("farthest first left nothing to do")
	}
}

func TestTheDefaultHasTheLeastRadiusAndRepeatsItself(t *testing.T) {
	compare := func() []Measure { return must(must(prepare(t, besideThePit(150, 2)...)).Compare(t.Context(), 12)) }
	measures := compare()
	for atSize := range slices.Chunk(measures, len(Methods)) {
		for _, m := range atSize {
			if m.Radius < atSize[0].Radius-1e-6 {
				t.Errorf("%+v beats %+v", m, atSize[0])
			}
		}
	}
	if len(measures) != 3*len(Methods) || !reflect.DeepEqual(measures, compare()) {
		t.Errorf("a second comparison differs from %v", measures)
	}
}

func TestACaseCountsFromItsLastActionAndTheRiskiestStandsForItsLike(t *testing.T) {
	detour, risky := original(42, 0, 99, 99, 99, 99), original(41, 60)
	risky.Case.Risk = 9
	s := must(prepare(t, detour, risky, original(41, 70), original(59, 0)))
	two := must(s.Compress(t.Context(), Cover, 2))
	if two.Behaviours != 2 || two.Radius != 0 || two.Kept[0].Case != risky.Case || two.Kept[0].Cases != 3 {
		t.Errorf("got %+v", two)
	}
	// The two sides differ for four steps, and then both have fallen.
	if one := must(s.Compress(t.Context(), Cover, 1)); math.Abs(one.Radius-(1-math.Pow(0.8, 4))) > 1e-9 || math.Abs(one.Mean-one.Radius/4) > 1e-9 {
		t.Errorf("got %+v", one.Score)
	}
	if three := must(s.Compress(t.Context(), Cover, 3)); three.Kept[2].Case != detour.Case {
		t.Errorf("the spare place went to %s", three.Kept[2].Original)
	}
	if all := must(s.Compress(t.Context(), Cover, 9)); len(all.Kept) != 4 {
		t.Errorf("kept %d of 4", len(all.Kept))
	}
}

func TestACaseThatEndsEarlyIsRefused(t *testing.T) {
	if _, err := prepare(t, original(44, 99, 0)); !errors.Is(err, ErrUnplayable) {
		t.Errorf("got %v", err)
	}
}
