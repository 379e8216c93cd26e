package grid

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/drawing"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/corridor"
	"github.com/gauntlet/gauntlet/env/envtest"
	"github.com/gauntlet/gauntlet/internal/setting"
)

func configWith(change func(*Config)) Config {
	c := DefaultConfig()
	change(&c)
	return c
}

// variants are clean and small, so that tests are quick.
var variants = map[string]Config{
	"psopp":   configWith(func(c *Config) { c.Plants[1] = 120 }),
	"k-means": configWith(func(c *Config) { c.Plants[1], c.PSOPP.Objective = 120, kMeans }),
	"fixed":   configWith(func(c *Config) { c.Plants[1], c.FixedCount, c.MaxCount = 120, true, Range{3, 9} }),
	"spada":   configWith(func(c *Config) { c.Plants[1], c.Mechanism, c.Weather.Generate = 120, spadaName, 7 }),
	"tiny":    configWith(func(c *Config) { c.Plants, c.Mechanism, c.Horizon = Range{2, 6}, spadaName, 10 }),
	"narrow":  configWith(func(c *Config) { c.Plants[1], c.MinSize, c.MaxSize, c.Horizon = 120, Range{7, 7}, Range{7, 8}, 5 }),
}

// play takes random steps until visit returns false, and returns the last episode's seed and actions.
func play(t testing.TB, c Config, steps int, visit func(*env.State) bool) (seed int64, actions []env.Action) {
	t.Helper()
	game, err := New(c, nil, 1)
	if err != nil {
		t.Fatal(err)
	}
	solo, random, state := env.NewSolo(game, 0), env.NewRandom(101, "player"), &env.State{End: env.Terminated}
	for range steps {
		if state.End != env.Running {
			seed, actions = int64(random.Int32()), nil
			if state, err = solo.Reset(env.Start{Seed: seed}); err != nil {
				t.Fatal(err)
			}
		}
		var action env.Action
		game.Spec().Actions.Sample(state.Mask, random.Rand, &action)
		actions = append(actions, action)
		if state, err = solo.Step(action); err != nil {
			t.Fatal(err)
		}
		if !visit(state) {
			break
		}
	}
	return seed, actions
}

func TestEachVariantConformsAndIsClean(t *testing.T) {
	for name, c := range variants {
		t.Run(name, func(t *testing.T) {
			open := func(lanes int) (env.Game, error) { return New(c, nil, lanes) }
			envtest.Conform(t, open)
			envtest.NoAllocation(t, open)
			reorganisations := 0.0
			play(t, c, 5000, func(state *env.State) bool {
				if len(state.Failures) > 0 || state.End == env.Terminated || state.Measurements[0] <= 0 {
					t.Fatalf("the step gave %v at a margin of %v", state.Failures, state.Measurements[0])
				}
				reorganisations += state.Measurements[1]
				return true
			})
			if reorganisations == 0 {
				t.Error("it never reorganised")
			}
		})
	}
}

func TestAboutOneStepOfSixReorganises(t *testing.T) {
	for _, mechanism := range []string{spadaName, psoppName} {
		var weathered, reorganised float64
		play(t, configWith(func(c *Config) { c.Mechanism = mechanism }), 12000, func(state *env.State) bool {
			if state.Observation[0] == 0 {
				weathered, reorganised = weathered+1, reorganised+state.Measurements[1]
			}
			return true
		})
		if share := reorganised / weathered; share < 1.0/8 || share > 1.0/4 {
			t.Errorf("%s reorganises in %.3f of steps", mechanism, share)
		}
	}
}

