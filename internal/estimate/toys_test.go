package estimate

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/requirement"
)

const toySteps = 10

// toy is a game whose probability of failing is known exactly.
type toy struct {
	name  string
	exact float64
	// horizon is toySteps if it is 0.
	horizon int
	spec    env.Spec
	normal  map[string]Normal
	uniform bool
	// formulas are its requirements.
	formulas []string
	move     func(w *walker, action env.Action, out *env.State)
}

func toys() []toy {
	return []toy{
		gusts("gusts-3", 0.02, 3), gusts("gusts-5", 0.01, 5), blind(), storms(), twoFaults(),
		drift("drift-3", 3, math.Inf(1)), drift("drift-5", 5.2, math.Inf(1)), drift("two-sides", 4.5, 4.7), corner(),
		dice(1000), ownAndRequired(), sixSides(), burst(100), backlog(100, 0.8, 4.7),
	}
}

type walker struct {
	*toy
	seed  int64
	steps int
	sums  [3]float64
}

func (t toy) game(lanes int) env.Game {
	var requirements []requirement.Requirement
	for i, formula := range t.formulas {
		requirements = append(requirements, requirement.Requirement{Name: fmt.Sprint("r", i), Formula: formula})
	}
	game, err := requirement.With(env.WithHorizon(env.Copies(&t.spec, lanes, func() env.Lane { return &walker{toy: &t} }), cmp.Or(t.horizon, toySteps)), requirements)
	if err != nil {
		panic(err)
	}
	return game
}

func (w *walker) Reset(start env.Start, out *env.State) error {
	*w = walker{toy: w.toy, seed: start.Seed}
	clear(out.Observation)
	if copy(out.Probabilities, weather[0]) > 0 {
		out.Mask[2] = false
	}
	return nil
}

func (w *walker) Step(action env.Action, out *env.State) error {
	w.steps++
	w.move(w, action, out)
	return nil
}

func judge(margin float64, kind int, out *env.State) {
	if out.Measurements[0] = margin; margin <= 0 {
		out.Fail(kind, "")
		out.End = env.Terminated
	}
}

func toySpec(actions env.Actions) env.Spec {
	return env.Spec{
		Name: "toy", Observation: []env.Field{{Name: "nothing"}}, Measurements: []env.Field{env.Unbounded("margin")}, Margin: "margin",
		Actions: actions, Failures: []env.FailureKind{{Name: "broke", Risk: 1}},
	}
}

// chance sums the probability of reaching a failing state, over every sequence of actions.
func chance[S comparable](steps int, next func(state S, visit func(to S, p float64, fails bool))) (failed float64) {
	var start S
	states := map[S]float64{start: 1}
	for range steps {
		after := map[S]float64{}
		for state, mass := range states {
			next(state, func(to S, p float64, fails bool) {
				if fails {
					failed += mass * p
				} else {
					after[to] += mass * p
				}
			})
		}
		states = after
	}
	return failed
}

// gusts fails after so many gusts.
func gusts(name string, p float64, limit int) toy {
	return toy{
		name: name, spec: toySpec(env.Actions{Names: []string{"calm", "gust"}, Probabilities: []float64{1 - p, p}}),
		exact: chance(toySteps, func(count int, visit func(int, float64, bool)) {
			visit(count, 1-p, false)
			visit(count+1, p, count+1 == limit)
		}),
		move: func(w *walker, action env.Action, out *env.State) {
			w.sums[0] += float64(action.Index)
			judge(float64(limit)-w.sums[0], 0, out)
		},
	}
}

// blind has no margin.
func blind() toy {
	t := gusts("no-margin", 0.01, 4)
	t.spec.Margin = ""
	return t
}

var weather = [][]float64{{0.99, 0.01, 0.5}, {0.8, 0.1, 0.1}}

// storms is Markov, and its third action is masked in fair weather. Six foul steps in a row fail.
func storms() toy {
	return toy{
		name: "markov", spec: toySpec(env.Actions{Names: []string{"fair", "rain", "hail"}, Markov: true}),
		exact: chance(toySteps, func(foul int, visit func(int, float64, bool)) {
			fair := weather[min(foul, 1)][0]
			visit(0, fair, false)
			visit(foul+1, 1-fair, foul+1 == 6)
		}),
		move: func(w *walker, action env.Action, out *env.State) {
			if w.sums[0]++; action.Index == 0 {
				w.sums[0], out.Mask[2] = 0, false
			}
			copy(out.Probabilities, weather[min(int(w.sums[0]), 1)])
			judge(6-w.sums[0], 0, out)
		},
	}
}

// twoFaults fails in one kind, by four of one fault or by five of a likelier one.
func twoFaults() toy {
	const a, b = 0.005, 0.015
	return toy{
		name: "two-faults", spec: toySpec(env.Actions{Names: []string{"a", "b", "calm"}, Probabilities: []float64{a, b, 1 - a - b}}),
		exact: chance(toySteps, func(n [2]int, visit func([2]int, float64, bool)) {
			visit(n, 1-a-b, false)
			visit([2]int{n[0] + 1, n[1]}, a, n[0]+1 == 4)
			visit([2]int{n[0], n[1] + 1}, b, n[1]+1 == 5)
		}),
		move: func(w *walker, action env.Action, out *env.State) {
			if action.Index < 2 {
				w.sums[action.Index]++
			}
			judge(min(4-w.sums[0], 5-w.sums[1]), 0, out)
		},
	}
}

