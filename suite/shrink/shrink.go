// Package shrink makes a case as short and plain as it can be while its failure, by name and
// signature, stays the same.
package shrink

import (
	"context"
	"crypto/sha256"
	"errors"
	"slices"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env"
)

// Status says how far shrinking got.
type Status string

// The statuses.
const (
	// Minimal means that no step can be removed or simplified.
	Minimal Status = "minimal"
	// Flaky cases fail in some runs only. They lose the steps that their rate does not need.
	Flaky Status = "flaky"
	// NotReproduced cases never failed again, and stay as they were.
	NotReproduced Status = "not_reproduced"
	// Capped means that [Options.Effort] ran out.
	Capped Status = "capped"
	// Lost means that a lost episode or system left some edit without a verdict.
	Lost Status = "lost"
	// Interrupted means that the context ended.
	Interrupted Status = "interrupted"
)

// Options says how to shrink.
type Options struct {
	// Runs is how many runs must bear out a shrunk case. One is enough only for a system
	// that is known to repeat itself.
	Runs int
	// Effort is the most system steps to spend, or zero for no limit.
	Effort int64
	// KeepStart leaves the start values alone.
	KeepStart bool
	// Spend, if set, is told the system steps of each episode.
	Spend func(steps int64)
}

// Outcome is a case as far as it was shrunk.
type Outcome struct {
	// Case is the one given, unless it failed again.
	Case   *cases.Case
	Status Status
	// Reproduced of Runs showed the failure.
	Reproduced, Runs int
	SystemSteps      int64
}

var (
	errCapped   = errors.New("the effort is spent")
	errUnsteady = errors.New("the failure does not come in every run")
)

type shrinker struct {
	Options
	*player
	// best is the simplest episode that failed, and sure the simplest that all runs bore out.
	best, sure *episode
	reproduced int
	// quorum is how many of the runs must fail if the case is flaky, and else zero.
	quorum   int
	rejected map[[sha256.Size]byte]bool
}

// Shrink plays a case, with the actions that [cases.Case.ActionsFor] gave, in a game's first
// lane. The outcome holds what was achieved even if there is an error.
func Shrink(ctx context.Context, game env.Game, c *cases.Case, actions []env.Action, options Options) (*Outcome, error) {
	options.Runs = max(options.Runs, 1)
	s := &shrinker{Options: options, player: newPlayer(ctx, game, c, options), rejected: map[[sha256.Size]byte]bool{}}
	original := plan{c.Start, actions}
	err := s.shrinkSteady(original)
	if errors.Is(err, errUnsteady) {
		err = s.shrinkFlaky(original)
	}
	outcome := &Outcome{Case: c, Status: Minimal, Reproduced: s.reproduced, Runs: s.Runs, SystemSteps: s.spent}
	if s.sure != nil {
		outcome.Case = s.sure.asCase(c, s.spec)
	}
	switch {
	case errors.Is(err, errCapped):
		outcome.Status, err = Capped, nil
	case err != nil && ctx.Err() != nil:
		outcome.Status = Interrupted
	case errors.Is(err, env.ErrLost):
		outcome.Status, err = Lost, nil
	case err != nil:
		outcome.Status = Lost
	case s.sure == nil:
		outcome.Status = NotReproduced
	case s.quorum > 0:
		outcome.Status = Flaky
	case s.undecided:
		outcome.Status = Lost
	}
	if s.sure == nil && outcome.Status != NotReproduced {
		outcome.Runs = 0
	}
	return outcome, err
}

// shrinkSteady takes one run's word for each edit, and has all runs confirm what a pass made of them.
func (s *shrinker) shrinkSteady(original plan) (err error) {
	if s.best, err = s.play(original, asWritten); err != nil {
		return err
	} else if s.best == nil {
		return errUnsteady
	}
	if err := s.confirm(); err != nil {
		return err
	}
	passes := []func() error{s.startLater, s.removeBlocks, s.simplifyActions, s.simplifyStart, s.removePairs}
	for before := (*episode)(nil); before != s.best; {
		before = s.best
		for _, pass := range passes {
			err := pass()
			if err == nil || errors.Is(err, errCapped) {
				if doubt := s.confirm(); doubt != nil {
					return doubt
				}
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *shrinker) confirm() error {
	if s.sure == s.best {
		return nil
	}
	failed, _, err := s.count(s.best.plan, s.Runs-1, s.Runs-1)
	if err != nil {
		return err
	} else if failed < s.Runs-1 {
		s.sure, s.reproduced = nil, 0
		return errUnsteady
	}
	s.sure, s.reproduced = s.best, s.Runs
	return nil
}

// try makes the plan the best if it still fails and is simpler as played.
func (s *shrinker) try(p plan) (accepted bool, err error) {
	key := p.key()
	if len(p.actions) == 0 || s.rejected[key] {
		return false, nil
	}
	// What is left must pay for confirming the best.
	if s.Effort > 0 && s.spent+int64(s.Runs*len(s.best.actions)) > s.Effort {
		return false, errCapped
	}
	var played *episode
	if s.quorum > 0 {
		played, err = s.playOften(p)
	} else {
		played, err = s.play(p, skipIllegal)
	}
	switch {
	case errors.Is(err, env.ErrLost):
		s.undecided = true
	case err != nil && !errors.Is(err, env.ErrBadStart):
		return false, err
	case played != nil && slices.Compare(played.complexity, s.best.complexity) < 0:
		if s.best = played; s.Runs == 1 {
			s.sure = played
		}
		return true, nil
	}
	s.rejected[key] = true
	return false, nil
}