func TestTheTesterReachesExactlyTheValidConfigurations(t *testing.T) {
	c := configWith(func(c *Config) { c.Plants, c.Groups, c.MinSize = Range{2, 12}, Range{1, 1}, Range{3, 5} })
	reached := map[bounds]bool{}
	var descend func(open ranges, p parameter)
	descend = func(open ranges, p parameter) {
		if p > maxSize {
			reached[bounds{open[plants][0], open[minCount][0], open[maxCount][0], open[minSize][0], open[maxSize][0]}] = true
			return
		}
		options := open.options(p, false, nil)
		if len(options) == 0 {
			t.Fatalf("%v leaves no choice of %s", open, p)
		}
		for level := range levels {
			for _, value := range p.band(options, level) {
				open[p] = Range{int(value), int(value)}
				descend(open, p+1)
			}
		}
	}
	descend(c.ranges(), plants)
	m := &model{world: newWorld(newRules(c, nil))}
	for code := range 11 * 6 * 6 * 3 * 11 {
		b := bounds{2 + code%11, 1 + code/11%6, 1 + code/66%6, 3 + code/396%3, 2 + code/1188}
		m.values = configuration{b.plants, 1, b.minCount, b.maxCount, b.minSize, b.maxSize}
		if valid := m.Solvable() && 2*b.maxCount <= b.plants && b.maxSize <= b.plants; valid != reached[b] {
			t.Errorf("%+v is valid: %v, but reached: %v", b, valid, reached[b])
		}
	}
}

func TestWeatherCostsItsSurprise(t *testing.T) {
	actions := newRules(DefaultConfig(), nil).actions()
	for name, want := range map[string]float64{"plants band 2": 0, "region 1 rainy to rainy": 0, "region 2 sunny to rainy": math.Log(3)} {
		if got := actions.Costs[slices.Index(actions.Names, name)]; math.Abs(got-want) > 1e-12 {
			t.Errorf("%s costs %v, not %v", name, got, want)
		}
	}
}

func TestBadSettingsAreBlamed(t *testing.T) {
	for key, change := range map[string]func(*Config){
		"weather.profile.1":    func(c *Config) { c.Weather.Profile = corridor.Profile{{1, 0, 0}, {0.5, 0.3, 0.1}, {0, 0, 1}} },
		"weather.states.1":     func(c *Config) { c.Weather.States = []WeatherState{{Name: "fog"}, {Name: "fog"}} },
		"weather.seed":         func(c *Config) { c.Weather.Seed = 3 },
		"weather.generate":     func(c *Config) { c.Weather.Generate, c.Weather.Profile = 3, corridor.Profile{{1}} },
		"bugs.1":               func(c *Config) { c.Bugs = []string{"psopp-f1", "spada-f1"} },
		"spada":                func(c *Config) { c.SPADA.Candidates[1] = 3 },
		"plants":               func(c *Config) { c.Plants = Range{9, 8} },
		"plants.1":             func(c *Config) { c.Plants[1] = 1001 },
		"groups":               func(c *Config) { c.Plants[1], c.Groups[0] = 10, 6 },
		"max_size":             func(c *Config) { c.Plants, c.MinSize, c.MaxSize = Range{10, 10}, Range{4, 4}, Range{4, 4} },
		"psopp.own_moves":      func(c *Config) { c.PSOPP.OwnMoves[0], c.PSOPP.RandomMoves[0] = 60, 60 },
		"scheduling.most_late": func(c *Config) { c.Scheduling.MostLate = 8 },
	} {
		_, err := New(configWith(change), nil, 1)
		if blamed, ok := errors.AsType[*setting.Error](err); !ok || blamed.Key != key {
			t.Errorf("want %s blamed, got %v", key, err)
		}
	}
}

func TestTheFourthLateScheduleOfEightStartsAReorganisation(t *testing.T) {
	c := configWith(func(c *Config) { c.Plants, c.Tolerance, c.Scheduling.Limit = Range{100, 100}, 100, 1e-9 })
	var got []float64
	play(t, c, len(c.choices())+8, func(state *env.State) bool {
		got = append(got, state.Measurements[1])
		return true
	})
	if got, want := got[len(got)-8:], []float64{0, 0, 0, 1, 0, 0, 0, 1}; !slices.Equal(got, want) {
		t.Errorf("reorganised at %v", got)
	}
}

