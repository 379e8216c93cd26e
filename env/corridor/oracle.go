package corridor

import (
	"fmt"

	"github.com/gauntlet/gauntlet/env"
)

// Oracle runs a mechanism and judges it. It keeps nothing between steps, so
// snapshots leave it out.
type Oracle[C any] struct {
	view      View
	model     Model[C]
	trigger   Trigger
	mechanism Mechanism[C]
}

// New returns the oracle for one lane. The model may also be a [Trigger].
func New[C any](config Config, model Model[C], mechanism Mechanism[C]) *Oracle[C] {
	trigger, _ := model.(Trigger)
	return &Oracle[C]{view: config.View, model: model, trigger: trigger, mechanism: mechanism}
}

// Outcome is what happened in one step, whatever the view.
type Outcome struct {
	// Detected means that a reconfiguration began, and Reconfigured that it was distributed.
	Detected, Reconfigured bool
	// Unsolvable means that no mechanism could have restored the invariant.
	Unsolvable bool
	// Gray and Black say which views see a failure. One that only Gray sees is masked.
	Gray, Black bool
	// Failure is the first thing that went wrong, if Gray is set.
	Failure env.Failure
}

// Step is [Oracle.Run], reported to out: the labels, the failure if the view sees one,
// and the end of the episode after such a failure or in an unsolvable state.
func (o *Oracle[C]) Step(out *env.State) Outcome {
	outcome := o.Run()
	if outcome.Reconfigured {
		out.Labels = append(out.Labels, LabelReconfigured)
	}
	if outcome.Unsolvable {
		out.Labels = append(out.Labels, LabelUnsolvable)
		out.End = env.Terminated
	}
	if outcome.Black || outcome.Gray && o.view != BlackBox {
		out.Failures = append(out.Failures, outcome.Failure)
		out.End = env.Terminated
	}
	return outcome
}

// Run lets the mechanism detect, compute and distribute once. It allocates only on a failure.
func (o *Oracle[C]) Run() (outcome Outcome) {
	violation := o.model.Check(o.model.Installed())
	outside := violation.Broken()
	outcome.Unsolvable = outside && !o.model.Solvable()
	if !o.detect(&outcome, violation) || !o.reconfigure(&outcome, violation) {
		outcome.Black = outcome.Black || outside && !outcome.Unsolvable
	}
	return outcome
}

func (o *Oracle[C]) detect(outcome *Outcome, violation Violation) bool {
	need := Needless
	if violation.Broken() {
		need = Due
	} else if o.trigger != nil {
		need, violation.Constraint = o.trigger.Need()
	}
	if !outcome.survives("detect", func() error { outcome.Detected = o.mechanism.Detector.Detect(); return nil }) {
		return false
	}
	switch {
	case outcome.Detected && need == Needless:
		outcome.fail(Detect, "needless", violation)
	case !outcome.Detected && need == Due && !outcome.Unsolvable:
		outcome.fail(Detect, "missed", violation)
	}
	return outcome.Detected
}

// reconfigure reports whether a configuration was distributed.
func (o *Oracle[C]) reconfigure(outcome *Outcome, cause Violation) bool {
	var result *C
	if !outcome.survives("compute", func() (err error) { result, err = o.mechanism.Computer.Compute(); return err }) {
		return false
	}
	if result == nil {
		if !outcome.Unsolvable {
			outcome.fail(Compute, "none found", cause)
		}
		return false
	}
	if violation := o.model.Check(result); outcome.Unsolvable {
		outcome.fail(Compute, "claimed where none exists", violation)
		return false
	} else if violation.Broken() {
		outcome.fail(Compute, "invalid result", violation)
	}
	// An invalid result is distributed all the same, to see whether that masks it.
	if !outcome.survives("distribute", func() error { return o.mechanism.Distributor.Distribute(result) }) {
		return false
	}
	if difference := o.model.Differs(result); difference.Broken() {
		outcome.fail(Distribute, "installed differs", difference)
	}
	if violation := o.model.Check(o.model.Installed()); violation.Broken() {
		outcome.fail(Distribute, "invalid installation", violation)
		outcome.Black = true
	}
	outcome.Reconfigured = true
	return true
}

// survives runs one phase of the mechanism. The model's own panics are not caught:
// they are no finding.
func (o *Outcome) survives(phase string, run func() error) (survived bool) {
	defer func() {
		if cause := recover(); cause != nil {
			o.crash(phase, fmt.Sprint(cause))
		}
	}()
	err := run()
	if err != nil {
		o.crash(phase, err.Error())
	}
	return err == nil
}

func (o *Outcome) crash(phase, cause string) {
	o.fail(Crash, "in "+phase, Violation{Constraint: cause})
	o.Black = true
}

// fail keeps the first failure, since later ones follow from it.
func (o *Outcome) fail(kind int, cause string, violation Violation) {
	if o.Gray {
		return
	}
	if violation.Broken() {
		cause += ": " + violation.Constraint
	}
	if violation.Detail != "" {
		cause += " (" + violation.Detail + ")"
	}
	o.Gray, o.Failure = true, env.Failure{Kind: kind, Signature: cause}
}
