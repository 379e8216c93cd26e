// Package transfer carries cases into a lab that cannot be rebuilt at will (Reichstaller,
// 2020, chapter 8). A case's intent is its last state and the action that made the system
// fail there. Of all that can be set up in the lab, a test takes what behaves most like it.
package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/distance"
	"github.com/gauntlet/gauntlet/env"
)

// Method is how a test is chosen.
type Method string

const (
	// Exact minimises behavioural distance by playing the lab's simulation.
	Exact Method = "exact"
	// Learned minimises a learned one. It only resets the lab, to see what is legal.
	Learned Method = "learned"
	// Euclidean takes the nearest state and action by their numbers.
	Euclidean Method = "euclidean"
	// Copy takes the case's start and all its actions, each moved to the nearest legal one.
	Copy Method = "copy"
)

// Lab is a game in which some start fields cannot be changed. The others are chosen.
type Lab struct {
	Game  env.Game
	Fixed map[string]float64
}

// Options says how to transfer.
type Options struct {
	Method Method
	// Measure gives the distance on a game, for Exact and Learned.
	Measure func(env.Game) (distance.Measure, error)
	// Candidates bounds the pairs of a state and an action that are weighed.
	Candidates int
	// Seed decides which those are, if there are more.
	Seed int64
	// Check plays each test in the lab after it has been chosen.
	Check bool
}

// Test is a case as carried into the lab.
type Test struct {
	Original cases.Fitted
	Case     *cases.Case
	// Distance is from the original's intent: behavioural, or zero for the other methods.
	Distance float64
	// Reproduced says that the check met the original's kind of failure.
	Reproduced bool
	// Signature is that failure's. The case has none, since the real lab words its own.
	Signature string

	search *search
	intent *intent
	choice candidate
	// profile is the choice's, and nil without a behavioural distance.
	profile distance.Profile
}

// Outcome is what came of a transfer.
type Outcome struct {
	Tests []*Test
	// Stale names the cases that no longer fail where they were found, and so have no intent.
	Stale []string
	// Candidates counts those weighed, and Complete says that there are no others.
	Candidates int
	Complete   bool
}

// ErrUnfit marks a lab that cannot take the cases.
var ErrUnfit = errors.New("the lab does not fit")

// intent is the moment before a case's failure.
type intent struct {
	cases.Fitted
	first   []float64
	state   distance.State
	after   env.State
	point   point
	profile distance.Profile
}

// Transfer finds a test in the lab for each case of source.
func Transfer(ctx context.Context, source env.Game, originals []cases.Fitted, lab Lab, options Options) (*Outcome, error) {
	if err := fits(source.Spec(), lab.Game.Spec()); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnfit, err)
	}
	s := newSearch(source.Spec(), lab, options)
	outcome, solo := &Outcome{}, env.NewSolo(source, 0)
	for _, original := range originals {
		in, err := s.recall(solo, original)
		switch err = cmp.Or(err, ctx.Err()); {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", original.Name, err)
		case in == nil:
			outcome.Stale = append(outcome.Stale, original.Name)
		default:
			s.intents = append(s.intents, in)
		}
	}
	if len(s.intents) == 0 {
		return outcome, nil
	}
	if err := s.prepare(ctx, source); err != nil {
		return nil, err
	}
	outcome.Candidates, outcome.Complete = len(s.candidates), s.complete
	for _, in := range s.intents {
		test, err := s.choose(in)
		if err == nil {
			err = s.realise(test)
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, fmt.Errorf("%s: %w", in.Name, err)
		}
		outcome.Tests = append(outcome.Tests, test)
	}
	return outcome, nil
}

// fits lets bounds and the number of actions differ, as they do in a room of another size.
func fits(source, lab *env.Spec) error {
	for _, part := range []struct {
		what        string
		source, lab []string
	}{
		{"observation fields", env.FieldNames(source.Observation), env.FieldNames(lab.Observation)},
		{"measurements", env.FieldNames(source.Measurements), env.FieldNames(lab.Measurements)},
		{"real-valued actions", env.FieldNames(source.Actions.Box), env.FieldNames(lab.Actions.Box)},
		{"system actions", source.SystemActions, lab.SystemActions},
		{"failures", source.FailureNames(), lab.FailureNames()},
	} {
		if !slices.Equal(part.source, part.lab) {
			return fmt.Errorf("its %s are %.200s, and those of the cases' system %.200s", part.what, fmt.Sprint(part.lab), fmt.Sprint(part.source))
		}
	}
	if len(source.Actions.Axes()) != len(lab.Actions.Axes()) {
		return errors.New("its actions have other features than those of the cases' system")
	}
	return nil
}

// recall plays a case up to its failure. It returns nil if there is none.
func (s *search) recall(solo *env.Solo, original cases.Fitted) (*intent, error) {
	start := original.Case.Opening()
	state, err := solo.Reset(start)
	if err != nil {
		return nil, err
	}
	in, before := &intent{Fitted: original, first: slices.Clone(state.Observation)}, &env.State{}
	for step, action := range original.Actions {
		if state.End != env.Running || !state.Allows(action) {
			break
		}
		before.CopyFrom(state)
		if state, err = solo.Step(action); err != nil {
			return nil, err
		}
		if failure := find(s.from.spec, state, original.Case.Failure); failure != nil {
			in.state = distance.State{Start: start, Prefix: original.Actions[:step], Observation: before.Observation, Held: action}
			in.point = point{s.from.state(before), s.from.action(action)}
			in.after.CopyFrom(state)
			return in, nil
		}
	}
	return nil, nil
}

func find(spec *env.Spec, state *env.State, name string) *env.Failure {
	for i, failure := range state.Failures {
		if spec.Failures[failure.Kind].Name == name {
			return &state.Failures[i]
		}
	}
	return nil
}
