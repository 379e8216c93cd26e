package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/drawing"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/dataset"
	"github.com/gauntlet/gauntlet/train"
)

// weather is a game whose fields are drawn anew at each step, from 0 to 1. The test
// says when it fails.
type weather struct {
	fields, horizon int
	// suffix ends every name.
	suffix string
	// oracle gets the observation that the tester acted on, and the step's number in the episode.
	oracle func(before []float64, action, step int, out *env.State)

	random *env.Random
	now    []float64
	step   int
}

func (w *weather) game() env.Game {
	spec := &env.Spec{
		Name: "weather" + w.suffix, Version: "1" + w.suffix,
		Measurements: []env.Field{env.Unbounded("gap" + w.suffix)}, Margin: "gap" + w.suffix,
		Actions:  env.Actions{Names: []string{"wait" + w.suffix, "push" + w.suffix}},
		Failures: []env.FailureKind{{Name: "leak" + w.suffix, Risk: 1}, {Name: "fire" + w.suffix, Risk: 50}, {Name: "flood" + w.suffix, Risk: 5}},
	}
	for i := range w.fields {
		spec.Observation = append(spec.Observation, env.Field{Name: fmt.Sprint("field", i, w.suffix), Max: 1})
	}
	w.random, w.now = env.NewRandom(0, ""), make([]float64, w.fields)
	return env.WithHorizon(env.Copies(spec, 1, func() env.Lane { return w }), w.horizon)
}

const leak, fire = 0, 1

func (w *weather) Log() string { return "last words" + w.suffix }

func (w *weather) Reset(start env.Start, out *env.State) error {
	w.random.Reseed(start.Seed, "world")
	w.step = 0
	w.draw(out)
	return nil
}

func (w *weather) Step(action env.Action, out *env.State) error {
	w.step++
	w.oracle(w.now, action.Index, w.step, out)
	w.draw(out)
	return nil
}

func (w *weather) draw(out *env.State) {
	for i := range w.now {
		w.now[i] = w.random.Float64()
	}
	copy(out.Observation, w.now)
	out.Measurements[0] = 1 + w.now[0]
}

// Illustrate uses every kind of shape.
func (w *weather) Illustrate(canvas *drawing.Canvas, episode []drawing.Moment) {
	style, x := drawing.Style{Name: "cloud" + w.suffix, Tone: drawing.System}, episode[len(episode)-1].Observation[0]
	canvas.Width, canvas.Height = 1, 1
	canvas.Grid(0.5)
	canvas.Box(style, 0, 0, x, 0.1)
	canvas.Disc(style, x, 0.5, 0.1)
	canvas.Ring(style, x, 0.5, 0.2)
	canvas.Line(style, 0, 0, x, 1)
	canvas.Arrow(style, 1, 0, x, 1)
	canvas.Label(style, 0.5, 0.9, 0.05, fmt.Sprint("moment ", len(episode)-1, w.suffix))
}

// stormy has a fire when the tester pushes while field1 is high, and a leak at random.
func stormy(suffix string) *weather {
	w := &weather{fields: 3, horizon: 8, suffix: suffix}
	w.oracle = func(before []float64, action, step int, out *env.State) {
		if before[1] > 0.9 && action == 1 && step > 2 {
			out.Fail(fire, fmt.Sprint("room ", step, suffix))
		}
		if w.random.IntN(50) == 0 {
			out.Fail(leak, "")
		}
	}
	return w
}

// play fills a run folder with so many random steps.
func play(t testing.TB, dir string, w *weather, steps, stepBytes int64) *Run {
	t.Helper()
	game, failures := w.game(), filepath.Join(dir, "failures")
	data, err := dataset.NewWriter(dir, game.Spec(), stepBytes)
	must(t, err, os.MkdirAll(failures, 0o777), data.Prepare())
	loop := train.NewLoop(game, agent.NewRandom(agent.Setup{Spec: game.Spec(), Lanes: 1, Seed: 1}), train.Options{
		Seed: 1, Steps: steps, Cases: cases.NewStore(failures, 1000, game.Spec(), nil), Recorder: data, MetricsEvery: 100,
	})
	must(t, loop.Run(t.Context()), loop.RecordRest(), data.Flush())
	return &Run{Dir: dir, Status: "finished", Tally: loop.Tally(), Budget: steps, Tester: "random", Seed: 1}
}

const ample = 256 << 20

func must(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// written is a page taken apart.
type written struct {
	size int
	// words is what a reader sees without the script.
	words  string
	Charts []struct {
		Title string
		Lines []struct{ X, Y, Low, High []float64 }
	}
	Player struct {
		Cases      []listing
		Recordings []*recording
	}
}

var tags = regexp.MustCompile(`<[^>]*>`)

func writeRun(t testing.TB, run *Run) *written {
	t.Helper()
	must(t, WriteRun(run))
	return readPage(t, run.Dir)
}

func readPage(t testing.TB, dir string) *written {
	t.Helper()
	file, err := os.ReadFile(filepath.Join(dir, File))
	between := func(from, to string) string {
		_, text, _ := strings.Cut(string(file), from)
		text, _, _ = strings.Cut(text, to)
		return text
	}
	words := html.UnescapeString(tags.ReplaceAllString(between("<main>", "</main>"), " "))
	page := &written{size: len(file), words: strings.Join(strings.Fields(words), " ")}
	must(t, err, json.Unmarshal([]byte(between(`type="application/json">`, "</script>")), page))
	return page
}

// says checks that the page matches each pattern.
func (w *written) says(t *testing.T, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(w.words) {
			t.Errorf("the page does not say %q:\n%.3000s", pattern, w.words)
		}
	}
}
