package agent

import (
	"encoding/gob"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/policy"
)

// Frozen follows a policy and learns nothing.
type Frozen struct {
	policy policy.Policy
	random *env.Random
	// memos has each lane's plan, if the policy makes plans.
	memos []policy.Memo
}

// NewFrozen returns an agent that follows p.
func NewFrozen(p policy.Policy, seed int64) *Frozen {
	return &Frozen{policy: p, random: env.NewRandom(seed, "tester")}
}

// RandomConfig has no settings.
type RandomConfig struct{}

// Ignores implements [Selective].
func (RandomConfig) Ignores(string, Aim) bool { return true }

// NewRandom returns the baseline of every comparison: uniform choice among the legal actions.
func NewRandom(setup Setup) *Frozen { return NewFrozen(policy.NewRandom(setup.Spec), setup.Seed) }

// Preview implements [Previewer].
func (f *Frozen) Preview(states []env.State) {
	if previewer, ok := f.policy.(Previewer); ok {
		previewer.Preview(states)
	}
}

// Act implements [Agent].
func (f *Frozen) Act(lane int, state *env.State, action *env.Action) {
	planner, plans := f.policy.(*policy.Planner)
	if !plans {
		f.policy.Act(state, f.random.Rand, action)
		return
	}
	f.memos = append(f.memos, make([]policy.Memo, max(lane+1-len(f.memos), 0))...)
	if state.Elapsed == 0 {
		f.memos[lane].Clear()
	}
	planner.Plan(&planner.Aim, state, &f.memos[lane], f.random.Rand, action)
}

// Observe implements [Agent].
func (f *Frozen) Observe(*Step) error { return nil }

// Policy implements [Agent].
func (f *Frozen) Policy() policy.Policy { return f.policy }

// Progress implements [Agent].
func (f *Frozen) Progress() Progress { return Progress{} }

// Save implements [Agent].
func (f *Frozen) Save(encoder *gob.Encoder) error { return encoder.Encode(f.random) }

// Load implements [Agent].
func (f *Frozen) Load(decoder *gob.Decoder) error { return decoder.Decode(f.random) }
