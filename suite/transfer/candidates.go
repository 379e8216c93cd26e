package transfer

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/distance"
	"github.com/gauntlet/gauntlet/env"
)

// situation is a state that can be set up in the lab.
type situation struct {
	start       env.Start
	prefix      []env.Action
	observation []float64
	shares      []float64
	margin      float64
}

// move is one of the lab's actions.
type move struct {
	env.Action
	place place
}

// candidate is a situation and the action to hold from there.
type candidate struct {
	*situation
	move *move
}

func (c candidate) point() point { return point{c.shares, c.move.place} }

func (s *search) situationAt(start env.Start, prefix []env.Action, state *env.State) *situation {
	at := &situation{start: start, prefix: prefix, observation: slices.Clone(state.Observation), shares: s.to.state(state)}
	if i := s.to.spec.MarginIndex(); i >= 0 {
		at.margin = state.Measurements[i]
	}
	return at
}

func (s *search) moveOf(action env.Action) *move { return &move{action, s.to.action(action)} }

// listActions takes all finite actions. Of a box it takes a sample, half of it at the bounds.
func (s *search) listActions() {
	const sampled = 24
	for index := range s.to.spec.Actions.Names {
		s.actions = append(s.actions, s.moveOf(env.Action{Index: index}))
	}
	box, seen := s.to.spec.Actions.Box, map[string]bool{}
	s.complete = len(box) == 0
	for n := 0; n < sampled && len(box) > 0; n++ {
		vector := make([]float64, len(box))
		for i, field := range box {
			if vector[i] = field.Min + s.random.Float64()*(field.Max-field.Min); n%2 == 0 {
				vector[i] = []float64{field.Min, field.Max}[s.random.IntN(2)]
			}
		}
		if !seen[distance.Key(vector)] {
			seen[distance.Key(vector)], s.actions = true, append(s.actions, s.moveOf(env.Action{Vector: vector}))
		}
	}
}

// reach sets a situation up. It returns nil if the lab does not repeat itself.
func (s *search) reach(at *situation) (*env.State, error) {
	state, err := s.solo.Reset(at.start)
	for _, action := range at.prefix {
		if err != nil || state.End != env.Running || !state.Allows(action) {
			return nil, err
		}
		state, err = s.solo.Step(action)
	}
	if err != nil || state.End != env.Running {
		return nil, err
	}
	return state, nil
}

// addCandidates pairs situations with their legal actions. The exact method goes on, breadth
// first, to the states that those lead to. If there are too many, half the candidates go
// to the starts with the least margin, and the other situations share the rest.
func (s *search) addCandidates(ctx context.Context) error {
	slices.SortStableFunc(s.situations, func(a, b *situation) int { return cmp.Compare(a.margin, b.margin) })
	const generous = 256
	var legal []*move
	for n := 0; n < len(s.situations); n++ { //nolint:intrange // The list grows meanwhile.
		at, left := s.situations[n], s.Candidates-len(s.candidates)
		if left <= 0 {
			s.complete = false
			break
		}
		state, err := s.reach(at)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		legal = slices.DeleteFunc(append(legal[:0], s.actions...), func(m *move) bool { return state == nil || !state.Allows(m.Action) })
		if left < s.Candidates/2 {
			left = max(1, left/(len(s.situations)-n))
		} else {
			left = min(left, max(generous, s.Candidates/len(s.situations)))
		}
		if len(legal) > left {
			s.random.Shuffle(len(legal), func(i, j int) { legal[i], legal[j] = legal[j], legal[i] })
			legal, s.complete = legal[:left], false
		}
		for _, m := range legal {
			if err := s.add(candidate{at, m}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *search) add(c candidate) error {
	if s.candidates = append(s.candidates, c); s.Method != Exact {
		return nil
	}
	state, err := s.reach(c.situation)
	if state == nil || !state.Allows(c.move.Action) {
		return err
	}
	if state, err = s.solo.Step(c.move.Action); err != nil {
		return err
	}
	if id := distance.Key(state.Observation); state.End == env.Running && !s.seen[id] {
		s.seen[id] = true
		s.situations = append(s.situations, s.situationAt(c.start, append(slices.Clip(c.prefix), c.move.Action), state))
	}
	return nil
}

// follow plays a case in the lab as nearly as it can, and returns the last step that it got to.
func (s *search) follow(in *intent) (candidate, error) {
	start := s.nearestStart(in).start
	state, err := s.solo.Reset(start)
	var taken []env.Action
	var last *move
	before := &env.State{}
	for _, action := range in.Actions[:len(in.state.Prefix)+1] {
		if err != nil || state.End != env.Running || find(s.to.spec, state, in.Case.Failure) != nil {
			break
		}
		before.CopyFrom(state)
		last = s.nearestLegal(action, state)
		taken = append(taken, last.Action)
		state, err = s.solo.Step(last.Action)
	}
	if err != nil {
		return candidate{}, fmt.Errorf("in the lab: %w", err)
	}
	return candidate{s.situationAt(start, taken[:len(taken)-1], before), last}, nil
}

func (s *search) nearestLegal(action env.Action, state *env.State) *move {
	wanted := s.from.action(action)
	if box := s.to.spec.Actions.Box; len(box) > 0 {
		vector := slices.Clone(action.Vector)
		for i, field := range box {
			vector[i] = min(max(vector[i], field.Min), field.Max)
		}
		return s.moveOf(env.Action{Vector: vector})
	}
	best := distance.Nearest(len(s.actions), func(i int) float64 {
		if !state.Mask[i] {
			return math.Inf(1)
		}
		return metric{}.betweenActions(wanted, s.actions[i].place)
	})
	return s.actions[best]
}
