package grid

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/corridor"
)

// version rises whenever the rules change.
const version = "1"

// The operations of the mechanisms, which are labels.
const (
	integrated = iota
	excluded
	randomSplit
	randomJoin
	randomExchange
	approachSplit
	approachJoin
	approachExchange
	operations
)

var operationNames = []string{
	"integrate", "exclude", "random split", "random join", "random exchange", "approach split", "approach join", "approach exchange",
}

// sampleNames are the virtual power plants that are observed, by their rank in size.
var sampleNames = [...]string{"smallest", "small", "median", "large", "largest"}

// tolerances make each mechanism reorganise in about one step of six, as in the thesis.
var tolerances = map[string]float64{spadaName: 0.047, psoppName: 0.016}

// rules is a valid config with all that follows from it.
type rules struct {
	Config
	influence Influence
	bugs      defects
	clusters  bool
	// observed lists the mechanism's parameters, and asks those that the tester chooses.
	observed, asks []parameter
	transitions    []transition
	// transitionAt holds the position of each transition, by its states.
	transitionAt [maxStates][maxStates]int
}

func newRules(c Config, influence Influence) *rules {
	c.Weather, c.Tolerance = c.Weather.complete(), cmp.Or(c.Tolerance, tolerances[c.Mechanism])
	r := &rules{
		Config: c, influence: influence, bugs: c.defects(), clusters: c.Mechanism == psoppName && c.PSOPP.Objective == kMeans,
		observed: c.parameters(), asks: c.choices(), transitions: c.Weather.transitions(),
	}
	for i, t := range r.transitions {
		r.transitionAt[t.from][t.to] = i
	}
	return r
}

// firstWeather is the position of the first action that is not part of the set-up.
func (r *rules) firstWeather() int { return levels * len(r.asks) }

func (r *rules) spec() *env.Spec {
	labels := slices.Clone(operationNames)
	for _, t := range r.transitions {
		labels = append(labels, r.Weather.describe(t))
	}
	most := float64(r.Plants[1])
	spec := &env.Spec{
		Name: "grid", Version: version, Snapshots: true, Observation: r.observation(), Actions: r.actions(),
		Measurements: []env.Field{
			{Name: "margin", Max: 1}, {Name: "reorganised", Max: 1}, {Name: "dissimilarity", Max: 1},
			{Name: "count", Max: most}, {Name: "largest_size", Max: most},
		},
		Margin: "margin", Failures: corridor.Failures(), Labels: corridor.Labels(labels...),
		Adaptation: corridor.Labels()[corridor.LabelReconfigured],
	}
	if r.influence != nil {
		spec.Version += "+" + r.influence.Version()
	}
	return spec
}

func (r *rules) observation() []env.Field {
	open, most := r.ranges(), float64(r.Plants[1])
	fields := []env.Field{{Name: "choices_left", Max: float64(max(1, len(r.asks)))}}
	for _, p := range r.observed {
		fields = append(fields, env.Field{Name: p.String(), Max: float64(max(1, open[p][1]))})
	}
	for region := range r.Weather.Regions {
		fields = append(fields, env.Field{Name: fmt.Sprint("weather_", region), Max: float64(max(1, len(r.Weather.States)-1))})
	}
	fields = append(fields,
		env.Field{Name: "count", Max: most}, env.Field{Name: "dissimilarity", Max: 1},
		env.Field{Name: "headroom", Max: 1}, env.Field{Name: "late", Max: float64(r.Scheduling.Span)})
	for _, name := range sampleNames {
		fields = append(fields, env.Field{Name: name + "_size", Max: most}, env.Field{Name: name + "_trust", Max: 1})
	}
	return fields
}

// actions names a transition by both its states, so that each has one cost: its surprise
// beside the likeliest from the same state.
func (r *rules) actions() env.Actions {
	var a env.Actions
	add := func(name string, probability, cost float64, features ...float64) {
		a.Names, a.Features = append(a.Names, name), append(a.Features, features)
		a.Probabilities, a.Costs = append(a.Probabilities, probability), append(a.Costs, cost)
	}
	for i, p := range r.asks {
		for level, name := range levelNames {
			add(fmt.Sprint(p, " ", name), 1.0/levels, 0, float64(len(r.asks)-i), float64(level), 0, 0, 0, 0)
		}
	}
	for region := range r.Weather.Regions {
		for _, t := range r.transitions {
			row, next := r.Weather.Profile[t.from], r.Weather.States[t.to]
			add(fmt.Sprintf("region %d %s", region, r.Weather.describe(t)),
				row[t.to]/float64(r.Weather.Regions), math.Log(slices.Max(row))-math.Log(row[t.to]),
				0, 0, float64(region), float64(t.to), next.Wind, next.Radiation)
		}
	}
	return a
}
