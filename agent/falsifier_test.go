package agent_test

import (
	"bytes"
	"errors"
	"math"
	"path/filepath"
	"testing"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/policy"
	"github.com/gauntlet/gauntlet/train"
)

// vat hides its contents and is judged at the end. It spills if well filled, which is easy, and
// curdles only within a narrow band far below what noise pours in.
type vat struct{ poured, steps float64 }

func vats(margin string) opener {
	spec := &env.Spec{
		Name: "vat", Horizon: 12, Observation: []env.Field{env.Unbounded("steps")}, Margin: margin,
		Measurements: []env.Field{env.Unbounded("spills"), env.Unbounded("curdles")},
		Actions:      env.Actions{Box: []env.Field{{Name: "pour", Max: 1}}},
		Failures:     []env.FailureKind{{Name: "spills", Risk: 1}, {Name: "curdles", Risk: 1}},
	}
	return func(lanes int) (env.Game, error) {
		return env.Copies(spec, lanes, func() env.Lane { return &vat{} }), nil
	}
}

func (v *vat) Reset(_ env.Start, out *env.State) error {
	*v, out.Observation[0], out.Measurements[0], out.Measurements[1] = vat{}, 0, 12, 12
	return nil
}

func (v *vat) Step(action env.Action, out *env.State) error {
	v.poured, v.steps = v.poured+action.Vector[0], v.steps+1
	if out.Observation[0], out.Measurements[0], out.Measurements[1] = v.steps, 12, 12; v.steps == 12 {
		out.End, out.Measurements[0], out.Measurements[1] = env.Terminated, 10-v.poured, math.Abs(v.poured-1.3)-0.01
	}
	for kind, margin := range out.Measurements {
		if margin <= 0 {
			out.Fail(kind, "")
		}
	}
	return nil
}

var lightAuto = auto(func(c *agent.AutoConfig) {
	c.Model = agent.ModelConfig{Hidden: []int{4}, LearningRate: 0.01, Batch: 16, Updates: 1}
})

func TestAutoFalsifiesEachRequirementThatHasAMeasurement(t *testing.T) {
	for _, margin := range []string{"spills", "curdles"} {
		if own, _ := played(t, vats(margin), lightAuto, 6000); own.DistinctFailures != 2 {
			t.Errorf("guided by %s, auto finds %d of the 2 failures", margin, own.DistinctFailures)
		}
	}
	chance, _ := played(t, vats("spills"), func(setup agent.Setup) (agent.Agent, error) { return agent.NewRandom(setup), nil }, 60_000)
	if chance.DistinctFailures > 1 {
		t.Error("random finds both too")
	}
}

func TestAFalsificationResumesUnchanged(t *testing.T) {
	const steps = 1400
	open, path := vats("spills"), filepath.Join(t.TempDir(), "state")
	whole, straight := played(t, open, lightAuto, steps)
	for _, stop := range []int64{6, 1000} {
		loop, _ := newLoop(open, lightAuto, steps)
		for loop.Tally().Steps < stop {
			if err := loop.Round(t.Context()); err != nil {
				t.Fatal(err)
			}
		}
		resumed, tester := newLoop(open, lightAuto, steps)
		if err := errors.Join(train.WriteCheckpoint(path, loop), train.ReadCheckpoint(path, resumed), resumed.Rejoin(0), resumed.Run(t.Context())); err != nil {
			t.Fatal(err)
		}
		same := bytes.Equal(must(policy.Marshal(tester.Policy())), must(policy.Marshal(straight.Policy())))
		if !same || tester.Progress() != straight.Progress() || resumed.Tally().Failures != whole.Failures {
			t.Errorf("a run resumed at step %d ends elsewhere", stop)
		}
	}
}
