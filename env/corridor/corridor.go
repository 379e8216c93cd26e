// Package corridor judges self-organising systems by the corridor of correct behaviour
// (Eberhardinger 2018): a system may leave its invariant, but wherever a valid
// configuration exists, it must be back inside by the end of the step.
//
// A system supplies a [Mechanism], which is under test, and a [Model], which is trusted
// and shares no code with it. After each change to the environment it calls
// [Oracle.Step]. C is the type of a configuration.
package corridor

import (
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// Detector decides whether to reconfigure.
type Detector interface {
	Detect() bool
}

// Computer works out a new configuration without installing it. The result stays the
// computer's, which may reuse its memory. It is nil if none was found.
type Computer[C any] interface {
	Compute() (result *C, err error)
}

// Distributor installs a configuration, and leaves result as it is.
type Distributor[C any] interface {
	Distribute(result *C) error
}

// Mechanism is a system's three phases. Each may be real or a stub. A panic or an
// error in any of them is a [Crash].
type Mechanism[C any] struct {
	Detector    Detector
	Computer    Computer[C]
	Distributor Distributor[C]
}

// Model is the oracle's own knowledge of the system as it is now.
type Model[C any] interface {
	// Installed returns the configuration that the system runs on.
	Installed() *C
	// Check returns the first constraint that a configuration breaks, if any.
	Check(configuration *C) Violation
	// Solvable reports whether any configuration would pass Check.
	Solvable() bool
	// Differs says how the installed configuration departs from a computed one, if it does.
	Differs(computed *C) Violation
}

// Trigger is a [Model] whose system also reconfigures for reasons softer than the
// invariant, which a reconfiguration need not remove.
type Trigger interface {
	// Need is asked while the invariant holds. The reason goes into signatures.
	Need() (need Need, reason string)
}

// Need says whether a reconfiguration is called for.
type Need uint8

// Without a [Trigger], a reconfiguration is due outside the corridor and needless inside.
const (
	Needless Need = iota
	Allowed
	Due
)

// Violation names a broken constraint. The zero value is none. Both parts go into
// signatures, so they should be constants that tell causes apart, not instances.
type Violation struct {
	Constraint, Detail string
}

// Broken reports whether there is a violation.
func (v Violation) Broken() bool { return v.Constraint != "" }

// View is how much of the mechanism the oracle sees.
type View string

const (
	// GrayBox checks each phase's result.
	GrayBox View = "gray"
	// BlackBox sees only crashes and the installed configuration.
	BlackBox View = "black"
)

// Config is the oracle's part of a system's settings, to be embedded inline.
type Config struct {
	View View `yaml:"view" oneof:"gray black" help:"whether the oracle checks each phase of the mechanism, or only what it installs"`
}

// DefaultConfig sees the most.
func DefaultConfig() Config { return Config{View: GrayBox} }

// The kinds of failure, as positions in [Failures].
const (
	Detect = iota
	Compute
	Distribute
	Crash
)

// Failures returns the start of a system's Spec.Failures.
func Failures() []env.FailureKind {
	return []env.FailureKind{{Name: "detect", Risk: 1}, {Name: "compute", Risk: 1}, {Name: "distribute", Risk: 1}, {Name: "crash", Risk: 1}}
}

// The oracle's labels, as positions in [Labels].
const (
	LabelUnsolvable = iota
	LabelReconfigured
	// OwnLabels is the position of a system's first label.
	OwnLabels
)

// Labels returns a system's Spec.Labels: the oracle's, then its own.
func Labels(own ...string) []string {
	return slices.Concat([]string{env.Unsolvable, "reconfigured"}, own)
}
