// Package platoon simulates electric vehicles that form platoons under adaptation rules, after
// Dadeau, Gros and Kouchnarenko.
//
// A step is 100 m of road. In each the tester may send one event of one driver's usage automaton.
// Then the vehicles drive or charge, and the controller may start one operation. The oracle holds
// that operation against the rules, and the episode against six temporal properties. A vehicle
// outside a platoon leaves the road for good when it arrives or runs flat. The seed chooses the
// starting configuration, and nothing else is left to chance.
package platoon

import (
	"slices"
)

// version rises whenever the rules change.
const version = "1"

// maxVehicles is the most that a configuration may have. The properties' deadlines rest on it.
const maxVehicles = 8

// Config sets the rules of the game.
type Config struct {
	Model      string   `yaml:"model" path:"platoon-setup-1 platoon-setup-2 platoon-setup-3 platoon-setup-4 platoon-setup-5" help:"the component model: platoon-setup-1 to platoon-setup-5, or a file like them"`
	Starts     string   `yaml:"starts" oneof:"distant close" help:"whether the sampled configurations differ as much or as little as possible"`
	Samples    int      `yaml:"samples" min:"1" max:"10000" help:"how many configurations episodes begin from"`
	SampleSeed int64    `yaml:"sample_seed" help:"draws the configurations' batteries and distances"`
	Capacity   int      `yaml:"capacity" min:"2" max:"8" help:"a platoon of this many vehicles admits no more"`
	EventRate  float64  `yaml:"event_rate" above:"0" max:"1" help:"in the field, the share of steps in which a driver does something"`
	Bugs       []string `yaml:"bugs" oneof:"stale-request stale-wish overfull leader-quits next-in-line wish-first no-station" help:"the controller's bugs"`
	Horizon    int      `yaml:"horizon" min:"1" max:"100000" help:"the most steps in an episode, of 100 m each"`
}

// DefaultConfig has the paper's runs, and no bug.
func DefaultConfig() Config {
	return Config{Model: "platoon-setup-1", Starts: "distant", Samples: 10, SampleSeed: 1, Capacity: 4, EventRate: 0.1, Horizon: 3000}
}

// bugs is a set of the controller's defects, in the order of bugNames.
type bugs uint8

const (
	staleRequest bugs = 1 << iota
	staleWish
	overfull
	leaderQuits
	nextInLine
	wishFirst
	noStation
)

var bugNames = []string{"stale-request", "stale-wish", "overfull", "leader-quits", "next-in-line", "wish-first", "no-station"}

func (b bugs) has(bug bugs) bool { return b&bug != 0 }

// bugsNamed takes names from bugNames.
func bugsNamed(names []string) (set bugs) {
	for _, name := range names {
		set |= 1 << slices.Index(bugNames, name)
	}
	return set
}
