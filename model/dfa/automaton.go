// Package dfa learns finite automata from accepted and rejected traces, and judges other
// traces with them. Where the traces gave no evidence, the verdict is unknown.
package dfa

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/gauntlet/gauntlet/model/dot"
)

// Limits of an automaton.
const (
	MaxStates   = 10_000
	MaxAlphabet = 1000
)

// Verdict is what is said of a trace.
type Verdict int32

// The verdicts.
const (
	Unknown Verdict = iota
	Accept
	Reject
)

func (v Verdict) String() string { return [...]string{"unknown", "accept", "reject"}[v] }

// None stands for a state or a symbol that an automaton does not have.
const None = -1

// Automaton is deterministic, and may lack transitions.
type Automaton struct {
	Symbols []string
	States  []State
	Start   int32
}

// State is a state of an [Automaton].
type State struct {
	Name    string
	Verdict Verdict
	// Next has a state, or None, for each symbol.
	Next []int32
	// Trap marks a rejecting state from which every symbol leads to another such state.
	Trap bool
}

// Step returns the state after a symbol. Either may be None, and a trap is never left.
func (a *Automaton) Step(state, symbol int32) int32 {
	switch {
	case state == None || a.States[state].Trap:
		return state
	case symbol == None:
		return None
	}
	return a.States[state].Next[symbol]
}

// VerdictAt returns the verdict of the traces that end in a state, which may be None.
func (a *Automaton) VerdictAt(state int32) Verdict {
	if state == None {
		return Unknown
	}
	return a.States[state].Verdict
}

func (a *Automaton) markTraps() {
	sources, escaping := make([][]int32, len(a.States)), []int32{}
	for i := range a.States {
		state := &a.States[i]
		if state.Trap = state.Verdict == Reject && !slices.Contains(state.Next, None); !state.Trap {
			escaping = append(escaping, int32(i))
			continue
		}
		for _, next := range state.Next {
			sources[next] = append(sources[next], int32(i))
		}
	}
	for i := 0; i < len(escaping); i++ {
		for _, source := range sources[escaping[i]] {
			if a.States[source].Trap {
				a.States[source].Trap, escaping = false, append(escaping, source)
			}
		}
	}
}

// assemble numbers the states that a learner's state 0 reaches, nearest first.
func assemble(sample *Sample, verdict func(state int32) Verdict, next func(state, symbol int32) int32) *Automaton {
	a := &Automaton{Symbols: slices.Sorted(slices.Values(sample.Symbols))}
	queue, numbers := []int32{0}, map[int32]int32{0: 0, None: None}
	for i := 0; i < len(queue); i++ {
		state := State{Name: "s" + strconv.Itoa(i), Verdict: verdict(queue[i])}
		for _, name := range a.Symbols {
			to := queue[i]
			if !sample.Stepwise || state.Verdict != Reject {
				to = next(to, sample.numbers[name])
			}
			if _, seen := numbers[to]; !seen {
				numbers[to], queue = int32(len(queue)), append(queue, to)
			}
			state.Next = append(state.Next, numbers[to])
		}
		a.States = append(a.States, state)
	}
	a.markTraps()
	return a
}

// Graph draws the automaton.
func (a *Automaton) Graph() *dot.Graph {
	g := &dot.Graph{Start: int(a.Start)}
	for from, state := range a.States {
		g.States = append(g.States, dot.State{Name: state.Name, Accepting: state.Verdict == Accept, Open: state.Verdict == Unknown})
		for symbol, to := range state.Next {
			if to != None {
				g.Edges = append(g.Edges, dot.Edge{From: from, To: int(to), Label: a.Symbols[symbol]})
			}
		}
	}
	return g
}

// Read reads an automaton from a DOT file.
func Read(path string) (*Automaton, error) {
	g, err := dot.Read(path)
	if err != nil {
		return nil, err
	}
	return FromGraph(g)
}

// FromGraph returns the automaton that a graph draws.
func FromGraph(g *dot.Graph) (*Automaton, error) {
	a := &Automaton{Start: int32(g.Start)}
	for _, e := range g.Edges {
		a.Symbols = append(a.Symbols, e.Label)
	}
	slices.Sort(a.Symbols)
	a.Symbols = slices.Compact(a.Symbols)
	if len(g.States) > MaxStates || len(a.Symbols) > MaxAlphabet {
		return nil, fmt.Errorf("%s: has %d states and %d symbols; the limits are %d and %d", g.Path, len(g.States), len(a.Symbols), MaxStates, MaxAlphabet)
	}
	if !slices.ContainsFunc(g.States, func(s dot.State) bool { return s.Accepting }) {
		return nil, fmt.Errorf("%s: no state accepts; mark those that do with shape=doublecircle", g.Path)
	}
	for _, drawn := range g.States {
		state := State{Name: drawn.Name, Verdict: Reject, Next: slices.Repeat([]int32{None}, len(a.Symbols))}
		if drawn.Accepting {
			state.Verdict = Accept
		} else if drawn.Open {
			state.Verdict = Unknown
		}
		a.States = append(a.States, state)
	}
	for _, e := range g.Edges {
		symbol, _ := slices.BinarySearch(a.Symbols, e.Label)
		next := &a.States[e.From].Next[symbol]
		if *next != None && *next != int32(e.To) {
			first := slices.IndexFunc(g.Edges, func(other dot.Edge) bool { return other.From == e.From && other.Label == e.Label })
			return nil, g.Errorf(e, "%q already leads elsewhere from %q, on line %d; the automaton must be deterministic", e.Label, g.States[e.From].Name, g.Edges[first].Line)
		}
		*next = int32(e.To)
	}
	a.markTraps()
	return a, nil
}
