package scenario_test

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/scenario"
)

func byHand(ctx context.Context, t *testing.T, name string, input io.Reader) (*scenario.Model, *scenario.Person, *strings.Builder) {
	config := scenario.DefaultConfig()
	config.Model = name
	model, err := scenario.Load(config)
	if err != nil {
		t.Fatal(err)
	}
	var screen strings.Builder
	return model, scenario.NewPerson(ctx, model, scenario.NewTerminal(input, &screen)), &screen
}

func TestPersonPlaysTheCourier(t *testing.T) {
	// Reset, the order and its cargo; then the first drive, in bright light with nobody near.
	const opening = "\ufeff\r\ny\r\nNo\r\n"
	for answers, want := range map[string]string{
		"y\n2\n2\nn\n": "", "maybe\n\n7\n1.5\n\n 2 \n2\nfalse": "", "y\n1\n1\nn\n": "speed",
		"n\n": scenario.RejectedFailure, "y\n2\n": "lost",
	} {
		model, person, screen := byHand(t.Context(), t, "courier", strings.NewReader(opening+answers))
		game := model.Connect(person)
		solo := env.NewSolo(game, 0)
		state, err := solo.Reset(env.Start{})
		for i := 0; i < 2 && err == nil; i++ {
			state, err = solo.Step(env.Action{Index: slices.Index(state.Mask, true)})
		}
		got := ""
		switch {
		case errors.Is(err, env.ErrLost):
			got = "lost"
			if _, err = solo.Reset(env.Start{}); err == nil || errors.Is(err, env.ErrLost) {
				t.Errorf("a reset after the end of input gave %v, and should end the run", err)
			}
		case err != nil:
			t.Fatal(err)
		case len(state.Failures) > 0:
			got = game.Spec().Failures[state.Failures[0].Kind].Name
		}
		if got != want || strings.Contains(screen.String(), "trust") || strings.Count(screen.String(), "light=bright") != 1 {
			t.Errorf("%q gave %q, want %q, after\n%s", answers, got, want, screen)
		}
		_ = game.Close()
	}
}

func TestPersonReportsEvents(t *testing.T) {
	_, person, screen := byHand(t.Context(), t, "cinderella", strings.NewReader("y\nsrcA\n90\nhandA\ngripA\n"))
	reply, err := person.Call(scenario.Call{Name: "advance"})
	if err != nil || reply.Values["box"] != "srcA" || reply.Values["speed"] != 90.0 || !slices.Equal(reply.Events, []string{"gripA"}) {
		t.Errorf("got %+v and %v after\n%s", reply, err, screen)
	}
}

func TestInterruptionEndsAQuestion(t *testing.T) {
	silence, writer := io.Pipe()
	t.Cleanup(func() { _ = writer.Close() })
	ctx, cancel := context.WithCancel(t.Context())
	_, person, _ := byHand(ctx, t, "courier", silence)
	cancel()
	if _, err := person.Reset(0); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
