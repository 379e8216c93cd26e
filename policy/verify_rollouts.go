package policy

import (
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// shadow makes [rollouts] search as its graph did: with the same draws, and with the same choice
// among dreams that only rounding tells apart. One such choice changes all later rounds.
type shadow struct {
	counter
	seed, round int
	// choices has the graph's best dream of each round, if known. Tied means that one was not the planner's.
	choices []float64
	tied    bool
}

func (s *shadow) dice(dream int) dice {
	s.next = hash(s.seed + s.round*rolloutCount + dream)
	return &s.counter
}

func (s *shadow) choose(dreams []dream, best int) int {
	if s.round++; s.choices == nil {
		return best
	}
	theirs, values := int(s.choices[s.round-1]), tabulate(len(dreams), func(i int) float32 { return dreams[i].value })
	if theirs == best || !slices.Contains(nearBest(values), theirs) {
		return best
	}
	s.tied = s.tied || !slices.Equal(dreams[theirs].trace, dreams[best].trace)
	return theirs
}

// smooth returns the search of a planner that carries a plan, or nil for any other policy.
func (e *Export) smooth() *rollouts {
	planner, ok := e.Policy.(*Planner)
	if !ok {
		return nil
	}
	r, _ := planner.search.(*rollouts)
	return r
}

// asGraph takes a step from a graph's plan, with the noise of the numbered state, and returns the next plan.
func (r *rollouts) asGraph(number int, state *env.State, plan, choices []float64, action *env.Action) (next []float64, tied bool) {
	width := TraceWidth(&r.spec.Actions)
	memo := Memo{Gains: make([]float32, int(plan[planWaiting]))}
	memo.Trace = tabulate(int(plan[planSteps])*width, func(i int) float32 { return float32(plan[planTrace+i]) })
	r.shadow = &shadow{seed: hash(int(float32(stream(number).Float64()) * seeds)), choices: choices}
	defer func() { r.shadow = nil }()
	r.plan(&r.Aim, state, &memo, nil, action)
	next = make([]float64, len(plan))
	next[planSteps], next[planWaiting] = float64(len(memo.Trace)/width), float64(len(memo.Gains))
	for i, value := range memo.Trace {
		next[planTrace+i] = float64(value)
	}
	return next, r.shadow.tied
}

// examplePlans has a plan for each state: mostly the one that the state before it left, and now and then none.
func (r *rollouts) examplePlans(states []env.State, size int) (plans []float64) {
	const afreshEvery = 10
	var plan []float64
	for i := range states {
		if i%afreshEvery == 0 {
			plan = make([]float64, size)
		}
		plans = append(plans, plan...)
		plan, _ = r.asGraph(i, &states[i], plan, nil, &env.NewActions(r.spec, 1)[0])
	}
	return plans
}

// judge counts one state, given the graph's action and its other outputs.
func (r *rollouts) judge(a *Agreement, number int, state *env.State, plan []float64, got env.Action, rest []float64) {
	want := env.NewActions(r.spec, 1)[0]
	next, tied := r.asGraph(number, state, plan, rest[len(plan):], &want)
	samePlan := slices.EqualFunc(next, rest[:len(plan)], func(x, y float64) bool { return math.Abs(x-y) <= sameValue })
	switch {
	case !samePlan || !alike(&r.spec.Actions, want, got, sameValue):
		a.Different++
	case tied:
		a.NearTies++
	default:
		a.Same++
	}
}
