package cell

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
)

const produce, consume = "produce", "consume"

// Config sets up a production cell. Its layout is a published one, a generated one or
// its own, and the first published one if it says nothing.
type Config struct {
	Published *int       `yaml:"layout" min:"1" max:"7" help:"one of the seven published layouts; 1 unless robots or generate is given"`
	Generate  *Generator `yaml:"generate" help:"draws a layout, as in {robots: 12, seed: 1}; also carts, tools and routes"`
	Layout    `yaml:",inline"`
	Bugs      []string `yaml:"bugs" help:"the published bugs to switch on: F1, F2, F4, F5, F6, F7"`
	Settings  `yaml:",inline"`
}

// Layout describes a cell.
type Layout struct {
	Task   []string   `yaml:"task" help:"the capabilities that a workpiece needs, in order, from produce to consume"`
	Robots [][]string `yaml:"robots" help:"each robot's capabilities; one listed twice is a spare tool"`
	Carts  [][][]int  `yaml:"carts" help:"each cart's two-way routes, as pairs of robots counted from 0"`
}

// DefaultConfig is the first published layout under a sound central mechanism.
func DefaultConfig() Config { return Config{Settings: defaultSettings()} }

// New returns the game against a production cell.
func New(config Config, lanes int) (env.Game, error) { return open(&config, lanes) }

func (c *Config) rules() (*rules, error) {
	if err := setting.Check(c); err != nil {
		return nil, err
	}
	layout, err := c.layout()
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(layout.checkRobots(), layout.checkCarts()); err != nil {
		return nil, err
	}
	p := layout.plant()
	if err := p.checkSolvable(0, func(step int) string { return setting.Path("task", step) }); err != nil {
		return nil, err
	}
	return newRules(p, c.Settings, c.Bugs)
}

func (c *Config) layout() (Layout, error) {
	own := len(c.Robots) > 0 || len(c.Carts) > 0
	switch {
	case c.Published != nil && (own || len(c.Task) > 0 || c.Generate != nil):
		return Layout{}, setting.Errorf("layout", "is a whole cell, so it cannot stand beside task, robots, carts or generate")
	case c.Generate != nil && own:
		return Layout{}, setting.Errorf("generate", "draws the robots and carts, so it cannot stand beside them")
	case c.Published != nil:
		return published(*c.Published), nil
	case c.Generate == nil && !own && len(c.Task) == 0:
		return published(1), nil
	case c.Generate != nil && len(c.Task) == 0:
		return c.Generate.layout(published(1).Task)
	}
	if err := checkTask(c.Task); err != nil || c.Generate == nil {
		return c.Layout, err
	}
	return c.Generate.layout(c.Task)
}

func checkTask(task []string) error {
	if len(task) < 2 || len(task) > maxSteps {
		return setting.Errorf("task", "needs 2 to %d steps, as in [produce, drill, consume], not %d", maxSteps, len(task))
	}
	for i, capability := range task {
		if (capability == produce) != (i == 0) || (capability == consume) != (i == len(task)-1) {
			return setting.Errorf(setting.Path("task", i), "%q is out of place: a task begins with produce, ends with consume, and has neither between", capability)
		}
		if err := word.check(setting.Path("task", i), capability); err != nil {
			return err
		}
	}
	return nil
}

func (l *Layout) checkRobots() error {
	switch tools := len(slices.Concat(l.Robots...)); {
	case len(l.Robots) == 0:
		return setting.Errorf("robots", "needs each robot's capabilities, as in [[produce, drill], [consume]]")
	case len(l.Robots)+len(l.Carts) > maxAgents:
		return setting.Errorf("robots", "there are %d robots and %d carts; the limit is %d in all", len(l.Robots), len(l.Carts), maxAgents)
	case tools > maxTools:
		return setting.Errorf("robots", "there are %d tools; the limit is %d", tools, maxTools)
	}
	// A robot may have a usual tool that this task does not need. Any other word is a slip.
	known := slices.Compact(slices.Sorted(slices.Values(slices.Concat(l.Task, published(1).Task))))
	for r, capabilities := range l.Robots {
		for i, capability := range capabilities {
			if !slices.Contains(known, capability) {
				return setting.Errorf(setting.Path("robots", r, i), "%q is not in the task; %s", capability, setting.Suggest(capability, known))
			}
		}
	}
	return nil
}

func (l *Layout) checkCarts() error {
	if routes := len(slices.Concat(l.Carts...)); routes > maxRoutes {
		return setting.Errorf("carts", "there are %d routes; the limit is %d", routes, maxRoutes)
	}
	for c, routes := range l.Carts {
		if len(routes) == 0 {
			return setting.Errorf(setting.Path("carts", c), "needs at least one route, as in [[0, 1]]")
		}
		for i, ends := range routes {
			key := setting.Path("carts", c, i)
			if len(ends) != 2 {
				return setting.Errorf(key, "a route needs two robots, as in [0, 1], not %d", len(ends))
			}
			for _, robot := range ends {
				if robot < 0 || robot >= len(l.Robots) {
					return setting.Errorf(key, "the route leads to robot %d, but the robots are numbered 0 to %d", robot, len(l.Robots)-1)
				}
			}
			if ends[0] == ends[1] {
				return setting.Errorf(key, "the route leads from robot %d to itself", ends[0])
			}
			if hasRoute(routes[:i], ends[0], ends[1]) {
				return setting.Errorf(key, "the cart already has a route between robots %d and %d, which goes both ways", ends[0], ends[1])
			}
		}
	}
	return nil
}

func hasRoute(routes [][]int, a, b int) bool {
	return slices.ContainsFunc(routes, func(ends []int) bool { return slices.Contains(ends, a) && slices.Contains(ends, b) })
}

func (l *Layout) plant() *plant {
	p := &plant{name: "cell", robots: len(l.Robots), tasks: []task{{name: "task"}}}
	for _, capability := range l.Task {
		p.tasks[0].steps = append(p.tasks[0].steps, step{capability: capability})
	}
	for r, capabilities := range l.Robots {
		p.agents = append(p.agents, fmt.Sprint("r", r))
		for _, capability := range capabilities {
			p.tools = append(p.tools, tool{robot: agent(r), capability: capability, breaks: capability != produce && capability != consume})
		}
	}
	for c, routes := range l.Carts {
		p.agents = append(p.agents, fmt.Sprint("c", c))
		for _, ends := range routes {
			p.routes = append(p.routes, newRoute(p.robots+c, ends[0], ends[1]))
		}
	}
	return p.wire()
}
