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
	// Fault is the latest tried. Spent marks the actions that are of no more use.
	Fault int
	Spent []bool
	// Unless Sign is 0, a fault is also taken back if it lowers Sign times a measurement from
	// Level. That steers dives to different parts of the boundary.
	Measurement int
	Sign, Level float64
}

// fault has the positions of a fault's action and of those that it subsumes.
type fault struct {
	action   int
	subsumed []int
}

func listFaults(spec *env.Spec) (faults []fault) {
	positions := env.Positions(spec.Actions.Names)
	for _, declared := range spec.Faults {
		f := fault{action: positions[declared.Action]}
		for _, name := range declared.Subsumes {
			f.subsumed = append(f.subsumed, positions[name])
		}
		faults = append(faults, f)
	}
	return faults
}

func (s *scout) beginDive(d *dive) {
	d.Under, d.Undo, d.Marked, d.Sign = true, false, false, 0
	d.Spent = slices.Grow(d.Spent[:0], len(s.Tries))[:len(s.Tries)]
	clear(d.Spent)
	if count := len(s.spec.Measurements); s.Dived && s.undoes && count > 0 {
		d.Measurement, d.Sign = s.Random.IntN(count), float64(2*s.Random.IntN(2)-1)
	}
	s.Dived = true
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
	if d.Sign != 0 {
		level := d.Sign * state.Measurements[d.Measurement]
		if d.Undo = d.Marked && level < d.Level; d.Undo {
			return Direction{Abandon: true}
		}
		d.Level = level
	}
	// Mild faults come first, since they make the system adapt more often on the way down.
	total := 0.0
	for i, f := range s.faults {
		if !d.Spent[f.action] && state.Mask[f.action] && s.replaces(math.Pow(float64(1+len(f.subsumed)), -3), &total) {
			d.Fault = i
		}
	}
	if d.Under = total > 0; !d.Under || !s.undoes {
		return Direction{}
	}
	d.Marked = true
	d.Before.copyFrom(played)
	d.Before.Covered = false
	return Direction{Bookmark: lane + 1}
}

func (s *scout) observeDive(d *dive, to *env.State) {
	f := &s.faults[d.Fault]
	if d.Spent[f.action], d.Undo = true, to.End == env.Terminated; !d.Undo {
		for _, action := range f.subsumed {
			d.Spent[action] = true
		}
	}
}
