package agent

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/policy"
)

// Recording shows visit the steps of whole episodes, one episode after another, all in lane 0,
// until visit returns an error. It may be played more than once.
//
// An episode that broke off ends as [env.Abandoned], and a lost step is left out. From has no
// measurements where they are not known. To's mask has what is known to be legal.
type Recording func(visit func(step *Step) error) error

// FineTunes reports whether [FineTune] takes the tester that a config, or a pointer to one, sets up.
func FineTunes(config any) bool {
	_, ok := config.(interface{ fineTunes() })
	return ok
}

func (AutoConfig) fineTunes()   {}
func (QTableConfig) fineTunes() {}
func (DQNConfig) fineTunes()    {}
func (DFPConfig) fineTunes()    {}

// student is a learner that can do without choosing its own steps.
type student interface {
	// note remembers a step, and practise makes one update from all that were noted.
	note(step *Step)
	practise() error
}

// By default a tester goes over each step about ten times. More makes it forget what the recording lacks.
const (
	tablePasses                                = 10
	stepsPerUpdate, fewestUpdates, mostUpdates = 6, 100, 20_000
)

// ErrNothingRecorded means that a recording has no step to learn from.
var ErrNothingRecorded = errors.New("there is no step to learn from")

// FineTune has a tester learn from steps that it did not take, usually after a [WarmStart]. A
// network gets so many updates, and a table as many whole passes as make that number; zero suits
// the recording. It returns how many steps were of use.
// Progress is told the share of the updates that are done.
func FineTune(ctx context.Context, tester Agent, recording Recording, updates int, progress func(done float64)) (used int, err error) {
	var students []student
	switch tester := tester.(type) {
	case *QTable:
		return tester.sweep(ctx, recording, updates, progress)
	case *Auto:
		if students = append(students, tester.futures); tester.planning.ready() {
			students = append(students, tester.planning.model)
		}
	case student:
		students = append(students, tester)
	default:
		return 0, errors.New("this tester learns only from steps that it chooses itself")
	}
	measured := len(tester.Policy().Spec().Measurements)
	err = recording(func(step *Step) error {
		if len(step.From.Measurements) == measured {
			used++
			for _, s := range students {
				s.note(step)
			}
		}
		return context.Cause(ctx)
	})
	if err == nil && used == 0 {
		err = ErrNothingRecorded
	}
	updates = cmp.Or(updates, min(max(used/stepsPerUpdate, fewestUpdates), mostUpdates))
	for update := 0; update < updates && err == nil; update++ {
		progress(float64(update) / float64(updates))
		for _, s := range students {
			err = errors.Join(err, s.practise())
		}
		err = errors.Join(err, context.Cause(ctx))
	}
	return used, err
}

func (q *QTable) sweep(ctx context.Context, recording Recording, updates int, progress func(done float64)) (used int, err error) {
	box := q.table.Spec().Actions.Box
	for done := 0; (done == 0 || done < updates) && err == nil; done += used {
		used = 0
		err = recording(func(step *Step) error {
			if used++; len(box) > 0 {
				for nearest := range nearestOnMenu(q.table.Menu, step.Action.Vector, box) {
					step.Action.Index = int(nearest)
				}
			}
			return errors.Join(q.Observe(step), context.Cause(ctx))
		})
		if err == nil && used == 0 {
			return 0, ErrNothingRecorded
		}
		updates = cmp.Or(updates, tablePasses*used)
		progress(min(float64(done+used)/float64(max(updates, 1)), 1))
	}
	return used, err
}

// withoutUpdates shows a learner a step as if it were still warming up, when nothing can fail.
func (l *learner) withoutUpdates(observe func(*Step) error, step *Step) {
	warmup := l.config.Warmup
	l.config.Warmup = math.MaxInt64
	_ = observe(step)
	l.config.Warmup = warmup
}

func (d *DQN) note(step *Step) { d.withoutUpdates(d.Observe, step) }

func (d *DQN) practise() error {
	if (d.progress.Updates+1)%d.config.TargetEvery == 0 {
		d.target.CopyFrom(d.predictor.Network)
	}
	return d.update()
}

func (d *DFP) note(step *Step) {
	// Nothing is known of what would have followed an episode that broke off.
	repeat := d.repeat
	d.repeat = repeat && step.To.End != env.Abandoned
	d.withoutUpdates(d.Observe, step)
	d.repeat = repeat
}

func (d *DFP) practise() error { return d.update() }

// The floor stays as low as the failures of earlier training have earned.
func (m *modeller) note(step *Step) {
	floor := m.world.Floor
	m.measure(m.remember(step))
	m.world.Floor = min(m.world.Floor, floor)
}

func (m *modeller) practise() error { return m.update() }

// PolicyLike returns the policy to freeze in place of an earlier one, without episodes by which to
// judge the players. That is the same player's; for a sequence, which no recording changes, the planner's.
func (a *Auto) PolicyLike(earlier policy.Policy) policy.Policy {
	if _, predicts := earlier.(*policy.Futures); predicts || !a.planning.ready() {
		return a.futures.Policy()
	}
	return a.planning.policy()
}

// FollowAs is for fine-tuning, in which margins take no turns: the objective follows the margin
// of the first policy that was learned in a turn.
func (o *Objective) FollowAs(earlier []policy.Policy) {
	var measurements []int
	for position := range o.spec.Measurements {
		measurements = append(measurements, position)
	}
	for _, p := range earlier {
		margin := -1
		switch p := p.(type) {
		case *policy.Planner:
			margin = p.Margin
		case *policy.Futures:
			margin = p.Lowered(measurements, -1)
		}
		if margin >= 0 && margin != o.Margin {
			o.Margins = append(o.Margins, margin)
		}
	}
	if o.takesTurns() {
		o.Margin = o.Margins[0]
	}
}
