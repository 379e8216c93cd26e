package agent

import (
	"encoding/gob"
	"maps"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/policy"
)

// FuzzerConfig sets up a [Fuzzer].
type FuzzerConfig struct {
	FreshStarts bool `yaml:"fresh_starts" help:"never repeat an episode's seed or restore a snapshot"`
}

// DefaultFuzzerConfig lets the fuzzer return to earlier starts.
func DefaultFuzzerConfig() FuzzerConfig { return FuzzerConfig{} }

// Fuzzer replays earlier episodes with their actions mutated. It keeps those that failed in a
// new way, came closest to failing, or reached something new, and learns nothing else.
type Fuzzer struct {
	config    FuzzerConfig
	spec      *env.Spec
	objective *Objective
	mutator   *policy.Mutator
	best      *policy.Sequence
	starts    *policy.Starts
	// rarity is that of the latest state seen.
	rarity float64
	fuzzerState
}

type fuzzerState struct {
	Random  *env.Random
	Corpus  corpus
	Sources bandit
	Lanes   []fuzzing
}

// source says where an episode's trace came from.
type source int

const (
	fromScratch source = iota
	fromNearMiss
	fromCovering
	fromFailing
	// A transplant is a failing trace on a fresh seed.
	fromTransplant
	// fromElsewhere marks an episode that another tester plays.
	fromElsewhere
)

// fuzzing is the episode under way in a lane.
type fuzzing struct {
	// Attempt has the actions taken so far, and Plan those intended.
	Attempt attempt
	Plan    []float32
	Source  source
	Parent  int
	// Tempo is how long random actions are held once the plan runs out.
	Tempo int
}

// NewFuzzer returns a fuzzer with an empty corpus.
func NewFuzzer(config FuzzerConfig, setup Setup) (*Fuzzer, error) {
	return &Fuzzer{
		config: config, spec: setup.Spec, objective: setup.objective(), starts: setup.Starts,
		mutator: policy.NewMutator(&setup.Spec.Actions), best: policy.NewSequence(setup.Spec),
		fuzzerState: fuzzerState{
			Random: env.NewRandom(setup.Seed, "fuzzer"), Corpus: newCorpus(), Sources: newSources(), Lanes: make([]fuzzing, setup.Lanes),
		},
	}, nil
}

func newSources() bandit { return newBandit(2, 2, 0.5, 1, 0.3) }

// Open implements [Director].
func (f *Fuzzer) Open(lane int, opening *Opening) {
	f.watch(lane, opening.Start)
	l, random := &f.Lanes[lane], f.Random.Rand
	l.Tempo = policy.Span(horizonOf(f.spec), random)
	l.Source = source(f.Sources.choose(func(arm int) bool { return f.Corpus.offers(source(arm)) }))
	if l.Source == fromScratch {
		return
	}
	parent := f.Corpus.pick(l.Source, random)
	l.Parent, l.Plan = parent.ID, append(l.Plan, parent.Attempt.Trace...)
	if l.Source != fromTransplant && !f.config.FreshStarts {
		opening.Start, l.Attempt.Start = parent.Attempt.Start, parent.Attempt.Start
		if f.varyStart(l, opening) {
			return
		}
	}
	if l.Source != fromTransplant || random.IntN(2) == 0 {
		l.Plan = f.mutator.Mutate(l.Plan, nil, random)
	}
}

// watch files the lane's last episode, and begins to record one that the fuzzer need not play.
func (f *Fuzzer) watch(lane int, start env.Start) {
	l := &f.Lanes[lane]
	if len(l.Attempt.Trace) > 0 {
		f.Corpus.file(&l.Attempt, l.Source, l.Parent, f.Random.Rand)
	}
	l.Attempt = attempt{Start: start, Trace: l.Attempt.Trace[:0], Margin: noMargin}
	l.Source, l.Plan = fromElsewhere, l.Plan[:0]
}

// Direct implements [Director].
func (f *Fuzzer) Direct(int, *env.State) Direction { return Direction{} }

// Act implements [Agent].
func (f *Fuzzer) Act(lane int, state *env.State, action *env.Action) {
	l, actions := &f.Lanes[lane], &f.spec.Actions
	if len(l.Plan) <= state.Elapsed*policy.TraceWidth(actions) {
		l.Plan = f.mutator.Extend(l.Plan, l.Tempo, state.Mask, f.Random.Rand)
	}
	if actions.Finite() && !state.Mask[int(l.Plan[state.Elapsed])] {
		actions.Sample(state.Mask, f.Random.Rand, action)
		return
	}
	policy.Follow(l.Plan, actions, state, action)
}

// Observe implements [Agent].
func (f *Fuzzer) Observe(step *Step) error {
	l := &f.Lanes[step.Lane]
	played := &l.Attempt
	if step.To.End == env.Lost {
		played.Trace = played.Trace[:0]
		return nil
	}
	played.Trace = policy.AppendAction(played.Trace, &f.spec.Actions, step.Action)
	var grew bool
	grew, f.rarity = f.Corpus.Coverage.add(f.spec, step.To)
	played.Covered = played.Covered || grew
	played.Cost += f.objective.Penalty(step)
	if f.spec.Rewarded {
		played.Reward += step.To.Reward
		played.Margin = -played.Reward
	} else {
		played.lower(f.objective, step.To)
	}
	gain := 0.0
	if !f.spec.Rewarded && len(step.To.Failures) > 0 {
		played.Failed = played.Failed || f.objective.Gain(step, 0) > 0
		if f.objective.Gain(step, 1) > 0 {
			played.Found = true
			f.Corpus.keep(&f.Corpus.Failing, mostFailing, played, f.Random.Rand)
		}
		gain = max(f.objective.Gain(step, f.objective.NoveltyOr(1))-played.Cost, 0)
	}
	if l.Source != fromElsewhere {
		f.Sources.pay(int(l.Source), gain)
	}
	return nil
}

// Adapt implements [Adapter]. Old failures stay in the corpus, as the first things to try.
func (f *Fuzzer) Adapt(bool) error {
	f.Corpus.reopen()
	f.Sources = newSources()
	for i := range f.Lanes {
		f.Lanes[i].Source, f.Lanes[i].Attempt.Margin = fromScratch, noMargin
	}
	return nil
}

// Policy implements [Agent]. It is the trace that has most surely failed on fresh seeds.
func (f *Fuzzer) Policy() policy.Policy {
	f.best.Trace = f.Corpus.surest().Attempt.Trace
	return f.best
}

// Progress implements [Agent].
func (f *Fuzzer) Progress() Progress { return Progress{} }

// Save implements [Agent].
func (f *Fuzzer) Save(encoder *gob.Encoder) error { return encoder.Encode(&f.fuzzerState) }

// Load implements [Agent].
func (f *Fuzzer) Load(decoder *gob.Decoder) error {
	f.fuzzerState = fuzzerState{}
	return decoder.Decode(&f.fuzzerState)
}

// varyStart may give a replayed episode a start near its parent's. It reports whether
// that is change enough, so that the actions can stay as they are.
func (f *Fuzzer) varyStart(l *fuzzing, opening *Opening) bool {
	if f.starts == nil || f.Random.IntN(2) == 0 {
		return false
	}
	opening.Start.Values = maps.Clone(opening.Start.Values)
	f.starts.Vary(opening.Start.Values, f.Random.Rand)
	l.Attempt.Start = opening.Start
	return f.Random.IntN(2) == 0
}
