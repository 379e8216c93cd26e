package suite_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/suite"
)

// scripted fails at its second step, unless a test changes that step.
type scripted struct {
	runs, steps int
	change      func(run, step int, out *env.State)
}

func (s *scripted) Reset(_ env.Start, out *env.State) error {
	s.runs, s.steps, out.Observation[0] = s.runs+1, 0, 0
	return nil
}

func (s *scripted) Step(_ env.Action, out *env.State) error {
	s.steps++
	if out.Observation[0] = float64(s.steps); s.steps == 2 {
		out.Fail(0, "here")
	}
	s.change(s.runs, s.steps, out)
	return nil
}

func TestVerdicts(t *testing.T) {
	spec := &env.Spec{
		Observation: []env.Field{env.Unbounded("n")}, Actions: env.Actions{Names: []string{"go", "wait"}},
		Failures: []env.FailureKind{{Name: "boom", Risk: 1}},
	}
	c := &cases.Case{Failure: "boom", Signature: "here", Trace: []cases.Moment{
		{Observation: []float64{0}}, {Observation: []float64{1}}, {Observation: []float64{2}},
	}}
	for name, test := range map[string]struct {
		change func(run, step int, out *env.State)
		want   suite.Replayed
	}{
		"within tolerance": {
			func(_, _ int, out *env.State) { out.Observation[0] += 1e-4 },
			suite.Replayed{Verdict: suite.Failed, Runs: 1, Reproduced: 1, ReproductionRate: 1},
		},
		"fixed": {
			func(_, _ int, out *env.State) { out.Failures = nil },
			suite.Replayed{Verdict: suite.Passed, Runs: 10},
		},
		"flaky": {
			func(run, _ int, out *env.State) {
				if run%5 != 0 {
					out.Failures, out.Observation[0] = nil, 7
				}
			},
			suite.Replayed{Verdict: suite.Flaky, Runs: 10, Reproduced: 2, ReproductionRate: 0.2,
				FirstDifference: &suite.Difference{Step: 1, What: `"n" is 7 instead of 1`}},
		},
		"failing otherwise": {
			func(_, _ int, out *env.State) { out.Failures = []env.Failure{{Signature: "there"}} },
			suite.Replayed{Verdict: suite.Failed, Runs: 10, OtherFailures: []string{"boom (there)"}},
		},
		"blocked": {
			func(_, _ int, out *env.State) { out.Mask[0] = false },
			suite.Replayed{Verdict: suite.Inconclusive, Runs: 10,
				FirstDifference: &suite.Difference{Step: 1, What: `the next action, "go", is not legal`}},
		},
	} {
		got, err := suite.Replay(env.Batch(spec, &scripted{change: test.change}), c, make([]env.Action, 2), suite.ReplayOptions{Tolerance: 1e-3})
		if diff := cmp.Diff(&test.want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(*got, "FailedRuns", "Seen", "Blocked")); err != nil || diff != "" {
			t.Errorf("%s: %v %s", name, err, diff)
		}
	}
}
