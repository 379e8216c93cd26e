package scenario_test

import (
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/envtest"
	"github.com/gauntlet/gauntlet/env/scenario"
)

func written(t testing.TB, text string) scenario.Config {
	path := filepath.Join(t.TempDir(), "model.yaml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return scenario.Config{Model: path, Aim: "model"}
}

// skipIfShort spares the race detector the long tests, which start no goroutine.
func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("long, and not about concurrency")
	}
}

func explored(t testing.TB, config scenario.Config) *scenario.Exploration {
	t.Helper()
	model, err := scenario.Load(config)
	if err != nil {
		t.Fatal(err)
	}
	x, err := model.Explore(t.Context(), 100_000)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

// table plays one lane by the names of actions.
type table struct {
	testing.TB
	game   env.Game
	states []env.State
	*env.State
}

func seated(t testing.TB, config scenario.Config) *table {
	t.Helper()
	game, err := scenario.New(config, 1)
	if err != nil {
		t.Fatal(err)
	}
	p := &table{TB: t, game: game, states: env.NewStates(game.Spec(), 1)}
	p.State = &p.states[0]
	p.reset()
	return p
}

func (p *table) reset() {
	if err := p.game.Reset([]int{0}, []env.Start{{}}, p.states); err != nil {
		p.Fatal(err)
	}
}

func (p *table) step(action env.Action) error {
	return p.game.Step([]int{0}, []env.Action{action}, p.states)
}

func (p *table) take(names ...string) {
	p.Helper()
	for _, name := range names {
		if err := p.step(env.Action{Index: slices.Index(p.game.Spec().Actions.Names, name)}); err != nil {
			p.Fatalf("%s, of %q: %v", name, p.legal(), err)
		}
	}
}

func (p *table) legal() (names []string) {
	for i, allowed := range p.Mask {
		if allowed {
			names = append(names, p.game.Spec().Actions.Names[i])
		}
	}
	return names
}

func (p *table) sees(field string) float64 {
	return p.Observation[env.FieldIndex(p.game.Spec().Observation, field)]
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestCourierConforms(t *testing.T) {
	for _, aim := range []string{"model", "coverage"} {
		open := func(lanes int) (env.Game, error) {
			return scenario.New(scenario.Config{Model: "courier", Fault: "resume", Aim: aim}, lanes)
		}
		envtest.Conform(t, open)
		envtest.NoAllocation(t, open)
	}
}

func TestCourierFigures(t *testing.T) {
	for _, want := range []struct {
		fault            string
		states, shortest int
		rate             float64
		assertion        string
	}{
		{"none", 1157, 0, 0, ""},
		{"hasty", 917, 4, 0.972214, "speed"},
		{"resume", 1156, 10, 0.333642, "speed"},
		{"drop", 1659, 26, 0.000920, "cargo"},
	} {
		x := explored(t, scenario.Config{Model: "courier", Fault: want.fault, Aim: "model"})
		first := append(x.Failures, scenario.Finding{})[0]
		if x.States != want.states || first.Decisions != want.shortest || first.Failure != want.assertion ||
			math.Abs(x.RandomRate-want.rate) > 5e-7 || len(x.Mistakes)+len(x.Warnings) > 0 {
			t.Errorf("%s: %+v, %d states, rate %v, %v, %v", want.fault, first, x.States, x.RandomRate, x.Mistakes, x.Warnings)
		}
	}
}

func TestPlayFailsAtTheExactRate(t *testing.T) {
	skipIfShort(t)
	const episodes = 4000
	config := scenario.Config{Model: "courier", Fault: "resume", Aim: "model"}
	p, random, failed := seated(t, config), env.NewRandom(1, "test"), 0.0
	for range episodes {
		for p.reset(); p.End == env.Running; {
			var action env.Action
			p.game.Spec().Actions.Sample(p.Mask, random.Rand, &action)
			if err := p.step(action); err != nil {
				t.Fatal(err)
			}
		}
		failed += float64(len(p.Failures))
	}
	if exact := explored(t, config).RandomRate; math.Abs(failed/episodes-exact) > 0.025 {
		t.Errorf("played %v, computed %v", failed/episodes, exact)
	}
}

func TestGeneratedTestsCoverAllThatIsReachableAndKillMutants(t *testing.T) {
	config := scenario.Config{Model: "courier", Aim: "model"}
	x, p, covered := explored(t, config), seated(t, config), map[int]bool{}
	play := func() (failures int) {
		for _, test := range x.Covering() {
			p.reset()
			for _, action := range test.Actions {
				if p.End == env.Running && p.step(action) == nil {
					failures += len(p.Failures)
					for _, label := range p.Labels {
						covered[label] = true
					}
				}
			}
		}
		return failures
	}
	equal(t, play(), 0)
	equal(t, config.Coverage(func(label int) bool { return covered[label] }), x.Coverage)
	equal(t, []int{x.Coverage[0].Covered, x.Coverage[0].Declared, x.Coverage[1].Covered}, []int{29, 29, 10})
	// Of 9 + 12 + 12 pairs, the constraints rule out the camera in poor light and five of person and mode.
	equal(t, x.Coverage[2].Declared, 26)
	if err := p.game.Configure(0, env.Configuration{Mutants: []string{"hasty"}}); err != nil || play() == 0 {
		t.Errorf("hasty survives: %v", err)
	}
}

func TestCoveragePaysOnceAnEpisode(t *testing.T) {
	p := seated(t, scenario.Config{Model: "courier", Aim: "states"})
	var rewards []float64
	for _, action := range []string{"light: bright -> bright", "person: away -> away", "light: bright -> dim", "person: away -> near"} {
		p.take(action)
		rewards = append(rewards, p.Reward)
	}
	equal(t, rewards, []float64{3, 0, 2, 1})
}

func TestARewardForFailingAloneIsTheUsualObjective(t *testing.T) {
	for reward, rewarded := range map[string]bool{"failed ? 1.0 : 0.0": false, "failed ? 10 : fresh": true, "failed ? -1 : 0": true} {
		equal(t, seated(t, written(t, coin+"rl: {reward: '"+reward+"'}")).game.Spec().Rewarded, rewarded)
	}
}

// manual joins the examples of the documentation into one model.
func manual(t *testing.T) string {
	text, err := os.ReadFile("../../docs/scenarios.md")
	if err != nil {
		t.Fatal(err)
	}
	model := []string{"version: 1\n"}
	for _, block := range regexp.MustCompile("(?s)```yaml\n((?:vars|machines|net|sut):.*?)```").FindAllStringSubmatch(string(text), 4) {
		model = append(model, block[1])
	}
	return strings.Join(model, "")
}

func TestTheManualsModelPlays(t *testing.T) {
	config := written(t, manual(t)+"risks: {climb: 3}\n")
	open := func(lanes int) (env.Game, error) { return scenario.New(config, lanes) }
	envtest.Conform(t, open)
	envtest.NoAllocation(t, open)
	x := explored(t, config)
	equal(t, len(x.Failures)+len(x.Mistakes)+len(x.Warnings), 0)
	config.Fault = "sluggish"
	equal(t, explored(t, config).Failures[0].Failure, "climb")
	equal(t, seated(t, config).game.Spec().Failures, []env.FailureKind{{Name: "climb", Risk: 3}})
}

const coin = `version: 1
net:
  places: {p: {tokens: 1}}
  transitions:
    heads: {take: [p], put: [p]}
    tails: {take: [p], put: [p]}
`

// ticking lets the tester tick every machine by one or by five.
const ticking = `version: 1
net:
  transitions:
    one: {tick: {budget: 1}}
    five: {tick: {budget: 5}}
`

func TestOnlyValidVariantsAreOffered(t *testing.T) {
	config := written(t, coin+`
features:
  tree:
    car: {mandatory: [engine], optional: [tow]}
    engine: {one_of: [petrol, battery]}
    tow: {any_of: [hook, winch]}
constraints: ["!(battery && tow)"]
rl: {horizon: 7}
`)
	// Battery alone, or petrol with no tow or three kinds of it.
	equal(t, len(distinctOpenings(explored(t, config), seated(t, config))), 5)
	p := seated(t, config)
	p.take("petrol = false")
	equal(t, []float64{p.sees("battery"), p.sees("tow"), p.sees("hook")}, []float64{1, 0, 0})
	equal(t, p.legal(), []string{"heads", "tails"})
}

func distinctOpenings(x *scenario.Exploration, p *table) map[[7]float64]bool {
	variants := map[[7]float64]bool{}
	tests, _ := x.Paths(1000)
	for _, test := range tests {
		p.reset()
		for _, action := range test.Actions {
			_ = p.step(action)
		}
		variants[[7]float64(p.Observation)] = true
	}
	return variants
}

func TestSelectingAFeatureDropsItsRivalsSubtree(t *testing.T) {
	p := seated(t, written(t, coin+`    swap: {do: [select sonar]}
features:
  tree: {robot: {one_of: [camera, sonar]}, camera: {optional: [zoom]}}
  init: {camera: true, zoom: true}
`))
	p.take("swap")
	equal(t, []float64{p.sees("camera"), p.sees("zoom"), p.sees("sonar")}, []float64{0, 0, 1})
}

func TestTheDearestAffordableArcFiresAndTheRestIsKept(t *testing.T) {
	config := written(t, ticking+`
vars: {spent: {range: [0, 999], init: 0}}
machines:
  m:
    init: a
    arcs:
      - {from: [a], to: a, after: 2, do: [spent = spent + 1]}
      - {from: [a], to: a, after: 4, do: [spent = spent + 100]}
`)
	p := seated(t, config)
	p.take("five")
	equal(t, []float64{p.sees("spent"), p.sees("budget.m")}, []float64{100, 1})
	p.take("one")
	equal(t, []float64{p.sees("spent"), p.sees("budget.m")}, []float64{101, 0})
}

func TestAShadowedArcIsWarnedOf(t *testing.T) {
	x := explored(t, written(t, ticking+"machines:\n  m: {init: a, arcs: [{from: [a], to: a, after: 1}, {from: [a], to: b, after: 9}]}"))
	if len(x.Warnings) != 1 || !strings.Contains(x.Warnings[0], "model.yaml:7: machines.m.arcs.1: costs 9") {
		t.Error(x.Warnings)
	}
	equal(t, x.Coverage[1].Missed, []string{"m=b"})
}

func TestASeriesWrapsAndActsOnEnteringARange(t *testing.T) {
	p := seated(t, written(t, ticking+`
vars: {dusks: {range: [0, 9], init: 0}}
machines:
  light: {series: [90, 40, 10], ranges: [{range: [0, 59], do: [dusks = dusks + 1]}]}
`))
	p.take("five")
	equal(t, []float64{p.sees("light"), p.sees("dusks")}, []float64{10, 2})
}

func TestZones(t *testing.T) {
	p := seated(t, written(t, ticking+`
vars: {trail: {range: [0, 999], init: 0}}
machines:
  w:
    init: yard
    stepping: 2
    scale: 10
    offset: [1, 0]
    zones:
      yard: {x: [4, 6], y: [0, 2]}
      hall: {x: [0, 4], y: [0, 4], do: [trail = trail * 10 + 1], zones: {desk: {x: [0, 4], y: [0, 2], do: [trail = trail * 10 + 2]}}}
    arcs: [{from: [yard], to: desk, after: 1}, {from: [desk], to: hall, after: 1}]
rl: {observe: [w.x, w.y, trail, "within(w, 'hall')"]}
`))
	equal(t, p.Observation[:4], []float64{51, 10, 0, 0})
	p.take("one")
	equal(t, p.legal(), []string{"w: yard -> desk (11, 10)", "w: yard -> desk (31, 10)"})
	p.take("w: yard -> desk (31, 10)")
	equal(t, p.Observation[:4], []float64{31, 10, 12, 1})
	p.take("one", "w: desk -> hall (11, 30)")
	equal(t, p.Observation[:4], []float64{11, 30, 12, 1})
}

func TestAUsageModelGivesTheNominalRate(t *testing.T) {
	config := written(t, `version: 1
machines:
  user: {init: idle, usage: {idle: {idle: 9, busy: 1}}, entry: {busy: [fail overload]}}
net: {transitions: {t: {tick: {budget: 1}}}}
rl: {horizon: 2}
`)
	equal(t, seated(t, config).Probabilities[:2], []float64{9, 1})
	if x := explored(t, config); x.RandomRate != 0.75 || math.Abs(x.NominalRate-0.19) > 1e-12 {
		t.Error(x.RandomRate, x.NominalRate)
	}
}

func TestACapLimitsTheRounds(t *testing.T) {
	x := explored(t, written(t, `version: 1
net:
  places: {ready: {tokens: 1}, rounds: {cap: 2}}
  transitions:
    fly: {take: [ready], put: [ready, rounds]}
    stop: {take: [ready]}
`))
	tests, all := x.Paths(10)
	equal(t, []any{len(tests), all}, []any{3, true})
	tests, all = x.Paths(2)
	equal(t, []any{len(tests), all}, []any{2, false})
}

func TestAFailureBeforeAnyChoiceIsReportedByTheFirstStep(t *testing.T) {
	config := written(t, "version: 1\nnet: {places: {p: {tokens: 1}}, transitions: {t: {take: [p], do: [fail early]}}}")
	p := seated(t, config)
	equal(t, len(p.Failures), 0)
	p.take("(begin)")
	equal(t, p.Failures, []env.Failure{{Signature: "t"}})
	equal(t, explored(t, config).RandomRate, 1)
}

func TestExpressions(t *testing.T) {
	for text, want := range map[string]float64{
		"7 % 4 + 2 ** 3 - 1 / 2": 10.5, "x in 1..3 and not (x in [1, 2])": 1, "x not in [3]": 0, "min(9, x, 5) + max(-1, -x)": 2,
		"near(x * 2, 7) + near(x, 7)": 1, "w == 'b' ? floor(2.5) : ceil(2.5)": 2, "tokens.p": 1, "twice(twice(x + 1))": 16,
	} {
		p := seated(t, written(t, coin+`vars: {x: {range: [0, 9], init: 3}, w: {values: [a, b], init: b}}
defs: {"near(a, b)": "abs(a - b) < 2", "twice(a)": "a + a"}
rl: {observe: ["`+text+`"]}`))
		if p.Observation[0] != want {
			t.Errorf("%s is %v", text, p.Observation[0])
		}
	}
}

func BenchmarkCourier(b *testing.B) {
	p, random := seated(b, scenario.Config{Model: "courier", Fault: "drop", Aim: "model"}), env.NewRandom(1, "test")
	lanes, starts, actions := []int{0}, make([]env.Start, 1), make([]env.Action, 1)
	b.ReportAllocs()
	for b.Loop() {
		p.game.Spec().Actions.Sample(p.Mask, random.Rand, &actions[0])
		err := p.game.Step(lanes, actions, p.states)
		if err == nil && p.End != env.Running {
			err = p.game.Reset(lanes, starts, p.states)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "decisions/s")
}
