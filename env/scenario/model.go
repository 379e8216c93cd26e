package scenario

import (
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/setting"
)

const (
	// maxMoves bounds the arcs, transitions and initial values of a model.
	maxMoves = 10_000
	// maxUnchosen bounds the moves between two decisions.
	maxUnchosen = 1000
	maxBudget   = 1_000_000_000
)

// These slots come first, and are no part of the state.
const (
	// slotTrouble is set by arithmetic that has no answer.
	slotTrouble = iota
	slotFailed
	// slotFresh begins a count for each group of labels.
	slotFresh
	fixedSlots = slotFresh + int(groups)
)

// Model is a compiled model. Any number of games may share it.
type Model struct {
	document *config.Document
	spec     env.Spec
	warnings []string
	// slip is the first event or word that looks misspelt.
	slip error

	// initial has every slot's value at a reset, and state the variables that make up a state.
	initial []float64
	state   []*variable
	words   []string
	// context is what a system is told, and reported what it may set.
	context, reported []*variable

	// open variables are the tester's to choose, and chosen counts those that are settled.
	open     *solver
	choices  [][]*move
	chosen   *variable
	rules    []rule
	machines []*machine
	// cursor is the next machine to hear the event at the head of the queue.
	cursor      *variable
	events      []string
	places      []*variable
	transitions []*move
	moves       []*move

	faults     []string
	faultSlots []int
	fault      int
	handlers   []*definition

	groups         []group
	pairs          []pairing
	observed       []term
	reward, margin eval
}

// move is an initial value, an arc from one state, or a transition.
type move struct {
	// key is where it is written, and site how a signature names it.
	key, site     string
	action        int
	guard, weight eval
	after         float64
	events        []int
	flows         []flow
	do            []statement
}

// rule is a constraint.
type rule struct {
	key, text string
	holds     eval
	reads     []*variable
}

// blame returns an error at the line of a key.
func (m *Model) blame(key, format string, args ...any) error {
	return m.document.Locate(setting.Errorf(key, format, args...))
}
