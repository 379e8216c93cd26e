// Package train has the one loop in which an agent plays a game, whether to learn or
// to be judged, and the checkpoints from which that loop resumes.
package train

import (
	"context"
	"errors"
	"fmt"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env"
)

// Options says how long to play and what to keep. A limit of zero is no limit.
type Options struct {
	Seed    int64
	Purpose env.Purpose

	Steps, Episodes int64
	StopAtFailure   bool

	// Cases, if set, is offered each distinct failure.
	Cases *cases.Store
	// Recorder, if set, is given every episode, and metrics every MetricsEvery steps.
	Recorder     Recorder
	MetricsEvery int64
	// Lost, if set, is told of each lost episode.
	Lost func(episode *Episode)
}

// Recorder keeps a run's data. It must copy what it keeps.
type Recorder interface {
	Episode(episode *Episode) error
	Metrics(metrics Metrics) error
}

// Loop moves all lanes of a game in lock step, and shows the agent their results in
// the order of the lanes, so that nothing depends on timing.
type Loop struct {
	game    env.Game
	spec    *env.Spec
	agent   agent.Agent
	options Options
	loopState

	// moving lists the lanes of the present reset or step.
	moving []int
	starts []env.Start
	next   []env.State
	// unsettled means that the game failed part-way through a move.
	unsettled bool
	// spoilt means that a round failed part-way through being taken in.
	spoilt bool
}

// loopState is what a checkpoint holds of the loop.
type loopState struct {
	Counts   Tally
	Seen     map[uint64]bool
	Interval interval
	Lanes    []lane
	States   []env.State
	Actions  []env.Action
}

type lane struct {
	Episode Episode
	Playing bool
	// Chosen means that the lane's action has been chosen but not yet taken.
	Chosen bool
	// Snapshot is set only within a checkpoint.
	Snapshot []byte
}

// NewLoop returns a loop that has taken no step.
func NewLoop(game env.Game, tester agent.Agent, options Options) *Loop {
	spec, lanes := game.Spec(), game.Lanes()
	return &Loop{
		game: game, spec: spec, agent: tester, options: options,
		loopState: loopState{
			Seen: map[uint64]bool{}, Lanes: make([]lane, lanes),
			States: env.NewStates(spec, lanes), Actions: env.NewActions(spec, lanes),
		},
		starts: make([]env.Start, lanes), next: env.NewStates(spec, lanes),
	}
}

// Tally counts what has happened so far.
func (l *Loop) Tally() Tally { return l.Counts }

