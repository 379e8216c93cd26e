// Package suite does things with cases.
package suite

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env"
)

// Verdict is what replaying a case shows.
type Verdict string

// The verdicts.
const (
	// Failed means that the system failed in every run, in the case's way or another.
	Failed Verdict = "failed"
	// Flaky means that it failed in some runs.
	Flaky Verdict = "flaky"
	// Passed means that it never failed.
	Passed Verdict = "passed"
	// Inconclusive means that it never failed, but did not always allow the case's actions.
	Inconclusive Verdict = "inconclusive"
)

// ReplayOptions says how to replay.
type ReplayOptions struct {
	// Runs is how often. If zero: once if that goes exactly as recorded, else ten times.
	Runs int
	// Tolerance is how far numbers may stray before they count as a difference.
	Tolerance float64
	// Exact makes a departure from the recording fail any case, as it does one with [cases.Case.Exact].
	Exact bool
	// Watch, if set, sees each state of the first run. The action is nil at step 0.
	Watch func(step int, action *env.Action, state *env.State)
}

// Replayed is the result of replaying a case.
type Replayed struct {
	Verdict Verdict `json:"verdict"`
	Runs    int     `json:"runs"`
	// Reproduced counts the runs with the case's own failure, and its signature if it has one.
	Reproduced       int     `json:"reproduced"`
	ReproductionRate float64 `json:"reproduction_rate"`
	// OtherFailures lists whatever else went wrong.
	OtherFailures []string `json:"other_failures"`
	// FirstDifference is the earliest departure from the recording in any run, or nil.
	FirstDifference *Difference `json:"first_difference"`
	// Blocked is where a run could not go on with the case's actions, or nil.
	Blocked *Difference `json:"blocked,omitempty"`

	// FailedRuns counts the runs that failed in any way, and Seen lists the distinct failures.
	FailedRuns int       `json:"failed_runs"`
	Seen       []Failure `json:"-"`
}

// Failure names a distinct failure.
type Failure struct {
	Name      string `json:"failure"`
	Signature string `json:"signature"`
}

func (f Failure) String() string { return env.FailureTitle(f.Name, f.Signature) }

// Of reports whether the failure is the case's own.
func (f Failure) Of(c *cases.Case) bool {
	return f.Name == c.Failure && (c.Signature == "" || f.Signature == c.Signature)
}

// Difference is a departure from a recording. Step 0 is the reset.
type Difference struct {
	Step int    `json:"step"`
	What string `json:"what"`
}

// Replay takes a case's actions, as given by [cases.Case.ActionsFor], in a game's first lane.
// If the game breaks down, the error comes with what had been seen by then.
func Replay(game env.Game, c *cases.Case, actions []env.Action, options ReplayOptions) (_ *Replayed, err error) {
	r := &replayer{ReplayOptions: options, spec: game.Spec(), solo: env.NewSolo(game, 0), c: c, actions: actions}
	r.result.OtherFailures = []string{}
	result := &r.result
	for wanted := max(options.Runs, 1); result.Runs < wanted && err == nil; result.Runs++ {
		r.run = outcome{}
		err = r.once()
		r.Watch = nil
		if r.run.reproduced {
			result.Reproduced++
		}
		if r.run.failed {
			result.FailedRuns++
		}
		if asRecorded := r.run.reproduced || c.Failure == "" && !r.run.failed; !asRecorded || result.FirstDifference != nil {
			wanted = cmp.Or(options.Runs, 10)
		}
	}
	result.ReproductionRate = float64(result.Reproduced) / float64(result.Runs)
	switch {
	case result.FailedRuns == result.Runs:
		result.Verdict = Failed
	case result.FailedRuns > 0:
		result.Verdict = Flaky
	case result.Blocked != nil || err != nil:
		result.Verdict = Inconclusive
	default:
		result.Verdict = Passed
	}
	return result, err
}

type replayer struct {
	ReplayOptions
	spec    *env.Spec
	solo    *env.Solo
	c       *cases.Case
	actions []env.Action
	run     outcome
	result  Replayed
}

type outcome struct{ reproduced, failed bool }

func (r *replayer) once() error {
	var action *env.Action
	state, err := r.solo.Reset(r.c.Opening())
	for step := 0; ; step++ {
		if err != nil {
			return fmt.Errorf("step %d: %w", step, err)
		}
		if r.Watch != nil {
			r.Watch(step, action, state)
		}
		if step < len(r.c.Trace) {
			r.note(step, r.c.Trace[step].Difference(r.spec, state, r.Tolerance))
		}
		r.judge(state)
		switch {
		case step == len(r.actions):
			return nil
		case state.End != env.Running:
			// Cut short, the case never got its chance.
			if state.End == env.Truncated {
				r.result.Blocked = &Difference{step, "the episode is cut short"}
			}
			// A case that only specifies answers says nothing of the system's time limit.
			if state.End != env.Truncated || !r.specifies() {
				r.note(step, "the episode ends early")
			}
			return nil
		case !state.Allows(r.actions[step]):
			r.result.Blocked = &Difference{step, fmt.Sprintf("the next action, %q, is not legal", r.spec.Actions.Describe(r.actions[step]))}
			r.note(step, r.result.Blocked.What)
			return nil
		}
		action = &r.actions[step]
		state, err = r.solo.Step(*action)
	}
}

// specifies is true of an exact case that was written down, not recorded from a system.
func (r *replayer) specifies() bool {
	return r.c.Exact && !slices.ContainsFunc(r.c.Trace, cases.Moment.HasNumbers)
}

func (r *replayer) judge(state *env.State) {
	for _, failure := range state.Failures {
		seen := Failure{r.spec.Failures[failure.Kind].Name, failure.Signature}
		r.run.failed, r.run.reproduced = true, r.run.reproduced || seen.Of(r.c)
		if slices.Contains(r.result.Seen, seen) {
			continue
		}
		if r.result.Seen = append(r.result.Seen, seen); !seen.Of(r.c) {
			r.result.OtherFailures = append(r.result.OtherFailures, seen.String())
		}
	}
}

func (r *replayer) note(step int, what string) {
	if what == "" {
		return
	}
	r.run.failed = r.run.failed || r.Exact || r.c.Exact
	if first := r.result.FirstDifference; first == nil || step < first.Step {
		r.result.FirstDifference = &Difference{Step: step, What: what}
	}
}
