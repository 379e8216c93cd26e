package platoon

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/drawing"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/envtest"
)

// car is a vehicle's leader (from 1, or 0 for none), battery and kilometres.
type car [3]int32

func startOf(station bool, cars ...car) road {
	start := emptyRoad()
	start.Station = station
	for i, c := range cars {
		start.Vehicles[i] = vehicle{Usage: alone, Leader: nobody, Energy: c[1]*percent + percent/2, Distance: c[2] * kilometre}
		start.place(i, int(c[0])-1)
	}
	return start
}

func randomStarts(count int) (starts []road) {
	random := env.NewRandom(101, "starts")
	for range count {
		cars := make([]car, 1+random.IntN(maxVehicles))
		for i := range cars {
			cars[i] = car{0, random.Int32N(100), random.Int32N(200)}
			if leader := random.IntN(i + 1); random.IntN(4) > 0 && (leader == i || int(cars[leader][0]) == leader+1) {
				cars[i][0] = int32(leader + 1)
			}
		}
		starts = append(starts, startOf(random.IntN(2) == 0, cars...))
	}
	return starts
}

type player struct {
	*testing.T
	env.Game
	states  []env.State
	state   *env.State
	covered map[string]bool
}

func newPlayer(t *testing.T, bugs []string, samples ...road) *player {
	config := DefaultConfig()
	config.Bugs = bugs
	game, err := newGame(config, &starts{samples: samples, slots: maxVehicles, farthest: 200}, 1)
	return playerOf(t, game, err)
}

func playerOf(t *testing.T, game env.Game, err error) *player {
	if err != nil {
		t.Fatal(err)
	}
	states := env.NewStates(game.Spec(), 1)
	p := &player{t, game, states, &states[0], map[string]bool{}}
	p.reset(0)
	return p
}

func (p *player) reset(seed int64) {
	if err := p.Reset([]int{0}, []env.Start{{Seed: seed}}, p.states); err != nil {
		p.Fatal(err)
	}
}

func (p *player) step(action int) {
	if err := p.Step([]int{0}, []env.Action{{Index: action}}, p.states); err != nil {
		p.Fatal(err)
	}
	for _, label := range p.state.Labels {
		p.covered[p.Spec().Labels[label]] = true
	}
}

// play sends events, each followed by a pause unless it ends in !, then waits. It returns the failure.
func (p *player) play(script string, wait int) string {
	var actions []int
	for name := range strings.SplitSeq(script, ", ") {
		if name, hasty := strings.CutSuffix(name, "!"); name != "" {
			if actions = append(actions, slices.Index(p.Spec().Actions.Names, name)); !hasty {
				actions = append(actions, make([]int, 2*manoeuvreSteps)...)
			}
		}
	}
	for _, action := range append(actions, make([]int, wait)...) {
		if p.step(action); len(p.state.Failures) > 0 {
			return p.Spec().Failures[p.state.Failures[0].Kind].Name + ": " + p.state.Failures[0].Signature
		}
	}
	return ""
}

func TestContract(t *testing.T) {
	open := func(lanes int) (env.Game, error) {
		config := DefaultConfig()
		config.Bugs = bugNames
		return New(t.Context(), config, lanes)
	}
	envtest.Conform(t, open)
	envtest.NoAllocation(t, open)
}

func TestEachRuleFiresAlone(t *testing.T) {
	for rule, c := range map[string]struct {
		script string
		cars   []car
	}{
		"create":                  {"v1 asks to join, v2 asks to join", []car{{0, 90, 99}, {0, 50, 99}}},
		"join":                    {"v3 asks to join", []car{{1, 90, 99}, {1, 50, 99}, {0, 50, 99}}},
		"pass the lead":           {"", []car{{1, 32, 99}, {1, 50, 99}}},
		"take the lead":           {"", []car{{1, 33, 99}, {1, 50, 99}}},
		"quit at the destination": {"", []car{{1, 90, 99}, {1, 50, 99}, {1, 50, 10}}},
		"quit to refill":          {"", []car{{1, 90, 99}, {1, 50, 99}, {1, 14, 99}}},
		"quit on a wish":          {"v1 wishes to quit", []car{{1, 90, 99}, {1, 50, 99}, {1, 40, 99}}},
		"dissolve":                {"", []car{{1, 90, 10}, {1, 50, 99}}},
	} {
		p := newPlayer(t, nil, startOf(true, c.cars...))
		if failure := p.play(c.script, 20); failure != "" {
			t.Errorf("%s: %s", rule, failure)
		}
		if left := p.state.Measurements[1]; left != 7 {
			t.Errorf("%s leaves %v rules", rule, left)
		}
		for _, other := range rules {
			if got := p.covered["rule: "+other.name]; got != (other.name == rule) {
				t.Errorf("where %q should fire, %q is covered: %v", rule, other.name, got)
			}
		}
	}
}

