package run

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/dataset"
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
	tickEvery = 100 * time.Millisecond
	// grace is how long a step under way may take to finish once a run is to stop.
	grace = 2 * time.Second
)

var errTimeLimit = errors.New("the time limit was reached")

// session is one sitting at a game, to train or to evaluate.
type session struct {
	*Job
	watcher Watcher
	// ctx ends when the session should stop; the game's own context outlives it by the grace.
	ctx     context.Context
	began   time.Time
	closers []func()

	// game is system on the objective's terms.
	system, game env.Game
	compute      nn.Backend
	options      train.Options
	loop         *train.Loop
	// phases is nil if the loop plays straight through.
	phases *phases
	// These three are nil if nothing is kept.
	folder *folder
	data   *dataset.Writer
	cases  *cases.Store
	board  board
}

// newSession starts the system. The caller must close the session, even after an error.
func newSession(ctx context.Context, job *Job, watcher Watcher) (s *session, err error) {
	s = &session{Job: job, watcher: watcher, ctx: ctx, began: time.Now()}
	if job.TimeLimit > 0 {
		var cancel func()
		s.ctx, cancel = context.WithTimeoutCause(ctx, job.TimeLimit, errTimeLimit)
		s.closers = append(s.closers, cancel)
	}
	gameCtx, endGame := context.WithCancel(context.WithoutCancel(ctx))
	detach := context.AfterFunc(s.ctx, func() { time.AfterFunc(grace, endGame) })
	s.closers = append(s.closers, endGame, func() { detach() })
	s.options = train.Options{Seed: job.Seed, Lost: func(e *train.Episode) {
		watcher.Warn(fmt.Sprintf("episode %d was lost: %s", e.Number, e.Cause))
	}}
	if s.compute, err = job.backend(); err != nil {
		return s, err
	}
	s.closers = append(s.closers, func() { release(s.compute) })
	if s.system, err = job.start(gameCtx, job.System.Lanes); err != nil {
		if s.ctx.Err() != nil {
			err = fmt.Errorf("the system had not yet started: %w", context.Cause(s.ctx))
		}
		return s, err
	}
	s.closers = append(s.closers, func() { _ = s.system.Close() })
	game, err := job.binned(s.system)
	if err != nil {
		return s, err
	}
	s.closers = append(s.closers, func() {
		for _, doubt := range doubts(game) {
			watcher.Warn(doubt)
		}
	})
	if s.game, err = job.onTerms(game); err != nil {
		return s, err
	}
	s.options.Objective, err = job.Objective.Objective(s.game.Spec())
	return s, job.blame("objective", err)
}

func (s *session) close() {
	for _, closer := range slices.Backward(s.closers) {
		closer()
	}
}

// keepIn arranges for cases and datasets to go to dir. It touches no file.
func (s *session) keepIn(dir string) (err error) {
	var system map[string]any
	if !s.isOutside() {
		if system, err = s.caseSection(); err != nil {
			return err
		}
	}
	s.cases = cases.NewStore(filepath.Join(dir, failuresDir), s.Keep.Cases, s.game.Spec(), system)
	s.data, err = dataset.NewWriter(dir, s.game.Spec(), s.Keep.StepsMegabytes<<20)
	s.board.Recorder = s.data
	s.options.Cases, s.options.Recorder, s.options.MetricsEvery = s.cases, &s.board, s.MetricsEvery
	return err
}

// create makes the folder that keepIn was given.
func (s *session) create(dir string) (err error) {
	if s.folder, err = createFolder(dir, &s.Config); err != nil {
		return err
	}
	s.closers = append(s.closers, s.folder.release)
	return nil
}

// prepare readies the folder for what follows the given step.
func (s *session) prepare(step int64) error {
	return errors.Join(os.MkdirAll(s.folder.path(failuresDir), 0o777), s.data.Prepare(), s.openBoard(step))
}

// play runs the loop to its end, calling between after each round. Ticked is true
// about ten times a second, which spares fast games the cost of reading the clock.
func (s *session) play(between func(ticked bool) error) error {
	var tick atomic.Bool
	timer := time.AfterFunc(tickEvery, func() { tick.Store(true) })
	defer timer.Stop()
	var player interface {
		Done() bool
		Round(ctx context.Context) error
	} = s.loop
	if s.phases != nil {
		player = s.phases
	}
	for !player.Done() {
		if err := player.Round(s.ctx); err != nil {
			return s.blameStarts(err)
		}
		ticked := tick.Load()
		if ticked {
			tick.Store(false)
			timer.Reset(tickEvery)
			s.watcher.Progress(s.loop.Tally(), s.done())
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

func (s *session) done() float64 {
	done := float64(s.loop.Tally().Steps) / float64(s.Steps)
	if s.options.Episodes > 0 {
		done = float64(s.loop.Tally().Episodes) / float64(s.options.Episodes)
	}
	if s.phases != nil {
		done = s.phases.share()
	}
	if s.TimeLimit > 0 {
		done = max(done, time.Since(s.began).Seconds()/s.TimeLimit.Seconds())
	}
	return min(done, 1)
}

// recordRest writes the rows that no checkpoint covers.
func (s *session) recordRest() error {
	if err := s.loop.RecordRest(); err != nil {
		return err
	}
	return errors.Join(s.data.Finish(), s.board.flush())
}

// conclude names how play ended, and returns the error to report, if any.
func (s *session) conclude(err error) (Status, error) {
	switch {
	case err == nil && s.options.StopAtFailure && s.loop.Tally().Failures > 0:
		return FirstFailure, nil
	case err == nil:
		return Finished, nil
	case errors.Is(err, errTimeLimit):
		return TimeLimit, nil
	case errors.Is(err, agent.ErrDiverged):
		return Diverged, err
	case s.ctx.Err() != nil && errors.Is(err, context.Cause(s.ctx)):
		return Interrupted, err
	}
	return Broken, err
}
