package evolve

import (
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/bitset"
	"github.com/gauntlet/gauntlet/suite/labels"
	"github.com/gauntlet/gauntlet/suite/mutation"
)

// rememberedBytes roughly bounds the sequences that a space keeps beside its walks.
const rememberedBytes = 64 << 20

// sequence is scored, and never changes.
type sequence struct {
	mutation.Sequence
	kills []mutation.Kill
	// useful counts the steps up to the last kill, and weight sums the severities.
	useful, weight int
	// key stands for the start and the actions, and test for the useful actions and their kills.
	key, test uint64
}

// Space holds what the searches of one seed share: the random walks, and each sequence's kills.
type Space struct {
	Settings
	scorer *mutation.Scorer
	spec   *env.Spec
	seed   int64
	// pool is the number of walks that greedy choice can weigh for each slot within the budget.
	pool  int
	walks []*sequence
	known map[uint64]*sequence
	// joined remembers what the crossovers made.
	joined   map[uint64]*sequence
	capacity int

	// own is reseeded for each walk and crossover, so that remembering them changes no result.
	own             *env.Random
	draft           mutation.Sequence
	wanted, reached []labels.Vector
	// err is the first error. Sequences made after it are empty, and searches end.
	err error
}

// NewSpace prepares searches with a scorer of the game that spec describes.
func NewSpace(scorer *mutation.Scorer, spec *env.Spec, settings Settings, seed int64) *Space {
	s := &Space{
		Settings: settings, scorer: scorer, spec: spec, seed: seed, own: env.NewRandom(seed, ""),
		known: map[uint64]*sequence{}, joined: map[uint64]*sequence{},
		pool:     max(2*settings.suites()/(settings.Size+1), 1),
		capacity: rememberedBytes / (200 + settings.Length*(32+8*len(spec.Actions.Box)) + 4*len(spec.Mutants)),
	}
	s.walks = make([]*sequence, max(s.pool, 10*settings.Size))
	for range settings.Length {
		s.wanted = append(s.wanted, bitset.New(len(spec.Labels)))
		s.reached = append(s.reached, bitset.New(len(spec.Labels)))
	}
	return s
}

// check reports whether all has gone well so far.
func (s *Space) check(err error) bool {
	if s.err == nil {
		s.err = err
	}
	return s.err == nil
}

func (s *Space) walk(number int) *sequence {
	if s.walks[number] == nil {
		s.draft.Start = env.Start{Seed: env.EpisodeSeed(s.seed, env.Training, int64(number))}
		s.draft.Actions = s.draft.Actions[:0]
		s.own.Reseed(s.seed<<31^s.draft.Start.Seed, "walk")
		s.walks[number] = s.complete(s.own)
		if number < 10 && s.err == nil {
			s.check(s.scorer.Verify(s.draft))
		}
	}
	return s.walks[number]
}

func (r *search) firstWalks(count int) []*sequence {
	for number := range count {
		r.check(r.ctx.Err())
		r.walk(number)
	}
	return r.walks[:count]
}

// begin makes the draft a sequence's first steps, and returns the node after them, or nil if the episode is over.
func (s *Space) begin(q *sequence, steps int) *mutation.Node {
	s.draft.Start, s.draft.Actions = q.Start, append(s.draft.Actions[:0], q.Actions[:steps]...)
	if s.err != nil {
		return nil
	}
	if steps == 0 {
		node, err := s.scorer.Start(q.Start)
		s.check(err)
		return node
	}
	path, err := s.scorer.Path(s.draft)
	if !s.check(err) {
		return nil
	}
	return path[steps-1].Next
}

// try returns what an action would do, or nil if it is illegal or would end the draft early
// without a failure.
func (s *Space) try(node *mutation.Node, action env.Action) *mutation.Step {
	if node == nil || len(s.draft.Actions) == s.Length || s.err != nil || !node.Allows(action) {
		return nil
	}
	step, err := s.scorer.Step(node, action)
	if !s.check(err) || step.Next == nil && !step.Failed && len(s.draft.Actions) < s.Length-1 {
		return nil
	}
	return step
}

// take adds a step to the draft.
func (s *Space) take(step *mutation.Step) *mutation.Node {
	s.draft.Actions = append(s.draft.Actions, step.Action)
	return step.Next
}

// stray adds a random step to the draft, if it finds one.
func (s *Space) stray(node *mutation.Node, random *env.Random) *mutation.Node {
	const draws = 8
	for i := 0; i < draws && node != nil; i++ {
		if step := s.try(node, s.scorer.Draw(node, random)); step != nil {
			return s.take(step)
		}
	}
	return node
}

// complete fills the draft up at random, and scores it.
func (s *Space) complete(random *env.Random) *sequence {
	if s.err == nil && len(s.draft.Actions) < s.Length {
		s.check(s.scorer.Extend(&s.draft, s.Length, random))
	}
	key := digest(uint64(s.draft.Start.Seed), s.draft.Actions)
	if q := s.known[key]; q != nil {
		return q
	}
	q := &sequence{Sequence: s.draft, key: key}
	q.Actions = slices.Clone(q.Actions)
	if s.err != nil {
		return q
	}
	kills, err := s.scorer.Kills(q.Sequence, make([]mutation.Kill, 0, len(s.spec.Mutants)))
	s.check(err)
	for _, kill := range kills {
		q.useful, q.weight, q.test = max(q.useful, kill.Step()), q.weight+kill.Severity(), mix(q.test, uint64(kill))
	}
	q.kills, q.test = kills, digest(q.test, q.Actions[:q.useful])
	if len(s.known) >= s.capacity || len(s.joined) >= 8*s.capacity {
		clear(s.known)
		clear(s.joined)
	}
	s.known[key] = q
	return q
}

func digest(start uint64, actions []env.Action) uint64 {
	sum := mix(0, start)
	for _, action := range actions {
		sum = mix(sum, uint64(action.Index))
		for _, value := range action.Vector {
			sum = mix(sum, math.Float64bits(value))
		}
	}
	return sum
}

func mix(sum, value uint64) uint64 {
	sum = (sum + value + 1) * 0xbf58476d1ce4e5b9
	return (sum ^ sum>>31) * 0x94d049bb133111eb
}