// dice requires fewer than nine of one fault, and fewer than seven of another in units of its own.
// The likelier violation has the greater margin throughout if the unit is large.
func dice(unit float64) toy {
	const p = 0.05
	return toy{
		name: "two-units", formulas: []string{"always a < 9", fmt.Sprintf("always %v * b < %v", unit, 7*unit)},
		spec: env.Spec{
			Name: "toy", Observation: []env.Field{env.Unbounded("a"), env.Unbounded("b")},
			Actions: env.Actions{Names: []string{"a", "b", "calm"}, Probabilities: []float64{p, p, 1 - 2*p}},
		},
		exact: chance(toySteps, func(n [2]int, visit func([2]int, float64, bool)) {
			visit(n, 1-2*p, false)
			visit([2]int{n[0] + 1, n[1]}, p, n[0]+1 == 9)
			visit([2]int{n[0], n[1] + 1}, p, n[1]+1 == 7)
		}),
		move: func(w *walker, action env.Action, out *env.State) {
			w.sums[action.Index]++
			copy(out.Observation, w.sums[:])
		},
	}
}

// ownAndRequired breaks by itself if it drifts high, and is required not to drift low.
func ownAndRequired() toy {
	t := drift("own-and-required", 5, math.Inf(1))
	t.exact, t.formulas = t.exact+massBelow(-4.5), []string{"always[10,10] 1000 * margin < 9500"}
	return t
}

// sixSides requires three normal drifts to end within bounds, each bound in units of its own.
func sixSides() toy {
	t := toy{name: "six-sides", spec: env.Spec{Name: "toy"}, normal: map[string]Normal{}}
	holds := 1.0
	for i, name := range []string{"x", "y", "z"} {
		high, low, unit := 5-0.25*float64(i), 4.4+0.2*float64(i), math.Pow(100, float64(i))
		t.formulas = append(t.formulas,
			fmt.Sprintf("always[10,10] %v * (%v - %s) > 0", unit, high, name), fmt.Sprintf("always[10,10] (%v + %s) / %v > 0", low, name, 10*unit))
		t.spec.Observation = append(t.spec.Observation, env.Unbounded(name))
		t.spec.Actions.Box = append(t.spec.Actions.Box, env.Field{Name: name, Min: -20, Max: 20})
		t.normal[name], holds = Normal{SD: 1}, holds*(1-massBelow(-high)-massBelow(-low))
	}
	t.exact = 1 - holds
	t.move = func(w *walker, action env.Action, out *env.State) {
		for i, push := range action.Vector {
			w.sums[i] += push / math.Sqrt(toySteps)
		}
		copy(out.Observation, w.sums[:])
	}
	return t
}

// drift fails if normal pushes end so many deviations high or low. Its bounds cut off nothing that counts.
func drift(name string, high, low float64) toy {
	return toy{
		name: name, exact: massBelow(-high) + massBelow(-low), normal: map[string]Normal{"push": {SD: 2}},
		spec: toySpec(env.Actions{Box: []env.Field{{Name: "push", Min: -40, Max: 40}}}),
		move: func(w *walker, action env.Action, out *env.State) {
			w.sums[0] += action.Vector[0] / 2 / math.Sqrt(toySteps)
			kind := 0
			if out.Measurements[0] = 100; w.sums[0] < 0 {
				kind = len(w.spec.Failures) - 1
			}
			if w.steps == toySteps {
				judge(min(high-w.sums[0], low+w.sums[0]), kind, out)
			}
		},
	}
}

// corner fails if ten uniform loads sum to 9 or more: a simplex of volume 1/10!.
func corner() toy {
	return toy{
		name: "uniform", exact: 1 / math.Gamma(toySteps+1), uniform: true, spec: toySpec(env.Actions{Box: []env.Field{{Name: "load", Max: 1}}}),
		move: func(w *walker, action env.Action, out *env.State) {
			w.sums[0] += action.Vector[0]
			judge(toySteps-1-w.sums[0], 0, out)
		},
	}
}

// burst fails whenever four gusts come in a row.
func burst(steps int) toy {
	const p, limit = 0.02, 4
	t := gusts("burst", p, limit)
	t.horizon = steps
	t.exact = chance(steps, func(count int, visit func(int, float64, bool)) {
		visit(0, 1-p, false)
		visit(count+1, p, count+1 == limit)
	})
	t.move = func(w *walker, action env.Action, out *env.State) {
		w.sums[0] = (w.sums[0] + 1) * float64(action.Index)
		judge(limit-w.sums[0], 0, out)
	}
	return t
}

// backlog keeps a share of itself and gains normal pushes. It fails whenever it is so many of its
// lasting deviations high. The exact answer sums over levels that are a fine step apart.
func backlog(steps int, kept, limit float64) toy {
	const levels, lowest = 400, -5
	push, width := math.Sqrt(1-kept*kept), (limit-lowest)/levels
	level := func(i int) float64 { return lowest + (float64(i)+0.5)*width }
	// From each level, and last from the start, the chance of failing in the steps still to come.
	fails := make([]float64, levels+1)
	moves, beyond := make([][]float64, levels+1), make([]float64, levels+1)
	for from := range moves {
		mean := kept * level(from)
		if from == levels {
			mean = 0
		}
		beyond[from] = massBelow((mean - limit) / push)
		for to := range levels {
			gap := (level(to) - mean) / push
			moves[from] = append(moves[from], width/push*math.Exp(-gap*gap/2)/math.Sqrt(2*math.Pi))
		}
	}
	for range steps {
		before := slices.Clone(beyond)
		for from, row := range moves {
			for to, p := range row {
				before[from] += p * fails[to]
			}
		}
		fails = before
	}
	t := drift("backlog", 0, 0)
	t.horizon, t.exact = steps, fails[levels]
	t.move = func(w *walker, action env.Action, out *env.State) {
		w.sums[0] = kept*w.sums[0] + push*action.Vector[0]/2
		judge(limit-w.sums[0], 0, out)
	}
	return t
}
