package agent

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/policy"
)

// Starter chooses the values that episodes begin with, whoever plays them. One that learns
// shares the steps among uniform starts, climbs on the lowest margin, and the surroundings of
// failures, by the new risk that each has lately brought. A repeat earns nothing, so it does
// not farm one failure.
type Starter struct {
	// Starts is what it draws from, or searches within.
	Starts *policy.Starts
	// Admit, if set, may refuse a start before the game sees it, by wrapping [env.ErrBadStart].
	Admit func(env.Start) error
	// Memory is nil unless it learns. A checkpoint holds it.
	Memory *StartMemory

	objective *Objective
	random    *env.Random
}

// StartMemory is what a [Starter] has learned.
type StartMemory struct {
	Corpus  corpus
	Sources bandit
	Lanes   []opened
}

// opened is a lane's episode.
type opened struct {
	Attempt attempt
	Source  source
	Parent  int
	Stepped bool
}

// NewStarter returns one that draws from starts and learns nothing, or nil for no starts.
func NewStarter(starts *policy.Starts) *Starter {
	if starts == nil {
		return nil
	}
	return &Starter{Starts: starts}
}

// NewLearningStarter returns one that searches among the setup's starts.
func NewLearningStarter(setup Setup) *Starter {
	return &Starter{
		Starts: setup.Starts, objective: setup.objective(), random: env.NewRandom(0, ""),
		Memory: &StartMemory{Sources: newStartSources(), Lanes: make([]opened, setup.Lanes)},
	}
}

func newStartSources() bandit { return newBandit(1, 2, 0, 1) }

// Inherit has a starter that learns search around an earlier policy's favourite starts, as far as
// they are among its own.
func (s *Starter) Inherit(earlier *policy.Starts) {
	if s == nil || s.Memory == nil || earlier == nil {
		return
	}
	m := s.Memory
	for _, values := range earlier.Favourites {
		if s.allows(values) {
			m.Corpus.keep(&m.Corpus.Failing, mostFailing, &attempt{Start: env.Start{Values: values}, Margin: noMargin}, s.random.Rand)
			m.Sources.Arms[fromFailing].Gain = 1
		}
	}
}

// allows reports whether values has every choice of the tester's, and each as it may be now.
func (s *Starter) allows(values map[string]float64) bool {
	agrees := func(fixed map[string]float64) bool {
		for name, value := range fixed {
			if own, set := values[name]; !set || own != value {
				return false
			}
		}
		return true
	}
	outside := func(r env.StartField) bool {
		value, set := values[r.Name]
		return r.Controllable && (!set || value < r.Min || value > r.Max || r.Whole && value != math.Trunc(value))
	}
	return agrees(s.Starts.Fixed) && !slices.ContainsFunc(s.Starts.Ranges, outside) &&
		(len(s.Starts.States) == 0 || slices.ContainsFunc(s.Starts.States, agrees))
}

// Draw files the lane's last episode, and returns the values for its next.
func (s *Starter) Draw(lane int, seed int64) map[string]float64 {
	m := s.Memory
	if m == nil {
		return s.Starts.Draw(seed)
	}
	s.random.Reseed(seed, "start")
	l, random := &m.Lanes[lane], s.random.Rand
	if l.Stepped {
		if l.Source == fromFailing {
			m.Corpus.credit(&l.Attempt, fromFailing, l.Parent)
			if at := slices.IndexFunc(m.Corpus.Failing, func(f specimen) bool { return f.ID == l.Parent }); at >= 0 {
				m.Corpus.Failing[at].Transplants.add(l.Attempt.Failed, 1)
			}
		} else {
			m.Corpus.file(&l.Attempt, l.Source, l.Parent, random)
		}
	}
	*l = opened{Source: source(m.Sources.choose(func(arm int) bool { return m.Corpus.offers(source(arm)) }))}
	if l.Source == fromScratch {
		l.Attempt.Start.Values = s.Starts.Uniform(random)
	} else {
		parent := m.Corpus.pick(l.Source, random)
		l.Parent, l.Attempt.Start.Values = parent.ID, s.Starts.Like(parent.Attempt.Start.Values, random)
		s.Starts.Vary(l.Attempt.Start.Values, random)
	}
	return l.Attempt.Start.Values
}

// Begin tells how the lane's episode did begin, as a director may have returned to an earlier start.
func (s *Starter) Begin(lane int, start env.Start) {
	if s.Memory == nil {
		return
	}
	l := &s.Memory.Lanes[lane]
	if !maps.Equal(start.Values, l.Attempt.Start.Values) {
		l.Source = fromElsewhere
	}
	l.Attempt = attempt{Start: start, Margin: noMargin}
}

// Observe takes in a step.
func (s *Starter) Observe(step *Step) {
	m := s.Memory
	if m == nil {
		return
	}
	l, o := &m.Lanes[step.Lane], s.objective
	if l.Stepped = step.To.End != env.Lost; !l.Stepped {
		return
	}
	played := &l.Attempt
	played.lower(o, step.To)
	played.Failed = played.Failed || o.Gain(step, 0) > 0
	if !played.Found && o.Gain(step, 1) > 0 {
		played.Found = true
		s.random.Reseed(played.Start.Seed, "kept start")
		m.Corpus.keep(&m.Corpus.Failing, mostFailing, played, s.random.Rand)
	}
	if l.Source != fromElsewhere {
		m.Sources.pay(int(l.Source), o.Gain(step, o.NoveltyOr(1)))
	}
}

// Adapt follows a change of the system or the objective. Failing starts stay, unless fresh is set.
func (s *Starter) Adapt(fresh bool) {
	if m := s.Memory; m != nil {
		m.Corpus.reopen()
		m.Corpus.Coverage, m.Sources = coverage{}, newStartSources()
		clear(m.Lanes)
		if fresh {
			m.Corpus = corpus{}
		}
	}
}

// Frozen is the distribution to keep with the policy. It favours the starts around which
// episodes most surely failed or, if none did, the nearest misses.
func (s *Starter) Frozen() *policy.Starts {
	if s == nil {
		return nil
	}
	frozen := *s.Starts
	if s.Memory == nil {
		return &frozen
	}
	const mostFavourites = 64
	best := slices.Clone(s.Memory.Corpus.Failing)
	slices.SortStableFunc(best, func(a, b specimen) int { return cmp.Compare(b.Transplants.surely(), a.Transplants.surely()) })
	if len(best) == 0 {
		best = s.Memory.Corpus.NearMisses
	}
	for _, kept := range best[:min(len(best), mostFavourites)] {
		frozen.Favourites = append(frozen.Favourites, kept.Attempt.Start.Values)
	}
	return &frozen
}
