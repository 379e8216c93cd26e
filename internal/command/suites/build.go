package suites

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/suite"
	"github.com/gauntlet/gauntlet/suite/shrink"
)

const mostBuildJobs = 4096

// Building says how to build a suite. A number that is zero is no limit, or the default.
type Building struct {
	// Config, if set, names the system in place of the cases and their runs.
	Config    string
	Overrides []setup.Override
	// Size and Steps bound the suite, and Effort the system steps spent on each failure.
	Size, Steps int
	Effort      int64
	Runs, Jobs  int
	KeepStart   bool
	Out         string
	// Progress, if set, is told ten times a second how many of the failures are shrunk.
	Progress func(done, of int, steps int64)
}

// Build makes a suite of one shrunk case for each distinct failure in runs, comparisons,
// suites or cases. After an interruption or a lost system it writes the cases as far as they
// got, and returns both the result and an error.
func Build(ctx context.Context, sources []string, b Building) (*shrink.Result, error) {
	if err := cmp.Or(folder.RefuseUsed(b.Out), setup.RefuseInapplicable("suite build", b.Overrides, []string{"system"}), input.AtMost("--jobs", b.Jobs, mostBuildJobs)); err != nil {
		return nil, err
	}
	result := &shrink.Result{}
	failures, err := gatherWitnesses(ctx, sources, b.Config, result)
	if err != nil {
		return nil, err
	}
	risks, lanes, err := b.survey(ctx, failures)
	if err != nil {
		return nil, err
	}
	// Failures that are too mild to make the size need no shrinking.
	if b.Steps == 0 && 0 < b.Size && b.Size < len(failures) {
		least := failures[b.Size-1][0].Risk
		failures = slices.DeleteFunc(failures, func(f []witness) bool { return f[0].Risk < least })
	}
	var rows []shrink.Row
	var cause error
	made := map[string]suite.Entry{}
	for _, s := range b.shrinkAll(ctx, failures, cmp.Or(b.Jobs, lanes)) {
		if input.Is(s.err) {
			return nil, s.err
		}
		c, name := s.Case, shrink.FileName(s.Case, risks)
		cause, result.SystemSteps = cmp.Or(cause, s.err), result.SystemSteps+s.SystemSteps
		if _, twice := made[name]; !twice {
			made[name] = suite.Entry{Path: filepath.Join(filepath.Dir(s.from.Path), name), Case: c}
			rows = append(rows, shrink.Row{
				File: name, Failure: c.Failure, Signature: c.Signature, Risk: c.Risk, Source: s.from.Path,
				StepsBefore: len(s.from.Actions), Steps: len(c.Actions), Status: s.Status, Reproduced: s.Reproduced, Runs: s.Runs,
			})
		}
	}
	if ctx.Err() != nil {
		cause = errors.New("interrupted")
	}
	if result.Keep(rows, b.Size, b.Steps); len(result.Cases) == 0 {
		shortest := slices.MinFunc(rows, func(a, b shrink.Row) int { return cmp.Compare(a.Steps, b.Steps) })
		return nil, cmp.Or(cause, input.Errorf("--steps is %d, and the shortest case has %d", b.Steps, shortest.Steps))
	}
	entries := make([]suite.Entry, len(result.Cases))
	for i, row := range result.Cases {
		entries[i] = made[row.File]
	}
	Replaying{Config: b.Config, Overrides: b.Overrides}.censor(entries)
	if err := Write(b.Out, entries, "build", strings.Join(sources, ", "), result); err != nil {
		return nil, err
	} else if cause != nil {
		return result, fmt.Errorf("%w; %s has the cases as far as they were shrunk, and building from it goes on from there", cause, b.Out)
	}
	return result, nil
}

// survey refuses a case that does not fit its system before any work is done, and puts the
// riskiest failures first. It returns the declared risks, and how many systems may run at once.
func (b *Building) survey(ctx context.Context, failures [][]witness) (risks []float64, lanes int, err error) {
	lane := &buildLane{Building: b}
	defer lane.close()
	all := slices.Concat(failures...)
	slices.SortStableFunc(all, func(a, b witness) int { return cmp.Or(cmp.Compare(a.config, b.config), cmp.Compare(a.Path, b.Path)) })
	lanes = runtime.GOMAXPROCS(0)
	for _, w := range all {
		if _, err := lane.load(ctx, w); err != nil {
			return nil, 0, err
		}
		for _, kind := range lane.game.Spec().Failures {
			if !slices.Contains(risks, kind.Risk) {
				risks = append(risks, kind.Risk)
			}
			if kind.Name == w.Failure {
				w.Risk = kind.Risk
			}
		}
		lanes = min(lanes, lanesFor(lane.job))
	}
	slices.SortStableFunc(failures, func(a, b []witness) int { return cmp.Compare(b[0].Risk, a[0].Risk) })
	return risks, lanes, nil
}

// shrinkAll gives each failure to one lane as a whole, so that the number of lanes changes no result.
func (b *Building) shrinkAll(ctx context.Context, failures [][]witness, lanes int) []shrunk {
	results, finished := make([]shrunk, len(failures)), make(chan struct{})
	var next, done, spent atomic.Int64
	var working sync.WaitGroup
	for range min(lanes, len(failures)) {
		working.Go(func() {
			lane := &buildLane{Building: b}
			defer lane.close()
			for i := next.Add(1) - 1; i < int64(len(failures)); i = next.Add(1) - 1 {
				results[i] = lane.shrinkFailure(ctx, failures[i], func(steps int64) { spent.Add(steps) })
				done.Add(1)
			}
		})
	}
	go func() { working.Wait(); close(finished) }()
	for ticks := time.Tick(100 * time.Millisecond); ; {
		select {
		case <-finished:
			return results
		case <-ticks:
			if b.Progress != nil {
				b.Progress(int(done.Load()), len(failures), spent.Load())
			}
		}
	}
}
