package distance_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/distance"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/policy"
)

// The checksum would turn away nearly any change to a file's bytes, so this writes sound files
// that say odd things.
func FuzzFile(f *testing.F) {
	about := distance.About{Method: distance.Futures, Discount: 0.01, Spec: line(0, 4).Spec(), HoldOut: distance.HoldOut{Fields: []int{0}}}
	for _, about.Method = range []string{distance.Futures, distance.Pairs} {
		learned := must(distance.New(must(distance.NewTransitions(about.Spec)), about.Method, about.Discount, about.HoldOut, kernels(), 1))
		stored := policy.Bare{Format: "gauntlet-distance", Version: 1}
		must(stored.Unmarshal(must(learned.Marshal()), kernels()))
		f.Add(must(json.Marshal(about)), uint8(stored.Network.Shape().Inputs), uint8(stored.Network.Shape().Outputs))
	}
	f.Fuzz(func(t *testing.T, about []byte, inputs, outputs uint8) {
		if !json.Valid(about) {
			return
		}
		network := nn.NewNetwork(kernels(), nn.Shape{Inputs: max(int(inputs), 1), Hidden: []int{2}, Outputs: max(int(outputs), 1)})
		stored := policy.Bare{Format: "gauntlet-distance", Version: 1, About: json.RawMessage(about), Network: network, Normalizer: policy.NewNormalizer(network.Shape().Inputs)}
		learned, err := distance.Unmarshal(must(stored.Marshal()), kernels())
		if err != nil {
			if strings.Contains(err.Error(), "\n") {
				t.Fatalf("the error is %q", err)
			}
			return
		}
		state := distance.State{Observation: make([]float64, len(learned.Spec.Observation)), Held: env.NewActions(learned.Spec, 1)[0]}
		learned.Spec.Actions.Sample(env.NewStates(learned.Spec, 1)[0].Mask, env.NewRandom(1, "").Rand, &state.Held)
		learned.HoldOut.Has(state.Observation)
		if d := between(must(learned.On(learned.Spec)), state, state); d != 0 {
			t.Fatalf("a state is %v from itself", d)
		}
	})
}
