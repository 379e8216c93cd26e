// Package distances measures, learns and scores behavioural distances on a config's system.
package distances

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gauntlet/gauntlet/distance"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/internal/setup"
)

// The ways to find the exact distance.
const (
	ByRollout    = "rollout"
	ByFixedPoint = "fixed-point"
)

// Question asks for the distance between two starts.
type Question struct {
	// Starts are written as x=1,y=2. Held are the names of actions, or numbers with commas between.
	Starts, Held [2]string
	Method       string
	Discount     float64
	Draws        int
	// Learned may be nil.
	Learned *distance.Learned
}

// Answer answers a [Question].
type Answer struct {
	Observations [2][]float64 `json:"observations"`
	Method       string       `json:"method"`
	Discount     float64      `json:"discount"`
	Exact        float64      `json:"exact"`
	Learned      *float64     `json:"learned,omitempty"`
}

// Measure answers on the job's system, whose seed settles what a start leaves open.
func Measure(ctx context.Context, job *setup.Job, q Question) (*Answer, error) {
	if err := job.RefuseStarts("model distance"); err != nil {
		return nil, err
	}
	if q.Learned != nil {
		if q.Discount = cmp.Or(q.Discount, q.Learned.Discount); q.Discount != q.Learned.Discount {
			return nil, input.Errorf("--discount is %v, but the distance was learned with %v", q.Discount, q.Learned.Discount)
		}
	}
	game, err := job.OpenGame(ctx)
	if err != nil {
		return nil, err
	}
	defer game.Close()
	answer := &Answer{Method: q.Method, Discount: cmp.Or(q.Discount, distance.DefaultDiscount)}
	var exact distance.Measure
	switch q.Method {
	case ByRollout:
		exact, err = distance.NewRollouts(game, answer.Discount, q.Draws)
	case ByFixedPoint:
		exact, err = distance.NewFixedPoint(game, answer.Discount, q.Draws)
	default:
		err = fmt.Errorf("--method %q: %s", q.Method, setting.Suggest(q.Method, []string{ByRollout, ByFixedPoint}))
	}
	if err != nil {
		return nil, input.Blame(err)
	}
	states := make([]distance.State, 2)
	for i := range states {
		if states[i], err = readState(game, env.EpisodeSeed(job.Seed, env.Evaluation, 1), q.Starts[i], q.Held[i]); err != nil {
			return nil, fmt.Errorf("the %s state: %w", [...]string{"first", "second"}[i], blameStates(err))
		}
		answer.Observations[i] = states[i].Observation
	}
	found, err := appendPairs(nil, exact, states)
	if err != nil {
		return nil, err
	}
	if answer.Exact = found[0]; q.Learned == nil {
		return answer, nil
	}
	if err := fitDistance(q.Learned, game.Spec()); err != nil {
		return nil, err
	}
	if found, err = appendPairs(nil, q.Learned, states); err != nil {
		return nil, err
	}
	answer.Learned = &found[0]
	return answer, nil
}

// blameStates tells states that cannot be measured from a system that broke down.
func blameStates(err error) error {
	if errors.Is(err, env.ErrBadStart) || errors.Is(err, distance.ErrTooManyStates) || errors.Is(err, distance.ErrTooFewStates) {
		return input.Blame(err)
	}
	return err
}

func readState(game env.Game, seed int64, start, held string) (state distance.State, err error) {
	spec := game.Spec()
	if state.Held, err = readHeld(&spec.Actions, held); err != nil {
		return state, err
	}
	var names []string
	for _, field := range spec.Start {
		names = append(names, field.Name)
	}
	state.Start = env.Start{Seed: seed, Values: map[string]float64{}}
	for assignment := range strings.FieldsFuncSeq(start, func(r rune) bool { return r == ',' }) {
		name, text, _ := strings.Cut(assignment, "=")
		name = strings.TrimSpace(name)
		value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		_, twice := state.Start.Values[name]
		switch field := slices.Index(names, name); {
		case len(names) == 0:
			return state, input.Errorf("the system has no start fields to set")
		case field < 0:
			return state, input.Errorf("%q is no start field; %s", name, setting.Suggest(name, names))
		case twice:
			return state, input.Errorf("%s is set twice", name)
		case err != nil || !(spec.Start[field].Min <= value && value <= spec.Start[field].Max):
			return state, input.Errorf("%s needs a number from %v to %v, as in %[1]s=%[2]v", name, spec.Start[field].Min, spec.Start[field].Max)
		}
		state.Start.Values[name] = value
	}
	now, err := env.NewSolo(game, 0).Reset(state.Start)
	switch {
	case err != nil:
		return state, err
	case !now.Allows(state.Held):
		return state, input.Errorf("%q is not legal at %s", held, env.DescribeValues(spec.Observation, now.Observation))
	case distance.Startable(spec) && len(spec.Start) == len(spec.Observation):
		return distance.At(spec, now.Observation, state.Held), nil
	}
	state.Observation = now.Observation
	return state, nil
}

func readHeld(actions *env.Actions, text string) (held env.Action, err error) {
	if actions.Finite() {
		if held.Index = slices.Index(actions.Names, text); held.Index < 0 {
			return held, input.Errorf("%q is no action; %s", text, setting.Suggest(text, actions.Names))
		}
		return held, nil
	}
	for number := range strings.SplitSeq(text, ",") {
		value, parseErr := strconv.ParseFloat(strings.TrimSpace(number), 64)
		held.Vector, err = append(held.Vector, value), cmp.Or(err, parseErr)
	}
	if err != nil || !actions.Has(held) {
		return held, input.Errorf("%q is no action; it needs a number within the bounds of each of %s", text, strings.Join(env.FieldNames(actions.Box), ", "))
	}
	return held, nil
}
