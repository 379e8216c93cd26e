package catalog

import (
	"cmp"
	"path/filepath"
	"reflect"
	"regexp"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/peertest"
)

// The baselines are fair only if they play the same game. The two draw starts with
// different generators, so they take turns to tell each other where to begin.
func TestThePythonVacuumAgreesStepForStep(t *testing.T) {
	for controller, leastFalls := range map[string]int{"early": 3, "late": 0} {
		inside, outside := defaultVacuum(), defaultProcess()
		inside.Controller = controller
		outside.Dir, outside.Command = filepath.Join(peertest.Root(), "bench"), []string{peertest.Python(t), "vacuum.py", controller}
		ours, err := openVacuum(t.Context(), inside, 1)
		theirs, otherErr := openProcess(t.Context(), outside, 1)
		if err := cmp.Or(err, otherErr); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = theirs.Close() })
		spec, other := ours.Spec(), theirs.Spec()
		if spec.Fits(other) != nil || spec.Version != other.Version || spec.Horizon != other.Horizon || spec.Margin != other.Margin ||
			!reflect.DeepEqual([]any{spec.Start, spec.Failures, spec.Actions.Features}, []any{other.Start, other.Failures, other.Actions.Features}) {
			t.Fatalf("Go declares %+v and Python %+v", spec, other)
		}

		first, second, falls := env.NewSolo(ours, 0), env.NewSolo(theirs, 0), 0
		for seed := range int64(100 + 400*leastFalls) {
			falls += playBoth(t, spec, first, second, seed)
			first, second = second, first
		}
		if falls < leastFalls {
			t.Errorf("%s: only %d falls were compared", controller, falls)
		}
	}
}

// playBoth takes the same random actions from the leader's start, and counts the failures.
func playBoth(t *testing.T, spec *env.Spec, leader, follower *env.Solo, seed int64) int {
	want, err := leader.Reset(env.Start{Seed: seed})
	if err != nil {
		t.Fatal(err)
	}
	start := env.Start{Values: map[string]float64{}}
	for i, field := range spec.Observation {
		start.Values[field.Name] = want.Observation[i]
	}
	got, otherErr := follower.Reset(start)
	for random, action := env.NewRandom(seed, "test"), (env.Action{}); ; {
		if err := cmp.Or(err, otherErr); err != nil {
			t.Fatal(err)
		}
		if difference := env.Difference(spec, want, got, 0); difference != "" {
			t.Fatalf("seed %d: %s", seed, difference)
		}
		if want.End != env.Running {
			return len(want.Failures)
		}
		spec.Actions.Sample(want.Mask, random.Rand, &action)
		want, err = leader.Step(action)
		got, otherErr = follower.Step(action)
	}
}

// The Python vacuum refuses illegal marks, so this also shows that the baselines place none.
func TestTheBaselinesRun(t *testing.T) {
	out := peertest.RunPython(t, filepath.Join(peertest.Root(), "bench", "baselines.py"), "--steps=250", "--seeds=1")
	if !regexp.MustCompile(`^DQN: \[\d+\], mean .*\nPPO: \[\d+\], mean `).Match(out) {
		t.Errorf("it printed %q", out)
	}
}
