package models

import (
	"cmp"
	"context"
	"errors"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/command/suites"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/model/automata"
	"github.com/gauntlet/gauntlet/suite"
	"github.com/gauntlet/gauntlet/suite/criticality"
	"github.com/gauntlet/gauntlet/suite/mutation"
)

const (
	defaultCriticalSteps = 100
	defaultCriticalWalks = 500
	mostCriticalWalks    = 50_000
	// mostPairedEntries bounds mutants squared times steps, up to which pairs of mutants are scored too.
	mostPairedEntries = 20_000_000
)

// CriticalityOptions says how to learn criticality and derive tests. Zero values are defaults, but for Discount.
type CriticalityOptions struct {
	Overrides []setup.Override
	Method    string
	Budget    criticality.Budget
	Discount  float64
	Walks     int
	Out       string
}

// Criticality rates the mutated actions of a config's system, and writes the tests if Out is set.
func Criticality(ctx context.Context, source string, r CriticalityOptions) (*criticality.Result, error) {
	if err := r.check(); err != nil {
		return nil, err
	}
	job, err := setup.Load(source, r.Overrides...)
	if err != nil {
		return nil, err
	}
	if err := job.RefuseStarts("model criticality"); err != nil {
		return nil, err
	}
	game, err := job.OpenGame(ctx)
	if err != nil {
		return nil, err
	}
	defer game.Close()
	start := env.Start{Seed: env.EpisodeSeed(job.Seed, env.Training, 0)}
	graph, spent, err := r.graph(ctx, job, game, start)
	if err != nil {
		return nil, err
	}
	values, err := criticality.Learn(ctx, graph, r.Discount)
	if err != nil {
		return nil, err
	}
	result := values.Summarise(game.Spec().Actions.Names)
	result.SystemSteps, result.Discount = spent, r.Discount
	result.Method = r.method()
	if r.Budget == (criticality.Budget{}) {
		r.Budget.Steps = defaultCriticalSteps
	}
	sequences, err := deriveAndScore(ctx, game, start, values, result, r.Budget, job.Seed)
	switch {
	case err != nil || r.Out == "":
		return result, err
	case len(sequences) == 0:
		return nil, input.Errorf("%s: no decision has any relevance, since nothing leads to harm; there are no tests to write", source)
	}
	entries, err := exactCases(ctx, job, game, sequences)
	if err != nil {
		return nil, err
	}
	return result, suites.Write(r.Out, entries, "criticality", source, result)
}

func (r CriticalityOptions) check() error {
	switch {
	case !(0 <= r.Discount && r.Discount <= criticality.MaxDiscount):
		return input.Errorf("--discount is %v; it must be from 0 to %v", r.Discount, criticality.MaxDiscount)
	case max(r.Budget.Steps, r.Budget.Size) > criticality.MaxSteps:
		return input.Errorf("the limit of --steps and --size is %d", criticality.MaxSteps)
	}
	return cmp.Or(
		input.OneOf("--method", r.method(), criticality.Spread, criticality.Relevance, criticality.Random), input.AtMost("--walks", r.Walks, mostCriticalWalks),
		folder.RefuseUsed(r.Out), setup.RefuseInapplicable("model criticality", r.Overrides, []string{"system", "seed"}),
	)
}

func (r CriticalityOptions) method() criticality.Method {
	return cmp.Or(criticality.Method(r.Method), criticality.Spread)
}

// graph composes automata, and samples any other system.
func (r CriticalityOptions) graph(ctx context.Context, job *setup.Job, game env.Game, start env.Start) (*criticality.Graph, int64, error) {
	written, ok := job.System.Options.(*automata.Config)
	if !ok {
		graph, spent, err := criticality.Explore(ctx, game, start, cmp.Or(r.Walks, defaultCriticalWalks), job.Seed)
		if errors.Is(err, criticality.ErrUnfit) || errors.Is(err, criticality.ErrTooLarge) {
			err = input.Errorf("%s: %w", game.Spec().Name, err)
		}
		return graph, spent, err
	}
	if r.Walks > 0 {
		return nil, 0, input.Errorf("--walks does not apply to automata, all of whose states are visited")
	}
	model, err := automata.Compile(*written)
	if err != nil {
		return nil, 0, err
	}
	if len(game.Spec().Mutants) == 0 {
		return nil, 0, job.Blame("system", setting.Errorf("faults", "make no mutated action, so there is nothing to rate"))
	}
	graph, err := criticality.Compose(model)
	return graph, 0, job.Blame("system", err)
}

// deriveAndScore fills in how the result's method does, beside as many steps at random.
func deriveAndScore(ctx context.Context, game env.Game, start env.Start, values *criticality.Values, result *criticality.Result, budget criticality.Budget, seed int64) ([]mutation.Sequence, error) {
	play := func(method criticality.Method, budget criticality.Budget, outcome *criticality.Outcome) (sequences []mutation.Sequence, err error) {
		tests, err := values.Derive(ctx, method, budget, seed)
		if err != nil || len(tests) == 0 {
			return nil, err
		}
		steps, mutants := 0, len(game.Spec().Mutants)
		for i, test := range tests {
			name := "critical-" + suites.Numbered(i, len(tests))
			sequences, steps = append(sequences, mutation.Sequence{Name: name, Start: start, Actions: values.Plays(test)}), steps+len(test)
		}
		if result.Order = 1; mutants*mutants*max(steps, 100) <= mostPairedEntries {
			result.Order = 2
		}
		kills, err := mutation.Build(ctx, game, sequences, result.Order)
		if errors.Is(err, mutation.ErrTooLarge) || errors.Is(err, mutation.ErrUnrepeatable) {
			return nil, input.Blame(err)
		} else if err != nil {
			return nil, err
		}
		*outcome, result.Mutants = values.Judge(result, tests, kills), len(kills.Mutants)
		return sequences, nil
	}
	sequences, err := play(result.Method, budget, &result.Tests)
	if err == nil && len(sequences) > 0 {
		_, err = play(criticality.Random, criticality.Budget{Steps: result.Tests.Steps}, &result.Random)
	}
	return sequences, err
}

// exactCases records sequences as cases that any departure from the recording fails. A
// recording with a failure in it is no standard, so that case only waits for the failure to go.
func exactCases(ctx context.Context, job *setup.Job, game env.Game, sequences []mutation.Sequence) ([]suite.Entry, error) {
	entries, err := suites.Record(ctx, job, game, sequences)
	for _, entry := range entries {
		entry.Exact, entry.Fields = entry.Failure == "", cases.FieldsOf(game.Spec())
	}
	return entries, err
}
