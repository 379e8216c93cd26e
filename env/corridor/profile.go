package corridor

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gauntlet/gauntlet/internal/setting"
)

// Profile is an environment profile: a Markov chain with one row for each state,
// which holds the probability of each next state.
type Profile [][]float64

// Validate blames the first bad row of the profile, which is the setting at key.
func (p Profile) Validate(key string, states int) error {
	const tolerance = 1e-6
	if len(p) != states {
		return setting.Errorf(key, "needs a row for each of the %d states, not %d", states, len(p))
	}
	for from, row := range p {
		key, sum := setting.Path(key, from), 0.0
		for _, probability := range row {
			sum += probability
		}
		switch {
		case len(row) != states:
			return setting.Errorf(key, "needs a probability for each of the %d states, not %d", states, len(row))
		case slices.Min(row) < 0:
			return setting.Errorf(key, "a probability must be at least 0, not %v", slices.Min(row))
		case math.IsNaN(sum) || math.Abs(sum-1) > tolerance:
			return setting.Errorf(key, "the probabilities sum to %.8g; they must sum to 1", sum)
		}
	}
	return nil
}

// StickyProfile keeps its state with the given probability, and else goes to any other alike.
func StickyProfile(states int, stay float64) Profile {
	if states == 1 {
		return Profile{{1}}
	}
	profile := make(Profile, states)
	for from := range profile {
		profile[from] = slices.Repeat([]float64{(1 - stay) / float64(states-1)}, states)
		profile[from][from] = stay
	}
	return profile
}

// Probability is that of one transition, renormalised among those whose guards hold.
// Enabled is indexed by next state, and nil enables all. With nothing enabled, the state stays.
func (p Profile) Probability(from, to int, enabled []bool) float64 {
	total := p.mass(from, enabled)
	switch {
	case total == 0 && from == to:
		return 1
	case total == 0 || enabled != nil && !enabled[to]:
		return 0
	}
	return p[from][to] / total
}

// Next draws the next state as [Profile.Probability] says, always with one draw.
func (p Profile) Next(from int, enabled []bool, random *rand.Rand) int {
	next, left := from, random.Float64()*p.mass(from, enabled)
	for to, probability := range p[from] {
		if probability > 0 && (enabled == nil || enabled[to]) {
			if next, left = to, left-probability; left < 0 {
				break
			}
		}
	}
	return next
}

func (p Profile) mass(from int, enabled []bool) float64 {
	total := 0.0
	for to, probability := range p[from] {
		if enabled == nil || enabled[to] {
			total += probability
		}
	}
	return total
}
