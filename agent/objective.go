package agent

import (
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// Objective is what a tester seeks, on a scale where the riskiest failure sought pays 1,
// so that settings carry over between systems. Agents consult it whenever they need it:
// it may change between episodes, and an [Adapter] is then told.
type Objective struct {
	// Worth has an entry for each kind of failure, which is 0 if that kind is not sought.
	Worth []float64
	// Margin is the position of the measurement to lower, or −1.
	Margin int
	// Margins, unless empty, are the positions that take [Turns] at being Margin.
	Margins []int
	// Novelty is the share of a failure's worth that only its first occurrence earns.
	// If it is nil, each tester follows its own method.
	Novelty *float64
	// Price is what one unit of an action's cost takes from the reward.
	Price float64

	spec *env.Spec
}

// NewObjective seeks every failure by its risk, guided by the system's own margin.
func NewObjective(spec *env.Spec) *Objective {
	o := &Objective{Margin: spec.MarginIndex(), spec: spec}
	for _, name := range spec.Margins {
		o.Margins = append(o.Margins, env.FieldIndex(spec.Measurements, name))
	}
	for _, failure := range spec.Failures {
		o.Worth = append(o.Worth, failure.Risk/spec.HighestRisk())
	}
	return o
}

// soughtBy lists the sought failures that one of Margins leads to: that of its name, or else
// all that have no margin of theirs.
func (o *Objective) soughtBy(margin int) (kinds []int) {
	names := o.spec.FailureNames()
	own := slices.Index(names, o.spec.Measurements[margin].Name)
	for kind, name := range names {
		if o.Worth[kind] > 0 && (kind == own || own < 0 && !slices.Contains(o.spec.Margins, name)) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

func (o *Objective) takesTurns() bool { return len(o.Margins) > 0 }

func (o *Objective) inTurn(margin int) bool { return slices.Contains(o.Margins, margin) }

// follow makes one of Margins the margin, and reports whether it is one.
func (o *Objective) follow(margin int) bool {
	if !o.inTurn(margin) {
		return false
	}
	o.Margin = margin
	return true
}

// aside reports whether a failure at this value of a margin belongs to another, and so is no
// reason to stop lowering this one.
func (o *Objective) aside(margin float64) bool { return o.takesTurns() && margin > 0 }

// NoveltyOr returns Novelty, or a tester's own choice if none is set.
func (o *Objective) NoveltyOr(own float64) float64 {
	if o.Novelty == nil {
		return own
	}
	return *o.Novelty
}

// Gain is what a step's failures are worth at the given novelty, or the game's own
// reward if it has one.
func (o *Objective) Gain(step *Step, novelty float64) float64 {
	if o.spec.Rewarded {
		return step.To.Reward
	}
	gain := 0.0
	for i, failure := range step.To.Failures {
		if step.New[i] {
			gain += o.Worth[failure.Kind]
		} else {
			gain += o.Worth[failure.Kind] * (1 - novelty)
		}
	}
	return gain
}

// Penalty is the price of a step's action.
func (o *Objective) Penalty(step *Step) float64 {
	if o.Price == 0 {
		return 0
	}
	return o.Price * o.spec.Actions.CostIn(step.From, step.Action)
}

// Reward is a step's gain less its penalty. Unless Novelty is set, repeats count in full.
func (o *Objective) Reward(step *Step) float64 {
	return o.Gain(step, o.NoveltyOr(0)) - o.Penalty(step)
}
