package agent

import (
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// dive adds one fault after another until the system can bear no more, since bugs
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
	// Active lists the faults that were borne, and Fatal counts those since that were not.
	Active []int
	Fatal  int
	// A Brief dive takes two fatal faults in a row for the boundary. The others try every fault.
	Brief bool
}

func (s *scout) beginDive(d *dive) {
	d.Brief = s.Dived && s.Random.IntN(8) > 0
	d.Under, d.Undo, d.Marked, s.Dived = true, false, false, true
	d.Active, d.Fatal = d.Active[:0], 0
	d.Spent = slices.Grow(d.Spent[:0], len(s.Tries))[:len(s.Tries)]
	clear(d.Spent)
	s.spareLastProviders(d)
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
		if replaces(mildness*s.Omens.promise(fault, state.Observation), &total, s.Random) {
			d.Fault = fault
		}
	}
	// Where the surroundings can change without a fault, a dive mixes that in.
	if s.moves.hasEveryday() && s.Random.IntN(3) > 0 {
		d.Fault = -1
	}
	if d.Under = total > 0 && (d.Fatal < 2 || !d.Brief); !d.Under || !s.undoes {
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
		s.Omens.add(d.Fault, from.Observation, s.stir(from, to))
	}
	if d.Spent[s.moves.actions[d.Fault]] = true; d.Undo {
		d.Fatal++
		return
	}
	d.Active, d.Fatal = append(d.Active, d.Fault), 0
	for _, fault := range s.moves.subsumes[d.Fault] {
		d.Active, d.Spent[s.moves.actions[fault]] = append(d.Active, fault), true
	}
	s.spareLastProviders(d)
}

// spareLastProviders rules out the faults that would leave a need unmet, which are fatal for certain.
func (s *scout) spareLastProviders(d *dive) {
	isActive := func(fault int) bool { return slices.Contains(d.Active, fault) }
	works := func(provider []int) bool { return !slices.ContainsFunc(provider, isActive) }
	for _, providers := range s.moves.needs {
		first := slices.IndexFunc(providers, works)
		if first < 0 {
			continue
		}
		for _, fault := range providers[first] {
			outlasts := func(other []int) bool { return !slices.Contains(other, fault) && works(other) }
			if !slices.ContainsFunc(providers[first+1:], outlasts) {
				d.Spent[s.moves.actions[fault]] = true
			}
		}
	}
}

// stir is whether the system adapted or, if it does not say, how much of the observation changed.
func (s *scout) stir(from, to *env.State) (stir float64) {
	if s.adaptation >= 0 {
		if slices.Contains(to.Labels, s.adaptation) {
			return 1
		}
		return 0
	}
	for i, before := range from.Observation {
		if before != to.Observation[i] {
			stir++
		}
	}
	return math.Log1p(stir)
}
