package agent_test

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"testing"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/train"
)

func frontier(setup agent.Setup) (agent.Agent, error) {
	return agent.NewFrontier(agent.DefaultFrontierConfig(), setup)
}

// tank overflows after 100 fills. One step in ten is a flush, which empties it.
type tank struct{ level float64 }

func tanks(snapshots bool) opener {
	spec := &env.Spec{
		Name: "tank", Observation: []env.Field{{Name: "level"}}, Measurements: []env.Field{{Name: "level", Max: 100}}, Snapshots: snapshots,
		Actions: env.Actions{Names: []string{"fill", "flush"}, Probabilities: []float64{9, 1}}, Failures: []env.FailureKind{{Name: "overflow", Risk: 1}},
	}
	return func(lanes int) (env.Game, error) {
		return env.WithHorizon(env.Copies(spec, lanes, func() env.Lane { return &tank{} }), 300), nil
	}
}

func (k *tank) Reset(_ env.Start, out *env.State) error {
	k.level, out.Observation[0], out.Measurements[0] = 0, 0, 0
	return nil
}

func (k *tank) Step(action env.Action, out *env.State) error {
	if k.level = (k.level + 1) * float64(1-action.Index); k.level == 100 {
		out.End = env.Terminated
		out.Fail(0, "")
	}
	out.Observation[0], out.Measurements[0] = k.level, k.level
	return nil
}

func (k *tank) Snapshot() ([]byte, error) { return fmt.Append(nil, k.level), nil }

func (k *tank) Restore(snapshot []byte) error {
	_, err := fmt.Sscan(string(snapshot), &k.level)
	return err
}

func TestTheFrontierPushesARecordToItsThreshold(t *testing.T) {
	nominal, _ := played(t, tanks(false), func(setup agent.Setup) (agent.Agent, error) { return agent.NewNominal(setup), nil }, 5000)
	for _, snapshots := range []bool{true, false} {
		tally, tester := played(t, tanks(snapshots), frontier, 5000)
		if rate := failureRate(t, tanks(false), tester.Policy()); nominal.Failures > 0 || rate < 1 || snapshots != (tally.Restored > 0) {
			t.Errorf("with snapshots %v: %+v, and the policy fails %.2f of episodes", snapshots, tally, rate)
		}
	}
}

func TestTheFrontierResumesExactly(t *testing.T) {
	whole, _ := played(t, tanks(true), frontier, 3000)
	first, _ := newLoop(tanks(true), frontier, 3000)
	for range 333 {
		must(0, first.Round(t.Context()))
	}
	var saved bytes.Buffer
	second, _ := newLoop(tanks(true), frontier, 3000)
	must(0, errors.Join(first.Save(gob.NewEncoder(&saved)), second.Load(gob.NewDecoder(&saved)), second.Rejoin(0), second.Run(t.Context())))
	counts := func(t train.Tally) [3]int64 { return [3]int64{t.Episodes, t.Restored, t.Failures} }
	if counts(second.Tally()) != counts(whole) {
		t.Errorf("%+v, and in one go %+v", second.Tally(), whole)
	}
}
