package corridor

import (
	"testing"

	"github.com/gauntlet/gauntlet/env"
)

func TestGuardsRenormaliseAProfile(t *testing.T) {
	const draws = 20_000
	profile, enabled, random := Profile{{0.5, 0.3, 0.2}}, []bool{false, true, true}, env.NewRandom(1, "world")
	var shares [3]float64
	for range draws {
		shares[profile.Next(0, enabled, random.Rand)] += 1.0 / draws
	}
	for to, want := range []float64{0, 0.6, 0.4} {
		near(t, "the probability", profile.Probability(0, to, enabled), want, 1e-12)
		near(t, "the share drawn", shares[to], want, want/40)
	}
	if none := make([]bool, 3); profile.Next(0, none, random.Rand) != 0 || profile.Probability(0, 0, none) != 1 {
		t.Error("with no transition enabled, the state must stay")
	}
}

func TestBadProfilesNameTheirRow(t *testing.T) {
	for want, profile := range map[string]Profile{
		"weather: needs a row for each of the 2 states, not 1":           {{1, 0}},
		"weather.1: needs a probability for each of the 2 states, not 0": {{1, 0}, {}},
		"weather.0: a probability must be at least 0, not -0.5":          {{1.5, -0.5}, {0, 1}},
		"weather.1: the probabilities sum to 0.9; they must sum to 1":    {{1, 0}, {0.6, 0.3}},
	} {
		if err := profile.Validate("weather", 2); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	for states := 1; states < 26; states++ {
		if err := StickyProfile(states, 0.6).Validate("weather", states); err != nil {
			t.Error(err)
		}
	}
}