func TestPicturesBearAnyObservation(t *testing.T) {
	c := DefaultConfig()
	var last string
	play(t, c, 20, func(state *env.State) bool {
		last = c.Draw(state, nil)
		for _, factor := range []float64{1, -1e20, 1e20} {
			edited := slices.Clone(state.Observation)
			for i := range edited {
				edited[i] *= factor
			}
			c.Draw(&env.State{Observation: edited}, nil)
			canvas := &drawing.Canvas{}
			if c.Illustrate(canvas, []drawing.Moment{{Observation: edited}}); len(canvas.Shapes) == 0 {
				t.Error("nothing was pictured")
			}
		}
		return true
	})
	if !strings.Contains(last, "largest") || !strings.Contains(last, "weather: ") {
		t.Errorf("the picture is\n%s", last)
	}
}

// commissioned has one configuration only, with virtual power plants of 10 to 40 plants.
func commissioned(mechanism string, count int) Config {
	return configWith(func(c *Config) {
		fix := func(value int) Range { return Range{value, value} }
		c.Mechanism, c.Horizon = mechanism, 100000
		c.Plants, c.Groups = fix(count), fix(count/20)
		c.MinCount, c.MaxCount, c.MinSize, c.MaxSize = fix(count/25), fix(count/15), fix(10), fix(40)
		if mechanism == spadaName {
			c.SPADA = SPADAConfig{fix(10), fix(5), fix(5)}
		} else {
			c.PSOPP = PSOPPConfig{homogeneous, fix(4), fix(1), fix(30), fix(20), fix(100)}
		}
	})
}

// BenchmarkStep times a whole step that does not reorganise.
func BenchmarkStep(b *testing.B) {
	for _, count := range []int{100, 250, 500, 1000} {
		b.Run(fmt.Sprint(count, " plants"), func(b *testing.B) {
			c := commissioned(psoppName, count)
			c.Tolerance = 100
			r := newRules(c, nil)
			l, spec, random := newLane(r), r.spec(), env.NewRandom(1, "player")
			state, action := &env.NewStates(spec, 1)[0], env.Action{}
			_ = l.Reset(env.Start{}, state)
			for b.Loop() {
				spec.Actions.Sample(state.Mask, random.Rand, &action)
				if state.Clear(); l.Step(action, state) != nil || state.Measurements[1] > 0 {
					b.Fatal("the step failed or reorganised")
				}
			}
		})
	}
}

// BenchmarkReorganise times both phases and the oracle, from a random structure.
func BenchmarkReorganise(b *testing.B) {
	for _, mechanism := range []string{spadaName, psoppName} {
		for _, count := range []int{100, 1000} {
			b.Run(fmt.Sprint(mechanism, " ", count, " plants"), func(b *testing.B) {
				l := newLane(newRules(commissioned(mechanism, count), nil))
				l.begin(1)
				members, ends := slices.Clone(l.installed.members), slices.Clone(l.installed.ends)
				for b.Loop() {
					l.installed.members, l.installed.ends = append(l.installed.members[:0], members...), append(l.installed.ends[:0], ends...)
					if !l.oracle.Run().Reconfigured {
						b.Fatal("it did not reorganise")
					}
				}
			})
		}
	}
}

// breeze trusts its first kind by the latest wind, and its second by the oldest.
type breeze struct{}

func (breeze) Version() string { return "breeze" }
func (breeze) Kinds() int      { return 2 }

func (breeze) Trust(weather *[History][2]float64, trust []float64) {
	trust[0], trust[1] = weather[History-1][0]/100, weather[0][0]/100
}

func TestAMockGivesTheTrust(t *testing.T) {
	c := commissioned(spadaName, 100)
	c.Weather.Regions = 1
	l := newLane(newRules(c, breeze{}))
	l.begin(101)
	for _, state := range []int{1, 0, 0, 0, 2} {
		l.advance(0, state)
	}
	if got := slices.Compact(slices.Sorted(slices.Values(l.trust))); !slices.Equal(got, []float64{0.08, 0.12}) {
		t.Errorf("after cloud, three times sun and rain, the trust is %v", got)
	}
	open := func(lanes int) (env.Game, error) { return New(variants["spada"], breeze{}, lanes) }
	envtest.Conform(t, open)
	envtest.NoAllocation(t, open)
}
