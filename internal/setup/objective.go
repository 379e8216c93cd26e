package setup

import (
	"slices"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
)

// Objective is a config's objective section.
type Objective struct {
	agent.Aim `yaml:",inline"`
	env.Terms `yaml:",inline"`
}

// OnTerms returns the system's game as the tester is to play it.
func (j *Job) OnTerms(system env.Game) (env.Game, error) {
	system, err := j.Judged(system)
	if err != nil {
		return nil, err
	}
	margin, err := j.Objective.MarginIn(system.Spec())
	if err != nil {
		return nil, j.Blame("objective", err)
	}
	game, err := env.WithTerms(system, j.Objective.Terms, margin)
	if err != nil {
		return nil, j.Blame("objective", err)
	}
	game, err = env.WithRandomization(game, j.Randomize)
	return game, j.Blame("randomize", err)
}

// refuseUnheeded returns an error for a key that the tester would ignore. As in the
// tester's own section, one that was written for a tester which a flag replaced is let go.
func (j *Job) refuseUnheeded(overrides []Override) error {
	replaced := slices.ContainsFunc(overrides, func(o Override) bool { return o.Key == "tester" || o.Key == "tester.kind" })
	for _, key := range j.Unheeded {
		if !replaced || Overridden(overrides, key) {
			return j.BlameUnheeded(key)
		}
	}
	return nil
}

// BlameUnheeded refuses a key that the tester would ignore.
func (j *Job) BlameUnheeded(key string) error {
	return j.Errorf(key, "would have no effect on the tester %s as it is set up", j.Tester.Kind)
}

// fitAim leaves in the aim under section only what a tester with these options heeds.
func (j *Job) fitAim(section string, aim *agent.Aim, options any) {
	tester, selective := options.(agent.Selective)
	if !selective {
		return
	}
	for _, part := range []struct {
		key   string
		asked bool
		drop  func()
	}{
		{"margin", aim.Margin != "" && aim.Margin != agent.NoMargin, func() { aim.Margin = "" }},
		{"novelty", aim.Novelty != nil && *aim.Novelty > 0, func() { aim.Novelty = nil }},
		{"price", aim.Price != nil && *aim.Price > 0, func() { aim.Price = nil }},
	} {
		if part.asked && tester.Ignores(part.key, *aim) {
			j.Unheeded = append(j.Unheeded, section+"."+part.key)
			part.drop()
		}
	}
}

// ObjectiveFor returns what the tester seeks in a game.
func (j *Job) ObjectiveFor(spec *env.Spec) (*agent.Objective, error) {
	objective, err := j.Objective.Objective(spec)
	return objective, j.Blame("objective", err)
}
