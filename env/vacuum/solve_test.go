package vacuum

import (
	"maps"
	"slices"
	"testing"

	"github.com/gauntlet/gauntlet/env"
)

// erratic mostly heads for the mark, but not always.
var erratic = Controller{Move: func(seen []float64) int {
	if hash := int(seen[0]*31 + seen[1]*57 + seen[6]*101 + seen[7]*13); hash%3 == 0 {
		return hash / 3 % 4
	}
	return beeline.Move(seen)
}}

// fewestSteps tries every sequence of marks in the real game.
func fewestSteps(t *testing.T, game env.Game, seed int64) map[env.Failure]int {
	solo, found := env.NewSolo(game, 0), map[env.Failure]int{}
	var explore func(state *env.State, steps int)
	explore = func(state *env.State, steps int) {
		for _, failure := range state.Failures {
			if best, known := found[failure]; !known || steps < best {
				found[failure] = steps
			}
		}
		if state.End != env.Running {
			return
		}
		snapshot, _ := game.Snapshot(0)
		for index, legal := range slices.Clone(state.Mask) {
			if legal {
				_ = game.Restore(0, snapshot)
				next, err := solo.Step(env.Action{Index: index})
				if err != nil {
					t.Fatal(err)
				}
				explore(next, steps+1)
			}
		}
	}
	state, _ := solo.Reset(env.Start{Seed: seed})
	explore(state, 0)
	return found
}

// mostDistinct tries every way of spending the budget on the episodes.
func mostDistinct(episodes []map[env.Failure]int, found map[env.Failure]bool, budget int) int {
	if budget == 0 {
		return len(found)
	}
	best := mostDistinct(episodes[1:], found, budget-1)
	for failure, steps := range episodes[0] {
		if steps <= budget && !found[failure] {
			more := maps.Clone(found)
			more[failure] = true
			best = max(best, mostDistinct(episodes[1:], more, budget-steps))
		}
	}
	return best
}

func TestSolveMatchesBruteForce(t *testing.T) {
	const budget = 12
	for name, change := range map[string]func(*Config){
		"one stairwell": func(c *Config) { c.Width, c.Height = 3, 3 },
		"obstacle":      func(c *Config) { c.Width, c.Height, c.Obstacle = 4, 3, []int{0, 0} },
		"fixed marks":   func(c *Config) { c.Width, c.Height, c.Marks = 4, 4, "fixed" },
	} {
		config := configWith(change)
		config.Horizon = 3
		game, _ := New(config, erratic, 1)
		for seed := range int64(15) {
			var episodes []map[env.Failure]int
			breakable := 0.0
			for number := range int64(budget) {
				episodes = append(episodes, fewestSteps(t, game, env.EpisodeSeed(seed, env.Training, number+1)))
				breakable += float64(min(len(episodes[number]), 1))
			}
			got, err := Solve(t.Context(), config, erratic, seed, budget)
			want := mostDistinct(episodes, map[env.Failure]bool{}, budget)
			if err != nil || want == 0 || got.DistinctFailures != want || got.BreakableStarts != breakable/budget {
				t.Errorf("%s, seed %d: got %+v, %v; want %d from %v starts", name, seed, got, err, want, breakable)
			}
		}
	}
}
