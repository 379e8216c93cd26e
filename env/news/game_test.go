package news

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/corridor"
	"github.com/gauntlet/gauntlet/env/envtest"
)

func with(bugs ...string) Config {
	config := DefaultConfig()
	config.Bugs = bugs
	return config
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// play takes legal actions, named with commas between them, of which only the last may end the episode.
func play(t *testing.T, config Config, actions string) (*env.Spec, *env.State) {
	t.Helper()
	game := must(New(config, 1))
	solo := env.NewSolo(game, 0)
	state := must(solo.Reset(env.Start{}))
	for name := range strings.SplitSeq(actions, ", ") {
		action := env.Action{Index: slices.Index(game.Spec().Actions.Names, name)}
		if state.End != env.Running || !state.Allows(action) {
			t.Fatalf("in %q, %q is not allowed: %v %v", actions, name, state.End, state.Failures)
		}
		state = must(solo.Step(action))
	}
	return game.Spec(), state
}

func TestKeepsTheContract(t *testing.T) {
	envtest.Conform(t, func(lanes int) (env.Game, error) { return New(with("F1", "F6"), lanes) })
	envtest.NoAllocation(t, func(lanes int) (env.Game, error) { return New(with(), lanes) })
}

func TestProxyRunsTheCheapestPool(t *testing.T) {
	// Capacity, cost and fidelity. Each unit of cost buys two text requests, or one with multimedia.
	for actions, want := range map[string][3]float64{
		"demand 4":                    {4, 4, 2},
		"demand 10":                   {10, 10, 2},
		"demand 18":                   {18, 9, 0},
		"outage s4":                   {10, 5, 0},
		"outage s4, repair outage s4": {10, 10, 2},
		"stuck_mode s4, demand 18":    {18, 9, 0},
	} {
		_, state := play(t, with(), actions)
		if m := state.Measurements; [3]float64{m[0], m[1], m[3]} != want || state.End != env.Running {
			t.Errorf("%s: measured %v, %v", actions, m, state.End)
		}
	}
}

func TestEachBugHasACase(t *testing.T) {
	for bug, c := range map[string]struct{ actions, failure string }{
		"F1": {"refusal s0", "distribute installed differs: other servers run"},
		"F2": {"demand 4, demand 18", "compute none found: too little capacity"},
		"F3": {"demand 4", "distribute installed differs: a server too many runs"},
		"F4": {"demand 4", "compute invalid result: too little capacity"},
		"F5": {"refusal s4, demand 4, demand 10", "compute invalid result: a failed server runs"},
		"F6": {"outage s4, repair outage s4", "compute invalid result: text where multimedia is possible"},
	} {
		spec, state := play(t, with(bug), c.actions)
		if len(state.Failures) != 1 || spec.Failures[state.Failures[0].Kind].Name+" "+state.Failures[0].Signature != c.failure {
			t.Errorf("%s gives %v, want %s", bug, state.Failures, c.failure)
		}
		if _, clean := play(t, with(), c.actions); clean.End != env.Running {
			t.Errorf("without %s, its case ends with %v", bug, clean.Failures)
		}
	}
}

func TestUnsolvableIsNoFailure(t *testing.T) {
	spec, state := play(t, with(), "demand 18, refusal s4, refusal s0")
	if state.End != env.Terminated || len(state.Failures) > 0 || !slices.Contains(state.Labels, slices.Index(spec.Labels, env.Unsolvable)) {
		t.Errorf("%v with failures %v and labels %v", state.End, state.Failures, state.Labels)
	}
}

// The planner and the oracle share no search, so this tests each against the other.
func TestCleanProxyNeverFails(t *testing.T) {
	random, unsolvable := env.NewRandom(1, "test"), 0
	for round := range 200 {
		config := with()
		config.Guards, config.Servers, config.Budget = round%2 == 0, nil, 9+random.IntN(30)
		for range 1 + random.IntN(maxServers) {
			config.Servers = append(config.Servers, Server{Capacity: 3 + random.IntN(10), Cost: 1 + random.IntN(9)})
		}
		config.Demand = []int{1, 2, 3}
		for _, demand := range []int{7, 12, 20, 35} {
			larger := config
			larger.Demand = append(slices.Clone(config.Demand), demand)
			if _, err := newRules(larger); err == nil {
				config = larger
			}
		}
		game, action := must(New(config, 1)), env.Action{}
		solo, state := env.NewSolo(game, 0), &env.State{End: env.Terminated}
		for range 300 {
			if state.End != env.Running {
				state = must(solo.Reset(env.Start{}))
			}
			game.Spec().Actions.Sample(state.Mask, random.Rand, &action)
			if state = must(solo.Step(action)); len(state.Failures) > 0 {
				t.Fatalf("%v on %+v\n%s", state.Failures, config, config.Draw(state, nil))
			} else if state.End == env.Terminated {
				unsolvable++
			}
		}
	}
	if unsolvable < 100 {
		t.Errorf("only %d episodes reached the boundary", unsolvable)
	}
}

func TestGuards(t *testing.T) {
	for _, c := range []struct{ actions, barred string }{
		{"demand 4", "outage s4"},
		{"demand 10", "stuck_off s4"},
		{"refusal s4", "stuck_on s4"},
		{"refusal s4", "slow s4"},
		{"refusal s4, refusal s5", "demand 18"},
	} {
		for _, guards := range []bool{true, false} {
			config := with()
			config.Guards = guards
			if spec, state := play(t, config, c.actions); state.Mask[slices.Index(spec.Actions.Names, c.barred)] == guards {
				t.Errorf("with guards %v, after %s, %s is wrongly masked or offered", guards, c.actions, c.barred)
			}
		}
	}
}

func TestDemandIsRenormalised(t *testing.T) {
	config := with()
	config.Demand, config.Profile = []int{18, 10, 4}, slices.Repeat(corridor.Profile{{0.5, 0.3, 0.2}}, 3)
	for actions, want := range map[string][]float64{"refusal s4": {0.5, 0.3, 0.2}, "refusal s4, refusal s5": {0, 0.6, 0.4}} {
		if _, state := play(t, config, actions); !slices.EqualFunc(state.Probabilities[:3], want, func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
			t.Errorf("after %s, demand has the probabilities %v", actions, state.Probabilities[:3])
		}
	}
}

func TestContendersMeetTheSameWorld(t *testing.T) {
	rules := must(newRules(with()))
	var lanes [2]*lane
	var meters [2]corridor.Meter
	for i := range lanes {
		lanes[i] = newLane(rules)
		lanes[i].operate(env.NewRandom(3, "world").Rand, i == 0, 1000, &meters[i])
	}
	if a, b := lanes[0].service, lanes[1].service; a.Status != b.Status || a.Level != b.Level || a.Status == (status{}) {
		t.Errorf("the worlds ended as %+v and %+v", a, b)
	}
	if proxy, fixed := corridor.Rate(0.5, meters[0]), corridor.Rate(0.5, meters[1]); proxy.Time >= 1 || fixed.Time != 1 || *proxy.Perf <= *fixed.Perf {
		t.Errorf("adapting should take time and save cost: %+v, %+v", proxy, fixed)
	}
}

func TestDrawing(t *testing.T) {
	config := with()
	config.Servers, config.Demand = []Server{{6, 3}, {3, 2}}, []int{2}
	_, state := play(t, config, "refusal s0")
	const want = " demand 2, capacity 3, cost 2 of 10\n s0  ............ multimedia refusal\n s1  ######       text\n"
	if got := config.Draw(state, nil); got != want {
		t.Errorf("drew\n%s", got)
	}
}