func TestEachBugIsCaught(t *testing.T) {
	pair := []car{{1, 90, 99}, {1, 50, 99}}
	cases := map[string]struct {
		script, want string
		cars         []car
	}{
		"stale-request": {"v1 asks to join, v1 withdraws, v2 asks to join", "no eligible rule: create while alone", []car{{0, 90, 99}, {0, 50, 99}}},
		"stale-wish":    {"v2 wishes to quit!, v1 wishes to quit, v1 asks to join, v2 asks to join", "no eligible rule: quit while leading", pair},
		"overfull":      {"v5 asks to join", "no eligible rule: join while asking", append(pair, pair[1], pair[1], car{0, 50, 99})},
		"leader-quits":  {"", "no eligible rule: quit while leading", []car{{1, 90, 11}, {1, 50, 99}}},
		"next-in-line":  {"", "no eligible rule: pass the lead while leading", []car{{1, 30, 99}, {1, 20, 99}, {1, 50, 99}}},
		"wish-first":    {"v2 wishes to quit", "utility ignored: quit on a wish before quit to refill", append(pair, car{1, 10, 99})},
		"no-station":    {"", "refill overdue: while following", append(pair, car{1, 10, 99})},
	}
	for _, bug := range bugNames {
		c := cases[bug]
		start := startOf(false, c.cars...)
		if got := newPlayer(t, nil, start).play(c.script, 120); got != "" {
			t.Errorf("without %s: %s", bug, got)
		}
		mutant := newPlayer(t, nil, start)
		if err := mutant.Configure(0, env.Configuration{Mutants: []string{bug}}); err != nil {
			t.Fatal(err)
		}
		for _, p := range []*player{newPlayer(t, []string{bug}, start), mutant} {
			if got := p.play(c.script, 120); got != c.want || p.state.Measurements[0] > 0 {
				t.Errorf("%s gives %q with margin %v, want %q", bug, got, p.state.Measurements[0], c.want)
			}
		}
	}
}

func TestCleanControllerPassesAndEveryLabelIsReached(t *testing.T) {
	p, random := newPlayer(t, nil, randomStarts(200)...), env.NewRandom(101, "player")
	var action env.Action
	for episode := range 200 {
		for p.reset(int64(episode)); p.state.End == env.Running; p.step(action.Index) {
			if p.Spec().Actions.Sample(p.state.Mask, random.Rand, &action); episode%2 == 0 {
				p.Spec().Actions.SampleNominal(p.state, random.Rand, &action)
			}
		}
		if len(p.state.Failures) > 0 {
			t.Fatalf("episode %d: %v", episode, p.state.Failures)
		}
	}
	for _, label := range p.Spec().Labels {
		if !p.covered[label] {
			t.Errorf("%q was never covered", label)
		}
	}
}

func TestEveryPropertyCatchesAnIdleController(t *testing.T) {
	start := startOf(true, car{1, 20, 99}, car{1, 50, 5}, car{1, 10, 99}, car{4, 50, 99}, car{0, 50, 99})
	start.send(1, wish)
	start.send(4, ask)
	var m monitors
	r, first := view{&start, 4}, map[int]int16{}
	m.watch(r, &env.State{})
	for step := int16(1); step <= patient; step++ {
		var out env.State
		m.tick(r, &out)
		for _, failure := range out.Failures {
			if first[failure.Kind] == 0 {
				first[failure.Kind] = step
			}
		}
	}
	for i, property := range properties {
		if got := first[propertyFailures+i]; got != property.deadline {
			t.Errorf("%s fails at step %d, want %d", property.name, got, property.deadline)
		}
	}
}

func TestATenthOfStepsSendAnEvent(t *testing.T) {
	p, sum := newPlayer(t, nil, randomStarts(1)...), 0.0
	for _, probability := range p.state.Probabilities[1:] {
		sum += probability
	}
	if math.Abs(sum-0.1) > 1e-12 || p.state.Probabilities[0] != 0.9 {
		t.Errorf("events have %v and waiting %v", sum, p.state.Probabilities[0])
	}
}

func TestBadStartsAndActions(t *testing.T) {
	p := newPlayer(t, nil, randomStarts(2)...)
	for _, value := range []float64{0, 1.5, 3, math.NaN()} {
		if err := p.Reset([]int{0}, []env.Start{{Values: map[string]float64{sampleField: value}}}, p.states); !errors.Is(err, env.ErrBadStart) {
			t.Errorf("sample %v: %v", value, err)
		}
	}
	for _, action := range []int{-1, 1 + int(undock), 1000} {
		if p.Step([]int{0}, []env.Action{{Index: action}}, p.states) == nil {
			t.Errorf("action %d was taken", action)
		}
	}
}

func TestDrawing(t *testing.T) {
	p, config := newPlayer(t, nil, startOf(true, car{2, 40, 99}, car{2, 90, 50}, car{0, 10, 30})), DefaultConfig()
	p.play("v3 docks!, v1 switches heating!", 0)
	if got, want := config.Draw(p.state, nil), " > [v2 90% 49.8 km] [v1* 40% 98.8 km]\n   [v3 docked 10% 30.0 km]\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	var canvas drawing.Canvas
	if config.Illustrate(&canvas, []drawing.Moment{{Observation: p.state.Observation}}); len(canvas.Shapes) != 3*4+1 {
		t.Errorf("%d shapes", len(canvas.Shapes))
	}
}
