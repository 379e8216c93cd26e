package policy_test

import (
	"slices"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/policy"
)

func actor(seed int64) *policy.Actor {
	a := policy.NewActor(backend, corridor, []int{5})
	a.Network.Randomize(env.NewRandom(seed, "test").Rand)
	return a
}

// The corridor's features, scaled, are (−1, −1), (1, −1) and (0, 1).
func TestFeaturesAddToLogits(t *testing.T) {
	got := actor(1).Logits([]float32{1, 2, 3, 10, 100, 1000, 10000})
	if want := []float32{1 - 10 + 100 - 1000 + 10000, 2 + 10 + 100 - 1000 + 10000, 3 + 1000 + 10000}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAnActorsNetworkIsNotTakenForValues(t *testing.T) {
	file := must(policy.Marshal(policy.Values{Predictor: actor(1).Predictor}))
	if _, err := policy.Unmarshal(file, backend); err == nil {
		t.Error("it was accepted")
	}
}
