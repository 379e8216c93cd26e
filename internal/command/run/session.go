// Package run plays a config's game into a run folder: to train, to evaluate, to estimate or for another tester.
package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/dataset"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/train"
)

// Watcher is told how a run is going.
type Watcher interface {
	// Progress comes about ten times a second. Done is the share of the work that is.
	Progress(tally train.Tally, done float64)
	Warn(message string)
}

const (
	// TickEvery is the time between reports of progress.
	TickEvery = 100 * time.Millisecond
	// grace is how long a step under way may take to finish once a run is to stop.
	grace = 2 * time.Second
)

// ErrTimeLimit is the cause with which a session's time ends.
var ErrTimeLimit = errors.New("the time limit was reached")

// Session is one sitting at a game, to train or to evaluate.
type Session struct {
	*setup.Job
	Watcher Watcher
	// Ctx ends when the session should stop; the game's own context outlives it by the grace.
	Ctx     context.Context
	began   time.Time
	closers []func()

	// Bare is the system as it was started, and Game the same on the objective's terms.
	Bare, Game env.Game
	compute    nn.Backend
	Options    train.Options
	Loop       *train.Loop
	// phases is nil if the loop plays straight through.
	phases *phases
	// These three are nil if nothing is kept.
	Folder *folder.Folder
	data   *dataset.Writer
	cases  *cases.Store
	board  board
}

// NewSession starts the system. The caller must close the session.
func NewSession(ctx context.Context, job *setup.Job, watcher Watcher) (_ *Session, err error) {
	s := &Session{Job: job, Watcher: watcher, Ctx: ctx, began: time.Now()}
	defer s.closeAfter(&err)
	if job.TimeLimit > 0 {
		var cancel func()
		s.Ctx, cancel = context.WithTimeoutCause(ctx, job.TimeLimit, ErrTimeLimit)
		s.OnClose(cancel)
	}
	gameCtx, endGame := context.WithCancel(context.WithoutCancel(ctx))
	detach := context.AfterFunc(s.Ctx, func() { time.AfterFunc(grace, endGame) })
	s.OnClose(endGame, func() { detach() })
	s.Options = train.Options{Seed: job.Seed, Lost: func(e *train.Episode) {
		watcher.Warn(fmt.Sprintf("episode %d was lost: %s", e.Number, e.Cause))
	}}
	if err := s.openBackend(); err != nil {
		return nil, err
	}
	if s.Bare, err = job.StartSystem(gameCtx, job.System.Lanes); err != nil {
		if s.Ctx.Err() != nil {
			err = fmt.Errorf("the system had not yet started: %w", context.Cause(s.Ctx))
		}
		return nil, err
	}
	s.OnClose(func() { _ = s.Bare.Close() })
	game, err := job.Judged(s.Bare)
	if err != nil {
		return nil, err
	}
	if !job.Repeated {
		for _, warning := range job.Warnings(game) {
			watcher.Warn(warning)
		}
	}
	s.OnClose(func() {
		doubts := setup.Doubts(game)
		if s.Loop != nil {
			doubts = append(doubts, s.Loop.Blurred()...)
		}
		for _, doubt := range doubts {
			watcher.Warn(doubt)
		}
	})
	return s, s.setTerms(game)
}

// NewLaneSession is [NewSession] for a system that is already there.
func NewLaneSession(ctx context.Context, job *setup.Job, spec *env.Spec, lane env.Lane, watcher Watcher) (_ *Session, err error) {
	s := &Session{Job: job, Watcher: watcher, Ctx: ctx, began: time.Now(), Bare: env.Batch(spec, lane)}
	defer s.closeAfter(&err)
	s.Options.Seed, s.Options.Purpose = job.Seed, env.Evaluation
	return s, cmp.Or(s.openBackend(), s.setTerms(s.Bare))
}

func (s *Session) openBackend() (err error) {
	if s.compute, err = s.NewBackend(); err == nil {
		s.OnClose(func() { setup.ReleaseBackend(s.compute) })
	}
	return err
}

// setTerms gives the session its game, and what the tester seeks in that.
func (s *Session) setTerms(system env.Game) (err error) {
	if s.Game, err = s.OnTerms(system); err == nil {
		s.Options.Objective, err = s.ObjectiveFor(s.Game.Spec())
	}
	return err
}

// closeAfter undoes a start that has failed. It must be deferred.
func (s *Session) closeAfter(err *error) {
	if *err != nil {
		s.Close()
	}
}

// OnClose adds to what close does, in reverse order.
func (s *Session) OnClose(closers ...func()) { s.closers = append(s.closers, closers...) }

// Close ends the system, and lets go of the device and the folder.
func (s *Session) Close() {
	for _, closer := range slices.Backward(s.closers) {
		closer()
	}
}

// Play runs the loop to its end, calling between after each round. Ticked is true
// about ten times a second, which spares fast games the cost of reading the clock.
func (s *Session) Play(between func(ticked bool) error) error {
	var tick atomic.Bool
	timer := time.AfterFunc(TickEvery, func() { tick.Store(true) })
	defer timer.Stop()
	var player interface {
		Done() bool
		Round(ctx context.Context) error
	} = s.Loop
	if s.phases != nil {
		player = s.phases
	}
	for !player.Done() {
		if err := player.Round(s.Ctx); err != nil {
			return s.BlameStarts(err)
		}
		ticked := tick.Load()
		if ticked {
			tick.Store(false)
			timer.Reset(TickEvery)
			s.Watcher.Progress(s.Loop.Tally(), s.Share())
			if err := s.board.flush(); err != nil {
				return err
			}
		}
		if err := between(ticked); err != nil {
			return err
		}
	}
	return nil
}

// Share is how much of the work is done, by whichever limit is nearest.
func (s *Session) Share() float64 {
	done := float64(s.Loop.Tally().Steps) / float64(s.Steps)
	if s.Options.Episodes > 0 {
		done = float64(s.Loop.Tally().Episodes) / float64(s.Options.Episodes)
	}
	if s.phases != nil {
		done = s.phases.share()
	}
	if s.TimeLimit > 0 {
		done = max(done, time.Since(s.began).Seconds()/s.TimeLimit.Seconds())
	}
	return min(done, 1)
}

// Conclude names how play ended, and returns the error to report, if any.
func (s *Session) Conclude(err error) (Status, error) {
	switch {
	case err == nil && s.Options.StopAtFailure && s.Loop.Tally().Failures > 0:
		return FirstFailure, nil
	case err == nil:
		return Finished, nil
	case errors.Is(err, ErrTimeLimit):
		return TimeLimit, nil
	case errors.Is(err, agent.ErrDiverged):
		return Diverged, err
	case s.Ctx.Err() != nil && errors.Is(err, context.Cause(s.Ctx)):
		return Interrupted, err
	}
	return Broken, err
}