// Run plays until [Loop.Done] or until ctx ends, which it notices between rounds.
func (l *Loop) Run(ctx context.Context) error {
	for !l.Done() {
		if err := l.Round(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Done reports whether a limit has been reached.
func (l *Loop) Done() bool {
	tally := &l.Counts
	if l.options.Steps > 0 && tally.Steps >= l.options.Steps || l.options.StopAtFailure && tally.Failures > 0 {
		return true
	}
	for i := range l.Lanes {
		if l.Lanes[i].Playing {
			return false
		}
	}
	return !l.mayStart(0)
}

func (l *Loop) mayStart(planned int) bool {
	return l.options.Episodes == 0 || l.Counts.Episodes+int64(planned) < l.options.Episodes
}

// Round starts episodes in the idle lanes and then takes one step in each, as far
// as the limits allow. If the game or ctx ends it, the round is left to be redone.
func (l *Loop) Round(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	allowed := int64(len(l.Lanes))
	if l.options.Steps > 0 {
		allowed = min(allowed, l.options.Steps-l.Counts.Steps)
	}
	if err := l.start(ctx, int(allowed)); err != nil {
		return err
	}
	return l.step(ctx, int(allowed))
}

func (l *Loop) start(ctx context.Context, allowed int) error {
	l.moving = l.moving[:0]
	for i := range allowed {
		if !l.Lanes[i].Playing && l.mayStart(len(l.moving)) {
			l.moving = append(l.moving, i)
			number := l.Counts.Episodes + int64(len(l.moving))
			l.starts[i] = env.Start{Seed: env.EpisodeSeed(l.options.Seed, l.options.Purpose, number)}
		}
	}
	if len(l.moving) == 0 {
		return nil
	}
	if err := l.accept(ctx, l.game.Reset(l.moving, l.starts, l.next), (*env.State).CheckStart); err != nil {
		return err
	}
	return l.takeIn(func(i int) error {
		l.Counts.Episodes++
		l.States[i], l.next[i] = l.next[i], l.States[i]
		lane, state := &l.Lanes[i], &l.States[i]
		lane.Playing, lane.Episode.Lane = true, i
		lane.Episode.begin(l.Counts.Episodes, l.starts[i], state)
		return l.endIfOver(lane, state)
	})
}

func (l *Loop) step(ctx context.Context, allowed int) error {
	l.moving = l.moving[:0]
	for i := range allowed {
		if lane := &l.Lanes[i]; lane.Playing {
			if !lane.Chosen {
				l.agent.Act(i, &l.States[i], &l.Actions[i])
			}
			lane.Chosen, l.moving = true, append(l.moving, i)
		}
	}
	if err := l.accept(ctx, l.game.Step(l.moving, l.Actions, l.next), (*env.State).Check); err != nil {
		return err
	}
	return l.takeIn(l.observe)
}

// accept decides whether a move of the game counts. It counts for all lanes or for none.
func (l *Loop) accept(ctx context.Context, err error, check func(*env.State, *env.Spec) error) error {
	for _, i := range l.moving {
		if err != nil {
			break
		}
		// A scheduler that stops a job signals the system too, which is no fault of the system's.
		if err = check(&l.next[i], l.spec); l.next[i].End == env.Lost {
			err = ctx.Err()
		}
	}
	if l.unsettled = err != nil; l.unsettled && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (l *Loop) takeIn(lane func(i int) error) error {
	for _, i := range l.moving {
		if err := lane(i); err != nil {
			l.spoilt = true
			return err
		}
	}
	return nil
}

// observe takes in the step that lane i has just made.
func (l *Loop) observe(i int) error {
	l.States[i], l.next[i] = l.next[i], l.States[i]
	lane, from, to, tally := &l.Lanes[i], &l.next[i], &l.States[i], &l.Counts
	lane.Chosen = false
	if to.End != env.Lost {
		reward := l.spec.Reward(to)
		tally.Steps, tally.Reward = tally.Steps+1, tally.Reward+reward
		lane.Episode.add(tally.Steps, l.Actions[i], reward, to)
		for _, failure := range to.Failures {
			if err := l.found(&lane.Episode, failure); err != nil {
				return err
			}
		}
	}
	if err := l.agent.Observe(i, from, l.Actions[i], to); err != nil {
		return fmt.Errorf("at step %d, %w", tally.Steps, err)
	}
	if err := l.endIfOver(lane, to); err != nil || to.End == env.Lost || !l.metricsDue() {
		return err
	}
	progress := l.agent.Progress()
	metrics := l.Interval.metrics(*tally, progress)
	l.Interval = interval{Since: progress}
	return l.options.Recorder.Metrics(metrics)
}

func (l *Loop) metricsDue() bool {
	return l.options.Recorder != nil && l.options.MetricsEvery > 0 && l.Counts.Steps%l.options.MetricsEvery == 0
}

func (l *Loop) found(episode *Episode, failure env.Failure) (err error) {
	tally, id, risk := &l.Counts, identify(l.spec, failure), l.spec.Failures[failure.Kind].Risk
	if tally.Failures == 0 {
		tally.FirstFailureStep, tally.FirstFailureEpisode = new(tally.Steps), new(episode.Number)
	}
	if len(episode.Findings) == 0 {
		tally.FailedEpisodes++
	}
	tally.Failures, tally.Risk = tally.Failures+1, tally.Risk+risk
	finding := Finding{Failure: failure, Step: len(episode.Steps) - 1, New: !l.Seen[id]}
	if finding.New {
		l.Seen[id] = true
		tally.DistinctFailures, tally.DistinctRisk = tally.DistinctFailures+1, tally.DistinctRisk+risk
	}
	if finding.New && l.options.Cases != nil {
		finding.Stored, err = l.options.Cases.Offer(failure.Kind, id, func() *cases.Case {
			return episode.asCase(l.spec, failure, l.game.Log(episode.Lane))
		})
	}
	episode.Findings = append(episode.Findings, finding)
	return err
}

func (l *Loop) endIfOver(lane *lane, state *env.State) error {
	if state.End == env.Running {
		return nil
	}
	episode := &lane.Episode
	lane.Playing, lane.Chosen, episode.End, episode.Cause = false, false, state.End, state.Cause
	if state.End == env.Lost {
		l.Counts.LostEpisodes++
		if l.options.Lost != nil {
			l.options.Lost(episode)
		}
	} else {
		l.Interval.Episodes++
		for i := range episode.Steps {
			l.Interval.Reward += episode.Steps[i].Reward
		}
	}
	if l.options.Recorder == nil {
		return nil
	}
	return l.options.Recorder.Episode(episode)
}

// RecordRest gives the recorder the episodes still running and a last point of
// metrics. Call it after the final checkpoint: a resumed run records them anew.
func (l *Loop) RecordRest() error {
	var errs []error
	for i := range l.Lanes {
		if l.Lanes[i].Playing {
			errs = append(errs, l.options.Recorder.Episode(&l.Lanes[i].Episode))
		}
	}
	if !l.metricsDue() {
		errs = append(errs, l.options.Recorder.Metrics(l.Interval.metrics(l.Tally(), l.agent.Progress())))
	}
	return errors.Join(errs...)
}
