package run

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/policy"
)

const startKey = "start"

// starts is the uniform distribution over what the start section allows, or nil.
func (j *Job) starts(spec *env.Spec) (*policy.Starts, error) {
	starts, err := j.Start.Starts(spec)
	return starts, j.blame(startKey, err)
}

// searchedStarts is nil unless the tester has a choice to make.
func (j *Job) searchedStarts(spec *env.Spec) (*policy.Starts, error) {
	starts, err := j.starts(spec)
	if j.Start.By != agent.ByTester || !starts.OffersChoice() || spec.Rewarded {
		return nil, err
	}
	return starts, err
}

// newStarter learns if the tester does.
func (t *training) newStarter() (*agent.Starter, error) {
	spec := t.game.Spec()
	searched, err := t.searchedStarts(spec)
	if _, frozen := t.tester.(*agent.Frozen); err == nil && searched != nil && !frozen {
		return agent.NewLearningStarter(agent.Setup{Spec: spec, Lanes: t.System.Lanes, Objective: t.options.Objective, Starts: searched}), nil
	}
	starts, err := t.starts(spec)
	return agent.NewStarter(starts), err
}

// frozenStarts returns the starts that a policy file carries, unless the config asks for others.
func (s *session) frozenStarts(path string, file []byte) (starts *policy.Starts, carried bool, err error) {
	own, err := policy.StartsOf(file)
	if err != nil {
		return nil, false, Inputf("%s: %w", path, err)
	}
	if s.Start.IsDefault() {
		return own, own != nil, nil
	}
	asked, err := s.starts(s.game.Spec())
	if err == nil && own != nil && s.Start.By == agent.ByTester {
		unlearned := *own
		if unlearned.Favourites = nil; reflect.DeepEqual(&unlearned, asked) {
			return own, true, nil
		}
	}
	return asked, false, err
}

// adoptStarts has the episodes begin as the frozen policy's should. Unless placed is set,
// which means that a person arranges them, the system must have the fields.
func (s *session) adoptStarts(path string, file []byte, placed bool) error {
	starts, carried, err := s.frozenStarts(path, file)
	if err == nil && carried && !placed {
		if err := starts.Fits(s.game.Spec()); err != nil {
			return Inputf("%s: its starts do not fit: %w; to let them go, add --set start.by=system", path, err)
		}
	}
	s.options.Starter = agent.NewStarter(starts)
	return err
}

// guardStarts passes over the starts that the guard would refuse, and returns the first episode's.
func (e *executor) guardStarts() (first map[string]float64, err error) {
	starter := e.options.Starter
	if starter == nil {
		return nil, nil
	}
	starter.Admit = func(start env.Start) error {
		if err := e.guard.Vet(start, nil); err != nil {
			return fmt.Errorf("%w: %w", env.ErrBadStart, err)
		}
		return nil
	}
	return e.firstStart(starter.Starts, e.options.Purpose, starter.Admit)
}

// confinesStarts reports whether the job, or the run that a case lies in, allows fewer starts
// than the system does. Shrinking could move the case to one that the user has ruled out.
func (j *Job) confinesStarts(casePath string) bool {
	trained, err := loadRun(filepath.Dir(filepath.Dir(casePath)), nil)
	return !j.Start.IsDefault() || err == nil && !trained.Start.IsDefault()
}

// refuseStarts is for the commands that cannot keep to a start section.
func (j *Job) refuseStarts(command string) error {
	section := j.Start
	if section.By == agent.BySystem {
		section.By = agent.ByTester
	}
	if section.IsDefault() {
		return nil
	}
	return j.document.Locate(setting.Errorf(startKey, "%s does not read this section; use a config without it", command))
}

// checkStarts makes sure that some start which the config allows is possible.
func (j *Job) checkStarts(game env.Game) error {
	starts, err := j.starts(game.Spec())
	if starts == nil {
		return err
	}
	_, err = j.firstStart(starts, env.Training, func(start env.Start) error {
		_, err := env.NewSolo(game, 0).Reset(start)
		return err
	})
	return err
}

// firstStart returns the values that the first episode begins with, once try has accepted them.
func (j *Job) firstStart(starts *policy.Starts, purpose env.Purpose, try func(env.Start) error) (map[string]float64, error) {
	seed := env.EpisodeSeed(j.Seed, purpose, 1)
	start, _, err := starts.Settle(env.Start{Seed: seed, Values: starts.Draw(seed)}, purpose, try)
	return start.Values, j.blameStarts(err)
}

// blameStarts makes it the config's fault that no start was possible.
func (j *Job) blameStarts(err error) error {
	if errors.Is(err, env.ErrBadStart) {
		return j.document.Locate(setting.Errorf(startKey, "%v", err))
	}
	return err
}
