package env

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// End says how a step left its episode.
type End uint8

const (
	// Running episodes go on.
	Running End = iota
	// Terminated episodes reached a state with no future.
	Terminated
	// Truncated episodes were cut short, as by a time limit, and could have gone on.
	Truncated
	// Lost episodes broke down through the harness's fault, which is never a finding.
	Lost
	// Abandoned episodes were given up by the tester. No game reports this.
	Abandoned
)

func (e End) String() string {
	return [...]string{"running", "terminated", "truncated", "lost", "abandoned"}[e]
}

// Failure is one verdict of the oracle.
type Failure struct {
	// Kind indexes Spec.Failures.
	Kind int
	// Signature tells failures of one kind apart: equal ones count as the same.
	Signature string
}

// State is what a lane reports after a reset or a step.
type State struct {
	Observation  []float64
	Measurements []float64
	// Mask says which finite actions are legal next. It is empty for a box.
	Mask []bool
	// Probabilities has a nominal weight for each next action if Actions.Markov is set. A lane
	// writes all of them in every running state.
	Probabilities []float64

	Failures []Failure
	End      End
	// Cause says why the episode was lost. Nothing else in a lost state is meaningful.
	// A truncated episode has one if the harness cut it short of the system's own end.
	Cause string
	// Elapsed counts the episode's steps so far. The training loop sets it, not the game.
	Elapsed int

	// Reward is set by games with Spec.Rewarded.
	Reward float64
	// SystemAction indexes Spec.SystemActions, or is -1.
	SystemAction int
	// Labels index Spec.Labels: what this step covered.
	Labels []int
	// Signals holds the samples taken during this step, each a time followed by
	// one value for every name in Spec.Signals.
	Signals []float64

	// Actual is filled by [WithRandomization] alone. It is for the record, not for testers.
	Actual Actual
}

// Actual is what the system was given and what it reported, where the tester saw otherwise.
type Actual struct {
	Action                    Action
	Observation, Measurements []float64
}

// Disturbed reports whether the state came through [WithRandomization].
func (s *State) Disturbed() bool { return len(s.Actual.Observation) > 0 }

// Undisturbed views the state as the system reported it.
func (s *State) Undisturbed() State {
	own := *s
	if s.Disturbed() {
		own.Observation, own.Measurements = s.Actual.Observation, s.Actual.Measurements
	}
	return own
}

// NewStates returns one cleared state for each lane, sized for spec.
func NewStates(spec *Spec, lanes int) []State {
	states := make([]State, lanes)
	for i := range states {
		states[i] = State{
			Observation:  make([]float64, len(spec.Observation)),
			Measurements: make([]float64, len(spec.Measurements)),
			Mask:         make([]bool, len(spec.Actions.Names)),
			Failures:     make([]Failure, 0, len(spec.Failures)),
		}
		if spec.Actions.Markov {
			states[i].Probabilities = make([]float64, len(spec.Actions.Names))
		}
		states[i].Clear()
	}
	return states
}

// Clear readies the state for a step: running, every action legal, nothing reported.
func (s *State) Clear() {
	if len(s.Mask) > 0 {
		s.Mask[0] = true
		for filled := 1; filled < len(s.Mask); filled *= 2 {
			copy(s.Mask[filled:], s.Mask[:filled])
		}
	}
	s.Failures, s.Labels, s.Signals = s.Failures[:0], s.Labels[:0], s.Signals[:0]
	s.End, s.Cause, s.Reward, s.SystemAction = Running, "", 0, -1
}

// CopyFrom makes s equal to other, reusing its memory.
func (s *State) CopyFrom(other *State) {
	s.Observation = append(s.Observation[:0], other.Observation...)
	s.Measurements = append(s.Measurements[:0], other.Measurements...)
	s.Mask = append(s.Mask[:0], other.Mask...)
	s.Probabilities = append(s.Probabilities[:0], other.Probabilities...)
	s.Failures = append(s.Failures[:0], other.Failures...)
	s.Labels = append(s.Labels[:0], other.Labels...)
	s.Signals = append(s.Signals[:0], other.Signals...)
	s.Actual.Action.CopyFrom(other.Actual.Action)
	s.Actual.Observation = append(s.Actual.Observation[:0], other.Actual.Observation...)
	s.Actual.Measurements = append(s.Actual.Measurements[:0], other.Actual.Measurements...)
	s.Elapsed = other.Elapsed
	s.End, s.Cause, s.Reward, s.SystemAction = other.End, other.Cause, other.Reward, other.SystemAction
}

// Fail reports a failure of the given kind.
func (s *State) Fail(kind int, signature string) {
	s.Failures = append(s.Failures, Failure{Kind: kind, Signature: signature})
}

// Check returns an error if no tester could use the state. Values outside their
// declared bounds are usable.
func (s *State) Check(spec *Spec) error {
	if s.End == Lost {
		return nil
	}
	if err := checkValues("observation", s.Observation, spec.Observation); err != nil {
		return err
	}
	if err := checkValues("measurements", s.Measurements, spec.Measurements); err != nil {
		return err
	}
	if len(s.Mask) != len(spec.Actions.Names) {
		return fmt.Errorf("the mask has %d entries, but the system declared %d actions", len(s.Mask), len(spec.Actions.Names))
	}
	if s.End == Running && len(s.Mask) > 0 && !slices.Contains(s.Mask, true) {
		return errors.New("the mask allows no action, but the episode has not ended")
	}
	if s.End == Running && spec.Actions.Markov && (len(s.Probabilities) != len(s.Mask) || slices.ContainsFunc(s.Probabilities, badWeight)) {
		return fmt.Errorf("markov actions need probabilities in every state: %d numbers of at least 0", len(s.Mask))
	}
	if !usable(s.Reward) {
		return fmt.Errorf("the reward is %v", s.Reward)
	}
	for _, failure := range s.Failures {
		if failure.Kind < 0 || failure.Kind >= len(spec.Failures) {
			return fmt.Errorf("failure number %d is not among the %d declared", failure.Kind, len(spec.Failures))
		}
	}
	for _, label := range s.Labels {
		if label < 0 || label >= len(spec.Labels) {
			return fmt.Errorf("label number %d is not among the %d declared", label, len(spec.Labels))
		}
	}
	if s.SystemAction < -1 || s.SystemAction >= len(spec.SystemActions) {
		return fmt.Errorf("system action number %d is not among the %d declared", s.SystemAction, len(spec.SystemActions))
	}
	if len(s.Signals)%(len(spec.Signals)+1) != 0 {
		return fmt.Errorf("each signal sample needs a time and %d values", len(spec.Signals))
	}
	return nil
}

// CheckStart is [State.Check] for the state after a reset.
func (s *State) CheckStart(spec *Spec) error {
	if s.End != Lost && (s.End != Running || len(s.Failures) > 0) {
		return errors.New("the system failed or ended at reset, before the tester could act; report that from the first step")
	}
	return s.Check(spec)
}

func checkValues(what string, values []float64, fields []Field) error {
	if len(values) != len(fields) {
		return fmt.Errorf("%s has %d values, but the system declared %d", what, len(values), len(fields))
	}
	for i, value := range values {
		if !usable(value) {
			return fmt.Errorf("%s field %q is %v; it must be a number of size at most %g", what, fields[i].Name, value, MaxValue)
		}
	}
	return nil
}

// usable is false for NaN too.
func usable(value float64) bool { return math.Abs(value) <= MaxValue }
