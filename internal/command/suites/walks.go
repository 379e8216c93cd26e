package suites

import (
	"context"

	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/suite"
	"github.com/gauntlet/gauntlet/suite/mutation"
)

// maxWalkedNumbers bounds the traces of all walks, and so the size of a suite.
const maxWalkedNumbers = 200_000_000

// Walking says which random walks to record.
type Walking struct {
	Overrides     []setup.Override
	Count, Length int
	Out           string
}

// Walks records random walks of a config's system as a suite.
func Walks(ctx context.Context, name string, walking Walking) (*mutation.Walked, error) {
	if err := setup.RefuseInapplicable("suite walks", walking.Overrides, []string{"system", "seed"}); err != nil {
		return nil, err
	}
	if walking.Count > suite.MaxCases {
		return nil, input.Errorf("--size is %d; a suite holds at most %d cases", walking.Count, suite.MaxCases)
	}
	if err := folder.RefuseUsed(walking.Out); err != nil {
		return nil, err
	}
	job, err := setup.Load(name, walking.Overrides...)
	if err != nil {
		return nil, err
	}
	if err := job.RefuseStarts("suite walks"); err != nil {
		return nil, err
	}
	game, err := job.OpenGame(ctx)
	if err != nil {
		return nil, err
	}
	defer game.Close()
	spec := game.Spec()
	// A step costs about as much again as a few dozen numbers.
	if most := maxWalkedNumbers / (len(spec.Observation) + len(spec.Measurements) + 32); walking.Length > most/walking.Count {
		return nil, input.Errorf("--size times --length must be at most %d for this system", most)
	}
	walks, err := mutation.Walks(ctx, game, walking.Count, walking.Length, job.Seed)
	if err != nil {
		return nil, err
	}
	record, err := recorder(ctx, job, game)
	if err != nil {
		return nil, err
	}
	if err := folder.RefuseUsed(walking.Out); err != nil {
		return nil, err
	}
	result := &mutation.Walked{Seed: job.Seed, Length: walking.Length, Labels: len(spec.Labels)}
	return result, fillEach(walking.Out, len(walks), func(i int) (suite.Entry, error) {
		entry, err := record(walks[i])
		if err == nil {
			result.Add(entry.Case)
		}
		return entry, err
	}, "walks", name, result)
}
