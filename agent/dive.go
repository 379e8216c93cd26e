package agent

import (
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// dive adds one fault after another until none is left that the system can bear, since bugs
// show where few valid configurations remain. Further faults never make an unsolvable system
// solvable, so a fault that ends the episode is taken back and not tried again.
type dive struct {
	Under bool
	// Undo asks for a return to the bookmark, which Marked says there is. Before led to it.
	Undo, Marked bool
	Before       attempt
	// Fault is the latest tried, or −1 for a step of any kind. Spent marks the actions that are of no more use.
	Fault int
	Spent []bool
}

func (s *scout) beginDive(d *dive) {
	d.Under, d.Undo, d.Marked, s.Dived = true, false, false, true
	d.Spent = slices.Grow(d.Spent[:0], len(s.Tries))[:len(s.Tries)]
	clear(d.Spent)
}

// resumes reports whether the lane's next episode goes on with a dive, and if so opens it.
func (s *scout) resumes(lane int, opening *Opening) (before *attempt, ok bool) {
	d := &s.Trips[lane].Dive
	if ok = d.Under && d.Undo && d.Marked; ok {
		opening.Restore = lane + 1
	}
	d.Under, d.Undo = ok, false
	return &d.Before, ok
}

// directDive picks the next fault, or ends the dive if there is none.
func (s *scout) directDive(lane int, state *env.State, played *attempt) Direction {
	d := &s.Trips[lane].Dive
	// Mild faults come first, and those that will stir the system, so that it adapts often on the way down.
	total := 0.0
	for fault, action := range s.moves.actions {
		if d.Spent[action] || !state.Mask[action] {
			continue
		}
		mildness := math.Pow(float64(1+len(s.moves.subsumes[fault])), -3)
		if s.replaces(mildness*s.Omens.promise(fault, state.Observation), &total) {
			d.Fault = fault
		}
	}
	// Where the surroundings can change without a fault, a dive mixes that in.
	if s.moves.hasEveryday() && s.Random.IntN(3) > 0 {
		d.Fault = -1
	}
	if d.Under = total > 0; !d.Under || !s.undoes {
		return Direction{}
	}
	d.Marked = true
	d.Before.copyFrom(played)
	d.Before.Covered = false
	return Direction{Bookmark: lane + 1}
}

func (s *scout) observeDive(d *dive, from, to *env.State) {
	if d.Undo = to.End == env.Terminated; d.Fault < 0 {
		return
	}
	if to.End == env.Running {
		s.Omens.add(d.Fault, from.Observation, to.Observation)
	}
	if d.Spent[s.moves.actions[d.Fault]] = true; !d.Undo {
		for _, fault := range s.moves.subsumes[d.Fault] {
			d.Spent[s.moves.actions[fault]] = true
		}
	}
}
