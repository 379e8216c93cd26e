package compress

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// ErrTooFewSteps marks a budget that no case fits into.
var ErrTooFewSteps = errors.New("no case fits into the steps")

// Within is [Suite.Compress] for a suite of at most steps steps in all.
func (s *Suite) Within(ctx context.Context, method string, size, steps int) (*Result, error) {
	shortest := len(slices.MinFunc(s.inputs, func(a, b input) int { return len(a.Actions) - len(b.Actions) }).Actions)
	if shortest > steps {
		return nil, fmt.Errorf("%w: the shortest has %d", ErrTooFewSteps, shortest)
	}
	size = min(size, len(s.inputs), steps/shortest)
	draw := func(random *env.Random) []input { return fitting(s.sample(len(s.inputs), random), size, steps) }
	var kept []input
	var err error
	if method == Random {
		kept = draw(env.NewRandom(s.seed, "sample"))
	} else if kept, err = s.largestWithin(ctx, method, size, steps); err != nil {
		return nil, err
	}
	if method == Cover || method == Farthest {
		kept = s.topUp(kept, size, steps)
	}
	if len(kept) == 0 {
		return nil, fmt.Errorf("%w: %s generates longer ones", ErrTooFewSteps, method)
	}
	return s.describe(method, kept, s.meanScore(size, draw)), nil
}

// largestWithin bisects the size for a choice that fits, and may find none.
func (s *Suite) largestWithin(ctx context.Context, method string, size, steps int) (kept []input, err error) {
	for low, high := 1, size; low <= high; {
		middle := (low + high + 1) / 2
		chosen, err := s.choose(ctx, method, middle)
		switch {
		case err != nil:
			return nil, err
		case stepsOf(chosen) <= steps:
			kept, low = chosen, middle+1
		default:
			high = middle - 1
		}
	}
	return kept, nil
}

// topUp spends the steps left over, each time on the farthest behaviour of which a case fits.
func (s *Suite) topUp(kept []input, size, steps int) []input {
	gap := s.cover(kept).gap
	// Rounding may leave a case a trace away from itself.
	for i, in := range s.inputs {
		if slices.ContainsFunc(kept, func(other input) bool { return other.Case == in.Case }) {
			gap[s.of[i]] = 0
		}
	}
	for left := steps - stepsOf(kept); len(kept) < size; {
		best, farthest := -1, 0.0
		for i, in := range s.inputs {
			if len(in.Actions) <= left && gap[s.of[i]] > farthest {
				best, farthest = i, gap[s.of[i]]
			}
		}
		if best < 0 {
			break
		}
		kept, left = append(kept, s.inputs[best]), left-len(s.inputs[best].Actions)
		for b, apart := range s.row(s.of[best]) {
			gap[b] = min(gap[b], float64(apart))
		}
		gap[s.of[best]] = 0
	}
	return kept
}

// fitting takes, in order, each input for which there is still room.
func fitting(inputs []input, size, steps int) (kept []input) {
	for _, in := range inputs {
		if len(kept) < size && len(in.Actions) <= steps {
			kept, steps = append(kept, in), steps-len(in.Actions)
		}
	}
	return kept
}

func stepsOf(inputs []input) (steps int) {
	for _, in := range inputs {
		steps += len(in.Actions)
	}
	return steps
}
