package envtest

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/drawing"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/config"
)

// FuzzConfig fuzzes the YAML of a system's keys, starting from the seeds, which must be accepted.
// A text is either refused in one line or gives a game that passes [Survive] and can be drawn.
func FuzzConfig[C any](f *testing.F, defaults func() C, open func(config C, lanes int) (env.Game, error), seeds ...string) {
	for _, text := range seeds {
		f.Add(text, uint16(0), byte(1))
	}
	f.Fuzz(func(t *testing.T, text string, at uint16, damage byte) {
		options := defaults()
		var game env.Game
		document, err := config.Parse("system.yaml", t.Name(), []byte(text))
		if err == nil {
			err = document.Decode(&options, nil)
		}
		if err == nil {
			game, err = open(options, 1)
			err = document.Locate(err)
		}
		if err != nil {
			if Refused(t, err); slices.Contains(seeds, text) {
				t.Fatal(err)
			}
			return
		}
		if state := Survive(t, game, int(at), damage); state != nil {
			draw(&options, state)
		}
	})
}

func draw(options any, state *env.State) {
	if drawer, ok := options.(interface {
		Draw(*env.State, *env.Action) string
	}); ok {
		drawer.Draw(state, nil)
	}
	if illustrator, ok := options.(drawing.Illustrator); ok {
		illustrator.Illustrate(new(drawing.Canvas), []drawing.Moment{{Observation: state.Observation, Measurements: state.Measurements}})
	}
}

// Refused fails the test unless an error is one line that blames a place in a file.
func Refused(t *testing.T, err error) {
	t.Helper()
	if _, located := errors.AsType[*config.Error](err); !located || strings.Contains(err.Error(), "\n") {
		t.Fatalf("not one line that names its place: %q", err)
	}
}

// Survive plays a few random steps, in which only the game's own file may be blamed, and returns the
// last state, if any. Then it damages one byte of a snapshot, which must not make the game panic.
func Survive(t *testing.T, game env.Game, at int, damage byte) *env.State {
	t.Helper()
	if err := game.Spec().Validate(); err != nil {
		t.Fatal(err)
	}
	solo, random := env.NewSolo(game, 0), env.NewRandom(int64(at), "player")
	wander := func(state *env.State, err error) (*env.State, error) {
		const steps = 20
		var action env.Action
		for i := 0; i < steps && err == nil && state.End == env.Running; i++ {
			game.Spec().Actions.Sample(state.Mask, random.Rand, &action)
			state, err = solo.Step(action)
		}
		return state, err
	}
	state, err := wander(solo.Reset(env.Start{Seed: int64(at)}))
	if err != nil {
		Refused(t, err)
		return nil
	}
	last := new(env.State)
	last.CopyFrom(state)
	snapshot, err := game.Snapshot(0)
	if err == nil {
		err = game.Restore(0, snapshot)
	}
	if err != nil {
		t.Fatal(err)
	}
	if snapshot[at%len(snapshot)] ^= damage; game.Restore(0, snapshot) == nil {
		// The mask may no longer fit, so errors are in order.
		_, _ = wander(state, nil)
	}
	return last
}
