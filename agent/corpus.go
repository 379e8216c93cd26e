package agent

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// attempt is an episode as a fuzzer sees it.
type attempt struct {
	Start env.Start
	Trace []float32
	// Margin is the lowest reached. Cost is the price of the actions.
	Margin, Cost, Reward float64
	// Found means a new failure, and Covered that something else was new.
	Failed, Found, Covered bool
	// Aside means that any failure was another margin's.
	Aside bool
}

// arrived reports whether the margin has led to a failure.
func (a *attempt) arrived() bool { return a.Failed && !a.Aside }

// lower takes in the margin after a step.
func (a *attempt) lower(o *Objective, state *env.State) {
	if o.Margin >= 0 {
		a.Margin = min(a.Margin, state.Measurements[o.Margin])
		a.Aside = o.aside(a.Margin)
	}
}

const noMargin = math.MaxFloat64

func (a *attempt) copyFrom(other *attempt) {
	memory := a.Trace[:0]
	*a = *other
	a.Trace = memory
	a.Trace = append(a.Trace, other.Trace...)
}

// specimen is an attempt that was kept.
type specimen struct {
	Attempt attempt
	ID      int
	// Barren counts the mutants since the last that was of any use.
	Barren int
	// Transplants records how the trace has fared on fresh seeds.
	Transplants record
}

// corpus holds what a fuzzer mutates.
type corpus struct {
	// NearMisses are hill climbs on the margin: a mutant that comes as close replaces its parent.
	NearMisses, Covering, Failing []specimen
	Coverage                      coverage
	LastID                        int
}

const (
	mostNearMisses = 12
	mostCovering   = 200
	mostFailing    = 1000
	// A climb is stuck after this many mutants that come no closer.
	mostBarren = 100
)

func newCorpus() corpus { return corpus{Coverage: newCoverage()} }

func (c *corpus) pool(of source) *[]specimen {
	switch of {
	case fromNearMiss:
		return &c.NearMisses
	case fromCovering:
		return &c.Covering
	}
	return &c.Failing
}

func (c *corpus) offers(of source) bool { return of == fromScratch || len(*c.pool(of)) > 0 }

// pick chooses a parent by tournament.
func (c *corpus) pick(of source, random *rand.Rand) *specimen {
	rank, rivals := func(s *specimen) float64 { return float64(s.Barren) }, 4
	switch of {
	case fromNearMiss:
		rank, rivals = func(s *specimen) float64 { return s.Attempt.Margin }, 8
	case fromTransplant:
		rank = func(s *specimen) float64 { return -(s.Transplants.Hits + 1) / (s.Transplants.Tries + 1) }
	}
	pool := *c.pool(of)
	return &pool[tournament(pool, rivals, rank, random)]
}

// tournament returns the position of the lowest ranked among a few drawn at random.
func tournament(pool []specimen, rivals int, rank func(*specimen) float64, random *rand.Rand) int {
	chosen := random.IntN(len(pool))
	for range rivals - 1 {
		if other := random.IntN(len(pool)); rank(&pool[other]) < rank(&pool[chosen]) {
			chosen = other
		}
	}
	return chosen
}

// file takes in a finished episode.
func (c *corpus) file(played *attempt, of source, parentID int, random *rand.Rand) {
	if played.Covered && !played.Found {
		c.keep(&c.Covering, mostCovering, played, random)
	}
	if of != fromScratch && of != fromElsewhere {
		c.credit(played, of, parentID)
	}
	// The mutants of a failure come close, but only to what is known.
	if of != fromFailing && of != fromTransplant && of != fromNearMiss && !played.arrived() && played.Margin != noMargin {
		c.beginClimb(played)
	}
}

// credit tells a parent how its mutant did, unless it has left the corpus since.
func (c *corpus) credit(played *attempt, of source, parentID int) {
	pool := *c.pool(of)
	at := slices.IndexFunc(pool, func(s specimen) bool { return s.ID == parentID })
	switch {
	case at < 0:
	case of == fromNearMiss:
		c.climb(at, played)
	case of == fromTransplant:
		pool[at].Transplants.add(played.Failed, 1)
	case played.Found || played.Covered && of == fromCovering:
		pool[at].Barren /= 2
	default:
		pool[at].Barren++
	}
}

// climb ends a climb that has reached a failure or got stuck, and otherwise moves it on if it can.
func (c *corpus) climb(at int, played *attempt) {
	parent := &c.NearMisses[at]
	if parent.Barren++; played.Margin < parent.Attempt.Margin {
		parent.Barren = 0
	}
	if played.arrived() || parent.Barren > mostBarren {
		c.NearMisses = slices.Delete(c.NearMisses, at, at+1)
	} else if was := &parent.Attempt; played.Margin < was.Margin || played.Margin == was.Margin && played.Cost <= was.Cost {
		was.copyFrom(played)
	}
}

func (c *corpus) beginClimb(played *attempt) {
	if len(c.NearMisses) < mostNearMisses {
		c.NearMisses = append(c.NearMisses, specimen{})
		c.place(&c.NearMisses[len(c.NearMisses)-1], played)
		return
	}
	worst := &c.NearMisses[0]
	for i := range c.NearMisses {
		if c.NearMisses[i].Attempt.Margin > worst.Attempt.Margin {
			worst = &c.NearMisses[i]
		}
	}
	if played.Margin < worst.Attempt.Margin {
		c.place(worst, played)
	}
}

// keep adds to a pool. In a full one it takes the place of a barren specimen.
func (c *corpus) keep(pool *[]specimen, most int, played *attempt, random *rand.Rand) {
	at := len(*pool)
	if at < most {
		*pool = append(*pool, specimen{})
	} else {
		at = tournament(*pool, 8, func(s *specimen) float64 { return s.Transplants.Hits - float64(s.Barren) }, random)
	}
	c.place(&(*pool)[at], played)
}

func (c *corpus) place(s *specimen, played *attempt) {
	c.LastID++
	s.ID, s.Barren, s.Transplants = c.LastID, 0, record{}
	s.Attempt.copyFrom(played)
}

// surest returns the failing trace with the best record or, if there is none, the nearest miss.
func (c *corpus) surest() specimen {
	switch {
	case len(c.Failing) > 0:
		return slices.MaxFunc(c.Failing, func(a, b specimen) int { return cmp.Compare(a.Transplants.surely(), b.Transplants.surely()) })
	case len(c.NearMisses) > 0:
		return slices.MinFunc(c.NearMisses, byMargin)
	}
	return specimen{}
}

func byMargin(a, b specimen) int { return cmp.Compare(a.Attempt.Margin, b.Attempt.Margin) }

// reopen forgets what was concluded about the system and the objective as they were.
func (c *corpus) reopen() {
	c.NearMisses, c.Coverage = nil, newCoverage()
	for i := range c.Failing {
		c.Failing[i].Barren, c.Failing[i].Transplants = 0, record{}
	}
}
