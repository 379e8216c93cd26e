package shrink

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

func (s *shrinker) simplifyActions() error {
	if !s.spec.Actions.Finite() {
		return s.simplifyValues()
	}
	for step := 0; step < len(s.best.actions); step++ { //nolint:intrange // The best case gets shorter on the way.
		cheaper, err := s.cheaperAt(step)
		for done := false; len(cheaper) > 0 && !done && err == nil; cheaper = cheaper[1:] {
			edited := plan{s.best.start, slices.Clone(s.best.actions)}
			edited.actions[step] = cheaper[0]
			done, err = s.try(edited)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// cheaperAt lists the legal actions that cost less than a step's own, cheapest first.
func (s *shrinker) cheaperAt(step int) (cheaper []env.Action, err error) {
	own := s.best.actions[step]
	if costs := s.order.costs; costs != nil && costs[own.Index] == slices.Min(costs) {
		return nil, nil
	}
	// Playing up to the step again is cheaper than keeping the mask of every state.
	if _, err := s.play(plan{s.best.start, s.best.actions[:step]}, asWritten); errors.Is(err, env.ErrLost) {
		s.undecided = true
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	cost := func(action env.Action) float64 { return s.order.cost(s.state, action) }
	for index, legal := range s.state.Mask {
		if action := (env.Action{Index: index}); legal && cost(action) < cost(own) {
			cheaper = append(cheaper, action)
		}
	}
	slices.SortStableFunc(cheaper, func(a, b env.Action) int { return cmp.Compare(cost(a), cost(b)) })
	return cheaper, nil
}

// simplifyValues edits each field over all steps, then over halves, and so on down to single steps.
func (s *shrinker) simplifyValues() error {
	for size := 2 * len(s.best.actions); size > 1; {
		size = (size + 1) / 2
		for field := range s.spec.Actions.Box {
			for from := 0; from < len(s.best.actions); {
				changed, err := s.simplifyStretch(field, from, min(from+size, len(s.best.actions)))
				if err != nil {
					return err
				} else if !changed {
					from += size
				}
			}
		}
	}
	return nil
}

// simplifyStretch tries to hold a field at one plain value, or else to round each of its values.
func (s *shrinker) simplifyStretch(field, from, to int) (changed bool, err error) {
	scale, actions := s.order.scales[field], s.best.actions
	typical := actions[(from+to)/2].Vector[field]
	neighbours := []float64{actions[max(from-1, 0)].Vector[field], actions[min(to, len(actions)-1)].Vector[field]}
	var edits []func(float64) float64
	for _, held := range slices.Concat([]float64{scale.rest}, scale.rounder(typical), neighbours, scale.calmer(typical), []float64{typical}) {
		edits = append(edits, func(float64) float64 { return held })
	}
	for digits := range mostDigits {
		edits = append(edits, func(value float64) float64 { return scale.snap(value, digits, math.Round) })
	}
	costs := make([]float64, len(actions))
	for _, edit := range edits {
		edited := plan{s.best.start, slices.Clone(actions)}
		for step := from; step < to; step++ {
			vector := slices.Clone(actions[step].Vector)
			vector[field], edited.actions[step].Vector = edit(vector[field]), vector
		}
		for step, action := range edited.actions {
			costs[step] = s.spec.Actions.Cost(action)
		}
		if slices.Compare(s.order.complexity(edited, costs), s.best.complexity) < 0 {
			if changed, err = s.try(edited); changed || err != nil {
				break
			}
		}
	}
	return changed, err
}
