package env

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"slices"
)

const channelStream = "randomize"

type randomized struct {
	Game
	settings Randomization
	actions  *Actions
	readings []reading
	channels []channel
	// carried has the actions that reach the system.
	carried []Action
}

// channel is what lies between the tester and one lane.
type channel struct {
	random *Random
	drawn  drawn
	mask   []bool
	// read and chosen are rings with a row for each of the latest steps.
	read, chosen []float64
}

// drawn is an episode's strengths and age. Its fields are exported for snapshots.
type drawn struct {
	Noise, Slip               float64
	Delay, ActionDelay, Steps int64
}

func (r *randomized) newChannel() channel {
	return channel{
		random: NewRandom(0, ""), mask: make([]bool, len(r.actions.Names)),
		read:   make([]float64, (r.settings.Delay[1]+1)*len(r.readings)),
		chosen: make([]float64, (r.settings.ActionDelay[1]+1)*max(len(r.actions.Box), 1)),
	}
}

// rows returns a ring's row for this step, and the one from delay steps ago or else the first.
func (c *channel) rows(ring []float64, width int, delay int64) (now, late []float64) {
	row := func(step int64) []float64 { return ring[int(step%(delay+1))*width:][:width] }
	return row(c.drawn.Steps), row(max(c.drawn.Steps-delay, 0))
}

func (r *randomized) Reset(lanes []int, starts []Start, out []State) error {
	if err := r.Game.Reset(lanes, starts, out); err != nil {
		return err
	}
	for _, lane := range lanes {
		c, s := &r.channels[lane], &r.settings
		c.random.Reseed(starts[lane].Seed, channelStream)
		share := func(span [2]float64) float64 { return span[0] + c.random.Float64()*(span[1]-span[0]) }
		steps := func(span [2]int) int64 { return int64(span[0] + c.random.IntN(span[1]-span[0]+1)) }
		c.drawn = drawn{Noise: share(s.Noise), Slip: share(s.Slip), Delay: steps(s.Delay), ActionDelay: steps(s.ActionDelay)}
		r.sense(c, &out[lane])
	}
	return nil
}

func (r *randomized) Step(lanes []int, actions []Action, out []State) error {
	if r.settings.altersActions() {
		for _, lane := range lanes {
			r.carried[lane].CopyFrom(actions[lane])
			r.delay(&r.channels[lane], &r.carried[lane])
			r.slip(&r.channels[lane], &r.carried[lane])
		}
		actions = r.carried
	}
	if err := r.Game.Step(lanes, actions, out); err != nil {
		return err
	}
	for _, lane := range lanes {
		r.channels[lane].drawn.Steps++
		out[lane].Actual.Action.CopyFrom(actions[lane])
		r.sense(&r.channels[lane], &out[lane])
	}
	return nil
}

// sense sets the true readings aside, and puts those that arrive in their place.
func (r *randomized) sense(c *channel, state *State) {
	if state.End == Lost {
		return
	}
	copy(c.mask, state.Mask)
	state.Actual.Observation = append(state.Actual.Observation[:0], state.Observation...)
	state.Actual.Measurements = append(state.Actual.Measurements[:0], state.Measurements...)
	now, late := c.rows(c.read, len(r.readings), c.drawn.Delay)
	for i := range r.readings {
		reading, values, index := &r.readings[i], state.Observation, r.readings[i].index
		if index >= len(values) {
			values, index = state.Measurements, index-len(values)
		}
		value := values[index]
		if now[i] = value; reading.scale > 0 {
			noise := c.random.NormFloat64() * c.drawn.Noise * reading.scale
			if r.settings.NoiseWhole {
				noise = math.Round(noise)
			}
			// Noise takes no reading out of bounds, nor hides one that the system put there.
			now[i] = min(max(value+noise, min(reading.Min, value)), max(reading.Max, value))
		}
		// An unusable value must reach the loop's check, even if the episode ends first.
		if usable(value) {
			values[index] = late[i]
		}
	}
}

// delay puts an earlier action in the place of this one, unless that is no longer legal.
func (r *randomized) delay(c *channel, action *Action) {
	now, late := c.rows(c.chosen, max(len(action.Vector), 1), c.drawn.ActionDelay)
	if !r.actions.Finite() {
		copy(now, action.Vector)
		copy(action.Vector, late)
	} else if now[0] = float64(action.Index); c.mask[int(late[0])] {
		action.Index = int(late[0])
	}
}

func (r *randomized) slip(c *channel, action *Action) {
	switch {
	case c.random.Float64() >= c.drawn.Slip:
	case r.actions.Finite():
		action.Index = r.neighbour(c, action.Index)
	default:
		for i, field := range r.actions.Box {
			rest := r.actions.RestOf(i)
			action.Vector[i] = min(max(rest+c.random.Float64()*(action.Vector[i]-rest), field.Min), field.Max)
		}
	}
}

// neighbour draws one of the other legal actions whose features are nearest. Without
// features all are equally near.
func (r *randomized) neighbour(c *channel, chosen int) int {
	drawn, nearest, ties := chosen, math.Inf(1), 0
	for other, legal := range c.mask {
		if !legal || other == chosen {
			continue
		}
		distance := 0.0
		if features := r.actions.Features; len(features) > 0 {
			for i, value := range features[other] {
				distance += (value - features[chosen][i]) * (value - features[chosen][i])
			}
		}
		if distance < nearest {
			nearest, ties = distance, 0
		}
		if distance == nearest {
			if ties++; c.random.IntN(ties) == 0 {
				drawn = other
			}
		}
	}
	return drawn
}

func (c *channel) parts(generator []byte) []any {
	return []any{generator, &c.drawn, c.mask, c.read, c.chosen}
}

func (r *randomized) Snapshot(lane int) ([]byte, error) {
	c := &r.channels[lane]
	generator, err := c.random.MarshalBinary()
	var own []byte
	for _, part := range c.parts(generator) {
		if err == nil {
			own, err = binary.Append(own, binary.LittleEndian, part)
		}
	}
	if err != nil {
		return nil, err
	}
	inner, err := r.Game.Snapshot(lane)
	return slices.Concat(own, inner), err
}

func (r *randomized) Restore(lane int, snapshot []byte) error {
	c := &r.channels[lane]
	generator, err := c.random.MarshalBinary()
	rest := bytes.NewBuffer(snapshot)
	for _, part := range c.parts(generator) {
		err = errors.Join(err, binary.Read(rest, binary.LittleEndian, part))
	}
	if err != nil || c.random.UnmarshalBinary(generator) != nil {
		return ErrBadSnapshot
	}
	return r.Game.Restore(lane, rest.Bytes())
}
