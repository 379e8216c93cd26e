package train_test

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/envtest"
	"github.com/gauntlet/gauntlet/train"
)

// recorder keeps the actions of each episode, and how it ended.
type recorder struct {
	Actions map[int64][]int
	Ends    map[int64]env.End
	Points  []int64
}

func newRecorder() *recorder { return &recorder{Actions: map[int64][]int{}, Ends: map[int64]env.End{}} }

func (r *recorder) Episode(e *train.Episode) error {
	for _, step := range e.Steps {
		r.Actions[e.Number] = append(r.Actions[e.Number], step.Action)
	}
	r.Ends[e.Number] = e.End
	return nil
}

func (r *recorder) Metrics(m train.Metrics) error {
	r.Points = append(r.Points, m.Steps)
	return nil
}

// tampered lets a test interfere with the game's numbered steps.
type tampered struct {
	env.Game
	calls  int
	tamper func(call int, first *env.State) error
}

func (g *tampered) Step(lanes []int, actions []env.Action, out []env.State) error {
	g.calls++
	return errors.Join(g.Game.Step(lanes, actions, out), g.tamper(g.calls, &out[lanes[0]]))
}

func corridorLoop(options train.Options, tamper func(int, *env.State) error) *train.Loop {
	game, _ := envtest.Corridor(3)
	game.Spec().Snapshots = false
	if tamper != nil {
		game = &tampered{Game: game, tamper: tamper}
	}
	return train.NewLoop(game, agent.NewRandom(agent.Setup{Spec: game.Spec(), Seed: 1}), options)
}

func TestEveryStepOfTheBudgetIsRecordedOnce(t *testing.T) {
	record := newRecorder()
	loop := corridorLoop(train.Options{Steps: 250, Recorder: record, MetricsEvery: 100}, nil)
	if err := errors.Join(loop.Run(t.Context()), loop.RecordRest()); err != nil {
		t.Fatal(err)
	}
	steps, leaps := 0, int64(0)
	for _, actions := range record.Actions {
		if steps += len(actions); slices.Contains(actions, envtest.Leap) {
			leaps++
		}
	}
	tally := loop.Tally()
	if steps != 250 || tally.Steps != 250 || tally.Episodes != int64(len(record.Ends)) || !slices.Equal(record.Points, []int64{100, 200, 250}) {
		t.Errorf("recorded %d steps, %d episodes and points %v of %+v", steps, len(record.Ends), record.Points, tally)
	}
	if leaps < 2 || tally.Failures != leaps || tally.Risk != float64(leaps) || tally.DistinctFailures != 1 {
		t.Errorf("%d leaps were counted as %+v", leaps, tally)
	}
}

func TestOtherLimits(t *testing.T) {
	record := newRecorder()
	loop := corridorLoop(train.Options{Episodes: 7, Recorder: record}, nil)
	if err := loop.Run(t.Context()); err != nil || len(record.Ends) != 7 || loop.Tally().Episodes != 7 {
		t.Errorf("%d episodes ended: %v", len(record.Ends), err)
	}
	loop = corridorLoop(train.Options{StopAtFailure: true}, nil)
	if err := loop.Run(t.Context()); err != nil || loop.Tally().Steps-*loop.Tally().FirstFailureStep >= 3 {
		t.Errorf("went on past the round of the first failure: %+v, %v", loop.Tally(), err)
	}
}

func TestALostEpisodeIsNoFinding(t *testing.T) {
	var causes []string
	options := train.Options{Episodes: 3, Lost: func(e *train.Episode) { causes = append(causes, e.Cause) }}
	loop := corridorLoop(options, func(_ int, state *env.State) error {
		state.Fail(0, "phantom")
		state.End, state.Cause, state.Observation[0] = env.Lost, "crashed", math.NaN()
		return nil
	})
	if err := loop.Run(t.Context()); err != nil || loop.Tally().Failures != 0 || loop.Tally().LostEpisodes != 3 || len(causes) != 3 {
		t.Errorf("got %+v, causes %q, error %v", loop.Tally(), causes, err)
	}
}

func TestABrokenRoundIsRedoneOnResuming(t *testing.T) {
	want := newRecorder()
	if err := corridorLoop(train.Options{Steps: 90, Recorder: want}, nil).Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	for _, message := range []string{"link down", "is NaN", "canceled"} {
		got, path := newRecorder(), filepath.Join(t.TempDir(), "state")
		ctx, cancel := context.WithCancel(t.Context())
		loop := corridorLoop(train.Options{Steps: 90, Recorder: got}, func(call int, state *env.State) error {
			switch {
			case call != 12:
			case message == "is NaN":
				state.Observation[0] = math.NaN()
			case message == "canceled":
				cancel()
				state.End = env.Lost
			default:
				return errors.New(message)
			}
			return nil
		})
		if err := loop.Run(ctx); err == nil || !strings.Contains(err.Error(), message) {
			t.Fatalf("got %v, want %q", err, message)
		}
		resumed := corridorLoop(train.Options{Steps: 90, Recorder: got}, nil)
		if err := errors.Join(train.WriteCheckpoint(path, loop), train.ReadCheckpoint(path, resumed), resumed.Rejoin(0), resumed.Run(t.Context())); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", message, diff)
		}
	}
}

func TestAnEpisodeThatCannotBeRepeatedIsLost(t *testing.T) {
	loop, path := corridorLoop(train.Options{Steps: 6}, nil), filepath.Join(t.TempDir(), "state")
	var causes []string
	options := train.Options{Steps: 30, Lost: func(e *train.Episode) { causes = append(causes, e.Cause) }}
	resumed := corridorLoop(options, func(call int, state *env.State) error {
		if call == 1 {
			state.Observation[0] = 0.5
		}
		return nil
	})
	err := errors.Join(loop.Run(t.Context()), train.WriteCheckpoint(path, loop), train.ReadCheckpoint(path, resumed), resumed.Rejoin(0), resumed.Run(t.Context()))
	if err != nil || len(causes) != 1 || !strings.Contains(causes[0], `at step 1, "cell" is 0.5`) || resumed.Tally().Steps != 30 {
		t.Errorf("got causes %q, %+v, %v", causes, resumed.Tally(), err)
	}
}

func TestDamagedCheckpointsAreRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state")
	if err := train.WriteCheckpoint(path, corridorLoop(train.Options{}, nil)); err != nil {
		t.Fatal(err)
	}
	whole, _ := os.ReadFile(path)
	refused := func(file []byte, want string) {
		t.Helper()
		err := errors.Join(os.WriteFile(path, file, 0o666), train.ReadCheckpoint(path, corridorLoop(train.Options{}, nil)))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Fatalf("%d bytes: got %v, want %q", len(file), err, want)
		}
	}
	refused([]byte(strings.Replace(string(whole), "checkpoint 1", "checkpoint 2", 1)), "use a newer Gauntlet")
	for at := 0; at < len(whole); at += 1 + at/8 {
		refused(whole[:at], "cut short")
		flipped := slices.Clone(whole)
		flipped[at] ^= 0x40
		refused(flipped, "cut short")
	}
}

func TestFailureRateInterval(t *testing.T) {
	rate, low, high := train.Tally{Episodes: 103, LostEpisodes: 3, FailedEpisodes: 10}.FailureRate()
	if rate != 0.1 || math.Abs(low-0.0552) > 1e-4 || math.Abs(high-0.1744) > 1e-4 {
		t.Errorf("got %v in [%v, %v]", rate, low, high)
	}
}
