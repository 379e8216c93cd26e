package suites

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gauntlet/gauntlet/internal/command/run"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/suite"
	"github.com/gauntlet/gauntlet/suite/gate"
	"github.com/gauntlet/gauntlet/train"
)

// Gating says how to run a suite.
type Gating struct {
	Replaying
	Exact bool
	// Jobs is how many copies of the system play at once.
	Jobs int
	// Policy, if set, is a run folder or a policy's file. Steps is its budget for each case, and the search's.
	Policy string
	Steps  int64
	// Search is nil where the system's kind of actions is to decide.
	Search *bool

	JUnit, Baseline, WriteBaseline, Out string
}

// Gate runs a suite. If that cannot be done, the JUnit file says so too, lest CI read an old one.
func Gate(ctx context.Context, source string, g Gating, watcher run.Watcher) (*gate.Result, error) {
	if err := g.checkJUnit(); err != nil {
		return nil, err
	}
	result, err := g.run(ctx, source, watcher)
	if g.JUnit == "" {
		return result, err
	}
	written := &gate.Result{}
	if result != nil {
		*written = *result
	}
	if err != nil {
		written.Cases = append(slices.Clip(written.Cases), gate.Outcome{Case: "suite run", Status: gate.Unusable, Cause: err.Error()})
	}
	return result, errors.Join(err, g.writeJUnit(written, source))
}

func (g Gating) run(ctx context.Context, source string, watcher run.Watcher) (*gate.Result, error) {
	baseline, err := g.check(source)
	if err != nil {
		return nil, err
	}
	paths, err := suite.Files(source)
	if err != nil {
		return nil, input.Blame(err)
	}
	result := &gate.Result{NewlyFixed: []string{}, Notes: []string{}}
	entries := readPlayable(paths, result)
	done := watchGate(watcher, len(entries))
	for _, group := range bySystem(entries, g.Config == "") {
		if err := g.play(ctx, group, result, done); err != nil {
			return nil, err
		}
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	slices.SortFunc(result.Cases, func(a, b gate.Outcome) int { return cmp.Compare(a.Case, b.Case) })
	if g.Out != "" {
		entries = append(entries, result.NewCases(filepath.Dir(paths[0]))...)
	}
	if err := g.judge(result, baseline); err != nil {
		return result, err
	}
	if g.Out == "" {
		return result, nil
	}
	// A copy without the damaged cases would pass for the whole suite.
	if len(entries)-result.Saved < len(paths) {
		result.Note("Nothing was written to %s, because a case is damaged.", g.Out)
		return result, nil
	}
	g.censor(entries)
	return result, Write(g.Out, entries, "run", source, result)
}

// readPlayable gives each damaged case its outcome, and returns the others. Past the first few
// megabytes it keeps outlines, which costs a second reading.
func readPlayable(paths []string, result *gate.Result) (entries []suite.Entry) {
	const mostNumbers, perMoment = 2 << 20, 32
	var numbers atomic.Int64
	read, errs := suite.Read(paths, func(entry suite.Entry) suite.Entry {
		own := 0
		for _, moment := range entry.Trace {
			own += len(moment.Observation) + len(moment.Measurements) + perMoment
		}
		if numbers.Add(int64(own)) > mostNumbers {
			return entry.Outline()
		}
		return entry
	})
	for i, err := range errs {
		if err != nil {
			result.Cases = append(result.Cases, gate.Outcome{Case: filepath.Base(paths[i]), Status: gate.Unusable, Cause: err.Error()})
			continue
		}
		entries = append(entries, read[i])
	}
	return entries
}

// judge gives the verdict, by the baseline that was read or else the one that it writes.
func (g Gating) judge(result *gate.Result, baseline *gate.Baseline) error {
	if baseline != nil {
		result.Excuse(baseline)
	}
	if result.Conclude(); g.WriteBaseline == "" {
		return nil
	}
	if result.Verdict == gate.BadInput || slices.ContainsFunc(result.Cases, func(o gate.Outcome) bool { return o.Cause != "" }) {
		result.Note("The baseline was not written, because some cases could not be played.")
		return nil
	}
	baseline = result.Baseline()
	if err := folder.WriteFile(g.WriteBaseline, baseline.Write); err != nil {
		return err
	}
	result.Excuse(baseline)
	result.Conclude()
	result.Note("The baseline is in %s.", g.WriteBaseline)
	return nil
}

// watchGate reports progress at each hundredth of the cases.
func watchGate(watcher run.Watcher, total int) func(*gate.Outcome) {
	var (
		mutex sync.Mutex
		tally train.Tally
		done  int
	)
	distinct := map[suite.Failure]bool{}
	return func(o *gate.Outcome) {
		mutex.Lock()
		defer mutex.Unlock()
		for _, failure := range o.Failures {
			distinct[failure] = true
		}
		if tally.Steps += o.Steps; o.Failed() {
			tally.Failures++
		}
		if done++; done%(total/100+1) == 0 {
			tally.DistinctFailures = int64(len(distinct))
			watcher.Progress(tally, float64(done)/float64(total))
		}
	}
}
