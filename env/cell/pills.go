package cell

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
)

const load, dispense, palletize = "load", "dispense", "palletize"

// PillsConfig sets up a pill plant.
type PillsConfig struct {
	Stations []Station  `yaml:"stations"`
	Belts    [][]string `yaml:"belts" help:"each leads one way, as [from, to]"`
	Recipes  []Recipe   `yaml:"recipes" help:"the first is always in production; the tester orders the others"`
	Batch    int        `yaml:"batch" min:"1" max:"10000" help:"the containers in an order"`
	Bugs     []string   `yaml:"bugs" help:"the bugs to switch on: F1, F4, F5, F6, F7, P1, P2"`
	Settings `yaml:",inline"`
}

// StopWear keeps containers off the belts, so that no stock is used up.
func (c *PillsConfig) StopWear() { c.idle = true }

// Station does one job.
type Station struct {
	Name  string         `yaml:"name"`
	Job   string         `yaml:"job" oneof:"load dispense palletize" help:"what it does to containers"`
	Stock map[string]int `yaml:"stock" min:"1" max:"1000000" help:"a dispenser's ingredients, each with the units that it holds when full"`
}

// Recipe says what goes into a container, in order.
type Recipe struct {
	Name     string    `yaml:"name"`
	Portions []Portion `yaml:"portions"`
}

// Portion comes whole from one dispenser.
type Portion struct {
	Ingredient string `yaml:"ingredient"`
	Amount     int    `yaml:"amount" min:"1" max:"1000000"`
}

// DefaultPillsConfig has two cross-linked lines, one of them short of blue, and a belt
// back from the end of one to the start of the other.
func DefaultPillsConfig() PillsConfig {
	dispenser := func(name, ingredient string, units int) Station {
		return Station{Name: name, Job: dispense, Stock: map[string]int{ingredient: units}}
	}
	return PillsConfig{
		Stations: []Station{
			{Name: "a0", Job: load}, dispenser("a1", "blue", 10), dispenser("a2", "red", 100), dispenser("a3", "yellow", 100), {Name: "a4", Job: palletize},
			{Name: "b0", Job: load}, dispenser("b1", "blue", 100), dispenser("b2", "red", 100), dispenser("b3", "yellow", 100), {Name: "b4", Job: palletize},
		},
		Belts: [][]string{
			{"a0", "a1"}, {"a1", "a2"}, {"a2", "a3"}, {"a3", "a4"}, {"b0", "b1"}, {"b1", "b2"}, {"b2", "b3"}, {"b3", "b4"},
			{"a1", "b2"}, {"b1", "a2"}, {"a2", "b3"}, {"b2", "a3"}, {"a3", "b1"},
		},
		Recipes: []Recipe{
			{"daily", []Portion{{"blue", 3}, {"red", 2}, {"yellow", 1}}},
			{"strong", []Portion{{"red", 6}, {"yellow", 4}}},
			{"night", []Portion{{"yellow", 2}, {"blue", 4}}},
		},
		Batch: 3, Settings: defaultSettings(),
	}
}

// NewPills returns the game against a pill plant.
func NewPills(config PillsConfig, lanes int) (env.Game, error) { return open(&config, lanes) }

func (c *PillsConfig) rules() (*rules, error) {
	if err := setting.Check(c); err != nil {
		return nil, err
	}
	if len(c.Stations)+len(c.Belts) > maxAgents {
		return nil, setting.Errorf("stations", "there are %d stations and %d belts; the limit is %d in all", len(c.Stations), len(c.Belts), maxAgents)
	}
	p := &plant{name: "pills", robots: len(c.Stations), oneWay: true}
	for _, add := range []func(*plant) error{c.addStations, c.addBelts, c.addRecipes} {
		if err := add(p); err != nil {
			return nil, err
		}
	}
	p.wire()
	for t, recipe := range c.Recipes {
		err := p.checkSolvable(t, func(step int) string {
			if step == 0 || step > len(recipe.Portions) {
				return setting.Path("recipes", t)
			}
			return setting.Path("recipes", t, "portions", step-1)
		})
		if err != nil {
			return nil, err
		}
	}
	return newRules(p, c.Settings, c.Bugs)
}

