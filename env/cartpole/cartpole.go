// Package cartpole is the pole-balancing task of Barto, Sutton and Anderson (1983)
// with the constants of Gymnasium's CartPole-v1. It has nothing to break: it is the
// field's usual check that a learner learns, and how fast.
package cartpole

import (
	"math"

	"github.com/gauntlet/gauntlet/env"
)

const (
	gravity    = 9.8
	poleMass   = 0.1
	totalMass  = 1 + poleMass
	halfPole   = 0.5
	force      = 10
	tick       = 0.02
	trackLimit = 2.4
	angleLimit = 12 * math.Pi / 180
	horizon    = 500
)

// New returns the task. Each step pays 1, for at most 500 steps.
func New(lanes int) env.Game {
	spec := &env.Spec{
		Name: "cartpole", Version: "1", Rewarded: true,
		Observation: []env.Field{
			{Name: "position", Min: -2 * trackLimit, Max: 2 * trackLimit}, env.Unbounded("velocity"),
			{Name: "angle", Min: -2 * angleLimit, Max: 2 * angleLimit}, env.Unbounded("spin"),
		},
		Actions: env.Actions{Names: []string{"left", "right"}},
	}
	newCart := func() env.Lane { return &cart{random: env.NewRandom(0, "")} }
	return env.WithHorizon(env.Copies(spec, lanes, newCart), horizon)
}

type cart struct {
	random *env.Random
	state  [4]float64
}

func (c *cart) Reset(start env.Start, out *env.State) error {
	c.random.Reseed(start.Seed, "world")
	for i := range c.state {
		c.state[i] = (c.random.Float64() - 0.5) / 10
	}
	copy(out.Observation, c.state[:])
	return nil
}

func (c *cart) Step(action env.Action, out *env.State) error {
	position, velocity, angle, spin := c.state[0], c.state[1], c.state[2], c.state[3]
	sin, cos := math.Sincos(angle)
	drive := (float64(2*action.Index-1)*force + poleMass*halfPole*spin*spin*sin) / totalMass
	spinUp := (gravity*sin - cos*drive) / (halfPole * (4.0/3 - poleMass*cos*cos/totalMass))
	speedUp := drive - poleMass*halfPole*spinUp*cos/totalMass
	c.state = [4]float64{position + tick*velocity, velocity + tick*speedUp, angle + tick*spin, spin + tick*spinUp}

	copy(out.Observation, c.state[:])
	out.Reward = 1
	if math.Abs(c.state[0]) > trackLimit || math.Abs(c.state[2]) > angleLimit {
		out.End = env.Terminated
	}
	return nil
}
