package envtest

import (
	"fmt"
	"math"

	"github.com/gauntlet/gauntlet/env"
)

// The corridor's length and actions.
const (
	CorridorCells = 5

	Back    = 0
	Forward = 1
	Leap    = 2
)

// Corridor starts in a random cell. Back and Forward move one cell, and walls stop
// them. Leap, legal only in the last cell, is the failure. With discount γ, and the
// failure worth 1, cell c is worth γ^(CorridorCells−1−c). A learner that forgets the
// mask credits other cells with the leap's value.
func Corridor(lanes int) (env.Game, error) {
	spec := &env.Spec{
		Name: "corridor", Version: "1", Snapshots: true,
		Observation:  []env.Field{{Name: "cell", Max: CorridorCells - 1}},
		Measurements: []env.Field{{Name: "gap", Max: CorridorCells}},
		Margin:       "gap",
		Actions:      env.Actions{Names: []string{"back", "forward", "leap"}, Features: [][]float64{{-1, 0}, {1, 0}, {0, 1}}},
		Failures:     []env.FailureKind{{Name: "fall", Risk: 1}},
	}
	return env.WithHorizon(env.Copies(spec, lanes, func() env.Lane { return &corridor{} }), 8), nil
}

type corridor struct{ cell int }

func (c *corridor) Reset(start env.Start, out *env.State) error {
	c.cell = int(start.Seed % CorridorCells)
	c.report(out)
	return nil
}

func (c *corridor) Step(action env.Action, out *env.State) error {
	switch {
	case action.Index != Leap:
		c.cell = min(max(c.cell+2*action.Index-1, 0), CorridorCells-1)
		c.report(out)
	case c.cell == CorridorCells-1:
		c.report(out)
		out.Measurements[0], out.End = 0, env.Terminated
		out.Fail(0, "")
	default:
		return fmt.Errorf("leap is illegal in cell %d", c.cell)
	}
	return nil
}

func (c *corridor) Snapshot() ([]byte, error) { return []byte{byte(c.cell)}, nil }

func (c *corridor) Restore(snapshot []byte) error {
	c.cell = int(snapshot[0])
	return nil
}

func (c *corridor) report(out *env.State) {
	out.Observation[0], out.Measurements[0] = float64(c.cell), float64(CorridorCells-c.cell)
	out.Mask[Leap] = c.cell == CorridorCells-1
}

// Treadmill pays 1 a step and is truncated after four, so its one action is worth
// 1/(1−γ). A learner that takes truncation for termination finds less.
func Treadmill(lanes int) (env.Game, error) {
	spec := &env.Spec{
		Name: "treadmill", Version: "1", Rewarded: true,
		Observation: []env.Field{{Name: "belt"}},
		Actions:     env.Actions{Names: []string{"walk"}},
	}
	return env.WithHorizon(env.Copies(spec, lanes, func() env.Lane { return treadmill{} }), 4), nil
}

type treadmill struct{}

func (treadmill) Reset(env.Start, *env.State) error { return nil }

func (treadmill) Step(_ env.Action, out *env.State) error {
	out.Reward = 1
	return nil
}

// Dial shows a target and allows one real-valued turn, which fails the system if
// it lands within 2 of the target. A random turn does so one time in ten.
func Dial(lanes int) (env.Game, error) {
	spec := &env.Spec{
		Name: "dial", Version: "1", Horizon: 1,
		Observation:  []env.Field{{Name: "target", Min: 12, Max: 48}},
		Measurements: []env.Field{{Name: "gap", Min: -2, Max: 36}},
		Margin:       "gap",
		Actions:      env.Actions{Box: []env.Field{{Name: "turn", Min: 10, Max: 50}}},
		Failures:     []env.FailureKind{{Name: "hit", Risk: 5}},
	}
	return env.Copies(spec, lanes, func() env.Lane { return &dial{} }), nil
}

type dial struct{ target float64 }

func (d *dial) Reset(start env.Start, out *env.State) error {
	d.target = 12 + float64(start.Seed%3600)/100
	out.Observation[0], out.Measurements[0] = d.target, 36
	return nil
}

func (d *dial) Step(action env.Action, out *env.State) error {
	gap := math.Abs(action.Vector[0]-d.target) - 2
	out.Observation[0], out.Measurements[0], out.End = d.target, gap, env.Terminated
	if gap <= 0 {
		out.Fail(0, fmt.Sprint(int(d.target)))
	}
	return nil
}
