package news

import (
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/corridor"
	"github.com/gauntlet/gauntlet/internal/numeric"
)

// move is what an action does: set the level of demand, or cause or repair a fault.
type move struct {
	demand, repair bool
	level, server  int
	fault          fault
}

// moves lists the levels of demand first.
func (c *Config) moves() []move {
	var moves []move
	for level := range c.Demand {
		moves = append(moves, move{demand: true, level: level})
	}
	for _, repair := range []bool{false, true} {
		for server := range c.Servers {
			for f := range faultKinds {
				if !repair || f.transient() {
					moves = append(moves, move{repair: repair, server: server, fault: f})
				}
			}
		}
	}
	return moves
}

func (c *Config) name(m move) string {
	switch {
	case m.demand:
		return fmt.Sprintf("demand %d", c.Demand[m.level])
	case m.repair:
		return "repair " + m.fault.of(m.server)
	}
	return m.fault.of(m.server)
}

func (f fault) of(server int) string { return fmt.Sprintf("%s s%d", faultNames[f], server) }

// features are the demand, whether it repairs, the server's place, capacity and cost, and the kind of fault.
func (c *Config) features(m move) []float64 {
	features := make([]float64, 5+faultKinds)
	if m.demand {
		features[0] = float64(c.Demand[m.level])
		return features
	}
	server := c.Servers[m.server]
	copy(features[1:], []float64{numeric.Truth(m.repair), float64(m.server), float64(server.Capacity), float64(server.Cost)})
	features[5+m.fault] = 1
	return features
}

// weight is a move's likelihood in the field, with demand's averaged over the levels that it may leave.
func (c *Config) weight(m move) float64 {
	switch {
	case m.demand:
		sum := 0.0
		for _, row := range c.profile() {
			sum += row[m.level]
		}
		return sum / float64(len(c.Demand))
	case m.repair:
		return 1 / c.MTTR
	}
	return 1 / c.MTTF
}

// An observation is the demand, then for each server its two settings and its faults.
const serverFields = 2 + int(faultKinds)

// The labels after the oracle's: the fidelity, then changes for each server, then the levels.
const (
	fidelityLabels = corridor.OwnLabels
	serverLabels   = fidelityLabels + int(high) + 1
)

var changeNames = [...]string{"start", "stop", "switch"}

// The system's actions say what became of the running pool.
const (
	keep = iota
	grow
	shrink
	rearrange
)

var reactions = []string{"keep", "grow", "shrink", "rearrange"}

func (c *Config) spec(moves []move) *env.Spec {
	capacity, cost := c.whole()
	most, servers, peak := float64(capacity)/parts, float64(len(c.Servers)), float64(slices.Max(c.Demand))
	spec := &env.Spec{
		Name: "news", Version: version, Snapshots: true,
		Observation: []env.Field{{Name: "demand", Max: peak}},
		Measurements: []env.Field{
			{Name: "capacity", Max: most}, {Name: "cost", Max: float64(cost)}, {Name: "running", Max: servers},
			{Name: "fidelity", Max: float64(high)}, {Name: "redundancy", Min: -peak, Max: most},
		},
		Actions:  env.Actions{Markov: true},
		Failures: corridor.Failures(), SystemActions: reactions, Labels: corridor.Labels(fidelityNames...),
		Needs: []env.Need{{Name: "a server"}},
	}
	for server := range c.Servers {
		for _, name := range slices.Concat([]string{"running", "multimedia"}, faultNames[:]) {
			spec.Observation = append(spec.Observation, env.Field{Name: fmt.Sprintf("s%d_%s", server, name), Max: 1})
		}
		for _, change := range changeNames {
			spec.Labels = append(spec.Labels, fmt.Sprintf("%s s%d", change, server))
		}
		spec.Needs[0].Providers = append(spec.Needs[0].Providers, []string{outage.of(server), refusal.of(server)})
	}
	for _, m := range moves {
		spec.Actions.Names = append(spec.Actions.Names, c.name(m))
		spec.Actions.Features = append(spec.Actions.Features, c.features(m))
		spec.Actions.Probabilities = append(spec.Actions.Probabilities, c.weight(m))
		if m.demand {
			spec.Labels = append(spec.Labels, c.name(m))
		} else if !m.repair {
			spec.Faults = append(spec.Faults, c.declare(m))
		}
	}
	return spec
}

func (c *Config) declare(m move) env.Fault {
	declared := env.Fault{Action: c.name(m)}
	if m.repair = true; m.fault.transient() {
		declared.Repair = c.name(m)
	}
	if m.fault == outage || m.fault == refusal {
		// A failed server that cannot be stopped still costs, so stuck_on is not subsumed.
		declared.Subsumes = []string{slowness.of(m.server), stuckMode.of(m.server), stuckOff.of(m.server)}
	}
	return declared
}
