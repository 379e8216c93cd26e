package policy

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// Goal scores a predicted future: the sum of its terms over all offsets. An empty
// goal seeks failures by their risk, a lower margin and a higher reward.
type Goal []Term

// Term has a weight and exactly one of Measurement, Failure, Cost and Inside.
type Term struct {
	// Measurement earns the weight for each typical change by which it rises.
	Measurement string `yaml:"measurement,omitempty" json:"measurement,omitempty"`
	// Failure earns the weight each time that it occurs.
	Failure string `yaml:"failure,omitempty" json:"failure,omitempty"`
	// Cost earns the weight for each unit of the action's cost.
	Cost bool `yaml:"cost,omitempty" json:"cost,omitempty"`
	// Inside earns the weight if every named measurement lies within its two bounds,
	// widened by Slack. A bound is a number or the name of an observation field.
	Inside map[string][]string `yaml:"inside,omitempty" json:"inside,omitempty"`
	Slack  float64             `yaml:"slack,omitempty" json:"slack,omitempty" min:"0"`
	Weight float64             `yaml:"weight" json:"weight" min:"-1e12" max:"1e12"`
}

func (t Term) subjects() (count int) {
	for _, given := range []bool{t.Measurement != "", t.Failure != "", t.Cost, len(t.Inside) > 0} {
		if given {
			count++
		}
	}
	return count
}

func (f *Futures) defaultGoal() Goal {
	var worth []float64
	for _, failure := range f.spec.Failures {
		worth = append(worth, failure.Risk/f.spec.HighestRisk())
	}
	return f.GoalFor(worth, f.spec.MarginIndex(), 0)
}

// GoalFor seeks each kind of failure by its worth, of which 1 is the most, and lowers the
// measurement at position margin, if that is predicted. Price is paid for each unit of cost.
func (f *Futures) GoalFor(worth []float64, margin int, price float64) Goal {
	// The riskiest failure outweighs any likely change of margin.
	const failureWeight = 3
	var goal Goal
	if price > 0 {
		goal = Goal{{Cost: true, Weight: -failureWeight * price}}
	}
	if f.spec.Rewarded && slices.Contains(f.Measurements, RewardName) {
		return append(goal, Term{Measurement: RewardName, Weight: 1})
	}
	for kind, failure := range f.spec.Failures {
		if worth[kind] > 0 {
			goal = append(goal, Term{Failure: failure.Name, Weight: failureWeight * worth[kind]})
		}
	}
	if margin >= 0 && slices.Contains(f.Measurements, f.spec.Measurements[margin].Name) {
		goal = append(goal, Term{Measurement: f.spec.Measurements[margin].Name, Weight: -1})
	}
	return goal
}

// Lowered returns the first of some measurements, by position, that the goal lowers, or else fallback.
func (f *Futures) Lowered(among []int, fallback int) int {
	for _, term := range f.goal {
		if at := env.FieldIndex(f.spec.Measurements, term.Measurement); term.Weight < 0 && slices.Contains(among, at) {
			return at
		}
	}
	return fallback
}

// SetGoal changes what the policy seeks. It needs no retraining.
func (f *Futures) SetGoal(goal Goal) error {
	terms := goal
	if len(goal) == 0 {
		terms = f.defaultGoal()
	}
	weights := make([]float32, f.Channels())
	var regions []region
	var costWeight float64
	for i, term := range terms {
		var err error
		switch {
		case term.Weight == 0:
			err = setting.Errorf("weight", "every term needs a weight other than 0")
		case term.Slack != 0 && len(term.Inside) == 0:
			err = setting.Errorf("slack", "applies only with inside")
		case term.subjects() != 1:
			return setting.Errorf(fmt.Sprint("goal.", i), "needs exactly one of measurement, failure, cost and inside")
		case term.Cost:
			costWeight, err = costWeight+term.Weight*float64(len(f.Offsets)), f.spec.Actions.NeedCosts("cost")
		case term.Measurement != "":
			err = weigh(weights, "measurement", term.Measurement, f.Measurements, term.Weight)
		case term.Failure != "":
			err = weigh(weights[len(f.Measurements):], "failure", term.Failure, f.Failures, term.Weight)
		default:
			regions = append(regions, region{weight: float32(term.Weight), slack: term.Slack})
			err = regions[len(regions)-1].resolve(f, term.Inside)
		}
		if err != nil {
			return setting.Under(fmt.Sprint("goal.", i), err)
		}
	}
	f.goal, f.weights, f.regions, f.costWeight = goal, slices.Repeat(weights, len(f.Offsets)), regions, costWeight
	return nil
}

func weigh(weights []float32, key, name string, predicted []string, weight float64) error {
	channel := slices.Index(predicted, name)
	if channel < 0 {
		return notPredicted(key, name, predicted)
	}
	weights[channel] += float32(weight)
	return nil
}

func notPredicted(key, name string, predicted []string) error {
	return setting.Errorf(key, "%q is not predicted; %s", name, setting.Suggest(name, predicted))
}

// region is a term with Inside.
type region struct {
	weight float32
	slack  float64
	sides  []side
}

type side struct {
	channel, measurement int
	bounds               [2]bound
	// least and most are the changes that land inside, from the present state.
	least, most float32
}

// bound is an observation field, or a constant if field is negative.
type bound struct {
	field    int
	constant float64
}

func (b bound) at(state *env.State) float64 {
	if b.field < 0 {
		return b.constant
	}
	return state.Observation[b.field]
}

func (r *region) resolve(f *Futures, inside map[string][]string) error {
	for _, name := range slices.Sorted(maps.Keys(inside)) {
		key := "inside." + name
		s := side{channel: slices.Index(f.Measurements, name), measurement: env.FieldIndex(f.spec.Measurements, name)}
		if s.channel < 0 || s.measurement < 0 {
			return notPredicted(key, name, f.Measurements)
		}
		if len(inside[name]) != len(s.bounds) {
			return setting.Errorf(key, "needs two bounds, [low, high]")
		}
		for i, text := range inside[name] {
			constant, err := strconv.ParseFloat(text, 64)
			s.bounds[i] = bound{field: env.FieldIndex(f.spec.Observation, text), constant: constant}
			if s.bounds[i].field < 0 && (err != nil || math.IsNaN(constant)) {
				return setting.Errorf(key, "%q is neither a number nor an observation field; %s", text, setting.Suggest(text, env.FieldNames(f.spec.Observation)))
			}
		}
		if low, high := s.bounds[0], s.bounds[1]; low.field < 0 && high.field < 0 && low.constant > high.constant {
			return setting.Errorf(key, "the low bound is above the high one")
		}
		r.sides = append(r.sides, s)
	}
	return nil
}

// score adds the region's weight for each offset at which a candidate is inside.
func (r *region) score(f *Futures, state *env.State, futures, scores []float32) {
	for i := range r.sides {
		s := &r.sides[i]
		now := state.Measurements[s.measurement]
		s.least, s.most = float32(s.bounds[0].at(state)-r.slack-now), float32(s.bounds[1].at(state)+r.slack-now)
	}
	for candidate := range scores {
		future := futures[candidate*f.Outputs:]
	offsets:
		for first := 0; first < f.Outputs; first += f.Channels() {
			for i := range r.sides {
				s := &r.sides[i]
				if change := future[first+s.channel] * f.Units[first+s.channel]; change < s.least || change > s.most {
					continue offsets
				}
			}
			scores[candidate] += r.weight
		}
	}
}
