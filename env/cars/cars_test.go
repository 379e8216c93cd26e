package cars_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/drawing"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/cars"
	"github.com/gauntlet/gauntlet/env/envtest"
	"github.com/gauntlet/gauntlet/env/requirement"
	"github.com/gauntlet/gauntlet/internal/peertest"
)

const cc1 = "always[0,100] (y5 - y4 <= 40)"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func judged(config cars.Config, formula string, lanes int) (env.Game, error) {
	return requirement.With(must(cars.New(config, lanes)), []requirement.Requirement{{Name: "rule", Formula: formula}})
}

// drive returns the last state of an episode with the given throttle and brake at each time.
func drive(config cars.Config, formula string, pedals func(time float64) []float64) *env.State {
	solo := env.NewSolo(must(judged(config, formula, 1)), 0)
	state := must(solo.Reset(env.Start{}))
	for state.End == env.Running {
		state = must(solo.Step(env.Action{Vector: pedals(state.Observation[0])}))
	}
	return state
}

func TestConforms(t *testing.T) {
	envtest.Conform(t, func(lanes int) (env.Game, error) { return judged(cars.DefaultConfig(), cc1, lanes) })
	envtest.NoAllocation(t, func(lanes int) (env.Game, error) { return cars.New(cars.DefaultConfig(), lanes) })
}

func TestTheLeaderFollowsItsEquationHoweverTheEpisodeIsCut(t *testing.T) {
	for _, segments := range []int{1, 7, 2000} {
		last := drive(cars.Config{Duration: 20, Segments: segments}, cc1, func(float64) []float64 { return []float64{1, 0.5} })
		if want := -2*20 + 4*(1-math.Exp(-10)); last.Observation[0] != 20 || math.Abs(last.Observation[1]-want) > 0.01 {
			t.Errorf("%d segments end at %v, not at time 20 and position %v", segments, last.Observation[:2], want)
		}
	}
	if _, err := cars.New(cars.Config{Duration: 1, Segments: 101}, 1); err == nil {
		t.Error("steps shorter than a tick are accepted")
	}
}

func TestMatchesThePublishedSimulinkRuns(t *testing.T) {
	path := peertest.ReferenceData(t, "chasing-cars/simulink_runs.csv")
	runs := must(csv.NewReader(bytes.NewReader(must(os.ReadFile(path)))).ReadAll())[1:]
	requirements := map[string]struct {
		formula   string
		tolerance float64
	}{
		"100": {cc1, 0.14},
		"70":  {"always[0,70] eventually[0,30] (y5 - y4 >= 15)", 0},
		// These runs have a variant of CC3.
		"80": {"always[0,80] ((always[0,20] (y2 - y1 <= 20)) or (eventually[0,20] (y5 - y4 <= 40)))", 5.1},
	}
	for _, run := range runs {
		until, _, _ := strings.Cut(strings.TrimPrefix(run[0], "□_[0.0, "), ".")
		r, want := requirements[until], must(strconv.ParseFloat(run[1], 64))
		var rows [][3]float64
		for text := range strings.SplitSeq(strings.Trim(run[2], "[]"), ";") {
			var row [3]float64
			must(fmt.Sscan(text, &row[0], &row[1], &row[2]))
			rows = append(rows, row)
		}
		got := drive(cars.Config{Duration: 100, Segments: 10_000}, r.formula, func(time float64) []float64 {
			for len(rows) > 1 && rows[1][0] <= time {
				rows = rows[1:]
			}
			return rows[0][1:]
		}).Measurements[0]
		if t.Logf("%v for %v", got, want); math.Abs(got-want) > r.tolerance || got >= 0 {
			t.Errorf("%s under %s has robustness %v, not %v", run[0], run[2], got, want)
		}
	}
	if len(runs) != 15 {
		t.Errorf("there are %d runs", len(runs))
	}
}

func TestDrawsEveryCar(t *testing.T) {
	config := cars.DefaultConfig()
	state := must(env.NewSolo(must(cars.New(config, 1)), 0).Reset(env.Start{}))
	if text := config.Draw(state, nil); !strings.Contains(text, "1......2.......3......4.......5") {
		t.Errorf("the start is drawn as\n%s", text)
	}
	for _, edited := range []float64{-env.MaxValue, 0, env.MaxValue} {
		for i := range state.Observation {
			state.Observation[i] = edited
		}
		var canvas drawing.Canvas
		if config.Illustrate(&canvas, []drawing.Moment{{Observation: state.Observation}}); len(canvas.Shapes) < 10 || config.Draw(state, nil) == "" {
			t.Errorf("values of %v give %d shapes", edited, len(canvas.Shapes))
		}
	}
}
