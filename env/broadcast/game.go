// Package broadcast plays communicating automata as a game.
//
// The tester chooses which component acts next, and may mutate one part of that step. Each mutated
// action is also a mutant, which acts whenever its specified action would. The seed plays no part.
package broadcast

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/model/automata"
)

type rules struct {
	*automata.Model
	// mutants numbers the mutated actions by name, and labels has each specified action's.
	mutants map[string]int
	labels  [][]int
}

// New makes the game of a model.
func New(config automata.Config, lanes int) (env.Game, error) {
	model, err := automata.Compile(config)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(config)
	if err != nil {
		return nil, err
	}
	r := &rules{Model: model, mutants: map[string]int{}, labels: make([][]int, len(model.Actions))}
	spec := &env.Spec{Name: "automata", Version: fmt.Sprintf("1-%.4x", sha256.Sum256(text)), Snapshots: true}
	for _, component := range model.Components {
		spec.Observation = append(spec.Observation, env.Field{Name: component.Name, Max: float64(len(component.States) - 1)})
	}
	for _, move := range model.Moves {
		spec.Actions.Names = append(spec.Actions.Names, move.Name)
	}
	for _, score := range model.Scores {
		spec.Failures = append(spec.Failures, env.FailureKind{Name: score.Name, Risk: -score.Score})
	}
	for a, action := range model.Actions {
		if action.Fault != "" {
			r.mutants[action.Name], r.labels[action.Specified] = a, append(r.labels[action.Specified], len(spec.Mutants))
			spec.Mutants = append(spec.Mutants, action.Name)
		}
	}
	spec.Labels = spec.Mutants
	return env.WithHorizon(env.Copies(spec, lanes, func() env.Lane { return &lane{rules: r} }), config.Horizon), nil
}

type lane struct {
	*rules
	state automata.State
	on    []int
}

func (l *lane) Reset(_ env.Start, out *env.State) error {
	out.Labels = slices.Grow(out.Labels, len(l.mutants))
	l.state = automata.State{}
	l.report(out)
	return nil
}

func (l *lane) Step(action env.Action, out *env.State) error {
	if action.Index < 0 || action.Index >= len(l.Moves) || !l.Allows(l.state, l.Moves[action.Index]) {
		return fmt.Errorf("action number %d is not possible now", action.Index)
	}
	var parts automata.Parts
	l.state, parts = l.Apply(l.state, l.Moves[action.Index], l.on)
	for _, part := range parts {
		if part != automata.None {
			out.Labels = append(out.Labels, l.labels[l.Actions[part].Specified]...)
		}
	}
	for score := range l.Scores {
		if l.Holds(score, l.state) {
			out.Fail(score, l.Describe(l.state))
		}
	}
	if l.Ends(l.state) {
		out.End = env.Terminated
	}
	l.report(out)
	return nil
}

func (l *lane) report(out *env.State) {
	for i := range l.Components {
		out.Observation[i] = float64(l.state.At[i])
	}
	for i, move := range l.Moves {
		out.Mask[i] = l.Allows(l.state, move)
	}
}

func (l *lane) Configure(configuration env.Configuration) error {
	l.on = l.on[:0]
	for _, name := range configuration.Mutants {
		l.on = append(l.on, l.mutants[name])
	}
	return nil
}

func (l *lane) Snapshot() ([]byte, error) { return binary.Append(nil, binary.LittleEndian, &l.state) }

func (l *lane) Restore(snapshot []byte) error {
	var state automata.State
	if env.DecodeSnapshot(snapshot, &state) != nil || !l.Valid(state) {
		return env.ErrBadSnapshot
	}
	l.state = state
	return nil
}
