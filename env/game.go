// Package env is the contract between a tester and a system under test.
//
// The two play a game: the tester changes the system's environment, the system
// adapts, and an oracle names the failures. To add a system, implement [Lane],
// hand copies of it to [Batch], and run envtest.Conform on the result.
package env

import "errors"

// Game steps a batch of independent lanes, each playing one episode at a time.
//
// Reset and Step move only the listed lanes. Their other arguments are indexed
// by lane, and out belongs to the caller (see [NewStates]). A game never resets
// by itself: a lane whose episode has ended must be reset before its next step.
//
// Step may soften a real-valued action in place, as [WithBudget] does.
//
// A game that loses one episode, say to a crashed simulator, ends it as [Lost].
// It returns an error when it cannot go on, as it must if losses keep coming.
type Game interface {
	Spec() *Spec
	Lanes() int
	Reset(lanes []int, starts []Start, out []State) error
	Step(lanes []int, actions []Action, out []State) error

	// Snapshot captures a lane whole: generators, clocks and whatever the system
	// has learned. Unless Spec.Snapshots is set, it and Restore return
	// errors.ErrUnsupported.
	Snapshot(lane int) ([]byte, error)
	Restore(lane int, snapshot []byte) error

	// Configure sets up a lane's system, between episodes; mutants may be switched between steps
	// too. Unless Spec.Learns or Spec.Mutants is set, it returns errors.ErrUnsupported.
	Configure(lane int, configuration Configuration) error

	// Log returns the end of what the lane's system has printed, if anything.
	Log(lane int) string
	Close() error
}

// Lane is one copy of a system. Reset and Step fill the observation and the
// measurements, and whatever else differs from a cleared state (see
// [State.Clear]). A lane may also implement [Snapshotter], [Configurer], [Logger] and io.Closer.
type Lane interface {
	Reset(start Start, out *State) error
	Step(action Action, out *State) error
}

// Snapshotter is a [Lane] that can be put back to an earlier moment.
type Snapshotter interface {
	Snapshot() ([]byte, error)
	Restore(snapshot []byte) error
}

// Configurer is a [Lane] whose system can learn or has mutants. It starts with the zero configuration,
// and is given only mutants that its spec declares.
type Configurer interface {
	Configure(configuration Configuration) error
}

// Configuration is how a system is set up.
type Configuration struct {
	// Learning lets the system change with experience. Without it, it is frozen.
	Learning bool `json:"learning"`
	// Mutants names those of Spec.Mutants that are switched on. All others are off.
	Mutants []string `json:"mutants,omitempty"`
}

// Logger is a [Lane] that keeps the end of its system's diagnostic output.
type Logger interface {
	Log() string
}

// Start says how an episode begins.
type Start struct {
	// Seed decides all of the episode's chance. It is below 2^31.
	Seed int64
	// Values sets fields of Spec.Start by name. The seed decides the others.
	Values map[string]float64
}

// ErrBadStart is what Reset wraps when no episode can begin with a start's values.
var ErrBadStart = errors.New("the start is impossible")

// Action is the tester's move: Index when actions are finite, else Vector.
type Action struct {
	Index  int
	Vector []float64
}

// CopyFrom makes a equal to other, reusing its memory.
func (a *Action) CopyFrom(other Action) {
	a.Index = other.Index
	a.Vector = append(a.Vector[:0], other.Vector...)
}

// NewActions returns one action for each lane, sized for spec.
func NewActions(spec *Spec, lanes int) []Action {
	actions := make([]Action, lanes)
	for i := range actions {
		actions[i].Vector = make([]float64, len(spec.Actions.Box))
	}
	return actions
}
