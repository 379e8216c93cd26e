package robot_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/robot"
)

// walker goes to a mark one tile at a time, and reports each tile. Its stairs are on tile 3.
type walker struct {
	x      float64
	age    time.Duration
	calls  []string
	onStep func()
}

func (w *walker) Spec() *env.Spec {
	return &env.Spec{
		Name: "walker", Labels: []string{"far"}, Observation: []env.Field{env.Unbounded("x"), env.Unbounded("stairs")}, Failures: []env.FailureKind{{Name: "bump", Risk: 1}},
		Actions: env.Actions{Names: []string{"one", "five", "nine"}, Features: [][]float64{{1}, {5}, {9}}},
	}
}

func (w *walker) Traits() robot.Traits { return robot.Traits{Resets: true} }
func (w *walker) Close() error         { return nil }

func (w *walker) Observe(_ context.Context, out *robot.Reading) error {
	if out.Clear(); w.x > 4 {
		out.Labels = append(out.Labels, 0)
	}
	out.Observation[0], out.Observation[1], out.Age = w.x, 3, w.age
	return nil
}

func (w *walker) Reset(ctx context.Context, start env.Start, out *robot.Reading, watch robot.Watch) error {
	w.calls = append(w.calls, "reset")
	if x, set := start.Values["x"]; set {
		return w.walk(ctx, x, out, watch)
	}
	return w.Observe(ctx, out)
}

func (w *walker) walk(ctx context.Context, to float64, out *robot.Reading, watch robot.Watch) error {
	for ; ; w.x += math.Copysign(1, to-w.x) {
		if err := errors.Join(w.Observe(ctx, out), watch(out)); err != nil || w.x == to {
			return err
		}
	}
}

func (w *walker) Step(ctx context.Context, action env.Action, out *robot.Reading, watch robot.Watch) error {
	if w.calls = append(w.calls, "step"); w.onStep != nil {
		w.onStep()
	}
	return w.walk(ctx, w.Spec().Actions.Features[action.Index][0], out, watch)
}

func (w *walker) Stop(context.Context) error {
	w.calls = append(w.calls, "stop")
	return nil
}

type rig struct {
	*walker
	guard   *robot.Guard
	solo    *env.Solo
	journal string
	start   *env.State
}

// begin arms a guard and starts an episode.
func begin(t testing.TB, change func(*robot.Safety)) *rig {
	safety, r := robot.DefaultSafety(), &rig{walker: &walker{}, journal: filepath.Join(t.TempDir(), "journal")}
	change(&safety)
	var err error
	if r.guard, err = robot.NewGuard(context.Background(), r.walker, safety); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.guard.Close() })
	r.solo = env.NewSolo(env.Batch(r.guard.Spec(), r.guard), 0)
	_, resetErr := r.solo.Reset(env.Start{})
	if _, stepErr := r.solo.Step(env.Action{}); resetErr == nil || stepErr == nil || len(r.calls) > 0 {
		t.Fatalf("an unarmed guard sent %q", r.calls)
	}
	journal, err := robot.CreateJournal(r.journal, r.guard, nil)
	if err != nil {
		t.Fatal(err)
	}
	r.guard.Arm(robot.Arming{Journal: journal, Horizon: func() int { return 10 }})
	if r.start, err = r.solo.Reset(env.Start{}); err != nil {
		t.Fatal(err)
	}
	return r
}

// loses checks that an action ends the run for the given cause, after the given calls.
func (r *rig) loses(t *testing.T, action int, cause string, calls ...string) {
	t.Helper()
	if _, err := r.solo.Step(env.Action{Index: action}); !errors.Is(err, env.ErrLost) || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want %q", err, cause)
	}
	if _, err := r.solo.Reset(env.Start{}); err == nil || !slices.Equal(r.calls, calls) {
		t.Errorf("the link got %q, and a further reset gave %v", r.calls, err)
	}
}

func TestAZoneStopsAStepUnderWay(t *testing.T) {
	r := begin(t, func(s *robot.Safety) {
		s.Zones = []robot.Zone{{Failure: "fall", Within: robot.Region{"x": {"stairs", "stairs"}}, Pad: 0.5}}
	})
	state, err := r.solo.Step(env.Action{Index: 2})
	if err != nil || state.End != env.Terminated || !slices.Equal(state.Failures, []env.Failure{{Kind: 1, Signature: "x from 3 to 3"}}) {
		t.Fatal(state, err)
	}
	if r.x != 3 || !slices.Equal(r.calls, []string{"reset", "step", "stop"}) {
		t.Errorf("the walker is at %v after %q", r.x, r.calls)
	}
	if _, err := r.solo.Reset(env.Start{}); err == nil || !strings.Contains(err.Error(), "would begin inside the zone") {
		t.Errorf("a start in the zone gave %v", err)
	}
}

