package distance

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// maxNumbers bounds [Transitions] to 1 GiB.
const maxNumbers = 1 << 28

// Transitions are recorded steps of one system, in any order and by any tester.
type Transitions struct {
	alphabet
	spec   *env.Spec
	blocks []block
	count  int
}

// A block is made at its full size, so that the transitions grow without being copied.
type block struct {
	// values has for each step the observation, the next one and a real-valued action.
	values []float32
	steps  []transition
}

const blockSteps = 256

type transition struct{ action, symbol, ending int32 }

// goesOn is the ending of a step that did not terminate its episode.
const goesOn = -1

// NewTransitions returns none yet.
func NewTransitions(spec *env.Spec) (*Transitions, error) {
	return &Transitions{alphabet: alphabetOf(spec), spec: spec}, Check(spec, DefaultDiscount)
}

// Spec is that of the system.
func (t *Transitions) Spec() *env.Spec { return t.spec }

// Len counts the steps.
func (t *Transitions) Len() int { return t.count }

// Room is how many more steps fit within the limit.
func (t *Transitions) Room() int { return maxNumbers/(t.stride()+3) - t.Len() }

func (t *Transitions) stride() int { return 2*len(t.spec.Observation) + len(t.spec.Actions.Box) }

// Add takes a step. Of after it reads Observation, SystemAction, End and Failures.
func (t *Transitions) Add(observation []float64, action env.Action, after *env.State) error {
	fields := len(t.spec.Observation)
	switch {
	case len(observation) != fields || len(after.Observation) != fields || !t.spec.Actions.Has(action) || after.SystemAction >= t.actions:
		return fmt.Errorf("a step does not fit what %q declares", t.spec.Name)
	case t.Room() < 1:
		return fmt.Errorf("the limit of 1 GiB of transitions was reached after %d; use fewer", t.Len())
	}
	if t.count%blockSteps == 0 {
		t.blocks = append(t.blocks, block{make([]float32, 0, blockSteps*t.stride()), make([]transition, 0, blockSteps)})
	}
	last := &t.blocks[len(t.blocks)-1]
	for _, values := range [...][]float64{observation, after.Observation, action.Vector} {
		for _, value := range values {
			last.values = append(last.values, float32(value))
		}
	}
	step := transition{int32(action.Index), int32(t.acted(after.SystemAction)), goesOn}
	if after.End == env.Terminated {
		step.ending = int32(t.ending(t.spec, after))
	}
	last.steps, t.count = append(last.steps, step), t.count+1
	return nil
}

func (t *Transitions) step(i int) transition { return t.blocks[i/blockSteps].steps[i%blockSteps] }

func (t *Transitions) at(i int) (observation, next, vector []float32) {
	fields, stride := len(t.spec.Observation), t.stride()
	row := t.blocks[i/blockSteps].values[i%blockSteps*stride:][:stride]
	return row[:fields], row[fields : 2*fields], row[2*fields:]
}

// Record adds so many steps of random legal actions, which cover states and actions evenly.
func (t *Transitions) Record(ctx context.Context, game env.Game, steps int, seed int64) error {
	spec, solo, random := game.Spec(), env.NewSolo(game, 0), env.NewRandom(seed, "transitions")
	action, before := env.NewActions(spec, 1)[0], make([]float64, len(spec.Observation))
	for episode, end := int64(1), t.Len()+steps; t.Len() < end; episode++ {
		now, err := solo.Reset(env.Start{Seed: env.EpisodeSeed(seed, env.Training, episode)})
		for err == nil && now.End == env.Running && t.Len() < end && ctx.Err() == nil {
			copy(before, now.Observation)
			spec.Actions.Sample(now.Mask, random.Rand, &action)
			if now, err = solo.Step(action); err == nil {
				err = t.Add(before, action, now)
			}
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err != nil && !errors.Is(err, env.ErrLost) {
			return err
		}
	}
	return nil
}

// Fits returns an error unless two systems have the same fields, actions and failures,
// so that what was recorded or learned on one means the same on the other.
func Fits(spec, other *env.Spec) error {
	// Measurements play no part, and a lab may have others than its simulation.
	measured := *other
	measured.Measurements = spec.Measurements
	if err := spec.Fits(&measured); err != nil {
		return err
	}
	if !slices.Equal(spec.SystemActions, other.SystemActions) {
		return fmt.Errorf("the system's own actions are %q, not %q", other.SystemActions, spec.SystemActions)
	}
	if !slices.Equal(spec.FailureNames(), other.FailureNames()) {
		return fmt.Errorf("the system's failures are %q, not %q", other.FailureNames(), spec.FailureNames())
	}
	return nil
}
