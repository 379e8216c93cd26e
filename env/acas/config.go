// Package acas flies an aircraft that ACAS Xu's networks steer against an intruder that the
// tester steers. The closed loop is that of Stanley Bak's benchmark.
//
// Each second the own aircraft asks the network that belongs to its previous advisory for the
// next, and the tester picks one of the same five turns for the intruder. Both then fly exact
// arcs at constant speed. An episode ends once the distance grows, and fails under 500 feet.
// Lengths are in feet, and angles in radians, counter-clockwise.
package acas

import (
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// version rises whenever the rules change.
const version = "1"

const (
	// Advisories counts the advisories, and so the networks.
	Advisories = 5
	// Inputs counts the values that a network takes.
	Inputs = 5

	nearMiss, farthestStart, topSpeed = 500, 65000, 1200
	// Beyond this distance the networks are not asked.
	sensorRange = 60760
	degree      = math.Pi / 180
)

var (
	advisoryNames = []string{"clear of conflict", "weak left", "weak right", "strong left", "strong right"}
	turnNames     = slices.Concat([]string{"straight"}, advisoryNames[1:])
	// turnRates are in degrees a second.
	turnRates = [Advisories]float64{0, 1.5, -1.5, 3, -3}

	// startFields are in the order of an encounter's values.
	startFields = [Inputs]env.StartField{
		{Name: "distance", Min: 10000, Max: farthestStart},
		{Name: "bearing", Min: -math.Pi, Max: math.Pi},
		{Name: "heading", Min: -math.Pi, Max: math.Pi},
		{Name: "own_speed", Min: 100, Max: topSpeed},
		{Name: "intruder_speed", Min: 0, Max: topSpeed},
	}
)

// Config sets the rules of the game.
type Config struct {
	Horizon int    `yaml:"horizon" min:"1" max:"100000" help:"the most seconds in an episode"`
	Nominal string `yaml:"nominal" oneof:"uniform pursuit" help:"how the intruder turns in the field, which the profile tester plays: at random, or towards the own aircraft"`
}

// DefaultConfig has the benchmark's rules.
func DefaultConfig() Config { return Config{Horizon: 100, Nominal: "uniform"} }

// Controller is the collision-avoidance system.
type Controller struct {
	// Version changes with the networks.
	Version string
	// Score returns the cost of each advisory, by the network of the previous one.
	Score func(previous int, inputs []float64) []float32
}

func (c *Config) spec(controller Controller) *env.Spec {
	// The last step of an episode may add both top speeds to the distance.
	const farthest = farthestStart + 2*topSpeed
	spec := &env.Spec{
		Name: "acas", Version: version + "+" + controller.Version, Snapshots: true,
		Measurements:  []env.Field{{Name: "margin", Min: -nearMiss, Max: farthest - nearMiss}},
		Margin:        "margin",
		Actions:       env.Actions{Names: turnNames, Markov: c.Nominal == "pursuit"},
		Failures:      []env.FailureKind{{Name: "near_collision", Risk: 10}},
		SystemActions: advisoryNames,
		Labels:        slices.Concat(advisoryNames, []string{"reversal"}),
	}
	for _, field := range startFields {
		spec.Start = append(spec.Start, field)
		spec.Observation = append(spec.Observation, env.Field{Name: field.Name, Min: field.Min, Max: field.Max})
	}
	spec.Observation[0].Min, spec.Observation[0].Max = 0, farthest
	spec.Observation = append(spec.Observation, env.Field{Name: "own_turn", Min: -3 * degree, Max: 3 * degree})
	for _, rate := range turnRates {
		spec.Actions.Features = append(spec.Actions.Features, []float64{rate})
		spec.Actions.Costs = append(spec.Actions.Costs, math.Abs(rate))
		if !spec.Actions.Markov {
			spec.Actions.Probabilities = append(spec.Actions.Probabilities, 1.0/Advisories)
		}
	}
	return spec
}

// New returns the game against a controller.
func New(config Config, controller Controller, lanes int) (env.Game, error) {
	if err := setting.Check(config); err != nil {
		return nil, err
	}
	newLane := func() env.Lane { return &lane{controller: controller, random: env.NewRandom(0, "")} }
	return env.WithHorizon(env.Copies(config.spec(controller), lanes, newLane), config.Horizon), nil
}
