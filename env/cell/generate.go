package cell

import (
	"cmp"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// Generator draws a solvable layout. A fifth of the robots produce and a fifth consume,
// the task's tools are dealt out evenly, and the routes form a ring with random chords.
type Generator struct {
	Robots int   `yaml:"robots" min:"4" max:"48" help:"the number of robots"`
	Carts  *int  `yaml:"carts" min:"1" max:"60" help:"the number of carts; by default two for every three robots"`
	Tools  *int  `yaml:"tools" min:"1" max:"14" help:"the tools of each robot; by default 2"`
	Routes *int  `yaml:"routes" min:"1" max:"6" help:"the routes of each cart; by default 3"`
	Seed   int64 `yaml:"seed" min:"0" help:"decides the layout, whatever the run's seed"`
}

func (g *Generator) layout(task []string) (Layout, error) {
	carts := *cmp.Or(g.Carts, new(min((2*g.Robots+2)/3, maxAgents-g.Robots)))
	tools, routes := *cmp.Or(g.Tools, new(2)), *cmp.Or(g.Routes, new(3))
	kinds := slices.Compact(slices.Sorted(slices.Values(task[1 : len(task)-1])))
	switch {
	case g.Robots+carts > maxAgents:
		return Layout{}, setting.Errorf("generate.carts", "there are %d robots and %d carts; the limit is %d in all", g.Robots, carts, maxAgents)
	case carts*routes < g.Robots-1:
		return Layout{}, setting.Errorf("generate", "%d carts with %d routes each cannot join %d robots", carts, routes, g.Robots)
	case g.Tools != nil && len(kinds) == 0:
		return Layout{}, setting.Errorf("generate.tools", "has no effect, since the task needs no tool")
	case g.Robots*tools < len(kinds):
		return Layout{}, setting.Errorf("generate", "%d robots with %d tools each cannot hold the task's %d", g.Robots, tools, len(kinds))
	}
	random := env.NewRandom(g.Seed, "layout")
	return Layout{Task: task, Robots: g.drawRobots(random, kinds, tools), Carts: g.drawCarts(random, carts, routes)}, nil
}

func (g *Generator) drawRobots(random *env.Random, kinds []string, tools int) [][]string {
	robots, ends := make([][]string, g.Robots), max(g.Robots/5, 1)
	for i, r := range random.Perm(g.Robots)[:2*ends] {
		robots[r] = []string{[]string{produce, consume}[i%2]}
	}
	if len(kinds) > 0 {
		for i, card := range random.Perm(g.Robots * tools) {
			robots[i/tools] = append(robots[i/tools], kinds[card%len(kinds)])
		}
	}
	return robots
}

func (g *Generator) drawCarts(random *env.Random, count, routes int) [][][]int {
	carts, ring := make([][][]int, count), random.Perm(g.Robots)
	for i := range count * routes {
		// Dealing in turn spreads the ring over all carts.
		cart := &carts[i%count]
		a, b := ring[i%g.Robots], ring[(i+1)%g.Robots]
		for chord := i >= g.Robots; chord; chord = a == b || hasRoute(*cart, a, b) {
			a, b = random.IntN(g.Robots), random.IntN(g.Robots)
		}
		*cart = append(*cart, []int{min(a, b), max(a, b)})
	}
	return carts
}
