package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gauntlet/gauntlet/distance"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/nn/cpu"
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
	Overrides   []Override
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
	if err = cmp.Or(err, refuseUsed(t.Out), refuseInapplicable("suite transfer", t.Overrides, []string{"system", "fixed"})); err != nil {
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
			return nil, InputError{err}
		} else if err != nil {
			return nil, err
		}
		result.Add(outcome)
		tests = append(tests, outcome.Tests...)
	}
	if len(tests) == 0 {
		return nil, Inputf("%s: no case still fails on its own system, so there is nothing to transfer; see 'gauntlet replay'", source)
	}
	picked, dir := transfer.Pick(tests, t.Size), filepath.Dir(entries[0].Path)
	entries = nil
	for i, test := range picked {
		// The number keeps the order of the pick, for lab time that runs out.
		name := fmt.Sprintf("%0*d-%s", len(strconv.Itoa(len(picked))), i+1, test.Original.Name)
		name = strings.TrimSuffix(name, filepath.Ext(name)) + ".json"
		entries = append(entries, suite.Entry{Path: filepath.Join(dir, name), Case: test.Case})
		result.List(name, test)
	}
	return result, writeSuite(t.Out, entries, "transfer", source, result)
}

func (t Transferring) options() (options transfer.Options, err error) {
	options = transfer.Options{Method: transfer.Method(t.Method), Candidates: t.Candidates, Seed: t.Seed, Check: !t.NoCheck, Measure: exactMeasure}
	if t.Method == "" {
		if options.Method = transfer.Exact; t.Distance != "" {
			options.Method = transfer.Learned
		}
	}
	methods := []string{string(transfer.Exact), string(transfer.Learned), string(transfer.Euclidean), string(transfer.Copy)}
	switch {
	case !slices.Contains(methods, string(options.Method)):
		return options, Inputf("there is no --method %q; %s", t.Method, setting.Suggest(t.Method, methods))
	case (options.Method == transfer.Learned) != (t.Distance != ""):
		return options, Inputf("--method learned needs --distance FILE, and no other method uses one")
	case t.Candidates > mostCandidates:
		return options, Inputf("--candidates is %d; the limit is %d", t.Candidates, mostCandidates)
	case t.Distance != "":
		options.Measure, err = learnedMeasure(t.Distance)
	}
	return options, err
}

func exactMeasure(game env.Game) (distance.Measure, error) {
	measure, err := distance.NewRollouts(game, distance.DefaultDiscount, 1)
	if err != nil {
		return nil, Inputf("%w; --method euclidean and copy need none", err)
	}
	return measure, nil
}

func learnedMeasure(path string) (func(env.Game) (distance.Measure, error), error) {
	backend, err := cpu.New(cpu.Options{Threads: 1})
	if err != nil {
		return nil, err
	}
	learned, err := ReadDistance(path, backend)
	return func(game env.Game) (distance.Measure, error) {
		measure, err := learned.On(game.Spec())
		if err != nil {
			return nil, Inputf("%s was learned on another system: %w", path, err)
		}
		return measure, nil
	}, err
}

// bySystem groups the cases that were found on the same system, in the same state of learning.
func bySystem(entries []suite.Entry, ownSettings bool) (groups [][]suite.Entry) {
	known := map[string]int{}
	for _, entry := range entries {
		id := entry.Learned
		if ownSettings {
			id += fmt.Sprint(entry.System)
		}
		if _, ok := known[id]; !ok {
			known[id], groups = len(groups), append(groups, nil)
		}
		groups[known[id]] = append(groups[known[id]], entry)
	}
	return groups
}

func (t Transferring) carry(ctx context.Context, entries []suite.Entry, lab *labFile, options transfer.Options) (*transfer.Outcome, error) {
	first, replaying := entries[0], Replaying{Config: t.Config}
	sourceJob, err := replaying.job(first.Path, first.Case)
	if err != nil {
		return nil, err
	}
	labJob, err := lab.job(sourceJob)
	if err != nil {
		return nil, err
	}
	var games [2]env.Game
	for i, job := range []*Job{sourceJob, labJob} {
		system, err := job.start(ctx, 1)
		if err != nil {
			return nil, err
		}
		defer system.Close()
		if games[i], err = replaying.game(job, system, first.Path, first.Case); err != nil {
			return nil, err
		}
	}
	if err := lab.check(labJob, games[1].Spec()); err != nil {
		return nil, err
	}
	originals := make([]transfer.Original, len(entries))
	for i, entry := range entries {
		originals[i] = transfer.Original{Name: entry.Name(), Case: entry.Case}
		if originals[i].Actions, err = entry.ActionsFor(games[0].Spec()); err != nil {
			return nil, Inputf("%s: %w", entry.Path, err)
		}
	}
	var system map[string]any
	if options.Candidates = cmp.Or(t.Candidates, outsideCandidates); !labJob.isOutside() {
		options.Candidates = cmp.Or(t.Candidates, builtInCandidates)
		if system, err = labSection(labJob, first); err != nil {
			return nil, err
		}
	}
	outcome, err := transfer.Transfer(ctx, games[0], originals, transfer.Lab{Game: games[1], Fixed: lab.Fixed}, options)
	if err != nil {
		return nil, err
	}
	for _, test := range outcome.Tests {
		test.Case.System, test.Case.Learned = system, first.Learned
	}
	return outcome, nil
}

// labSection is the lab's system section. It names a case's own files as the case does, so
// that the suite takes them along.
func labSection(job *Job, entry suite.Entry) (map[string]any, error) {
	system, err := job.caseSection()
	for key, value := range entry.System {
		file, _ := value.(string)
		if path, _ := filepath.Abs(filepath.Join(filepath.Dir(entry.Path), file)); suite.IsLearned(file) && system[key] == path {
			system[key] = file
		}
	}
	return system, err
}
