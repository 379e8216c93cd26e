// Package transducer plays a Mealy machine as a game.
//
// The tester chooses an input, and the system's action is the machine's output. The oracle, if any, is a
// second machine: it follows all of its states that fit the episode so far, and an output that none of
// them allows is a failure. The tester sees the first of those states and never the system's own, unless
// there is no oracle. The seed plays no part.
package transducer

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/model/mealy"
)

type rules struct {
	// Without a specification, the machine is its own.
	machine, specification *mealy.Machine
	// inputs has the machine's number for each of the specification's, and outputs the reverse, or -1.
	inputs, outputs []int
}

// New makes the game of a machine.
func New(config Config, lanes int) (env.Game, error) {
	r, err := newRules(config)
	if err != nil {
		return nil, err
	}
	spec := &env.Spec{
		Name: "mealy", Version: r.version(), Snapshots: true, SystemActions: r.machine.Outputs,
		Observation: []env.Field{{Name: "state", Max: float64(len(r.specification.States) - 1)}},
		Actions:     env.Actions{Names: r.specification.Inputs},
	}
	if config.Specification != "" {
		spec.Failures = []env.FailureKind{{Name: "nonconformance", Risk: 1}}
	}
	for _, state := range r.specification.States {
		for _, input := range r.specification.Inputs {
			spec.Labels = append(spec.Labels, "transition "+state+" on "+input)
		}
	}
	size := len(r.specification.States)
	game := env.Copies(spec, lanes, func() env.Lane {
		return &lane{rules: r, possible: make([]int32, 0, size), next: make([]int32, 0, size)}
	})
	if config.Horizon > 0 {
		game = env.WithHorizon(game, config.Horizon)
	}
	return game, nil
}

func newRules(config Config) (*rules, error) {
	switch {
	case config.Machine == "":
		return nil, setting.Errorf("machine", "must name a DOT file")
	case config.Specification != "" && config.Horizon == 0:
		return nil, setting.Errorf("horizon", "is needed with a specification, or a tester would stay for good in a state with no way out; try 30")
	}
	machine, _, err := Load(config.Machine)
	if err == nil {
		err = machine.Deterministic()
	}
	if err != nil {
		return nil, setting.Errorf("machine", "%v", err)
	}
	r := &rules{machine: machine, specification: machine}
	if config.Specification != "" {
		if r.specification, _, err = Load(config.Specification); err != nil {
			return nil, setting.Errorf("specification", "%v", err)
		}
	}
	r.inputs, r.outputs = positions(r.specification.Inputs, machine.Inputs), positions(machine.Outputs, r.specification.Outputs)
	if missing := slices.Index(r.inputs, -1); missing >= 0 {
		name := r.specification.Inputs[missing]
		return nil, setting.Errorf("machine", "lacks the specification's input %q; %s", name, setting.Suggest(name, machine.Inputs))
	}
	return r, nil
}

func positions(names, sorted []string) []int {
	found := slices.Repeat([]int{-1}, len(names))
	for i, name := range names {
		if at, ok := slices.BinarySearch(sorted, name); ok {
			found[i] = at
		}
	}
	return found
}

// version depends on what the machines do, not on how their files are laid out.
func (r *rules) version() string {
	var text []byte
	for _, m := range []*mealy.Machine{r.machine, r.specification} {
		for state, row := range m.Moves {
			for input, moves := range row {
				for _, move := range moves {
					text = fmt.Appendf(text, "%d %q %q %d\n", state, m.Inputs[input], m.Outputs[move.Output], move.To)
				}
			}
		}
	}
	return fmt.Sprintf("1-%.4x", sha256.Sum256(text))
}

type lane struct {
	*rules
	state int32
	// possible has the specification's states that fit, in order.
	possible, next []int32
}

func (l *lane) Reset(_ env.Start, out *env.State) error {
	out.Labels = slices.Grow(out.Labels, 1)
	l.state, l.possible = 0, append(l.possible[:0], 0)
	l.report(out)
	return nil
}

// specified is false if some possible state leaves the input open, since any answer might then be right.
func (l *lane) specified(input int) bool {
	return !slices.ContainsFunc(l.possible, func(state int32) bool { return len(l.specification.Moves[state][input]) == 0 })
}

func (l *lane) Step(action env.Action, out *env.State) error {
	input, from := action.Index, int(l.possible[0])
	if input < 0 || input >= len(l.inputs) || !l.specified(input) {
		return fmt.Errorf("input number %d is not possible now", input)
	}
	out.Labels = append(out.Labels, from*len(l.inputs)+input)
	answer := "no answer"
	l.next = l.next[:0]
	for _, move := range l.machine.Moves[l.state][l.inputs[input]] {
		l.state, out.SystemAction, answer = int32(move.To), move.Output, l.machine.Outputs[move.Output]
		l.follow(input, l.outputs[move.Output])
	}
	if len(l.next) == 0 {
		out.Fail(0, l.specification.Inputs[input]+" in "+l.specification.States[from]+": "+answer)
	} else {
		l.possible, l.next = l.next, l.possible
	}
	if l.report(out); len(out.Failures) > 0 || !slices.Contains(out.Mask, true) {
		out.End = env.Terminated
	}
	return nil
}

// follow gathers where the specification may be after an input and an output.
func (l *lane) follow(input, output int) {
	for _, state := range l.possible {
		for _, move := range l.specification.Moves[state][input] {
			if at, known := slices.BinarySearch(l.next, int32(move.To)); move.Output == output && !known {
				l.next = slices.Insert(l.next, at, int32(move.To))
			}
		}
	}
}

func (l *lane) report(out *env.State) {
	out.Observation[0] = float64(l.possible[0])
	for input := range out.Mask {
		out.Mask[input] = l.specified(input)
	}
}

func (l *lane) Snapshot() ([]byte, error) {
	return binary.Append(nil, binary.LittleEndian, append([]int32{l.state}, l.possible...))
}

func (l *lane) Restore(snapshot []byte) error {
	states := make([]int32, len(snapshot)/4)
	if env.DecodeSnapshot(snapshot, states) != nil || len(states) < 2 || slices.Min(states) < 0 ||
		int(states[0]) >= len(l.machine.States) || int(slices.Max(states[1:])) >= len(l.specification.States) {
		return env.ErrBadSnapshot
	}
	l.state, l.possible = states[0], append(l.possible[:0], states[1:]...)
	return nil
}
