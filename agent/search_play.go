package agent

import (
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// playing is how far the present episode has carried a [Search]'s test.
type playing struct {
	// Made lists the moves so far, and Trace all the actions, everyday ones too.
	Made  []int
	Trace []float32
	// Waited counts everyday steps before the next move, and Dwelt those after the last.
	Waited, Dwelt int
	// Moving means that the action under way is a move.
	Moving bool
	// Mask is that of the state in which the path was completed.
	Mask []bool
	// Steps is what the test has cost, and Retried means that it has been lost once.
	Steps   int
	Retried bool
}

// Open implements [Director]. It goes back to the last bookmark on the test's path.
func (s *Search) Open(_ int, opening *Opening) {
	if !s.Seeded {
		s.Seed, s.Values, s.Seeded = opening.Start.Seed, opening.Start.Values, true
	}
	p := &s.Playing
	number, mark := s.Trail.nearest(s.Test.Path)
	opening.Start, opening.Restore = env.Start{Seed: s.Seed, Values: s.Values}, number
	p.Made, p.Trace = append(p.Made[:0], s.Test.Path[:mark.Depth]...), append(p.Trace[:0], mark.Trace...)
	p.Waited, p.Dwelt, p.Steps = 0, 0, p.Steps+1
}

// Direct implements [Director]. An episode goes on for as long as each test extends the last.
func (s *Search) Direct(_ int, state *env.State) Direction {
	p := &s.Playing
	for !s.prepare(state) {
		s.finishTest()
		if s.Complete() || !s.Seeded || p.Waited+p.Dwelt > 0 || sharedLength(p.Made, s.Test.Path) < len(p.Made) {
			return Direction{Abandon: true}
		}
	}
	// Restoring costs a step, so it pays only from the second on.
	if s.Test.Proposed || state.Elapsed < 2 || p.Waited+p.Dwelt > 0 {
		return Direction{}
	}
	return Direction{Bookmark: s.Trail.keep(p.Made, p.Trace)}
}

// finishTest concludes a test that takes no further step.
func (s *Search) finishTest() {
	if made := len(s.Playing.Made); made < len(s.Test.Path) {
		s.conclude(stopped, made+1)
	} else {
		s.conclude(passed, made)
	}
}

// prepare reports whether the test has a step to take in state.
func (s *Search) prepare(state *env.State) bool {
	p, path := &s.Playing, s.Test.Path
	for len(p.Made) < len(path) {
		move := path[len(p.Made)]
		if p.Moving = state.Mask[s.moves.actions[move]]; p.Moving {
			return true
		}
		if s.subsumed = s.moves.appendSubsumed(append(s.subsumed[:0], p.Made...)); !s.moves.areFaults || !slices.Contains(s.subsumed, move) {
			return s.moves.areFaults && p.Waited < s.config.Patience && s.becalm(state)
		}
		// The system has masked a fault that is as good as active.
		p.Made = append(p.Made, move)
	}
	if p.Moving = false; p.Dwelt == 0 {
		p.Mask = append(p.Mask[:0], state.Mask...)
	}
	return !s.Test.Passing && p.Dwelt < *s.config.Dwell && s.becalm(state)
}

// becalm reports whether state allows an everyday action or, once the path is complete, a repair.
func (s *Search) becalm(state *env.State) bool {
	allowed := s.moves.harmless
	if len(s.Playing.Made) < len(s.Test.Path) {
		allowed = s.moves.everyday
	}
	for i, legal := range state.Mask {
		s.calm.Mask[i] = legal && allowed[i]
	}
	s.calm.Probabilities = state.Probabilities
	return slices.Contains(s.calm.Mask, true)
}

// Act implements [Agent].
func (s *Search) Act(_ int, state *env.State, action *env.Action) {
	if p := &s.Playing; p.Moving {
		action.Index = s.moves.actions[s.Test.Path[len(p.Made)]]
		return
	}
	s.becalm(state)
	s.spec.Actions.SampleNominal(&s.calm, s.Random.Rand, action)
}

// Observe implements [Agent].
func (s *Search) Observe(step *Step) error {
	p, to, length := &s.Playing, step.To, len(s.Test.Path)
	if to.End == env.Lost {
		if p.Retried = !p.Retried; !p.Retried {
			s.finishTest()
		}
		return nil
	}
	p.Steps, p.Trace = p.Steps+1, append(p.Trace, float32(step.Action.Index))
	if gain := s.objective.Gain(step, 0); gain > s.Gain {
		s.Gain, s.best.Trace = gain, append(s.best.Trace[:0], p.Trace...)
	}
	switch {
	case p.Moving:
		p.Made, p.Waited = append(p.Made, s.Test.Path[len(p.Made)]), 0
	case len(p.Made) < length:
		p.Waited++
		s.Counts.Waits++
	default:
		p.Dwelt++
	}
	switch {
	case to.End == env.Running:
	case slices.Contains(to.Labels, s.unsolvable) && (p.Moving || s.moves.areFaults && p.Dwelt > 0 && length > 0):
		s.conclude(unsolvable, len(p.Made))
	case p.Moving:
		s.conclude(stopped, len(p.Made))
	default:
		s.finishTest()
	}
	return nil
}
