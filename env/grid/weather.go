package grid

import (
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/corridor"
	"github.com/gauntlet/gauntlet/internal/setting"
)

const maxRegions, maxStates = 8, 25

// Weather is the environment profile. Each region runs its own copy of the chain.
type Weather struct {
	Regions  int              `yaml:"regions" min:"1" max:"8" help:"how many places have weather of their own; the groups are dealt out among them"`
	States   []WeatherState   `yaml:"states" help:"each a name, a wind and a radiation; none means sunny, cloudy and rainy"`
	Profile  corridor.Profile `yaml:"profile" help:"for each state, the probability of each next one; none means 0.6 to stay and the others alike"`
	Generate int              `yaml:"generate" min:"0" max:"25" help:"draw so many states and their profile instead"`
	Seed     int64            `yaml:"seed" min:"0" help:"decides the generated ones"`
}

// WeatherState is one state of the chain.
type WeatherState struct {
	Name      string  `yaml:"name"`
	Wind      float64 `yaml:"wind" min:"0" max:"100" help:"in m/s"`
	Radiation float64 `yaml:"radiation" min:"0" max:"2000" help:"in W/m²"`
}

func (w Weather) validate() error {
	switch {
	case w.Generate > 0 && len(w.States)+len(w.Profile) > 0:
		return setting.Errorf("generate", "cannot be combined with states or a profile")
	case w.Generate == 0 && w.Seed != 0:
		return setting.Errorf("seed", "has no effect without generate")
	case len(w.States) > maxStates:
		return setting.Errorf("states", "there are %d; the limit is %d", len(w.States), maxStates)
	}
	for i, state := range w.States {
		if state.Name == "" || slices.ContainsFunc(w.States[:i], func(s WeatherState) bool { return s.Name == state.Name }) {
			return setting.Errorf(setting.Path("states", i), "needs a name of its own")
		}
	}
	w = w.complete()
	return w.Profile.Validate("profile", len(w.States))
}

// complete fills in the states and the profile.
func (w Weather) complete() Weather {
	if w.Generate > 0 {
		return w.generated()
	}
	if len(w.States) == 0 {
		w.States = []WeatherState{{"sunny", 4, 800}, {"cloudy", 8, 350}, {"rainy", 12, 100}}
	}
	if len(w.Profile) == 0 {
		w.Profile = corridor.StickyProfile(len(w.States), 0.6)
	}
	return w
}

func (w Weather) generated() Weather {
	const possible = 0.76
	random, count := env.NewRandom(w.Seed, "profile"), w.Generate
	for from := range count {
		w.States = append(w.States, WeatherState{fmt.Sprint("w", from), float64(random.IntN(21)), float64(50 * random.IntN(21))})
		row, sum := make([]float64, count), 0.0
		for to := range row {
			// A cycle through all states keeps each within reach.
			if to == (from+1)%count || random.Float64() < possible {
				row[to] = 1 - random.Float64()
				sum += row[to]
			}
		}
		for to := range row {
			row[to] /= sum
		}
		w.Profile = append(w.Profile, row)
	}
	return w
}

// transition is a change of weather that the profile allows.
type transition struct{ from, to int }

func (w Weather) transitions() []transition {
	var all []transition
	for from, row := range w.Profile {
		for to, probability := range row {
			if probability > 0 {
				all = append(all, transition{from, to})
			}
		}
	}
	return all
}

func (w Weather) describe(t transition) string {
	return w.States[t.from].Name + " to " + w.States[t.to].Name
}
