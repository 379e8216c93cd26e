package agent

import (
	"cmp"
	"encoding/gob"
	"math"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/policy"
)

// SearchConfig is what the exhaustive searches share.
type SearchConfig struct {
	Depth    int  `yaml:"depth" min:"0" max:"10000" help:"the most faults, or else actions, to combine; 0 for no limit"`
	Dwell    *int `yaml:"dwell" min:"0" max:"1000000" help:"everyday steps and repairs after each test; by default 20 if the system has several everyday actions, else 0"`
	Patience int  `yaml:"patience" min:"0" max:"1000000" help:"the most everyday steps to wait for a fault's guard to hold"`
	Shuffle  bool `yaml:"shuffle" help:"let the seed order the faults or actions, in place of the system"`
	Rounds   int  `yaml:"rounds" min:"1" help:"how often to search; each further round has another start and order"`
}

// DefaultSearchConfig searches once, in the declared order.
func DefaultSearchConfig() SearchConfig { return SearchConfig{Patience: 20, Rounds: 1} }

// Ignores implements [Selective].
func (SearchConfig) Ignores(string, Aim) bool { return true }

// Exhaustive is an [Agent] that can run out of things to try.
type Exhaustive interface {
	Agent
	Complete() bool
	// Extent is the decimal logarithm of the most tests that there can be.
	Extent() float64
	Searched() Searched
}

// Searched counts what an exhaustive search has done.
type Searched struct {
	Complete bool  `json:"complete"`
	Tests    int64 `json:"tests"`
	// Unsolvable tests ended with nothing left to repair the system with.
	Unsolvable int64 `json:"unsolvable"`
	// DeadEnds are tests of faults that a failure, a guard or the horizon cut short.
	DeadEnds int64 `json:"dead_ends"`
	// Waits are the steps spent waiting for guards.
	Waits int64 `json:"waits"`
	// Proposed tests came from heuristics, and Tolerated ones among them stayed solvable.
	Proposed  int64 `json:"proposed"`
	Tolerated int64 `json:"tolerated"`
}

// test is a path of moves from the start.
type test struct {
	Path []int
	// Proposed tests come from a heuristic; later ones are unlikely to share their path.
	Proposed bool
	// Passing tests only lead on to longer ones, so the search does not dwell on them.
	Passing bool
}

// verdict says how a test went.
type verdict struct {
	ending ending
	// length is how much of the path it took to get that ending.
	length int
	// mask is that of the state at the end of a passed path, and steps is what the test cost.
	mask  []bool
	steps int
}

type ending int

const (
	passed ending = iota
	unsolvable
	// stopped paths cannot be extended, though the system may be solvable.
	stopped
)

// enumeration orders the tests of one round, of which the first has an empty path. Its
// exported fields are its state.
type enumeration interface {
	// follow replaces a test by the next one, or returns false if that was the last.
	follow(t *test, v verdict) bool
}

// Search is a [Director] of one lane that carries out an enumeration of tests.
type Search struct {
	config     SearchConfig
	spec       *env.Spec
	objective  *Objective
	enumerate  func(*moves) enumeration
	unsolvable int

	moves       *moves
	enumeration enumeration
	best        *policy.Sequence
	searchState

	// calm is the present state with no fault allowed.
	calm     env.State
	subsumed []int
}

type searchState struct {
	Random *env.Random
	Counts Searched
	Round  int
	Order  []int
	// Seed and Values start every episode of the round, once Seeded.
	Seed   int64
	Values map[string]float64
	Seeded bool
	// Gain is the most that a step has earned; the policy leads to that step.
	Gain float64

	Test    test
	Playing playing
	Trail   trail
}

