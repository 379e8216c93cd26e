package requirement

import (
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// With returns the game with a failure and a measurement for each requirement, after the
// system's own, and with the least robustness as its margin. A violation is reported once,
// when it is certain, and does not end the episode.
func With(inner env.Game, requirements []Requirement) (env.Game, error) {
	if len(requirements) == 0 {
		return inner, nil
	}
	spec, rules, err := extend(inner.Spec(), requirements)
	if err != nil {
		return nil, err
	}
	g := &game{Game: inner, spec: spec}
	for range inner.Lanes() {
		g.judges = append(g.judges, newJudge(inner.Spec(), spec, rules))
	}
	return g, nil
}

type game struct {
	env.Game
	spec   *env.Spec
	judges []*judge
}

func (g *game) Spec() *env.Spec { return g.spec }

func (g *game) Reset(lanes []int, starts []env.Start, out []env.State) error {
	for _, lane := range lanes {
		g.judges[lane].begin()
	}
	return g.around(lanes, out, func() error { return g.Game.Reset(lanes, starts, out) })
}

func (g *game) Step(lanes []int, actions []env.Action, out []env.State) error {
	return g.around(lanes, out, func() error { return g.Game.Step(lanes, actions, out) })
}

func (g *game) around(lanes []int, out []env.State, move func() error) error {
	for _, lane := range lanes {
		g.judges[lane].hide(&out[lane])
	}
	err := move()
	for _, lane := range lanes {
		if err == nil {
			err = g.judges[lane].review(&out[lane])
		} else {
			g.judges[lane].blank(&out[lane])
		}
	}
	return err
}

func (g *game) Snapshot(lane int) ([]byte, error) {
	inner, err := g.Game.Snapshot(lane)
	return append(g.judges[lane].snapshot(), inner...), err
}

func (g *game) Restore(lane int, snapshot []byte) error {
	if !g.spec.Snapshots {
		return g.Game.Restore(lane, snapshot)
	}
	inner, err := g.judges[lane].restore(snapshot)
	if err != nil {
		return err
	}
	return g.Game.Restore(lane, inner)
}

// Doubts has a warning for each requirement that the episodes played on a game from [With]
// have left untested.
func Doubts(played env.Game) (warnings []string) {
	g, ok := played.(*game)
	if !ok || !slices.ContainsFunc(g.judges, func(j *judge) bool { return j.finished }) {
		return nil
	}
	for i, r := range g.judges[0].rules {
		if !slices.ContainsFunc(g.judges, func(j *judge) bool { return j.bounded[i] }) {
			warnings = append(warnings, fmt.Sprintf("no episode could have violated %q: its windows outlast the episodes, hold no sample, or are nested and have no deadline", r.name))
		}
	}
	return warnings
}

// Opening returns the measurements that [With] would give an episode which began in state.
func Opening(own *env.Spec, requirements []Requirement, state *env.State) ([]float64, error) {
	if len(requirements) == 0 {
		return state.Measurements, nil
	}
	spec, rules, err := extend(own, requirements)
	if err != nil {
		return nil, err
	}
	var opening env.State
	opening.CopyFrom(state)
	err = newJudge(own, spec, rules).review(&opening)
	return opening.Measurements, err
}
