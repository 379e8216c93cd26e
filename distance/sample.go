package distance

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// ErrTooFewStates ends a [Sample] that draws in vain.
var ErrTooFewStates = errors.New("the system has hardly any of the states that were held out")

// Sample draws states from episodes that no training has played: a start, up to three random
// steps, and a random legal action to hold. If anything is held out, it draws from that alone.
func Sample(ctx context.Context, game env.Game, count int, seed int64, holdOut HoldOut) (states []State, err error) {
	const longestPrefix, triesEach = 3, 100
	spec, solo, random := game.Spec(), env.NewSolo(game, 0), env.NewRandom(seed, "states")
	for episode := int64(1); len(states) < count; episode++ {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if episode > triesEach*int64(len(states)+10) {
			return nil, fmt.Errorf("%w: %d in %d episodes", ErrTooFewStates, len(states), episode-1)
		}
		state := State{Start: env.Start{Seed: env.EpisodeSeed(seed, env.Evaluation, episode)}}
		now, err := solo.Reset(state.Start)
		for left := random.IntN(longestPrefix + 1); err == nil && now.End == env.Running; left-- {
			state.Held = env.NewActions(spec, 1)[0]
			if spec.Actions.Sample(now.Mask, random.Rand, &state.Held); left == 0 {
				break
			}
			state.Prefix = append(state.Prefix, state.Held)
			now, err = solo.Step(state.Held)
		}
		if err != nil {
			return nil, err
		}
		if now.End != env.Running || len(holdOut.Fields) > 0 && !holdOut.Has(now.Observation) {
			continue
		}
		if state.Observation = slices.Clone(now.Observation); Startable(spec) {
			state = At(spec, now.Observation, state.Held)
		}
		states = append(states, state)
	}
	return states, nil
}
