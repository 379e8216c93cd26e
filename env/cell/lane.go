package cell

import (
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/corridor"
)

type lane struct {
	*rules
	world     *world
	model     *model
	mechanism *mechanism
	oracle    *corridor.Oracle[chains]
	usage     usage

	// Every episode starts from the same first configuration. If making it failed,
	// the first step reports that.
	initial         *world
	initialUsage    usage
	initialFailures []env.Failure
	initialReport   *env.State
}

func newLane(r *rules) *lane {
	w := newWorld(r.plant)
	l := &lane{rules: r, world: w, model: newModel(w), mechanism: newMechanism(w, r.bugs), initial: newWorld(r.plant)}
	l.oracle = corridor.New(r.settings.Config, l.model, l.mechanism.phases(r.settings.Mechanism))
	var commissioning env.State
	l.oracle.Step(&commissioning)
	w.halted, w.pause = 0, 0
	l.initial.copyFrom(w)
	l.usage.measure(w)
	l.initialUsage.copyFrom(&l.usage)
	l.initialReport = &env.State{
		Observation: make([]float64, len(r.observationFields())), Measurements: make([]float64, len(r.measurementFields())),
		Mask: slices.Repeat([]bool{true}, len(r.moves)),
	}
	l.report(l.initialReport)
	l.initialFailures = commissioning.Failures
	// Mutants wake only now, or any test would kill most of them.
	l.mechanism.mutants = r.mutants
	return l
}

// Configure switches mutants on beside those of the config.
func (l *lane) Configure(configuration env.Configuration) error {
	l.mechanism.mutants = l.mutants
	for _, name := range configuration.Mutants {
		number := l.mutantNumbers[name]
		l.mechanism.mutants[number/len(l.agents)] |= only(agent(number % len(l.agents)))
	}
	return nil
}

func (l *lane) Reset(_ env.Start, out *env.State) error {
	out.Labels = slices.Grow(out.Labels, mutantLabels+operators*len(l.agents))
	l.world.copyFrom(l.initial)
	l.usage.copyFrom(&l.initialUsage)
	copy(out.Observation, l.initialReport.Observation)
	copy(out.Measurements, l.initialReport.Measurements)
	copy(out.Mask, l.initialReport.Mask)
	return nil
}

func (l *lane) Step(action env.Action, out *env.State) error {
	if action.Index < 0 || action.Index >= len(l.moves) {
		return fmt.Errorf("there is no action number %d", action.Index)
	}
	m := l.moves[action.Index]
	if !l.allows(m) {
		return fmt.Errorf("%q is not possible now", l.describe(m))
	}
	if len(l.initialFailures) > 0 {
		out.Failures, out.End = append(out.Failures, l.initialFailures...), env.Terminated
		l.report(out)
		return nil
	}
	l.apply(m)
	work := l.world.flow(l.underWay)
	if outcome := l.oracle.Step(out); outcome.Reconfigured || work.finished {
		l.usage.measure(l.world)
	}
	l.label(work, out)
	l.report(out)
	return nil
}

// allows is a move's guard.
func (l *lane) allows(m move) bool {
	switch m.kind {
	case cause:
		return !l.world.failed[m.index]
	case repair:
		if f := &l.faults[m.index]; l.oneWay && f.kind == brokenTool {
			return l.world.stock[f.index] < l.tools[f.index].stock
		}
		return l.world.failed[m.index]
	case order:
		return !l.world.ordered[m.index]
	}
	return true
}

func (l *lane) apply(m move) {
	switch m.kind {
	case cause, repair:
		l.world.setFault(m.index, m.kind == cause)
		l.mechanism.witnesses |= l.faults[m.index].witnesses
	case order:
		l.world.order(m.index)
	}
}

func (l *lane) label(work shift, out *env.State) {
	for i, passed := range [...]bool{work.finished, l.mechanism.scrapped, l.mechanism.widened} {
		if passed {
			out.Labels = append(out.Labels, labelFinished+i)
		}
	}
	for operator, agents := range l.mechanism.passed {
		for ; agents != 0; agents &= agents - 1 {
			out.Labels = append(out.Labels, mutantLabels+operator*len(l.agents)+int(agents.first()))
		}
	}
}
