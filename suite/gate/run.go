package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/suite"
)

// Rig is one copy of the system, and what plays it.
type Rig struct {
	// Game replays cases. Probes play Terms, which is the same system on a tester's terms.
	Game, Terms env.Game
	Probes      []Probe
}

// Options says how to run cases.
type Options struct {
	// Runs, Tolerance and Exact are those of [suite.ReplayOptions].
	Runs      int
	Tolerance float64
	Exact     bool
	// Steps is each probe's budget for each case. If zero, it follows the case's length.
	Steps int64
	Seed  int64
	// Done, if set, is shown each outcome when it is final. Calls may overlap.
	Done func(o *Outcome)
}

// trial is a case on its way to an outcome.
type trial struct {
	suite.Entry
	*Outcome
	actions []env.Action
	// recorded and reported are the numbers at the start, of a case that does not name its fields.
	recorded, reported []float64
}

// Run plays cases on copies of one system at once, and returns their outcomes in order.
// Cases are dealt out in turn, so what each copy sees does not depend on timing.
func Run(ctx context.Context, rigs []Rig, entries []suite.Entry, options Options) []Outcome {
	outcomes, trials := make([]Outcome, len(entries)), make([]trial, len(entries))
	for i, entry := range entries {
		outcomes[i] = Outcome{Case: entry.Name(), Recorded: suite.Failure{Name: entry.Failure, Signature: entry.Signature}}
		trials[i] = trial{Entry: entry, Outcome: &outcomes[i]}
	}
	spec, probing := rigs[0].Game.Spec(), len(rigs[0].Probes) > 0
	// broken has, for each copy, the error after which it cannot go on.
	broken := make([]error, len(rigs))
	deal := func(last bool, turn func(t *trial, rig Rig, broken error) error) {
		var group sync.WaitGroup
		for r, rig := range rigs {
			group.Go(func() {
				for i := r; i < len(trials); i += len(rigs) {
					if broken[r] == nil {
						broken[r] = context.Cause(ctx)
					}
					broken[r] = turn(&trials[i], rig, broken[r])
					if last && options.Done != nil {
						options.Done(&outcomes[i])
					}
				}
			})
		}
		group.Wait()
	}
	deal(!probing, func(t *trial, rig Rig, broken error) error {
		// Only the cases that are being played have their traces in memory.
		defer func(outline suite.Entry) { t.Entry = outline }(t.Entry)
		if t.fit(spec, options.Exact); t.Status == Unusable {
			return broken
		}
		return t.attempt(broken, func() error { return t.replay(rig.Game, options) })
	})
	refuseReordered(spec, trials)
	if probing {
		deal(true, func(t *trial, rig Rig, broken error) error {
			if !t.mayBeDodged() {
				return broken
			}
			return t.attempt(broken, func() error { return t.probe(ctx, rig, options) })
		})
	}
	return outcomes
}

func (t *trial) fit(spec *env.Spec, exact bool) {
	var err error
	if t.Entry, err = t.Whole(); err != nil {
		t.Status, t.Cause = Unusable, err.Error()
		return
	}
	if t.actions, err = t.ActionsFor(spec); err == nil {
		err = t.TraceFits(spec)
	}
	if err == nil && exact && len(t.Trace) <= len(t.actions) {
		err = errors.New("it has no whole trace to hold the system to")
	}
	if err != nil {
		t.refuse(err)
	}
}

func (t *trial) refuse(err error) {
	*t.Outcome = Outcome{Case: t.Name(), Recorded: t.Recorded, Status: Unusable, Cause: fmt.Sprintf("%s: does not fit: %v", t.Path, err)}
}

// attempt plays unless the system is already broken, and returns why it is broken afterwards.
func (t *trial) attempt(broken error, play func() error) error {
	if broken != nil {
		t.Status, t.Cause = Inconclusive, "not played: "+broken.Error()
		return broken
	}
	began := time.Now()
	err := play()
	t.Took += time.Since(began)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, env.ErrBadStart):
		t.refuse(err)
		return nil
	case !t.Failed():
		t.Status = Inconclusive
	}
	if t.Cause = err.Error(); errors.Is(err, env.ErrLost) {
		return nil
	}
	return err
}

var statusOf = map[suite.Verdict]Status{suite.Failed: Failing, suite.Flaky: Flaky, suite.Passed: Fixed, suite.Inconclusive: Inconclusive}

func (t *trial) replay(game env.Game, options Options) error {
	r, err := suite.Replay(game, t.Entry.Case, t.actions, suite.ReplayOptions{
		Runs: options.Runs, Tolerance: options.Tolerance, Exact: options.Exact,
		Watch: func(step int, _ *env.Action, state *env.State) {
			if step == 0 && t.Fields == nil && len(t.Trace) > 0 && len(t.Trace[0].Observation) > 0 {
				t.recorded = slices.Concat(t.Trace[0].Observation, t.Trace[0].Measurements)
				t.reported = slices.Concat(state.Observation, state.Measurements)
			}
		},
	})
	if t.Status = statusOf[r.Verdict]; t.Status == Fixed && t.Failure == "" {
		t.Status = Passed
	}
	t.Runs, t.FailedRuns, t.FailureRate = r.Runs, r.FailedRuns, float64(r.FailedRuns)/float64(r.Runs)
	t.Reproduced, t.Failures, t.FirstDifference, t.Steps = r.Reproduced, r.Seen, r.FirstDifference, int64(r.Runs*len(t.actions))
	t.Blocked = r.Blocked
	if t.Departed = r.FirstDifference != nil && (options.Exact || t.Exact); t.Failed() {
		t.Stderr = game.Log(0)
	}
	return err
}

// refuseReordered catches what cases without field names cannot say: at the starts of all of
// them, the system reports the recorded numbers in other places.
func refuseReordered(spec *env.Spec, trials []trial) {
	fields := slices.Concat(spec.Observation, spec.Measurements)
	was, is := make([][]float64, len(fields)), make([][]float64, len(fields))
	var unnamed []*trial
	for i := range trials {
		t := &trials[i]
		if t.recorded == nil {
			continue
		}
		unnamed = append(unnamed, t)
		for field, value := range t.recorded {
			was[field], is[field] = append(was[field], value), append(is[field], t.reported[field])
		}
	}
	moved := 0
	for moved < len(fields) && slices.Equal(was[moved], is[moved]) {
		moved++
	}
	slices.SortFunc(was, slices.Compare)
	slices.SortFunc(is, slices.Compare)
	if moved == len(fields) || !slices.EqualFunc(was, is, slices.Equal) {
		return
	}
	for _, t := range unnamed {
		t.refuse(fmt.Errorf("the system reports the recorded numbers in another order, first at %q", fields[moved].Name))
	}
}
