// Package news simulates ZNN.com, a news service whose proxy fits a pool of servers to demand.
//
// At each step the tester moves demand to another level, or causes or repairs one server's
// fault. The proxy must then run the cheapest set of servers that answers every request within
// the budget: with multimedia, which halves a server's capacity, if any set can, and else with
// text. A corridor oracle judges it. Nothing is left to chance, so the seed plays no part.
package news

import (
	"cmp"
	"math/bits"

	"github.com/gauntlet/gauntlet/env/corridor"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// version rises whenever the rules change.
const version = "1"

// The oracle may try every set of servers, which bounds their number.
const maxServers, maxLevels = 16, 25

// Server is one of the pool.
type Server struct {
	Capacity int `yaml:"capacity" min:"1" max:"1000000" help:"the text requests that it answers in a step"`
	Cost     int `yaml:"cost" min:"1" max:"1000" help:"what it costs while it runs"`
}

// Config describes the service.
type Config struct {
	Servers []Server         `yaml:"servers" help:"up to 16 servers"`
	Budget  int              `yaml:"budget" min:"1" max:"16000" help:"the most that the running servers may cost"`
	Demand  []int            `yaml:"demand" min:"1" max:"16000000" help:"the levels of demand, in requests a step; episodes begin at the middle one"`
	Profile corridor.Profile `yaml:"profile" help:"for each level, the probability of each next one; if empty, demand stays with 0.6"`
	MTTF    float64          `yaml:"mttf" min:"1" max:"1e9" help:"in the field, the mean steps until each fault occurs"`
	MTTR    float64          `yaml:"mttr" min:"1" max:"1e9" help:"in the field, the mean steps until a fault is repaired"`
	Guards  bool             `yaml:"guards" help:"allow faults only where they matter, and only demand that can be met"`
	Bugs    []string         `yaml:"bugs" oneof:"F1 F2 F3 F4 F5 F6" help:"the proxy's bugs"`
	Horizon int              `yaml:"horizon" min:"1" max:"100000" help:"the most steps in an episode"`

	corridor.Config `yaml:",inline"`
}

// DefaultConfig has two slow, two medium and two fast servers, and no bug.
func DefaultConfig() Config {
	return Config{
		Servers: []Server{{2, 1}, {2, 1}, {4, 2}, {4, 2}, {6, 3}, {6, 3}},
		Budget:  10, Demand: []int{4, 10, 18}, MTTF: 200, MTTR: 20, Guards: true, Horizon: 50,
		Config: corridor.DefaultConfig(),
	}
}

func (c *Config) validate() error {
	if err := setting.Check(c); err != nil {
		return err
	}
	switch {
	case len(c.Servers) == 0 || len(c.Servers) > maxServers:
		return setting.Errorf("servers", "needs from 1 to %d servers, not %d", maxServers, len(c.Servers))
	case len(c.Demand) == 0 || len(c.Demand) > maxLevels:
		return setting.Errorf("demand", "needs from 1 to %d levels, not %d", maxLevels, len(c.Demand))
	}
	return cmp.Or(setting.Distinct("demand", c.Demand), setting.Distinct("bugs", c.Bugs), c.profile().Validate("profile", len(c.Demand)))
}

func (c *Config) profile() corridor.Profile {
	if len(c.Profile) == 0 {
		return corridor.StickyProfile(len(c.Demand), 0.6)
	}
	return c.Profile
}

// set holds servers by their positions.
type set uint16

func only(server int) set         { return 1 << server }
func (s set) has(server int) bool { return s&only(server) != 0 }
func (s set) size() int           { return bits.OnesCount16(uint16(s)) }
