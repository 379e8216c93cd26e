package env_test

import (
	"encoding/json"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/envtest"
)

func validSpec() *env.Spec {
	return &env.Spec{
		Name:         "toy",
		Observation:  []env.Field{{Name: "x", Max: 1}, env.Unbounded("y")},
		Measurements: []env.Field{{Name: "gap", Max: math.Inf(1)}},
		Margin:       "gap",
		Actions:      env.Actions{Names: []string{"a", "b"}},
		Failures:     []env.FailureKind{{Name: "boom", Risk: 1}},
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

func TestSpecSurvivesJSON(t *testing.T) {
	text, err := json.Marshal(validSpec())
	var back env.Spec
	if err != nil || json.Unmarshal(text, &back) != nil || back.Validate() != nil {
		t.Fatal(err, string(text))
	}
	if diff := cmp.Diff(validSpec(), &back); diff != "" {
		t.Error(diff)
	}
}

func TestInvalidSpecs(t *testing.T) {
	for want, spoil := range map[string]func(*env.Spec){
		"no fields":             func(s *env.Spec) { s.Observation = nil },
		"named \"x\"":           func(s *env.Spec) { s.Observation[1].Name = "x" },
		"min 2 and max 1":       func(s *env.Spec) { s.Observation[0].Min = 2 },
		"margin \"slack\"":      func(s *env.Spec) { s.Margin = "slack" },
		"risk NaN":              func(s *env.Spec) { s.Failures[0].Risk = math.NaN() },
		"either names or a box": func(s *env.Spec) { s.Actions.Box = s.Observation[:1] },
		"both a min and a max":  func(s *env.Spec) { s.Actions = env.Actions{Box: s.Observation} },
		"the same number":       func(s *env.Spec) { s.Actions.Features = [][]float64{{1}, {1, 2}} },
	} {
		spec := validSpec()
		spoil(spec)
		wantError(t, spec.Validate(), want)
	}
}

func TestUnusableStates(t *testing.T) {
	for want, spoil := range map[string]func(*env.State){
		"\"y\" is NaN":     func(s *env.State) { s.Observation[1] = math.NaN() },
		"\"gap\" is +Inf":  func(s *env.State) { s.Measurements[0] = math.Inf(1) },
		"has 1 values":     func(s *env.State) { s.Observation = s.Observation[:1] },
		"allows no action": func(s *env.State) { clear(s.Mask) },
		"failure number 3": func(s *env.State) { s.Fail(3, "") },
		"at reset":         func(s *env.State) { s.End = env.Terminated },
	} {
		state := &env.NewStates(validSpec(), 1)[0]
		spoil(state)
		if want == "failure number 3" {
			wantError(t, state.Check(validSpec()), want)
		} else {
			wantError(t, state.CheckStart(validSpec()), want)
		}
	}
}

func TestToysConform(t *testing.T) {
	for name, open := range map[string]func(int) (env.Game, error){
		"corridor": envtest.Corridor, "treadmill": envtest.Treadmill, "dial": envtest.Dial,
	} {
		t.Run(name, func(t *testing.T) {
			envtest.Conform(t, open)
			envtest.NoAllocation(t, open)
		})
	}
}

func TestEvaluationSeedsAreNeverTrainedOn(t *testing.T) {
	for episode := range int64(10_000) {
		training, evaluation := env.EpisodeSeed(7, env.Training, episode), env.EpisodeSeed(7, env.Evaluation, episode)
		if training < 0 || training >= 1<<30 || evaluation < 1<<30 || evaluation >= 1<<31 {
			t.Fatalf("episode %d has seeds %d and %d", episode, training, evaluation)
		}
	}
}

func TestStreamsAreSeparateAndRepeatable(t *testing.T) {
	first := func(seed int64, stream string) uint64 { return env.NewRandom(seed, stream).Uint64() }
	world := first(1, "world")
	if world != first(1, "world") || world == first(1, "sensors") || world == first(2, "world") {
		t.Error("a stream must depend on its seed and its name, and on nothing else")
	}
}

func TestSampleIsUniformUnderASparseMask(t *testing.T) {
	actions, mask := env.Actions{Names: make([]string, 200)}, make([]bool, 200)
	mask[3], mask[90], mask[199] = true, true, true
	random, counts := env.NewRandom(1, "test"), map[int]int{}
	for range 9000 {
		var action env.Action
		actions.Sample(mask, random.Rand, &action)
		counts[action.Index]++
	}
	for index, count := range counts {
		if !mask[index] || count < 2800 || count > 3200 {
			t.Errorf("action %d was drawn %d times", index, count)
		}
	}
}

func TestBinnedSignatures(t *testing.T) {
	dial, _ := envtest.Dial(1)
	_, err := env.WithBinnedSignatures(dial, map[string]float64{"targit": 1})
	wantError(t, err, "did you mean \"target\"")

	game, err := env.WithBinnedSignatures(dial, map[string]float64{"target": 0.1, "gap": 1})
	if err != nil {
		t.Fatal(err)
	}
	solo := env.NewSolo(game, 0)
	_, _ = solo.Reset(env.Start{Seed: 30})
	state, err := solo.Step(env.Action{Vector: []float64{13}})
	if want := "gap in [-2, -1), target in [12.3, 12.4)"; err != nil || state.Failures[0].Signature != want {
		t.Errorf("got %v, %v; want %q", state.Failures, err, want)
	}
}

func TestToleranceIsRelativeForLargeValues(t *testing.T) {
	spec := validSpec()
	states := env.NewStates(spec, 2)
	states[0].Observation[1], states[1].Observation[1] = 1e6, 1e6+0.5
	if difference := env.Difference(spec, &states[0], &states[1], 1e-6); difference != "" {
		t.Error(difference)
	}
	states[1].Observation[0] = 1e-5
	if difference := env.Difference(spec, &states[0], &states[1], 1e-6); !strings.Contains(difference, "\"x\" is 1e-05") {
		t.Errorf("got %q", difference)
	}
}

type switched struct {
	env.Lane
	configured int
}

func (s *switched) Configure(env.Configuration) error {
	s.configured++
	return nil
}

func TestALaneIsGivenOnlyDeclaredMutants(t *testing.T) {
	for _, join := range []func(*env.Spec, ...env.Lane) env.Game{env.Batch, env.Parallel} {
		lane := &switched{}
		game := join(&env.Spec{Mutants: []string{"hasty", "deaf"}}, lane)
		err := game.Configure(0, env.Configuration{Mutants: []string{"deaf", "hastie"}})
		if want := `there is no mutant "hastie"; did you mean "hasty"?`; err == nil || err.Error() != want || lane.configured != 0 {
			t.Errorf("got %v after %d calls, want %s", err, lane.configured, want)
		}
		if err := errors.Join(game.Configure(0, env.Configuration{Mutants: []string{"deaf"}}), game.Close()); err != nil || lane.configured != 1 {
			t.Errorf("got %v after %d calls", err, lane.configured)
		}
	}
}

func TestASnapshotHasExactlyItsSize(t *testing.T) {
	for snapshot, want := range map[string]error{"\x01": env.ErrBadSnapshot, "\x01\x02": nil, "\x01\x02\x00": env.ErrBadSnapshot} {
		var value uint16
		if err := env.DecodeSnapshot([]byte(snapshot), &value); !errors.Is(err, want) || err == nil && value != 0x201 {
			t.Errorf("%q gave %#x and %v", snapshot, value, err)
		}
	}
}
