package suites

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"github.com/gauntlet/gauntlet/distance"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/suite"
	"github.com/gauntlet/gauntlet/suite/compress"
)

// Compressing says how to compress a suite.
type Compressing struct {
	// Config, if set, names the cases' system. Distance, if set, is a learned distance's file.
	Config, Distance string
	Overrides        []setup.Override
	Method           string
	// Size bounds the cases and Steps their steps in all. One of them may be zero.
	Size, Steps int
	Seed        int64
	// Compare also scores the other methods, and smaller sizes.
	Compare bool
	Out     string
}

// Compress makes a small suite that behaves like a suite or a run's failures.
func Compress(ctx context.Context, source string, c Compressing) (*compress.Result, error) {
	if err := cmp.Or(input.OneOf("--method", c.Method, compress.Methods...), folder.RefuseUsed(c.Out), setup.RefuseInapplicable("suite compress", c.Overrides, []string{"system"})); err != nil {
		return nil, err
	}
	entries, err := loadSuite(source)
	if err != nil {
		return nil, err
	}
	if most := compress.MaxPairs / len(entries); c.Size == 0 {
		c.Size = most
	} else if min(c.Size, len(entries)) > most {
		return nil, input.Errorf("--size is %d; for %d cases the limit is %d", c.Size, len(entries), most)
	}
	if groups := bySystem(entries, c.Config == ""); len(groups) > 1 {
		return nil, input.Errorf("%s and %s differ in their system or in what it had learned, and a distance needs one system; compress them apart, or name a built-in one with --config", groups[0][0].Path, groups[1][0].Path)
	}
	first, replaying := entries[0], Replaying{Config: c.Config, Overrides: c.Overrides}
	job, game, err := replaying.open(ctx, first)
	if err != nil {
		return nil, err
	}
	defer game.Close()
	result, err := c.on(ctx, game, entries)
	if errors.Is(err, compress.ErrUnplayable) || errors.Is(err, compress.ErrTooFewSteps) || errors.Is(err, env.ErrBadStart) {
		return nil, input.Blame(err)
	} else if err != nil {
		return nil, err
	}
	entries = nil
	for _, kept := range result.Kept {
		if kept.Original == "" {
			kept.Case.Learned = first.Learned
			section, err := sectionFor(job, first)
			if err != nil {
				return nil, err
			}
			kept.Case.SetSystem(section)
		}
		entries = append(entries, suite.Entry{Path: filepath.Join(filepath.Dir(first.Path), kept.File), Case: kept.Case})
	}
	replaying.censor(entries)
	return result, Write(c.Out, entries, "compress", source, result)
}

func (c Compressing) on(ctx context.Context, game env.Game, entries []suite.Entry) (*compress.Result, error) {
	measure, err := c.measure(game)
	if err != nil {
		return nil, err
	}
	originals, err := fitted(entries, game.Spec())
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if err := entry.TraceFits(game.Spec()); err != nil {
			return nil, input.Errorf("%s: %w", entry.Path, err)
		}
	}
	backend, err := setup.SingleThreaded()
	if err != nil {
		return nil, err
	}
	whole, err := compress.New(ctx, game, originals, measure, backend, c.Seed)
	if err != nil {
		return nil, err
	}
	var result *compress.Result
	if c.Steps == 0 {
		result, err = whole.Compress(ctx, c.Method, c.Size)
	} else if result, err = whole.Within(ctx, c.Method, c.Size, c.Steps); err == nil {
		c.Size = len(result.Kept)
	}
	if err != nil {
		return nil, err
	}
	if result.Distance = cmp.Or(c.Distance, "exact"); c.Compare {
		result.Comparison, err = whole.Compare(ctx, c.Size)
	}
	return result, err
}

func (c Compressing) measure(game env.Game) (distance.Measure, error) {
	if c.Distance == "" {
		return exactMeasure("'gauntlet suite reduce' needs none")(game)
	}
	on, err := learnedMeasure(c.Distance)
	if err != nil {
		return nil, err
	}
	return on(game)
}
