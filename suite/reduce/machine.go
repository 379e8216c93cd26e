package reduce

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/cases"
)

// Machine is the state machine that recorded steps form. A state is a distinct observation.
type Machine struct {
	States      []State
	Transitions []Transition

	// fields names the observation's, and origin is the first one recorded.
	fields      []string
	origin      []float64
	states      map[uint64]int
	transitions map[transitionKey]int
	// paths has each sequence's transitions.
	paths [][]int
}

// State is told by how it differs from the first.
type State struct {
	Title  string `json:"title"`
	Start  bool   `json:"start,omitempty"`
	Visits int    `json:"visits"`
}

// Transition is an action that led from one state to another, passing the same labels.
type Transition struct {
	From   int    `json:"from"`
	To     int    `json:"to"`
	Action string `json:"action"`
	Labels string `json:"labels"`
	Taken  int    `json:"taken"`
	Kept   bool   `json:"kept"`
}

type transitionKey struct {
	from, to       int
	action, labels string
}

var observations = maphash.MakeSeed()

// NewMachine starts a machine over an observation's fields, whose names may be unknown.
func NewMachine(fields []string) *Machine {
	return &Machine{fields: fields, states: map[uint64]int{}, transitions: map[transitionKey]int{}}
}

// Record adds the next sequence of the pool. A case without a trace adds nothing.
func (m *Machine) Record(c *cases.Case) {
	var path []int
	for step, from := 0, 0; step < len(c.Trace) && step <= len(c.Actions); step++ {
		to := m.visit(c.Trace[step].Observation)
		if step == 0 {
			from, m.States[to].Start = to, true
			continue
		}
		key := transitionKey{from: from, to: to, action: c.ActionNames[c.Actions[step-1].Index]}
		if key.action == "" {
			text, _ := c.Actions[step-1].MarshalJSON()
			key.action = string(text)
		}
		if step <= len(c.Labels) {
			key.labels = strings.Join(slices.Sorted(slices.Values(c.Labels[step-1])), ", ")
		}
		number, ok := m.transitions[key]
		if !ok {
			number = len(m.Transitions)
			m.transitions[key], m.Transitions = number, append(m.Transitions, Transition{From: from, To: to, Action: key.action, Labels: key.labels})
		}
		m.Transitions[number].Taken++
		path, from = append(path, number), to
	}
	m.paths = append(m.paths, path)
}

func (m *Machine) visit(observation []float64) int {
	key := make([]byte, 0, 8*len(observation))
	for _, value := range observation {
		// Adding zero makes -0 equal to 0.
		key = binary.LittleEndian.AppendUint64(key, math.Float64bits(value+0))
	}
	digest := maphash.Bytes(observations, key)
	number, ok := m.states[digest]
	if !ok {
		number = len(m.States)
		m.states[digest], m.States = number, append(m.States, State{Title: m.title(observation)})
	}
	m.States[number].Visits++
	return number
}

func (m *Machine) title(observation []float64) string {
	const mostFields = 6
	if m.origin == nil {
		m.origin = observation
	}
	var changes []string
	for i, value := range observation[:min(len(observation), len(m.origin))] {
		switch {
		case value == m.origin[i]:
		case len(changes) == mostFields:
			return strings.Join(changes, ", ") + ", ..."
		case i < len(m.fields):
			changes = append(changes, fmt.Sprintf("%s = %.4g", m.fields[i], value))
		default:
			changes = append(changes, fmt.Sprintf("field %d = %.4g", i+1, value))
		}
	}
	return cmp.Or(strings.Join(changes, ", "), "the first start")
}

// Keep marks the transitions of a reduced suite.
func (m *Machine) Keep(picks []Pick) {
	for _, pick := range picks {
		path := m.paths[pick.Sequence]
		for _, number := range path[:min(pick.Steps, len(path))] {
			m.Transitions[number].Kept = true
		}
	}
}

// WriteDOT writes the whole machine for Graphviz, with the kept transitions in bold.
func (m *Machine) WriteDOT(w io.Writer) error {
	out, quote := bufio.NewWriter(w), strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", " ", "\r", " ", "&", "&amp;").Replace
	fmt.Fprintln(out, "digraph recorded {\n  rankdir=LR;\n  __start0 [shape=point];")
	for number, state := range m.States {
		fmt.Fprintf(out, "  s%d [tooltip=\"%s\"];\n", number, quote(state.Title))
		if state.Start {
			fmt.Fprintf(out, "  __start0 -> s%d;\n", number)
		}
	}
	for _, t := range m.Transitions {
		style := "color=gray"
		if t.Kept {
			style = "style=bold"
		}
		fmt.Fprintf(out, "  s%d -> s%d [label=\"%s\", tooltip=\"%s\", weight=%d, %s];\n", t.From, t.To, quote(t.Action), quote(t.Labels), t.Taken, style)
	}
	fmt.Fprintln(out, "}")
	return out.Flush()
}

// Outline is a machine's size, and the part that is small enough to draw.
type Outline struct {
	States      Share `json:"states"`
	Transitions Share `json:"transitions"`
	// Busiest holds the states most visited, each reached from an earlier one unless it is a
	// start, and Between the transitions among them.
	Busiest []State      `json:"busiest_states,omitempty"`
	Between []Transition `json:"between_them,omitempty"`
}

// Outline sums up the machine.
func (m *Machine) Outline() *Outline {
	const mostStates, mostTransitions = 36, 300
	o := &Outline{States: Share{Of: len(m.States)}, Transitions: Share{Of: len(m.Transitions)}}
	kept := map[int]bool{}
	for _, t := range m.Transitions {
		if t.Kept {
			kept[t.From], kept[t.To] = true, true
			o.Transitions.Kept++
		}
	}
	o.States.Kept = len(kept)
	near, place := make([]bool, len(m.States)), slices.Repeat([]int{-1}, len(m.States))
	for len(o.Busiest) < min(mostStates, len(m.States)) {
		best := -1
		for number, state := range m.States {
			if place[number] < 0 && (state.Start || near[number]) && (best < 0 || state.Visits > m.States[best].Visits) {
				best = number
			}
		}
		place[best], o.Busiest = len(o.Busiest), append(o.Busiest, m.States[best])
		for _, t := range m.Transitions {
			near[t.To] = near[t.To] || t.From == best
		}
	}
	for _, t := range m.Transitions {
		if t.From, t.To = place[t.From], place[t.To]; t.From >= 0 && t.To >= 0 {
			o.Between = append(o.Between, t)
		}
	}
	slices.SortStableFunc(o.Between, func(a, b Transition) int { return b.Taken - a.Taken })
	o.Between = o.Between[:min(len(o.Between), mostTransitions)]
	return o
}
