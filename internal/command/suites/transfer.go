package suites

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/suite"
	"github.com/gauntlet/gauntlet/suite/transfer"
)

// The default numbers of candidates, and the most. An outside system's steps cost more.
const (
	builtInCandidates = 200_000
	outsideCandidates = 4_000
	mostCandidates    = 5_000_000
)

// Transferring says how to carry cases into a lab.
type Transferring struct {
	// Config, if set, names the cases' system. Lab is the lab's file, which Overrides change.
	Config, Lab string
	Overrides   []setup.Override
	Method      string
	// Distance is a learned distance's file.
	Distance   string
	Size       int
	Candidates int
	Seed       int64
	NoCheck    bool
	Out        string
}

// Transfer makes a suite for a lab from a suite, a run folder or a case.
func Transfer(ctx context.Context, source string, t Transferring) (*transfer.Result, error) {
	options, err := t.options()
	if err = cmp.Or(err, folder.RefuseUsed(t.Out), setup.RefuseInapplicable("suite transfer", t.Overrides, []string{"system", "fixed"})); err != nil {
		return nil, err
	}
	lab, err := loadLab(t.Lab, t.Overrides)
	if err != nil {
		return nil, err
	}
	entries, err := loadSuite(source)
	if err != nil {
		return nil, err
	}
	result := &transfer.Result{Method: options.Method, Fixed: lab.Fixed, Stale: []string{}}
	var tests []*transfer.Test
	for _, group := range bySystem(entries, t.Config == "") {
		outcome, err := t.carry(ctx, group, lab, options)
		if errors.Is(err, transfer.ErrUnfit) || errors.Is(err, env.ErrBadStart) {
			return nil, input.Blame(err)
		} else if err != nil {
			return nil, err
		}
		result.Add(outcome)
		tests = append(tests, outcome.Tests...)
	}
	if len(tests) == 0 {
		return nil, input.Errorf("%s: no case still fails on its own system, so there is nothing to transfer; see 'gauntlet replay'", source)
	}
	picked, dir := transfer.Pick(tests, t.Size), filepath.Dir(entries[0].Path)
	entries = nil
	for i, test := range picked {
		// The number keeps the order of the pick, for lab time that runs out.
		name := Numbered(i, len(picked)) + "-" + test.Original.Name
		name = strings.TrimSuffix(name, filepath.Ext(name)) + ".json"
		entries = append(entries, suite.Entry{Path: filepath.Join(dir, name), Case: test.Case})
		result.List(name, test)
	}
	return result, Write(t.Out, entries, "transfer", source, result)
}

func (t Transferring) options() (options transfer.Options, err error) {
	options = transfer.Options{Method: transfer.Method(t.Method), Candidates: t.Candidates, Seed: t.Seed, Check: !t.NoCheck}
	options.Measure = exactMeasure("--method euclidean and copy need none")
	if t.Method == "" {
		if options.Method = transfer.Exact; t.Distance != "" {
			options.Method = transfer.Learned
		}
	}
	switch err = cmp.Or(input.OneOf("--method", options.Method, transfer.Exact, transfer.Learned, transfer.Euclidean, transfer.Copy), input.AtMost("--candidates", t.Candidates, mostCandidates)); {
	case err != nil:
		return options, err
	case (options.Method == transfer.Learned) != (t.Distance != ""):
		return options, input.Errorf("--method learned needs --distance FILE, and no other method uses one")
	case t.Distance != "":
		options.Measure, err = learnedMeasure(t.Distance)
	}
	return options, err
}

func (t Transferring) carry(ctx context.Context, entries []suite.Entry, lab *labFile, options transfer.Options) (*transfer.Outcome, error) {
	first, replaying := entries[0], Replaying{Config: t.Config}
	sourceJob, err := replaying.job(first)
	if err != nil {
		return nil, err
	}
	labJob, err := lab.job(sourceJob)
	if err != nil {
		return nil, err
	}
	var games [2]env.Game
	for i, job := range []*setup.Job{sourceJob, labJob} {
		if games[i], err = replaying.start(ctx, job, first, 1); err != nil {
			return nil, err
		}
		defer games[i].Close()
	}
	if err := lab.check(labJob, games[1].Spec()); err != nil {
		return nil, err
	}
	originals, err := fitted(entries, games[0].Spec())
	if err != nil {
		return nil, err
	}
	if options.Candidates = cmp.Or(t.Candidates, builtInCandidates); labJob.IsOutside() {
		options.Candidates = cmp.Or(t.Candidates, outsideCandidates)
	}
	system, err := sectionFor(labJob, first)
	if err != nil {
		return nil, err
	}
	outcome, err := transfer.Transfer(ctx, games[0], originals, transfer.Lab{Game: games[1], Fixed: lab.Fixed}, options)
	if err != nil {
		return nil, err
	}
	for _, test := range outcome.Tests {
		test.Case.SetSystem(system)
		test.Case.Learned = first.Learned
	}
	return outcome, nil
}
