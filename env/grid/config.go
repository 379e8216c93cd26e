package grid

import (
	"cmp"
	"slices"

	"github.com/gauntlet/gauntlet/env/corridor"
	"github.com/gauntlet/gauntlet/internal/setting"
)

const (
	maxPlants = 1000

	spadaName, psoppName = "spada", "psopp"
	homogeneous, kMeans  = "homogeneous", "k-means"
)

// Range is the lowest and the highest value that the tester may choose.
type Range = setting.Range

// Config sets the rules of the game.
type Config struct {
	Mechanism       string     `yaml:"mechanism" oneof:"psopp spada" help:"whether a particle swarm partitions the plants, or leaders that trade members"`
	Bugs            []string   `yaml:"bugs" oneof:"spada-f1 spada-f2 spada-f3 spada-f4 psopp-f1 psopp-f2 psopp-f3 psopp-f4 psopp-f5 psopp-f5d" help:"the defects to switch on"`
	Thresholds      Thresholds `yaml:"thresholds" help:"where the bugs begin to bite"`
	corridor.Config `yaml:",inline"`
	Horizon         int `yaml:"horizon" min:"1" max:"100000" help:"the steps of weather in an episode, after those that choose the configuration"`

	Plants     Range `yaml:"plants" min:"2" max:"1000" help:"the number of plants; the tester chooses within each [lowest, highest]"`
	Groups     Range `yaml:"groups" min:"1" max:"500" help:"the number of groups, whose plants respond alike to the weather"`
	MinCount   Range `yaml:"min_count" min:"1" max:"500" help:"the fewest virtual power plants allowed"`
	MaxCount   Range `yaml:"max_count" min:"1" max:"500" help:"the most virtual power plants allowed"`
	MinSize    Range `yaml:"min_size" min:"2" max:"1000" help:"the fewest plants allowed in one"`
	MaxSize    Range `yaml:"max_size" min:"2" max:"1000" help:"the most plants allowed in one"`
	FixedCount bool  `yaml:"fixed_count" help:"make max_count equal min_count"`

	SPADA   SPADAConfig `yaml:"spada" help:"the parameters of spada"`
	PSOPP   PSOPPConfig `yaml:"psopp" help:"the parameters of psopp"`
	Weather Weather     `yaml:"weather" help:"the Markov chain that drives the plants' trust"`

	Tolerance  float64    `yaml:"tolerance" min:"0" max:"100" help:"dissimilarity may rise by this over the root of the mean size; 0 suits the mechanism"`
	Scheduling Scheduling `yaml:"scheduling" help:"the windowed constraint on the time that scheduling takes"`
}

// SPADAConfig bounds the parameters of SPADA.
type SPADAConfig struct {
	Acquaintances Range `yaml:"acquaintances" min:"1" max:"20" help:"how many others each plant knows"`
	Candidates    Range `yaml:"candidates" min:"1" max:"10" help:"how many plants a leader evaluates in a round"`
	Integrations  Range `yaml:"integrations" min:"1" max:"10" help:"how many of them it may take in"`
}

// PSOPPConfig bounds the parameters of PSOPP.
type PSOPPConfig struct {
	Objective   string `yaml:"objective" oneof:"homogeneous k-means" help:"whether to make the virtual power plants alike, or the plants within each"`
	Particles   Range  `yaml:"particles" min:"1" max:"4" help:"the size of the swarm"`
	FromCurrent Range  `yaml:"from_current" min:"0" max:"4" help:"how many particles start from the installed structure"`
	RandomMoves Range  `yaml:"random_moves" min:"0" max:"100" help:"the percentage of moves that are random"`
	OwnMoves    Range  `yaml:"own_moves" min:"0" max:"100" help:"the percentage towards a particle's own best; the rest go towards the swarm's"`
	Iterations  Range  `yaml:"iterations" min:"1" max:"100000" help:"how often each particle moves"`
}

// Scheduling calls for a reorganisation when too many recent schedules were late.
type Scheduling struct {
	Limit    float64 `yaml:"limit" above:"0" help:"a schedule is late if one virtual power plant's distrust, summed over its plants, is above this"`
	MostLate int     `yaml:"most_late" min:"0" max:"63" help:"how many may be late within the span"`
	Span     int     `yaml:"span" min:"1" max:"64" help:"the window, in steps"`
}

// DefaultConfig has the thesis's ranges and no bug.
func DefaultConfig() Config {
	return Config{
		Mechanism: psoppName, Config: corridor.DefaultConfig(), Horizon: 100,
		Plants: Range{2, maxPlants}, Groups: Range{1, maxPlants / 2},
		MinCount: Range{1, maxPlants / 2}, MaxCount: Range{1, maxPlants / 2},
		MinSize: Range{2, maxPlants}, MaxSize: Range{2, maxPlants},
		SPADA: SPADAConfig{Acquaintances: Range{1, 20}, Candidates: Range{1, 10}, Integrations: Range{1, 10}},
		PSOPP: PSOPPConfig{
			Objective: homogeneous, Particles: Range{1, 4}, FromCurrent: Range{0, 4},
			RandomMoves: Range{0, 100}, OwnMoves: Range{0, 100}, Iterations: Range{10, 100},
		},
		Weather:    Weather{Regions: 3},
		Scheduling: Scheduling{Limit: 250, MostLate: 3, Span: 8},
	}
}

func (c *Config) validate() error {
	if err := setting.Check(c); err != nil {
		return err
	}
	defaults := DefaultConfig()
	if c.Mechanism == spadaName && c.PSOPP != defaults.PSOPP {
		return setting.Errorf(psoppName, "has no effect, since the mechanism is spada")
	}
	if c.Mechanism == psoppName && c.SPADA != defaults.SPADA {
		return setting.Errorf(spadaName, "has no effect, since the mechanism is psopp")
	}
	if i := slices.IndexFunc(c.Bugs, func(name string) bool { return mechanismOf(name) != c.Mechanism }); i >= 0 {
		return setting.Errorf(setting.Path("bugs", i), "%s needs mechanism: %s, not %s", c.Bugs[i], mechanismOf(c.Bugs[i]), c.Mechanism)
	}
	if c.Scheduling.MostLate >= c.Scheduling.Span {
		return setting.Errorf("scheduling.most_late", "must be below the span of %d steps", c.Scheduling.Span)
	}
	return cmp.Or(c.validateRanges(), setting.Under("weather", c.Weather.validate()))
}