func (c *PillsConfig) addStations(p *plant) error {
	for s, station := range c.Stations {
		if err := word.check(setting.Path("stations", s, "name"), station.Name, p.agents...); err != nil {
			return err
		}
		if (station.Job == dispense) != (len(station.Stock) > 0) {
			return setting.Errorf(setting.Path("stations", s, "stock"), "a dispenser needs stock, as in {blue: 100}, and no other station has any")
		}
		if p.agents = append(p.agents, station.Name); station.Job != dispense {
			p.tools = append(p.tools, tool{robot: agent(s), capability: station.Job})
		}
		for _, ingredient := range slices.Sorted(maps.Keys(station.Stock)) {
			if err := text.check(setting.Path("stations", s, "stock", ingredient), ingredient, load, palletize); err != nil {
				return err
			}
			p.tools = append(p.tools, tool{robot: agent(s), capability: ingredient, breaks: true, stock: int32(station.Stock[ingredient])})
		}
	}
	if len(p.tools) > maxTools {
		return setting.Errorf("stations", "they hold too many ingredients; the limit is %d in all", maxTools)
	}
	return nil
}

func (c *PillsConfig) addBelts(p *plant) error {
	for b, ends := range c.Belts {
		if len(ends) != 2 || ends[0] == ends[1] {
			return setting.Errorf(setting.Path("belts", b), "a belt needs two different stations, as [from, to]")
		}
		stations, name := p.agents[:p.robots], ends[0]+">"+ends[1]
		for _, end := range ends {
			if !slices.Contains(stations, end) {
				return setting.Errorf(setting.Path("belts", b), "there is no station %q; %s", end, setting.Suggest(end, stations))
			}
		}
		if slices.Contains(p.agents, name) {
			return setting.Errorf(setting.Path("belts", b), "there already is a belt from %s to %s", ends[0], ends[1])
		}
		from, to := slices.Index(stations, ends[0]), slices.Index(stations, ends[1])
		p.routes = append(p.routes, newRoute(len(p.agents), from, to))
		p.agents = append(p.agents, name)
	}
	return nil
}

func (c *PillsConfig) addRecipes(p *plant) error {
	if len(c.Recipes) == 0 || len(c.Recipes) > maxTasks {
		return setting.Errorf("recipes", "needs 1 to %d recipes, not %d", maxTasks, len(c.Recipes))
	}
	var names, stocked []string
	for _, tool := range p.tools {
		if tool.stock > 0 && !slices.Contains(stocked, tool.capability) {
			stocked = append(stocked, tool.capability)
		}
	}
	for r, recipe := range c.Recipes {
		err := text.check(setting.Path("recipes", r, "name"), recipe.Name, names...)
		if count := len(recipe.Portions); count == 0 || count > maxSteps-2 {
			err = cmp.Or(err, setting.Errorf(setting.Path("recipes", r, "portions"), "needs 1 to %d portions, not %d", maxSteps-2, count))
		}
		if err != nil {
			return err
		}
		steps := []step{{capability: load}}
		for i, portion := range recipe.Portions {
			if !slices.Contains(stocked, portion.Ingredient) {
				return setting.Errorf(setting.Path("recipes", r, "portions", i, "ingredient"), "no station holds %q; %s", portion.Ingredient, setting.Suggest(portion.Ingredient, stocked))
			}
			steps = append(steps, step{capability: portion.Ingredient, amount: int32(portion.Amount)})
		}
		names = append(names, recipe.Name)
		p.tasks = append(p.tasks, task{name: recipe.Name, steps: append(steps, step{capability: palletize}), batch: int32(c.Batch)})
	}
	return nil
}
