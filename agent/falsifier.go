package agent

import (
	"cmp"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// falsifier seeks a first failure where actions are real-valued and there is a margin. Half of
// its episodes are fresh signals with few switches, and half vary a near miss. The margins of
// switching systems have many false minima, so no near miss gets all the tries: each is tried in
// inverse proportion to its rank, and for longer while it improves.
//
// It only writes plans. The fuzzer plays and records them.
type falsifier struct {
	fuzzer *Fuzzer
	*falsifierState
}

// falsifierState is saved within autoState, so that checkpoints which lack it still open.
type falsifierState struct {
	Random *env.Random
	// Pursuits are those still open. That of the system's own margin is of any failure, until there is one.
	Pursuits []pursuit
	Lanes    []probe
	// Owed is how many episodes it may play before the other players' next.
	Owed           int
	Played, LastID int
	// Longest is the most steps that an episode has taken.
	Longest int
	// Behind means that a player with a network has come closest.
	Behind bool
}

// pursuit lowers one measurement until a failure of its kind occurs.
type pursuit struct {
	Measurement, Kind int
	// Misses are in order, the nearest first.
	Misses []specimen
	// Lowest is the measurement's least value in each lane's episode.
	Lowest []float64
}

const anyKind, mostMisses = -1, 64

// probe is a lane's episode. Parent is 0 unless it varies a near miss.
type probe struct {
	Own    bool
	Parent int
}

func newFalsifier(fuzzer *Fuzzer, state *falsifierState, setup Setup) *falsifier {
	*state = falsifierState{Random: env.NewRandom(setup.Seed, "falsifier"), Lanes: make([]probe, setup.Lanes)}
	f := &falsifier{fuzzer, state}
	f.begin()
	return f
}

// begin pursues the margin, and each failure that is sought and has a measurement of its own
// name, as requirements do.
func (f *falsifier) begin() {
	spec, objective := f.fuzzer.spec, f.fuzzer.objective
	f.Pursuits, f.Owed, f.Behind = nil, 0, false
	clear(f.Lanes)
	if spec.Actions.Finite() || objective.Margin < 0 {
		return
	}
	pursue := func(measurement, kind int) {
		f.Pursuits = append(f.Pursuits, pursuit{Measurement: measurement, Kind: kind, Lowest: slices.Repeat([]float64{noMargin}, len(f.Lanes))})
	}
	if !objective.takesTurns() {
		pursue(objective.Margin, anyKind)
	}
	for _, margin := range objective.Margins {
		if !slices.Contains(spec.FailureNames(), spec.Measurements[margin].Name) {
			pursue(margin, anyKind)
		}
	}
	for kind, failure := range spec.Failures {
		if own := env.FieldIndex(spec.Measurements, failure.Name); own >= 0 && len(spec.Failures) > 1 && objective.Worth[kind] > 0 {
			pursue(own, kind)
		}
	}
	f.Owed = f.share()
}

// leading returns the pursuit of the objective's present margin, or nil once that is fulfilled.
func (f *falsifier) leading() *pursuit {
	objective := f.fuzzer.objective
	for i := range f.Pursuits {
		if p := &f.Pursuits[i]; p.Measurement == objective.Margin && (p.Kind == anyKind || objective.takesTurns()) {
			return p
		}
	}
	return nil
}

// share is how many episodes it plays for each of the other players'.
func (f *falsifier) share() int {
	const eager, patience = 15, 3000
	if f.leading() != nil && !f.Behind && f.Played < patience {
		return eager
	}
	return 1
}

// open plans the lane's next episode, and reports whether that is the falsifier's.
func (f *falsifier) open(lane int, opening *Opening) bool {
	if len(f.Pursuits) == 0 {
		return false
	}
	if f.Owed == 0 {
		f.Owed = f.share()
		return false
	}
	f.Owed, f.Played, f.Lanes[lane].Own = min(f.Owed, f.share())-1, f.Played+1, true
	f.fuzzer.watch(lane, opening.Start)
	l, random := &f.fuzzer.Lanes[lane], f.Random.Rand
	l.Tempo = cmp.Or(f.Longest, horizonOf(f.fuzzer.spec))
	const survey = 20
	p := &f.Pursuits[random.IntN(len(f.Pursuits))]
	if f.fuzzer.objective.takesTurns() {
		p = cmp.Or(f.leading(), p)
	}
	if len(p.Misses) < survey || random.IntN(2) == 0 {
		l.Plan = f.fuzzer.mutator.Pulses(l.Plan, l.Tempo, random)
	} else {
		f.vary(lane, p.due(), opening)
	}
	return true
}

// due returns the near miss that has had the fewest tries for its rank.
func (p *pursuit) due() (due *specimen) {
	least := math.MaxInt
	for rank := range p.Misses {
		if tried := (rank + 1) * (p.Misses[rank].Barren + 1); tried < least {
			due, least = &p.Misses[rank], tried
		}
	}
	return due
}

func (f *falsifier) vary(lane int, parent *specimen, opening *Opening) {
	l, mutator, random := &f.fuzzer.Lanes[lane], f.fuzzer.mutator, f.Random.Rand
	parent.Barren++
	f.Lanes[lane].Parent, l.Plan = parent.ID, append(l.Plan, parent.Attempt.Trace...)
	if !f.fuzzer.config.FreshStarts {
		opening.Start, l.Attempt.Start = parent.Attempt.Start, parent.Attempt.Start
		if f.fuzzer.varyStart(l, opening) {
			return
		}
	}
	switch random.IntN(6) {
	case 0:
		mutator.Pulse(l.Plan, random)
	case 1:
		l.Plan = mutator.Mutate(l.Plan, nil, random)
	default:
		mutator.Relevel(l.Plan, random)
	}
}

// settle ends the pursuits that a step fulfils.
func (f *falsifier) settle(step *Step) {
	for _, failure := range step.To.Failures {
		if step.To.End != env.Lost && f.fuzzer.objective.Worth[failure.Kind] > 0 {
			f.Pursuits = slices.DeleteFunc(f.Pursuits, func(p pursuit) bool {
				return p.Kind == failure.Kind || p.Kind == anyKind && !f.fuzzer.objective.aside(step.To.Measurements[p.Measurement])
			})
		}
	}
}

// observe takes in a step of any episode that the fuzzer records.
func (f *falsifier) observe(step *Step) {
	f.Longest = max(f.Longest, step.To.Elapsed)
	for _, p := range f.Pursuits {
		p.Lowest[step.Lane] = min(p.Lowest[step.Lane], step.To.Measurements[p.Measurement])
	}
}

// close files the lane's last episode, before the fuzzer forgets it.
func (f *falsifier) close(lane int, by player) {
	played, probed := f.fuzzer.Lanes[lane].Attempt, f.Lanes[lane]
	f.Lanes[lane] = probe{}
	for i := range f.Pursuits {
		p := &f.Pursuits[i]
		if played.Margin, p.Lowest[lane] = p.Lowest[lane], noMargin; played.Margin == noMargin || len(played.Trace) == 0 {
			continue
		}
		if p == f.leading() && len(p.Misses) > 0 && played.Margin < p.Misses[0].Attempt.Margin {
			f.Behind = by != byFuzzer && by != byScout
		}
		// The fuzzer's mutants of one near miss would crowd out the others.
		if f.LastID++; probed.Parent != 0 {
			p.improve(probed.Parent, &played)
		} else if probed.Own || len(p.Misses) == 0 || played.Margin < p.Misses[0].Attempt.Margin {
			p.admit(f.LastID, &played)
		}
		slices.SortStableFunc(p.Misses, byMargin)
	}
}

// improve lets a variant that came as close replace its parent.
func (p *pursuit) improve(parentID int, played *attempt) {
	at := slices.IndexFunc(p.Misses, func(s specimen) bool { return s.ID == parentID })
	if at < 0 || played.Margin > p.Misses[at].Attempt.Margin {
		return
	}
	parent := &p.Misses[at]
	if played.Margin < parent.Attempt.Margin {
		parent.Barren = parent.Barren * 4 / 5
	}
	parent.Attempt.copyFrom(played)
}

func (p *pursuit) admit(id int, played *attempt) {
	if len(p.Misses) < mostMisses {
		p.Misses = append(p.Misses, specimen{Attempt: attempt{Margin: noMargin}})
	}
	if last := &p.Misses[len(p.Misses)-1]; played.Margin <= last.Attempt.Margin {
		last.ID, last.Barren = id, 0
		last.Attempt.copyFrom(played)
	}
}
