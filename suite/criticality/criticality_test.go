package criticality

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/model/automata"
)

// valve floods if the pump starts while it is shut.
func valve() automata.Config {
	config := automata.DefaultConfig()
	config.Components = []automata.Component{
		{Name: "pump", States: []string{"off", "ready", "on"}, Transitions: []automata.Transition{{From: "off", Send: "open", To: "ready"}, {From: "ready", Do: "start", To: "on"}}},
		{Name: "valve", States: []string{"shut", "open"}, Transitions: []automata.Transition{{From: "shut", Receive: "open", To: "open"}}},
	}
	config.Scores = []automata.Score{{Name: "flood", When: map[string]string{"pump": "on", "valve": "shut"}, Score: -10, Final: true}}
	return config
}

func learned(t *testing.T, config automata.Config, discount float64) (*Values, *Result) {
	t.Helper()
	model, err := automata.Compile(config)
	if err != nil {
		t.Fatal(err)
	}
	graph, err := Compose(model)
	if err != nil {
		t.Fatal(err)
	}
	values, err := Learn(t.Context(), graph, discount)
	if err != nil {
		t.Fatal(err)
	}
	var plays []string
	for _, move := range model.Moves {
		plays = append(plays, move.Name)
	}
	return values, values.Summarise(plays)
}

func TestValuesWorkedByHand(t *testing.T) {
	_, result := learned(t, valve(), 0.9)
	// A lost message floods one step later: 0.9 * 10. A delayed one arrives in time. The pump's specified
	// action has three outcomes, of which one is the valve's loss: 3, and 3 + 9 with its mutants.
	want := map[string]float64{
		"pump sends open (lost)": 9, "valve receives open (lost)": 9, "pump sends open (delayed)": 0, "valve receives open (delayed)": 0,
		"pump sends open": 12, "valve receives open": 9, "pump does start": 0,
	}
	ratings := slices.Concat(result.Mutated, result.Specified)
	for _, rating := range ratings {
		if value, ok := want[rating.Action]; !ok || math.Abs(rating.Highest-value) > 1e-9 {
			t.Errorf("%s: %v, want %v", rating.Action, rating.Highest, value)
		}
	}
	if top := result.Decisions[0]; len(ratings) != len(want) || top.Action != "pump sends open" || math.Abs(top.Relevance-21) > 1e-9 {
		t.Errorf("%d ratings, and first %+v", len(ratings), top)
	}
}

func randomModel(seed uint64) automata.Config {
	random, config, states := rand.New(rand.NewPCG(seed, 0)), automata.DefaultConfig(), []string{"a", "b", "c"}
	count := 2 + random.IntN(2)
	for i := range count {
		c := automata.Component{Name: fmt.Sprint("c", i), States: states}
		for s, from := range states {
			c.Transitions = append(c.Transitions, automata.Transition{From: from, Send: fmt.Sprint("m", i, s%2), To: states[random.IntN(3)]})
			if random.IntN(3) == 0 {
				c.Transitions = append(c.Transitions, automata.Transition{From: from, Do: "work", To: states[random.IntN(3)]})
			}
			for m := range 2 * count {
				if m/2 != i && random.IntN(3) == 0 {
					c.Transitions = append(c.Transitions, automata.Transition{From: from, Receive: fmt.Sprint("m", m/2, m%2), To: states[random.IntN(3)]})
				}
			}
		}
		config.Components = append(config.Components, c)
	}
	config.Scores = []automata.Score{
		{Name: "bad", When: map[string]string{"c0": "b", "c1": states[random.IntN(3)]}, Score: -1 - 9*random.Float64()},
		{Name: "worse", When: map[string]string{"c0": states[random.IntN(3)], "c1": "c"}, Score: -20, Final: true},
	}
	return config
}

// Both graphs are walked together, matching moves by the names of their parts.
func TestAgreesWithValueIteration(t *testing.T) {
	configs := []automata.Config{valve()}
	for seed := range uint64(20) {
		configs = append(configs, randomModel(seed+1))
	}
	compared, harmful, worst := 0, 0, 0.0
	for i, config := range configs {
		discount := []float64{0.9, 0.5, 0.7}[i%3]
		values, _ := learned(t, config, discount)
		ref, start := newReference(config)
		if len(ref.risk) != values.states() {
			t.Fatalf("model %d: %d states, want %d", i, values.states(), len(ref.risk))
		}
		var want []map[string]map[string]float64
		for _, component := range values.Components {
			want = append(want, ref.solve(component, discount))
		}
		keys := map[int32]string{0: start}
		for m, move := range values.moves {
			parts, steps := map[string]string{}, ref.steps[keys[move.from]]
			for c, component := range values.Components {
				if part := values.parts[c][m]; part != none {
					parts[component] = values.Actions[part].Name
				}
			}
			step := slices.IndexFunc(steps, func(s referenceStep) bool { return maps.Equal(s.parts, parts) })
			if step < 0 || len(steps) != int(values.first[move.from+1]-values.first[move.from]) {
				t.Fatalf("model %d: in %s, %v is not among %v, or others are missing", i, keys[move.from], parts, steps)
			}
			keys[move.to] = steps[step].to
			for c, component := range values.Components {
				expected := want[c][keys[move.from]][parts[component]]
				if compared, worst = compared+1, max(worst, math.Abs(values.q[c][m]-expected)); expected > 0 {
					harmful++
				}
			}
		}
	}
	if t.Logf("%d values, %d above 0, differ by at most %.1g", compared, harmful, worst); worst > 1e-6 || harmful < compared/2 {
		t.Fail()
	}
}

func TestTestsAreSpecifiedPathsWithinTheBudget(t *testing.T) {
	for seed := range uint64(20) {
		config := randomModel(seed + 1)
		config.Horizon = 6
		values, _ := learned(t, config, 0.9)
		for _, method := range []Method{Spread, Relevance, Random} {
			for _, budget := range []Budget{{Size: 2}, {Steps: 7}, {Size: 1, Steps: 4}, {Steps: 2000}} {
				tests, err := values.Derive(t.Context(), method, budget, 1)
				all := slices.Concat(tests...)
				if err != nil || budget.Size > 0 && len(tests) > budget.Size || budget.Steps > 0 && len(all) > budget.Steps {
					t.Fatalf("seed %d, %s, %+v: %v, %v", seed, method, budget, tests, err)
				}
				for _, test := range tests {
					at := int32(0)
					for step, m := range test {
						if move := values.moves[m]; move.from != at || move.mutated != none || step >= config.Horizon {
							t.Fatalf("seed %d, %s: %v is no specified path", seed, method, test)
						}
						at = values.moves[m].to
					}
				}
				missed := func(m int32) bool { return values.relevance(m) > 0 && !slices.Contains(all, m) }
				if budget.Steps == 2000 && method != Random && slices.ContainsFunc(values.specified(), missed) {
					t.Errorf("seed %d, %s: steps to spare, and yet relevance is left", seed, method)
				}
			}
		}
	}
}

func TestRefusesAVastModel(t *testing.T) {
	config := valve()
	for i := range 14 {
		config.Components = append(config.Components, automata.Component{Name: fmt.Sprint("dial", i), States: []string{"a", "b", "c"},
			Transitions: []automata.Transition{{From: "a", Do: "turn", To: "b"}, {From: "b", Do: "turn", To: "c"}}})
	}
	model, err := automata.Compile(config)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Compose(model); err == nil || !strings.Contains(err.Error(), "limit of 100000 joint states") {
		t.Error(err)
	}
}
