package distance

import (
	"errors"
	"fmt"
	"math"

	"github.com/gauntlet/gauntlet/env"
)

// negligible is the weight of the future at which a rollout stops.
const negligible = 1e-4

// Rollouts is the exact distance, found by playing each state on with its held action.
//
// A state whose start sets every start field, and which has no prefix, is played with
// seeds that all such states share, so that both sides of a pair meet the same chance.
// Any other is played once with its own seed. A [Startable] game is played on past its
// horizon. Between may be called from several goroutines.
type Rollouts struct {
	alphabet
	spec      *env.Spec
	solo      *env.Solo
	startable bool
	draws     int
	// remaining[i] is the weight of step i and all after it.
	remaining []float64
}

// NewRollouts takes over the first lane of a game. One draw is exact for a system
// without chance; for another, the distance is the mean over the draws.
func NewRollouts(game env.Game, discount float64, draws int) (*Rollouts, error) {
	spec := game.Spec()
	if err := checkExact(spec, discount, draws); err != nil {
		return nil, err
	}
	r := &Rollouts{alphabet: alphabetOf(spec), spec: spec, solo: env.NewSolo(game, 0), startable: Startable(spec), draws: draws}
	for weight := 1.0; weight > negligible; weight *= discount {
		r.remaining = append(r.remaining, weight)
	}
	return r, nil
}

func checkExact(spec *env.Spec, discount float64, draws int) error {
	const maxDraws = 10_000
	if draws < 1 || draws > maxDraws {
		return fmt.Errorf("the distance takes from 1 to %d draws, not %d", maxDraws, draws)
	}
	return Check(spec, discount)
}

func sharedSeed(draw int) int64 { return env.EpisodeSeed(0, env.Evaluation, int64(draw)) }

// Profiles implements [Measure]. For each draw a profile holds a count and that many
// symbols, the last of which repeats for ever. An impossible start wraps [env.ErrBadStart].
func (r *Rollouts) Profiles(states []State) ([]Profile, error) {
	profiles := make([]Profile, len(states))
	var scratch Profile
	for i, state := range states {
		scratch = scratch[:0]
		shared := len(state.Prefix) == 0 && len(state.Start.Values) > 0 && len(state.Start.Values) == len(r.spec.Start)
		for draw := range r.draws {
			if !shared && draw > 0 {
				scratch = append(scratch, scratch[:int(scratch[0])+1]...)
				continue
			}
			if shared {
				state.Start.Seed = sharedSeed(draw)
			}
			head := len(scratch)
			var err error
			if scratch, err = r.play(append(scratch, 0), &state); err != nil {
				return nil, err
			}
			scratch[head] = float32(len(scratch) - head - 1)
		}
		profiles[i] = append(Profile(nil), scratch...)
	}
	return profiles, nil
}

func (r *Rollouts) play(symbols Profile, state *State) (Profile, error) {
	now, err := r.reach(state)
	for step := 0; err == nil && step < len(r.remaining); step++ {
		if now.End == env.Truncated && r.startable {
			again := At(r.spec, now.Observation, state.Held).Start
			again.Seed = env.EpisodeSeed(state.Start.Seed, env.Evaluation, int64(step))
			if now, err = r.solo.Reset(again); errors.Is(err, env.ErrBadStart) {
				// A noisy observation need not be a possible start.
				return append(symbols, float32(r.stopped())), nil
			} else if err != nil {
				break
			}
		}
		switch {
		case now.End == env.Terminated:
			return append(symbols, float32(r.ending(r.spec, now))), nil
		case now.End != env.Running || !now.Allows(state.Held):
			return append(symbols, float32(r.stopped())), nil
		}
		if now, err = r.solo.Step(state.Held); err == nil {
			symbols = append(symbols, float32(r.acted(now.SystemAction)))
		}
	}
	return symbols, err
}

func (r *Rollouts) reach(state *State) (*env.State, error) {
	if !r.spec.Actions.Has(state.Held) {
		return nil, fmt.Errorf("the held action is not one that %q has", r.spec.Name)
	}
	now, err := r.solo.Reset(state.Start)
	for i := 0; err == nil && i < len(state.Prefix); i++ {
		if action := state.Prefix[i]; now.End != env.Running || !r.spec.Actions.Has(action) || !now.Allows(action) {
			return nil, fmt.Errorf("the state cannot be reached: action %d on the way to it is not possible", i+1)
		}
		now, err = r.solo.Step(state.Prefix[i])
	}
	return now, err
}

// Between implements [Measure].
func (r *Rollouts) Between(a, b Profile) float64 {
	total := 0.0
	for len(a) > 0 {
		m, n := int(a[0]), int(b[0])
		// Summing by parts gives the last step all the weight that remains.
		before := 0.0
		for i, weight := range r.remaining[:max(m, n)] {
			differs := 0.0
			if a[min(i+1, m)] != b[min(i+1, n)] {
				differs = 1
			}
			total, before = total+weight*(differs-before), differs
		}
		a, b = a[m+1:], b[n+1:]
	}
	return math.Max(0, total/float64(r.draws))
}
