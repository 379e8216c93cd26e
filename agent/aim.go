package agent

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// NoMargin is the margin that leaves the tester without guidance.
const NoMargin = "none"

// Aim is an [Objective] as a config gives it. What it leaves out has its default.
type Aim struct {
	Seek    []string `yaml:"seek" help:"the failures to seek; by default all. The others are still reported"`
	Margin  string   `yaml:"margin" help:"the measurement to lower, or none; by default the system's own margin and the requirements', in turns"`
	Novelty *float64 `yaml:"novelty" min:"0" max:"1" help:"the share of a failure's worth that only its first occurrence earns"`
	Price   *float64 `yaml:"price" min:"0" max:"1e6" help:"what one unit of an action's cost takes from the reward; the riskiest failure pays 1"`
}

// Selective is implemented by the config of a tester that has no use for some parts of an aim.
type Selective interface {
	// Ignores reports whether the aim's margin, novelty or price, named by key, would have no effect.
	Ignores(key string, aim Aim) bool
}

// Ignores implements [Selective].
func (c DQNConfig) Ignores(key string, _ Aim) bool { return unweighted(key, c.MarginWeight) }

// Ignores implements [Selective].
func (c PPOConfig) Ignores(key string, _ Aim) bool { return unweighted(key, c.MarginWeight) }

// Ignores implements [Selective].
func (c CEMConfig) Ignores(key string, _ Aim) bool { return unweighted(key, c.MarginWeight) }

// Ignores implements [Selective].
func (c MCTSConfig) Ignores(key string, _ Aim) bool { return unweighted(key, c.MarginWeight) }

func unweighted(key string, marginWeight float64) bool { return key == "margin" && marginWeight == 0 }

// Over returns the aim with whatever it leaves out taken from earlier.
func (a Aim) Over(earlier Aim) Aim {
	if len(a.Seek) == 0 {
		a.Seek = earlier.Seek
	}
	a.Margin, a.Novelty, a.Price = cmp.Or(a.Margin, earlier.Margin), cmp.Or(a.Novelty, earlier.Novelty), cmp.Or(a.Price, earlier.Price)
	return a
}

// MarginIn returns the name of the aim's margin in a game, or "" if there is none.
func (a Aim) MarginIn(spec *env.Spec) (string, error) {
	names := env.FieldNames(spec.Measurements)
	switch {
	case a.Margin == "" || slices.Contains(names, a.Margin):
		return cmp.Or(a.Margin, spec.Margin), nil
	case a.Margin == NoMargin:
		return "", nil
	}
	return "", setting.Errorf("margin", "the system measures no %q; %s", a.Margin, setting.Suggest(a.Margin, append(names, NoMargin)))
}

// Objective applies the aim to a game.
func (a Aim) Objective(spec *env.Spec) (*Objective, error) {
	margin, err := a.MarginIn(spec)
	if err := cmp.Or(setting.Check(a), err); err != nil {
		return nil, err
	}
	o := NewObjective(spec)
	o.Margin, o.Novelty = env.FieldIndex(spec.Measurements, margin), a.Novelty
	if a.Price != nil && *a.Price > 0 {
		o.Price, err = *a.Price, spec.Actions.NeedCosts("price")
	}
	const ownReward = "does not apply to a system with rewards of its own"
	switch {
	case spec.Rewarded && len(a.Seek) > 0:
		return nil, setting.Errorf("seek", ownReward)
	case spec.Rewarded && a.Novelty != nil:
		return nil, setting.Errorf("novelty", ownReward)
	}
	err = cmp.Or(err, o.seek(a.Seek))
	o.Margins = slices.DeleteFunc(o.Margins, func(margin int) bool { return a.Margin != "" || len(o.soughtBy(margin)) == 0 })
	return o, err
}

func (o *Objective) seek(names []string) error {
	if len(names) == 0 {
		return nil
	}
	clear(o.Worth)
	known := o.spec.FailureNames()
	for i, name := range names {
		kind := slices.Index(known, name)
		if kind < 0 {
			return setting.Errorf(fmt.Sprint("seek.", i), "the system has no failure %q; %s", name, setting.Suggest(name, known))
		}
		o.Worth[kind] = o.spec.Failures[kind].Risk
	}
	highest := slices.Max(o.Worth)
	for kind := range o.Worth {
		o.Worth[kind] /= highest
	}
	return nil
}
