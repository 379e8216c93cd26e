package agent

import (
	"math"
	"slices"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/envtest"
	"github.com/gauntlet/gauntlet/nn/cpu"
	"github.com/gauntlet/gauntlet/policy"
)

func setupOf(t *testing.T, open func(int) (env.Game, error)) (Setup, *env.Solo) {
	t.Helper()
	game, _ := open(1)
	backend, err := cpu.New(cpu.Options{Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	return Setup{Spec: game.Spec(), Lanes: 2, Seed: 1, Backend: backend}, env.NewSolo(game, 0)
}

func TestAdvantagesByHand(t *testing.T) {
	p := &PPO{
		config: PPOConfig{Discount: new(0.5), Lambda: 0.5, MarginWeight: 0.25}, carried: make([]float32, 2), advantages: make([]float32, 6),
		ppoState: ppoState{Margins: &policy.Normalizer{Scale: []float32{2}}, Rollout: rollout{Steps: []rolloutStep{
			{Lane: 0, First: true, Reward: 1},
			{Lane: 1, Reward: 2},
			{Lane: 0, MarginDrop: 6}, // cut short
			{Lane: 1, Reward: 10, Terminated: true},
			{Lane: 0, First: true, Reward: 100},
			{Lane: 1, First: true},
		}}},
		values: []float32{1, 2, 4, 6, 0, 3}, nextValues: []float32{4, 6, 10, 999, 8, 2},
	}
	p.estimateAdvantages()
	// The surprises are 1+2−1, 2+3−2, 3+5−4, 10−6, 100+4−0 and 0+1−3. The first two each
	// gain a quarter of the next in their lane.
	if want := []float32{2 + 1, 3 + 1, 4, 4, 104, -2}; !slices.Equal(p.advantages, want) {
		t.Errorf("got %v, want %v", p.advantages, want)
	}
}

// Taking truncation for termination would give about 2.2.
func TestTheCriticLooksPastTruncation(t *testing.T) {
	setup, solo := setupOf(t, envtest.Treadmill)
	config := DefaultPPOConfig()
	config.Hidden, config.Discount, config.Rollout, config.LearningRate = []int{8}, new(0.8), 50, 0.01
	p, _ := NewPPO(config, setup)
	from, action := &env.NewStates(setup.Spec, 1)[0], env.Action{}
	for range 500 {
		to, _ := solo.Reset(env.Start{})
		for from.Elapsed = 0; to.End == env.Running; from.Elapsed++ {
			p.Act(0, from, &action)
			to, _ = solo.Step(action)
			if err := p.Observe(&Step{From: from, To: to}); err != nil {
				t.Fatal(err)
			}
		}
	}
	if p.appraise(p.values, make([]float32, config.Rollout)); math.Abs(float64(p.values[0])-5) > 0.05 {
		t.Errorf("walking is worth %.3f, want 5", p.values[0])
	}
}

func TestClippingByHand(t *testing.T) {
	for _, test := range []struct{ ratio, advantage, gain, slope float64 }{
		{1.1, 2, 2.2, 2.2}, {1.5, 2, 2.4, 0}, {0.5, 2, 1, 1}, {1.5, -2, -3, -3}, {0.5, -2, -1.6, 0},
	} {
		if gain, slope := clipped(math.Log(test.ratio), test.advantage, 0.2); math.Abs(gain-test.gain)+math.Abs(slope-test.slope) > 1e-9 {
			t.Errorf("%+v: got %v and %v", test, gain, slope)
		}
	}
}

func distributionOf(t *testing.T, open func(int) (env.Game, error)) distribution {
	setup, _ := setupOf(t, open)
	return newDistribution(policy.NewActor(setup.Backend, setup.Spec, nil))
}

func TestMaskedActionsHaveNoChanceEntropyOrGradient(t *testing.T) {
	d, action, gradient := distributionOf(t, envtest.Corridor), []float32{0}, make([]float32, 7)
	d.set([]float32{0, 0, 50, 0, 0, 0, 0}, []bool{true, true, false})
	if entropy := d.gradient(gradient, action, 1, 1); entropy != math.Ln2 || d.logChance(action) != -math.Ln2 || !slices.Equal(gradient[:3], []float32{0.5, -0.5, 0}) {
		t.Errorf("entropy %v, log chance %v, gradient %v", entropy, d.logChance(action), gradient)
	}
}

func TestGradientsMatchDifferences(t *testing.T) {
	for _, test := range []struct {
		distribution
		outputs, action []float32
		mask            []bool
	}{
		{distributionOf(t, envtest.Corridor), []float32{0.3, 2, -0.4, 0.5, -0.2, 0.1, 0.7}, []float32{2}, []bool{true, false, true}},
		{distributionOf(t, envtest.Dial), []float32{0.3, -0.2, -0.7, 0.2}, []float32{0.9, -1.4}, nil},
	} {
		const likely, varied, nudge = 0.7, 0.4, 1.0 / 256
		at := func(i int, change float32) (value float64, gradient []float32) {
			outputs, gradient := slices.Clone(test.outputs), make([]float32, len(test.outputs))
			outputs[i] += change
			test.set(outputs, test.mask)
			return likely*test.logChance(test.action) + varied*test.gradient(gradient, test.action, likely, varied), gradient
		}
		for i := range test.outputs {
			above, _ := at(i, nudge)
			below, _ := at(i, -nudge)
			if _, gradient := at(i, 0); math.Abs(float64(gradient[i])-(above-below)/(2*nudge)) > 1e-3 {
				t.Errorf("%T, output %d: got %v, want %v", test.distribution, i, gradient[i], (above-below)/(2*nudge))
			}
		}
	}
}
