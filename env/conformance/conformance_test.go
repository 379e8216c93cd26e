package conformance_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/conformance"
)

// counter counts steps, and has whichever fault a test gives it.
type counter struct {
	fault           string
	steps, episodes float64
	// shared stands for chance that the seed does not control.
	shared *float64
}

func (c *counter) Reset(_ env.Start, out *env.State) error {
	c.steps, out.Observation[0], out.Measurements[0] = 0, 0, 1
	c.episodes++
	return nil
}

func (c *counter) Step(_ env.Action, out *env.State) error {
	c.steps++
	*c.shared++
	out.Observation[0], out.Measurements[0] = c.steps, 1
	switch {
	case c.steps != 4:
	case c.fault == "flaky":
		out.Observation[0] = 1 / *c.shared
	case c.fault == "learning":
		out.Observation[0] = 1 / c.episodes
	case c.fault == "bounds":
		out.Observation[0] = 99
	case c.fault == "margin":
		out.Fail(0, "")
	}
	return nil
}

func (c *counter) Snapshot() ([]byte, error) { return []byte{byte(c.steps)}, nil }

func (c *counter) Restore(snapshot []byte) error {
	if c.fault != "snapshot" {
		c.steps = float64(snapshot[0])
	}
	return nil
}

func TestEachFaultIsNamed(t *testing.T) {
	for fault, want := range map[string][]string{
		"none":     nil,
		"flaky":    {"the seed does not decide", "at step 4"},
		"learning": {"keeps learning", "at step 4"},
		"bounds":   {"\"n\" is 99, outside its bounds"},
		"margin":   {"failed with a margin of 1"},
		"snapshot": {"a snapshot leaves something out"},
	} {
		t.Run(fault, func(t *testing.T) {
			spec := &env.Spec{
				Name: "counter", Snapshots: true, Observation: []env.Field{{Name: "n", Max: 20}},
				Measurements: []env.Field{{Name: "gap", Max: 1}}, Margin: "gap",
				Actions: env.Actions{Names: []string{"tick"}}, Failures: []env.FailureKind{{Name: "boom", Risk: 1}},
			}
			shared := new(float64)
			report, err := conformance.Check(func() (env.Game, error) {
				return env.WithHorizon(env.Batch(spec, &counter{fault: fault, shared: shared}), 6), nil
			}, conformance.Options{Steps: 60})
			if err != nil {
				t.Fatal(err)
			}
			complaints := slices.Concat(report.Problems, report.Warnings)
			if len(complaints) != min(len(want), 1) {
				t.Fatalf("got %q", complaints)
			}
			for _, part := range want {
				if !strings.Contains(complaints[0], part) {
					t.Errorf("%q lacks %q", complaints[0], part)
				}
			}
			if unrepeatable := fault == "flaky" || fault == "learning"; unrepeatable != (report.ReproductionRate == 0) {
				t.Errorf("the reproduction rate is %v", report.ReproductionRate)
			}
		})
	}
}
