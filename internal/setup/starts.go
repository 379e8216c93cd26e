package setup

import (
	"errors"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/policy"
)

// StartKey is the section on how episodes begin.
const StartKey = "start"

// AllowedStarts is the uniform distribution over what the start section allows, or nil.
func (j *Job) AllowedStarts(spec *env.Spec) (*policy.Starts, error) {
	starts, err := j.Start.Starts(spec)
	return starts, j.Blame(StartKey, err)
}

// SearchedStarts is nil unless the tester has a choice to make.
func (j *Job) SearchedStarts(spec *env.Spec) (*policy.Starts, error) {
	starts, err := j.AllowedStarts(spec)
	if j.Start.By != agent.ByTester || !starts.OffersChoice() || spec.Rewarded {
		return nil, err
	}
	return starts, err
}

// RefuseStarts is for the commands that cannot keep to a start section.
func (j *Job) RefuseStarts(command string) error {
	section := j.Start
	if section.By == agent.BySystem {
		section.By = agent.ByTester
	}
	if section.IsDefault() {
		return nil
	}
	return j.Errorf(StartKey, "%s does not read this section; use a config without it", command)
}

// CheckStarts makes sure that some start which the config allows is possible.
func (j *Job) CheckStarts(game env.Game) error {
	starts, err := j.AllowedStarts(game.Spec())
	if starts == nil {
		return err
	}
	_, err = j.FirstStart(starts, env.Training, func(start env.Start) error {
		_, err := env.NewSolo(game, 0).Reset(start)
		return err
	})
	return err
}

// FirstStart returns the values that the first episode begins with, once try has accepted them.
func (j *Job) FirstStart(starts *policy.Starts, purpose env.Purpose, try func(env.Start) error) (map[string]float64, error) {
	seed := env.EpisodeSeed(j.Seed, purpose, 1)
	start, _, err := starts.Settle(env.Start{Seed: seed, Values: starts.Draw(seed)}, purpose, try)
	return start.Values, j.BlameStarts(err)
}

// BlameStarts makes it the config's fault that no start was possible.
func (j *Job) BlameStarts(err error) error {
	if errors.Is(err, env.ErrBadStart) {
		return j.Errorf(StartKey, "%v", err)
	}
	return err
}
