package run

import (
	"slices"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// Objective is a config's objective section.
type Objective struct {
	agent.Aim `yaml:",inline"`
	env.Terms `yaml:",inline"`
}

// onTerms returns the system's game as the tester is to play it.
func (j *Job) onTerms(system env.Game) (env.Game, error) {
	margin, err := j.Objective.MarginIn(system.Spec())
	if err != nil {
		return nil, j.blame("objective", err)
	}
	game, err := env.WithTerms(system, j.Objective.Terms, margin)
	return game, j.blame("objective", err)
}

// unheeded answers a key that the tester would ignore. As in the tester's own section, it
// is let go if it was written for a tester that a flag has replaced, and else refused.
func (j *Job) unheeded(key string, overrides []Override) error {
	replaced := slices.ContainsFunc(overrides, func(o Override) bool { return o.Key == "tester" || o.Key == "tester.kind" })
	asked := slices.ContainsFunc(overrides, func(o Override) bool { return o.Flag == "--set" && within(key, []string{o.Key}) })
	if replaced && !asked {
		return nil
	}
	return j.document.Locate(setting.Errorf(key, "would have no effect on the tester %s as it is set up", j.Tester.Kind))
}

// fitAim leaves in the aim under section only what the tester heeds.
func (j *Job) fitAim(section string, aim *agent.Aim, overrides []Override) error {
	tester, selective := j.Tester.Options.(agent.Selective)
	if !selective {
		return nil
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
			if err := j.unheeded(section+"."+part.key, overrides); err != nil {
				return err
			}
			part.drop()
		}
	}
	return nil
}
