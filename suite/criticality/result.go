package criticality

import (
	"cmp"
	"slices"

	"github.com/gauntlet/gauntlet/suite/mutation"
)

// ListedDecisions bounds the joint decisions in a result.
const ListedDecisions = 100

// Result is what was learned, and how the tests derived from it do.
type Result struct {
	Components []string `json:"components"`
	States     int      `json:"states"`
	Moves      int      `json:"moves"`
	// SystemSteps is what sampling the graph took, or zero if it is complete.
	SystemSteps int64   `json:"system_steps"`
	Discount    float64 `json:"discount"`
	Sweeps      int     `json:"sweeps"`

	// Mutated has the criticality of mutated actions, and Specified the relevance of specified
	// ones. Both count the states that a system without faults can reach, and put the highest first.
	Mutated   []Rating `json:"mutated_actions"`
	Specified []Rating `json:"specified_actions"`
	// Decisions lists the most relevant of DecisionCount joint decisions, whose sum is Relevance.
	Decisions     []Decision `json:"decisions"`
	DecisionCount int        `json:"decision_count"`
	Relevance     float64    `json:"relevance"`

	Method Method `json:"method"`
	// Tests is the derived suite, and Random as many steps of random walks.
	Tests  Outcome `json:"tests"`
	Random Outcome `json:"random"`
	// Mutants counts those that both were scored by: the mutated actions, and with Order 2 their pairs.
	Mutants int `json:"mutants"`
	Order   int `json:"order"`
}

// Rating sums up an action's values over the States in which it is possible.
type Rating struct {
	Action    string  `json:"action"`
	Component string  `json:"component"`
	Fault     string  `json:"fault,omitempty"`
	States    int     `json:"states"`
	Highest   float64 `json:"highest"`
	Mean      float64 `json:"mean"`
	// Where describes the state of the highest.
	Where string `json:"where,omitempty"`
}

// Decision is a specified move in one state.
type Decision struct {
	State     string  `json:"state"`
	Action    string  `json:"action"`
	Relevance float64 `json:"relevance"`
	Parts     []Part  `json:"parts"`
}

// Part is one component's share in a decision.
type Part struct {
	Action    string  `json:"action"`
	Relevance float64 `json:"relevance"`
}

// Outcome is how a suite does.
type Outcome struct {
	mutation.Score
	// Covered is its share of all relevance. CriticalKilled is its share of the mutated actions'
	// highest criticalities, counting those that it kills.
	Covered        float64 `json:"relevance_covered"`
	CriticalKilled float64 `json:"criticality_killed"`
}

// Summarise rates actions and decisions. Plays names the game's actions.
func (v *Values) Summarise(plays []string) *Result {
	specified := v.specified()
	r := &Result{
		Components: v.Components, States: v.states(), Moves: len(v.moves), Sweeps: v.Sweeps, DecisionCount: len(specified),
		Mutated: []Rating{}, Specified: []Rating{}, Decisions: []Decision{},
	}
	ratings, where, relevance := make([]Rating, len(v.Actions)), make([]int32, len(v.Actions)), make([]float64, len(v.moves))
	// Several moves of a state may hold the same action.
	counted := slices.Repeat([]int32{none}, len(v.Actions))
	rate := func(action, state int32, value float64) {
		if rating := &ratings[action]; counted[action] != state {
			if rating.States++; rating.States == 1 || value > rating.Highest {
				rating.Highest, where[action] = value, state
			}
			rating.Mean, counted[action] = rating.Mean+(value-rating.Mean)/float64(rating.States), state
		}
	}
	for _, m := range specified {
		relevance[m] = v.relevance(m)
		r.Relevance += relevance[m]
		for component, parts := range v.parts {
			if parts[m] != none {
				rate(parts[m], v.moves[m].from, v.share(component, m))
			}
		}
		for i, variant := range v.variants(m) {
			rate(variant.mutated, variant.from, v.criticality(m+1+int32(i)))
		}
	}
	for a, action := range v.Actions {
		rating := ratings[a]
		if rating.Action, rating.Component, rating.Fault = action.Name, v.Components[action.Component], action.Fault; rating.Highest > 0 {
			rating.Where = v.describe(where[a], plays)
		}
		if action.Fault == "" {
			r.Specified = append(r.Specified, rating)
		} else {
			r.Mutated = append(r.Mutated, rating)
		}
	}
	for _, list := range [][]Rating{r.Mutated, r.Specified} {
		slices.SortStableFunc(list, func(a, b Rating) int { return cmp.Or(cmp.Compare(b.Highest, a.Highest), cmp.Compare(b.Mean, a.Mean)) })
	}
	slices.SortStableFunc(specified, func(a, b int32) int { return cmp.Compare(relevance[b], relevance[a]) })
	for _, m := range specified[:min(len(specified), ListedDecisions)] {
		d := Decision{v.describe(v.moves[m].from, plays), plays[v.moves[m].play], relevance[m], []Part{}}
		for component, parts := range v.parts {
			if parts[m] != none {
				d.Parts = append(d.Parts, Part{v.Actions[parts[m]].Name, v.share(component, m)})
			}
		}
		r.Decisions = append(r.Decisions, d)
	}
	return r
}

// Judge scores tests by the matrix that has their sequences as its rows.
func (v *Values) Judge(r *Result, tests []Test, kills *mutation.Matrix) Outcome {
	var tally mutation.Tally
	var outcome Outcome
	covered := map[int32]bool{}
	for i, test := range tests {
		tally.Add(kills.Row(i), len(test))
		for _, m := range test {
			if !covered[m] && r.Relevance > 0 {
				covered[m], outcome.Covered = true, outcome.Covered+v.relevance(m)
			}
		}
	}
	total := 0.0
	for _, rating := range r.Mutated {
		if total += rating.Highest; tally.Severity(slices.Index(kills.Mutants, rating.Action)) > 0 {
			outcome.CriticalKilled += rating.Highest
		}
	}
	outcome.Score, outcome.Covered = tally.Score, min(outcome.Covered/cmp.Or(r.Relevance, 1), 1)
	outcome.CriticalKilled /= cmp.Or(total, 1)
	return outcome
}