func newSearch(config SearchConfig, setup Setup, enumerate func(*moves) enumeration) (*Search, error) {
	spec := setup.Spec
	switch {
	case !spec.Actions.Finite():
		return nil, setting.Errorf("kind", "real-valued actions cannot be enumerated; try cem or mcts")
	case setup.Lanes > 1:
		return nil, setting.Errorf("kind", "each test of this search depends on the one before, so it needs system.lanes: 1, not %d", setup.Lanes)
	}
	s := &Search{
		config: config, spec: spec, objective: setup.objective(), enumerate: enumerate, best: policy.NewSequence(spec), unsolvable: -1,
		searchState: searchState{Random: env.NewRandom(setup.Seed, "tester"), Trail: newTrail(spec)},
		calm:        env.State{Mask: make([]bool, len(spec.Actions.Names))},
	}
	if label, declared := env.Positions(spec.Labels)[env.Unsolvable]; declared {
		s.unsolvable = label
	}
	s.beginRound()
	dwell := 0
	if s.moves.hasEveryday() {
		dwell = 20
	}
	s.config.Dwell = cmp.Or(config.Dwell, &dwell)
	return s, nil
}

func (s *Search) beginRound() {
	s.Order = declaredOrder(s.spec)
	if s.config.Shuffle || s.Round > 0 {
		s.Random.Shuffle(len(s.Order), func(i, j int) { s.Order[i], s.Order[j] = s.Order[j], s.Order[i] })
	}
	s.Test, s.Seeded = test{}, false
	s.Trail.forget(0)
	s.arrange()
}

func (s *Search) arrange() {
	s.moves = newMoves(s.spec, s.Order)
	s.enumeration = s.enumerate(s.moves)
}

// conclude counts the present test and moves on to the next.
func (s *Search) conclude(how ending, length int) {
	counts, p := &s.Counts, &s.Playing
	counts.Tests++
	switch {
	case how == unsolvable:
		counts.Unsolvable++
	case how == stopped && s.moves.areFaults:
		counts.DeadEnds++
	}
	if s.Test.Proposed {
		if counts.Proposed++; how == passed {
			counts.Tolerated++
		}
	}
	more := s.enumeration.follow(&s.Test, verdict{ending: how, length: length, mask: p.Mask, steps: p.Steps})
	p.Steps, p.Retried = 0, false
	if more {
		return
	}
	s.Round++
	if counts.Complete = s.Round == s.config.Rounds; !counts.Complete {
		s.beginRound()
	}
}

// Complete implements [Exhaustive].
func (s *Search) Complete() bool { return s.Counts.Complete }

// Searched implements [Exhaustive].
func (s *Search) Searched() Searched { return s.Counts }

// Extent implements [Exhaustive]. It is infinite if nothing bounds the length of a path.
func (s *Search) Extent() float64 {
	moves, rounds := countMoves(s.spec), math.Log10(float64(s.config.Rounds))
	if s.moves.areFaults {
		return rounds + SetsExtent(moves, cmp.Or(s.config.Depth, moves))
	}
	if depth := cmp.Or(s.config.Depth, s.spec.Horizon); depth > 0 {
		return rounds + float64(min(depth, cmp.Or(s.spec.Horizon, depth)))*math.Log10(float64(moves))
	}
	return math.Inf(1)
}

// SetsExtent is the decimal logarithm of how many sets of at most size faults there are.
func SetsExtent(faults, size int) float64 {
	total, ofSize := 0.0, 0.0
	for k := range min(size, faults) {
		ofSize += math.Log10(float64(faults-k) / float64(k+1))
		total = max(total, ofSize) + math.Log10(1+math.Pow(10, -math.Abs(total-ofSize)))
	}
	return total
}

// Adapt implements [Adapter]: the search begins again.
func (s *Search) Adapt(bool) error {
	s.Round, s.Gain, s.Counts.Complete = 0, 0, false
	s.beginRound()
	return nil
}

// Policy implements [Agent]. It is the way to the riskiest failure so far.
func (s *Search) Policy() policy.Policy { return s.best }

// Progress implements [Agent]. An update is a test.
func (s *Search) Progress() Progress { return Progress{Updates: s.Counts.Tests} }

// Save implements [Agent].
func (s *Search) Save(encoder *gob.Encoder) error {
	return saved{&s.searchState, &s.best.Trace, s.enumeration}.save(encoder)
}

// Load implements [Agent].
func (s *Search) Load(decoder *gob.Decoder) error {
	s.searchState = searchState{}
	if err := (saved{&s.searchState, &s.best.Trace}).load(decoder); err != nil {
		return err
	}
	s.arrange()
	return decoder.Decode(s.enumeration)
}
