package suites

import (
	"github.com/gauntlet/gauntlet/distance"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/command/distances"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
)

// A measurer gives the behavioural distance on a game.
type measurer = func(env.Game) (distance.Measure, error)

// exactMeasure takes what to advise if the system has no such distance.
func exactMeasure(advice string) measurer {
	return func(game env.Game) (distance.Measure, error) {
		measure, err := distance.NewRollouts(game, distance.DefaultDiscount, 1)
		if err != nil {
			return nil, input.Errorf("%w; %s", err, advice)
		}
		return measure, nil
	}
}

func learnedMeasure(path string) (measurer, error) {
	backend, err := setup.SingleThreaded()
	if err != nil {
		return nil, err
	}
	learned, err := distances.Read(path, backend)
	return func(game env.Game) (distance.Measure, error) {
		measure, err := learned.On(game.Spec())
		if err != nil {
			return nil, input.Errorf("%s was learned on another system: %w", path, err)
		}
		return measure, nil
	}, err
}
