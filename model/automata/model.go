package automata

import "slices"

// None stands for no action, message or state.
const None = -1

// Model is a checked [Config].
type Model struct {
	Config
	// Actions holds those of all components: the specified ones, then the mutated.
	Actions []Action
	// Moves holds each decision followed by its mutated variants, and last of all "wait".
	Moves []Move

	listeners  [][]int // by message and component, the action that receives it
	conditions [][]place
}

// Action is one component's part in a step.
type Action struct {
	Name      string
	Component int
	// Specified is the action that this one mutates by Fault, or else itself.
	Specified int
	Fault     string

	message int
	next    []int16 // by state
}

// Move is a component's decision to send or do something, with at most one mutated part.
// With no decision, it only lets a delayed message arrive.
type Move struct {
	Name               string
	Decision, Mutation int
}

type place struct {
	component int
	state     uint8
}

// State is a joint state. The zero value is the start.
type State struct {
	At [MaxComponents]uint8
	// Late is the message that the components in the bit set Hearers get after the next move.
	Late, Hearers uint16
}

// Parts has each component's action in a step, or [None] if it stands by.
type Parts [MaxComponents]int

// Allows reports whether a move is possible in a state that does not end the episode.
func (m *Model) Allows(s State, move Move) bool {
	if move.Decision == None {
		return s.Hearers != 0
	}
	return m.enabled(&s, move.Decision) && (move.Mutation == None || m.enabled(&s, move.Mutation))
}

func (m *Model) enabled(s *State, action int) bool {
	return action != None && m.Actions[action].next[s.At[m.Actions[action].Component]] != None
}

func (m *Model) take(s *State, action int) {
	if m.enabled(s, action) {
		a := &m.Actions[action]
		s.At[a.Component] = uint8(a.next[s.At[a.Component]])
	}
}

// Apply makes an allowed move. The mutated actions in always replace their specified ones too.
func (m *Model) Apply(s State, move Move, always []int) (State, Parts) {
	next, parts := State{At: s.At}, Parts{}
	for i := range parts {
		parts[i] = None
	}
	perform := func(specified int) *Action {
		action := specified
		if move.Mutation != None && m.Actions[move.Mutation].Specified == specified {
			action = move.Mutation
		} else if i := slices.IndexFunc(always, func(a int) bool { return m.Actions[a].Specified == specified }); i >= 0 {
			action = always[i]
		}
		parts[m.Actions[action].Component] = action
		return &m.Actions[action]
	}
	if move.Decision != None {
		m.take(&next, move.Decision)
		sent := perform(move.Decision)
		for i := 0; sent.message != None && i < len(m.Components); i++ {
			switch listener := m.listeners[sent.message][i]; {
			case i == sent.Component || listener == None:
			case sent.Fault == Delayed:
				next.hold(sent.message, i)
			case m.enabled(&next, listener):
				if heard := perform(listener); heard.Fault == Delayed {
					next.hold(heard.message, i)
				} else if heard.message != None {
					m.take(&next, m.listeners[heard.message][i])
				}
			}
		}
	}
	for i := range m.Components {
		if s.Hearers>>i&1 == 1 {
			m.take(&next, m.listeners[s.Late][i])
		}
	}
	return next, parts
}

func (s *State) hold(message, hearer int) { s.Late, s.Hearers = uint16(message), s.Hearers|1<<hearer }

// Holds reports whether one of the scores applies to a state.
func (m *Model) Holds(score int, s State) bool {
	return !slices.ContainsFunc(m.conditions[score], func(p place) bool { return s.At[p.component] != p.state })
}

// Risk is the size of a state's score.
func (m *Model) Risk(s State) (risk float64) {
	for i := range m.Scores {
		if m.Holds(i, s) {
			risk -= m.Scores[i].Score
		}
	}
	return risk
}

// Ends reports whether a state is final, or allows no move.
func (m *Model) Ends(s State) bool {
	for i := range m.Scores {
		if m.Scores[i].Final && m.Holds(i, s) {
			return true
		}
	}
	return !slices.ContainsFunc(m.Moves, func(move Move) bool { return m.Allows(s, move) })
}

// Valid reports whether a state from outside is one of this model's.
func (m *Model) Valid(s State) bool {
	for i, component := range m.Components {
		if int(s.At[i]) >= len(component.States) {
			return false
		}
	}
	return s.Hearers == 0 || int(s.Late) < len(m.listeners)
}

// Describe names the components' states.
func (m *Model) Describe(s State) string {
	text := make([]byte, 0, 256)
	for i, component := range m.Components {
		if i > 0 {
			text = append(text, ", "...)
		}
		text = append(append(append(text, component.Name...), ' '), component.States[s.At[i]]...)
	}
	if s.Hearers != 0 {
		text = append(text, ", a message under way"...)
	}
	return string(text)
}
