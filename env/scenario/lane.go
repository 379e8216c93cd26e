package scenario

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

const (
	// beginAction is the only one in an episode that is over before its first choice, since a reset cannot end a game.
	beginAction = "(begin)"
	// RejectedFailure is that of a [System] which could not do as told.
	RejectedFailure = "rejected"
)

// Game plays the model against its own handlers.
func (m *Model) Game(lanes int) env.Game {
	spec := m.spec
	if spec.Snapshots, spec.Seedless = true, true; len(m.faults) > 1 {
		spec.Mutants = m.faults[1:]
	}
	return env.WithHorizon(env.Copies(&spec, lanes, func() env.Lane { return m.newLane() }), spec.Horizon)
}

// Connect plays the model against real systems, one in each lane. Closing the game closes them.
func (m *Model) Connect(systems ...System) env.Game {
	spec := m.spec
	lanes := make([]env.Lane, len(systems))
	for i, system := range systems {
		l := m.newLane()
		l.system, l.rejected, lanes[i] = system, failureKind(&spec, RejectedFailure), l
	}
	return env.WithHorizon(env.Parallel(&spec, lanes...), spec.Horizon)
}

type lane struct {
	*play
	// begun is false until the first step, which also reports what happened before it: the labels, and opening.
	begun   bool
	opening error
	// covered has a byte for each label that the episode has covered. Only a reward needs it.
	covered []byte
}

func (m *Model) newLane() *lane {
	l := &lane{play: m.newPlay()}
	if m.reward != nil {
		l.covered = make([]byte, len(m.spec.Labels))
	}
	return l
}

func (l *lane) Reset(start env.Start, out *env.State) error {
	out.Labels = slices.Grow(out.Labels, len(l.spec.Labels))
	if err := l.open(start.Seed); err != nil {
		return lose(err, out)
	}
	return l.report(out)
}

func (l *lane) open(seed int64) error {
	clear(l.covered)
	if l.begun, l.opening = false, l.begin(seed); errors.Is(l.opening, errFailed) {
		l.options = l.options[:0]
		return nil
	}
	return l.opening
}

func lose(err error, out *env.State) error {
	if errors.Is(err, ErrLost) {
		out.End, out.Cause = env.Lost, err.Error()
		return nil
	}
	return err
}

func (l *lane) Step(action env.Action, out *env.State) error {
	if l.begun {
		l.forgetLabels()
	}
	err := l.opening
	switch i := slices.IndexFunc(l.options, func(m *move) bool { return m.action == action.Index }); {
	case i >= 0:
		err = l.proceed(l.options[i])
	case l.begun || len(l.options) > 0 || action.Index != len(l.moves):
		return fmt.Errorf("action number %d is not possible now", action.Index)
	}
	l.begun = true
	if errors.Is(err, errFailed) {
		out.Failures, l.options = append(out.Failures, l.failure), l.options[:0]
	} else if err != nil {
		return lose(err, out)
	}
	if out.Labels = append(out.Labels, l.labels...); len(l.options) == 0 {
		out.End = env.Terminated
	}
	if err := l.pay(out); err != nil {
		return err
	}
	return l.report(out)
}

func (l *lane) pay(out *env.State) (err error) {
	if l.reward == nil {
		return nil
	}
	clear(l.slots[slotFresh:fixedSlots])
	for _, label := range l.labels {
		if l.covered[label] == 0 {
			l.covered[label] = 1
			l.slots[slotFresh+int(l.groups[label])]++
		}
	}
	l.slots[slotFailed] = float64(len(out.Failures))
	out.Reward, err = l.value("rl.reward", l.reward)
	return err
}

func (l *lane) report(out *env.State) (err error) {
	for i := range l.observed {
		if out.Observation[i], err = l.value("rl.observe", l.observed[i].eval); err != nil {
			return err
		}
	}
	if l.margin != nil {
		if out.Measurements[0], err = l.value("rl.margin", l.margin); err != nil {
			return err
		}
		if len(out.Failures) > 0 {
			out.Measurements[0] = min(out.Measurements[0], 0)
		}
	}
	clear(out.Mask)
	clear(out.Probabilities)
	out.Mask[len(l.moves)] = len(l.options) == 0
	for _, m := range l.options {
		if out.Mask[m.action] = true; l.spec.Actions.Markov {
			if out.Probabilities[m.action], err = l.weigh(m); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *lane) Configure(configuration env.Configuration) error {
	l.switchOn(configuration.Mutants)
	return nil
}

// Snapshot is a single byte before the first step, since every episode opens alike.
func (l *lane) Snapshot() ([]byte, error) {
	if !l.begun {
		return []byte{0}, nil
	}
	return l.save(append([]byte{1}, l.covered...)), nil
}

func (l *lane) Restore(snapshot []byte) error {
	if len(snapshot) == 1 && snapshot[0] == 0 {
		return l.open(0)
	}
	if len(snapshot) <= len(l.covered) || !l.load(snapshot[1+len(l.covered):]) {
		return env.ErrBadSnapshot
	}
	copy(l.covered, snapshot[1:])
	l.begun, l.opening = true, nil
	// Only a state that had already failed can break a rule here, and it takes no further step.
	if l.offer() != nil {
		l.options = l.options[:0]
	}
	return nil
}

func (l *lane) Log() string {
	if logger, ok := l.system.(env.Logger); ok {
		return logger.Log()
	}
	return ""
}

func (l *lane) Close() error {
	if closer, ok := l.system.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}
