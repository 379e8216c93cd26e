package agent

import (
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/policy"
)

// scout seeks a first failure where no margin leads to one, by showing the system as much that is
// new as it can. It favours the actions tried least and leaves an episode once that turns dull.
// Where the system says when it adapts, only an unusually large adaptation is not dull.
// On a system with faults, most of its episodes begin with a dive.
type scout struct {
	spec  *env.Spec
	moves *moves
	// undoes means that a dive may take back a step.
	undoes bool
	// adaptation is the label of the steps in which the system adapts, or −1.
	adaptation int
	change     []float32
	scoutState
}

type scoutState struct {
	Random *env.Random
	Tries  []float64
	// Usual is the rarity that a step has lately brought.
	Usual float64
	Dived bool
	Omens omens
	Trips []trip
	// Adaptations has seen how each adaptation changed the observation.
	Adaptations *policy.Normalizer
}

// trip is a lane's episode.
type trip struct {
	// Dull counts the steps since one was rarer than usual. At Patience the trip ends.
	Dull, Patience int
	// Upheaval means that the trip has had an unusually large adaptation.
	Upheaval bool
	Dive     dive
}

func newScout(config FuzzerConfig, setup Setup) *scout {
	return &scout{
		spec: setup.Spec, moves: newMoves(setup.Spec, declaredOrder(setup.Spec)), undoes: setup.Spec.Snapshots && !config.FreshStarts,
		adaptation: slices.Index(setup.Spec.Labels, setup.Spec.Adaptation), change: make([]float32, len(setup.Spec.Observation)),
		scoutState: scoutState{
			Random: env.NewRandom(setup.Seed, "scout"), Tries: make([]float64, len(setup.Spec.Actions.Names)), Trips: make([]trip, setup.Lanes),
			Omens: newOmens(len(setup.Spec.Observation), len(setup.Spec.Faults)), Adaptations: policy.NewNormalizer(len(setup.Spec.Observation)),
		},
	}
}

// open begins a trip.
func (s *scout) open(lane int) {
	// The first steps of all episodes look alike, so they are not held against this one.
	const opening, mostPatience = 12, 6
	t := &s.Trips[lane]
	t.Dull, t.Patience, t.Upheaval, t.Dive.Under = -opening, 1+policy.Span(mostPatience, s.Random.Rand), false, false
	if s.moves.areFaults && (!s.Dived || s.Random.IntN(4) > 0) {
		s.beginDive(&t.Dive)
	}
}

// direct is given the episode so far, which a dive keeps beside its bookmark.
func (s *scout) direct(lane int, state *env.State, played *attempt) Direction {
	t := &s.Trips[lane]
	if t.Dive.Under {
		t.Dull = 0
		if direction := s.directDive(lane, state, played); t.Dive.Under {
			return direction
		}
	}
	return Direction{Abandon: t.Dull >= t.Patience}
}

func (s *scout) act(lane int, state *env.State, action *env.Action) {
	if d := &s.Trips[lane].Dive; d.Under && d.Fault >= 0 {
		action.Index = s.moves.actions[d.Fault]
		return
	}
	if !s.spec.Actions.Finite() {
		s.spec.Actions.Sample(nil, s.Random.Rand, action)
	}
	total := 0.0
	for i, legal := range state.Mask {
		if weight := 1 / ((s.Tries[i] + 1) * (s.Tries[i] + 1)); legal && replaces(weight, &total, s.Random) {
			action.Index = i
		}
	}
}

// replaces is one step of drawing from a stream by weight.
func replaces(weight float64, total *float64, random *env.Random) bool {
	*total += weight
	return random.Float64()**total < weight
}

// observe takes in any player's step, and how rare a state it reached.
func (s *scout) observe(step *Step, own bool, rarity float64) {
	const lately = 50
	t := &s.Trips[step.Lane]
	if t.Dive.Under {
		s.observeDive(&t.Dive, step.From, step.To)
	}
	if step.To.End == env.Lost {
		return
	}
	// Counting the others' tries would keep the scout from whatever they find promising.
	if own && s.spec.Actions.Finite() {
		s.Tries[step.Action.Index]++
	}
	if s.adaptation >= 0 {
		s.observeAdapting(t, step)
		return
	}
	if s.Usual == 0 {
		s.Usual = rarity
	}
	s.Usual += (rarity - s.Usual) / lately
	if t.Dull++; rarity > s.Usual {
		t.Dull = min(t.Dull, 0)
	}
}

// observeAdapting prolongs a trip for each large adaptation, since an unusual situation tends to
// stay so. After an ordinary one, a new episode soon promises more.
func (s *scout) observeAdapting(t *trip, step *Step) {
	const stay, grace = 10, 2
	switch t.Dull++; {
	case !slices.Contains(step.To.Labels, s.adaptation):
	case s.isUpheaval(t, step):
		t.Dull, t.Upheaval = -stay, true
	case !t.Upheaval:
		t.Dull = max(t.Dull, t.Patience-grace)
	}
}

// isUpheaval takes in an adaptation, and reports whether it changed the observation far more than is usual.
func (s *scout) isUpheaval(t *trip, step *Step) bool {
	// One field alone must not decide.
	const timesUsual, mostOfAField = 2, 25
	for i, before := range step.From.Observation {
		s.change[i] = float32(step.To.Observation[i] - before)
	}
	// Staying for large adaptations must not make them the usual ones.
	if !t.Upheaval {
		s.Adaptations.Observe(s.change)
	}
	s.Adaptations.Apply(s.change, s.change)
	var excess float32
	for i, deviation := range s.change {
		if s.Adaptations.Scale[i] > 0 {
			excess += min(deviation*deviation, mostOfAField) - timesUsual
		}
	}
	return excess > 0
}