func TestAResetIsWatchedOnItsWay(t *testing.T) {
	stairs := robot.Zone{Failure: "fall", Within: robot.Region{"x": {"3", "4"}}}
	crossable := stairs
	crossable.ResetMayCross = true
	for name, c := range map[string]struct {
		safety          robot.Safety
		from, to, stops float64
		cause           string
	}{
		"through a zone":       {robot.Safety{Zones: []robot.Zone{stairs}}, 0, 6, 3, `the reset entered the zone of "fall"`},
		"where it may cross":   {robot.Safety{Zones: []robot.Zone{crossable}}, 0, 6, 6, ""},
		"out of a zone":        {robot.Safety{Zones: []robot.Zone{stairs}}, 4, 0, 0, ""},
		"on into another":      {robot.Safety{Zones: []robot.Zone{stairs, {Failure: "wet", Within: robot.Region{"x": {"1", "2"}}}}}, 4, 0, 2, `the zone of "wet"`},
		"over the fence":       {robot.Safety{Geofence: robot.Region{"x": {"0", "stairs"}}}, 0, 6, 4, "outside the geofence"},
		"to a start in a zone": {robot.Safety{Zones: []robot.Zone{crossable}}, 0, 4, 0, `the start lies inside the zone of "fall"`},
	} {
		r := begin(t, func(s *robot.Safety) { s.Zones, s.Geofence = c.safety.Zones, c.safety.Geofence })
		r.x = c.from
		_, err := r.solo.Reset(env.Start{Values: map[string]float64{"x": c.to}})
		if r.x != c.stops || (err == nil) != (c.cause == "") || !strings.Contains(fmt.Sprint(err), c.cause) {
			t.Errorf("%s: the walker is at %v after %v", name, r.x, err)
		}
		if cutShort := r.x != c.from && r.x != c.to; cutShort && (r.calls[len(r.calls)-1] != "stop" || r.guard.Trouble() == nil) {
			t.Errorf("%s: the link got %q, and the trouble is %v", name, r.calls, r.guard.Trouble())
		}
	}
}

func TestActionsOutOfBoundsAreHiddenAndRefused(t *testing.T) {
	for action, cause := range map[int]string{0: "is forbidden", 2: "aims outside the geofence", 3: "none of the system's", -1: "none of the system's"} {
		r := begin(t, func(s *robot.Safety) {
			s.Forbid, s.Geofence, s.Targets = []string{"one"}, robot.Region{"x": {"0", "8"}}, []string{"x"}
		})
		if !slices.Equal(r.start.Mask, []bool{false, true, false}) {
			t.Errorf("the mask is %v", r.start.Mask)
		}
		r.loses(t, action, cause, "reset", "stop")
	}
}

func TestUnsoundReadingsAreNoFindings(t *testing.T) {
	r := begin(t, func(s *robot.Safety) {
		s.Zones = []robot.Zone{{Failure: "fall", Within: robot.Region{"x": {"1", "9"}}}}
	})
	r.age = time.Minute
	r.loses(t, 1, "the reading is stale", "reset", "step", "stop")
	r = begin(t, func(*robot.Safety) {})
	r.x = math.NaN()
	r.loses(t, 1, `"x" is NaN`, "reset", "step", "stop")
}

func TestCommandsArePacedAndNeverFollowAnOldReading(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		r := begin(t, func(s *robot.Safety) { s.MinInterval = 5 * time.Second })
		if _, err := r.solo.Step(env.Action{}); err != nil || time.Since(began) != 5*time.Second {
			t.Errorf("after %v: %v", time.Since(began), err)
		}
		time.Sleep(8 * time.Second)
		r.loses(t, 1, "the reading is stale", "reset", "step", "stop")
	})
}

func TestTheJournalPrecedesACommandAndAPanicStillStops(t *testing.T) {
	r := begin(t, func(*robot.Safety) {})
	r.onStep = func() {
		text, _ := os.ReadFile(r.journal)
		if lines := strings.Split(string(text), "\n"); len(lines) != 5 || !strings.Contains(lines[2], `"observation":[0,3]`) || !strings.Contains(lines[3], `"action":1`) {
			t.Errorf("the journal holds %s", text)
		}
		panic("a fault")
	}
	func() {
		defer func() { _ = recover() }()
		defer r.guard.Close()
		_, _ = r.solo.Step(env.Action{Index: 1})
	}()
	if !slices.Equal(r.calls, []string{"reset", "step", "stop"}) {
		t.Errorf("the link got %q", r.calls)
	}
}

func TestAnEpisodeEndedFromOutsideIsStopped(t *testing.T) {
	r := begin(t, func(*robot.Safety) {})
	_, stepErr := r.solo.Step(env.Action{})
	_, resetErr := r.solo.Reset(env.Start{})
	if err := errors.Join(stepErr, resetErr); err != nil || !slices.Equal(r.calls, []string{"reset", "step", "stop", "reset"}) {
		t.Errorf("the link got %q: %v", r.calls, err)
	}
}
