package acceptor

import (
	"encoding/binary"
	"fmt"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/model/dfa"
)

type game struct {
	env.Game
	spec    *env.Spec
	oracles []*oracle
}

// oracle follows every lane with one automaton.
type oracle struct {
	automaton  *dfa.Automaton
	speller    *Speller
	numbers    map[string]int
	kind       int
	cursors    []cursor
	signatures map[cursor]string

	finished, unknown int
}

// cursor is where an episode is in the automaton, and by which transition it came there.
type cursor struct {
	State, From, Symbol int32
	Reported            bool
}

func (g *game) Spec() *env.Spec { return g.spec }

func (g *game) Reset(lanes []int, starts []env.Start, out []env.State) error {
	for _, o := range g.oracles {
		for _, lane := range lanes {
			o.cursors[lane] = cursor{State: o.automaton.Start, From: dfa.None, Symbol: dfa.None}
		}
	}
	return g.Game.Reset(lanes, starts, out)
}

func (g *game) Step(lanes []int, actions []env.Action, out []env.State) error {
	if err := g.Game.Step(lanes, actions, out); err != nil {
		return err
	}
	for _, lane := range lanes {
		if out[lane].End == env.Lost {
			continue
		}
		if err := out[lane].Check(g.Game.Spec()); err != nil {
			return env.Breach{Cause: err}
		}
		for _, o := range g.oracles {
			o.review(&o.cursors[lane], actions[lane].Index, &out[lane])
		}
	}
	return nil
}

func (o *oracle) isTrapped(c *cursor) bool {
	return c.State != dfa.None && o.automaton.States[c.State].Trap
}

func (o *oracle) review(c *cursor, action int, state *env.State) {
	o.speller.Spell(action, state, func(symbol []byte) {
		if c.State == dfa.None || o.isTrapped(c) {
			return
		}
		number, known := o.numbers[string(symbol)]
		if !known {
			number = dfa.None
		}
		c.From, c.Symbol = c.State, int32(number)
		c.State = o.automaton.Step(c.From, c.Symbol)
	})
	// An episode that the harness cut short might still have come to an accepting state.
	ended, verdict := state.End != env.Running && state.Cause == "", o.automaton.VerdictAt(c.State)
	if verdict == dfa.Reject && !c.Reported && (ended || o.isTrapped(c)) {
		c.Reported = true
		state.Fail(o.kind, o.signature(c))
	}
	if ended {
		if o.finished++; verdict == dfa.Unknown {
			o.unknown++
		}
	}
}

func (o *oracle) signature(c *cursor) string {
	text, known := o.signatures[*c]
	if !known {
		text = "ends in " + o.automaton.States[c.State].Name
		if o.isTrapped(c) && c.From != dfa.None {
			text = fmt.Sprintf("%s in %s", o.automaton.Symbols[c.Symbol], o.automaton.States[c.From].Name)
		}
		o.signatures[*c] = text
	}
	return text
}

func (g *game) Snapshot(lane int) ([]byte, error) {
	var own []byte
	for _, o := range g.oracles {
		own, _ = binary.Append(own, binary.LittleEndian, o.cursors[lane])
	}
	inner, err := g.Game.Snapshot(lane)
	return append(own, inner...), err
}

func (g *game) Restore(lane int, snapshot []byte) error {
	if !g.spec.Snapshots {
		return g.Game.Restore(lane, snapshot)
	}
	for _, o := range g.oracles {
		var c cursor
		size, err := binary.Decode(snapshot, binary.LittleEndian, &c)
		if err != nil || min(c.State, c.From, c.Symbol) < dfa.None || int(max(c.State, c.From)) >= len(o.automaton.States) || int(c.Symbol) >= len(o.automaton.Symbols) {
			return env.ErrBadSnapshot
		}
		o.cursors[lane], snapshot = c, snapshot[size:]
	}
	return g.Game.Restore(lane, snapshot)
}
