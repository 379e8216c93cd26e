package acas

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/drawing"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/envtest"
)

// rule makes a controller of a function that returns the advisory.
func rule(advise func(previous int, inputs []float64) int) Controller {
	costs := make([]float32, Advisories)
	return Controller{Version: "rule", Score: func(previous int, inputs []float64) []float32 {
		clear(costs)
		costs[advise(previous, inputs)] = -1
		return costs
	}}
}

var (
	asleep = rule(func(int, []float64) int { return 0 })
	// restless gives each advisory in turn.
	restless = rule(func(previous int, _ []float64) int { return (previous + 1) % Advisories })
)

func begin(t *testing.T, config Config, controller Controller, values map[string]float64) (*env.Solo, *env.State) {
	t.Helper()
	game, err := New(config, controller, 1)
	if err != nil {
		t.Fatal(err)
	}
	solo := env.NewSolo(game, 0)
	state, err := solo.Reset(env.Start{Values: values})
	if err != nil {
		t.Fatal(err)
	}
	return solo, state
}

func step(t *testing.T, solo *env.Solo, turn int) *env.State {
	t.Helper()
	state, err := solo.Step(env.Action{Index: turn})
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func headOn(distance float64) map[string]float64 {
	return map[string]float64{"distance": distance, "bearing": 0, "heading": math.Pi, "own_speed": 250, "intruder_speed": 550}
}

func TestConforms(t *testing.T) {
	for _, nominal := range []string{"uniform", "pursuit"} {
		open := func(lanes int) (env.Game, error) { return New(Config{Horizon: 100, Nominal: nominal}, restless, lanes) }
		envtest.Conform(t, open)
		envtest.NoAllocation(t, open)
	}
}

func TestHalfATurnCrossesItsCircle(t *testing.T) {
	const speed, rate = 600, 3 * degree
	var at pose
	for range 60 {
		at = at.fly(speed, rate)
	}
	if math.Hypot(at.X, at.Y-2*speed/rate) > 1e-6 {
		t.Errorf("it ends at %+v", at)
	}
}

func TestAHeadOnEncounterFailsAndIsDrawn(t *testing.T) {
	config := DefaultConfig()
	solo, state := begin(t, config, asleep, headOn(10000))
	if picture := config.Draw(state, nil); !strings.Contains(strings.Split(picture, "\n")[3], "I") {
		t.Errorf("the intruder is not five tiles ahead:\n%s", picture)
	}
	var episode []drawing.Moment
	for ; state.End == env.Running; state = step(t, solo, 0) {
		episode = append(episode, drawing.Moment{Observation: append([]float64{}, state.Observation...)})
	}
	const signature = "clear of conflict at 200+ ft/s, intruder from 12 o'clock at 500+ ft/s"
	if len(episode) != 12 || math.Abs(state.Measurements[0]+100) > 1e-6 || len(state.Failures) != 1 || state.Failures[0].Signature != signature {
		t.Errorf("after %d steps: %+v", len(episode), state)
	}
	var canvas drawing.Canvas
	config.Illustrate(&canvas, episode)
	for _, shape := range canvas.Shapes {
		if x, y := shape.At[0], shape.At[1]; x < 0 || x > canvas.Width || y < 0 || y > canvas.Height {
			t.Errorf("%+v is off the canvas", shape)
		}
	}
}

func TestThePreviousAdvisoryPicksTheNetworkWithinRange(t *testing.T) {
	solo, _ := begin(t, DefaultConfig(), restless, headOn(62000))
	for i, want := range []int{0, 0, 1, 2, 3} {
		if state := step(t, solo, 0); state.SystemAction != want || (len(state.Labels) == 2) != (want > 1) {
			t.Errorf("step %d: %+v", i, state)
		}
	}
}

func TestAnEpisodeEndsOnceTheDistanceGrows(t *testing.T) {
	start := headOn(20000)
	start["heading"] = 0
	solo, _ := begin(t, DefaultConfig(), asleep, start)
	if state := step(t, solo, 0); state.End != env.Terminated || len(state.Failures) > 0 {
		t.Errorf("%+v", state)
	}
	for _, values := range []map[string]float64{{"distance": 9999}, {"altitude": 1}, {"bearing": math.NaN()}} {
		if _, err := solo.Reset(env.Start{Values: values}); !errors.Is(err, env.ErrBadStart) {
			t.Errorf("%v gives %v", values, err)
		}
	}
}

func TestADamagedSnapshotIsRefused(t *testing.T) {
	unknown, _ := (&lane{flight: flight{Advisory: Advisories}}).Snapshot()
	for _, snapshot := range [][]byte{nil, unknown, make([]byte, len(unknown)+1)} {
		if err := new(lane).Restore(snapshot); !errors.Is(err, env.ErrBadSnapshot) {
			t.Errorf("%v gives %v", snapshot, err)
		}
	}
}

func TestPursuitTurnsTowardsTheOwnAircraft(t *testing.T) {
	for off, want := range map[float64]string{0: "straight", -1.4: "weak left", 1.4: "weak right", -40: "strong left", 40: "strong right"} {
		e := encounter{Bearing: 2, Heading: wrap(2 + math.Pi + off*degree)}
		if got := turnNames[e.pursuit()]; got != want {
			t.Errorf("%v degrees off, it turns %s", off, got)
		}
	}
}
