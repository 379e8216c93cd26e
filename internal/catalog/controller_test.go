package catalog

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/envtest"
	"github.com/gauntlet/gauntlet/internal/controller"
	"github.com/gauntlet/gauntlet/internal/peertest"
)

func plant(t *testing.T, example string, arguments ...string) processOptions {
	options := defaultProcess()
	options.Dir = filepath.Join(peertest.Root(), "python", "examples", example)
	options.Command = append([]string{peertest.Python(t)}, arguments...)
	return options
}

// repeatAction plays an episode with one action throughout, and returns its last state.
func repeatAction(t *testing.T, options processOptions, action env.Action) env.State {
	game, err := openProcess(t.Context(), options, 1)
	if err != nil {
		t.Fatal(err)
	}
	defer game.Close()
	lanes, states := []int{0}, env.NewStates(game.Spec(), 1)
	for err = game.Reset(lanes, []env.Start{{Seed: 1}}, states); err == nil && states[0].End == env.Running; {
		err = game.Step(lanes, []env.Action{action}, states)
	}
	if err != nil || states[0].End == env.Lost {
		t.Fatal(err, states[0].Cause)
	}
	return states[0]
}

func TestANetworkBalancesThePendulum(t *testing.T) {
	options := plant(t, "pendulum", "pendulum.py")
	if _, err := openProcess(t.Context(), options, 1); err == nil || !strings.Contains(err.Error(), "controller: is required") {
		t.Errorf("without a controller: %v", err)
	}
	options.Controller = &controller.Config{File: filepath.Join(options.Dir, "balance.onnx"), Squashed: true}
	envtest.Conform(t, func(lanes int) (env.Game, error) { return openProcess(t.Context(), options, lanes) })
	calm := env.Action{Vector: []float64{0}}
	if last := repeatAction(t, options, calm); len(last.Failures) > 0 {
		t.Errorf("it fell in a calm: %+v", last)
	}
	options.Controller.Inputs = []string{"headroom", "speed"}
	if last := repeatAction(t, options, env.Action{Vector: []float64{2}}); len(last.Failures) == 0 {
		t.Errorf("it stood without seeing its angle: %+v", last)
	}
}

func TestGymnasiumRunsAlikeUnderEitherRuntime(t *testing.T) {
	const script = `import sys; sys.path.append("../..")
import gauntlet, gymnasium
env = gymnasium.make("CartPole-v1", max_episode_steps=200)
def nudge(plant, action): plant.state = plant.state + [0, 0, 0, 0.05]
controller = gauntlet.OnnxController(sys.argv[1], env.action_space) if sys.argv[1:] else None
gauntlet.serve(gauntlet.GymSystem(env, controller, nudge, actions=["push"]))`
	file := peertest.ReferenceData(t, "cartpole/ppo_cartpole.onnx")
	ours, theirs := plant(t, "cartpole", "-c", script), plant(t, "cartpole", "-c", script, file)
	ours.Controller = &controller.Config{File: file}
	if got, want := repeatAction(t, ours, env.Action{}), repeatAction(t, theirs, env.Action{}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
