package grid

import (
	"slices"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/corridor"
)

const (
	leftOut = "invalid result: a plant is left out"
	doubled = "invalid result: a plant is in two places"
)

var symptoms = map[string]string{
	"spada-f1": leftOut, "spada-f2": leftOut, "spada-f3": leftOut, "spada-f4": doubled,
	"psopp-f1": doubled, "psopp-f2": doubled, "psopp-f3": leftOut, "psopp-f4": leftOut, "psopp-f5": doubled, "psopp-f5d": doubled,
}

func withBugs(bugs ...string) Config {
	return configWith(func(c *Config) { c.Mechanism, c.Bugs = mechanismOf(bugs[0]), bugs })
}

func replay(t *testing.T, c Config, seed int64, actions []env.Action) []env.Failure {
	t.Helper()
	game, err := New(c, nil, 1)
	if err != nil {
		t.Fatal(err)
	}
	solo := env.NewSolo(game, 0)
	state, err := solo.Reset(env.Start{Seed: seed})
	for i := 0; i < len(actions) && err == nil; i++ {
		state, err = solo.Step(actions[i])
	}
	if err != nil {
		t.Fatal(err)
	}
	return state.Failures
}

func TestEachBugHasACaseThatPassesWithoutIt(t *testing.T) {
	for bug, symptom := range symptoms {
		t.Run(bug, func(t *testing.T) {
			c := withBugs(bug)
			c.Horizon = 20
			seed, actions := play(t, c, 30000, func(state *env.State) bool { return len(state.Failures) == 0 })
			if got := replay(t, c, seed, actions); !slices.Equal(got, []env.Failure{{Kind: corridor.Compute, Signature: symptom}}) {
				t.Errorf("the case gives %v", got)
			}
			c.Thresholds = Thresholds{Many: 1000, Few: 1, Large: 1000}
			if got := replay(t, c, seed, actions); len(got) > 0 {
				t.Errorf("below the thresholds, the case gives %v", got)
			}
			c.Thresholds, c.Bugs = Thresholds{}, nil
			if got := replay(t, c, seed, actions); len(got) > 0 {
				t.Errorf("without the bug, the case gives %v", got)
			}
		})
	}
}

// detections counts the failures that each view sees in nominal runs of a small grid.
func detections(t *testing.T, bugs ...string) (gray, black int) {
	c := withBugs(bugs...)
	c.Plants[1], c.Thresholds.Large = 100, 3
	l := newLane(newRules(c, nil))
	for seed := range int64(100) {
		for l.begin(seed); !l.configured(); {
			l.choose(l.anyBand())
		}
		for range 20 {
			l.advance(-1, 0)
			outcome := l.oracle.Run()
			if outcome.Reconfigured {
				l.settle()
			}
			if outcome.Gray && outcome.Failure.Kind != corridor.Compute {
				t.Errorf("%v gave %v", bugs, outcome.Failure)
			}
			if outcome.Gray {
				gray++
			}
			if outcome.Black {
				black++
				break
			}
		}
	}
	return gray, black
}

func TestDistributionMasksEverySPADABug(t *testing.T) {
	for _, bugs := range [][]string{{"spada-f1"}, {"spada-f2"}, {"spada-f3"}, {"spada-f4"}, {"spada-f1", "spada-f2", "spada-f3", "spada-f4"}} {
		if gray, black := detections(t, bugs...); gray == 0 || black > 0 {
			t.Errorf("of %v, the gray box saw %d failures and the black box %d", bugs, gray, black)
		}
	}
}

func TestDistributionMasksSomePSOPPFailures(t *testing.T) {
	if gray, black := detections(t, "psopp-f1", "psopp-f2", "psopp-f3", "psopp-f4", "psopp-f5"); black == 0 || black >= gray {
		t.Errorf("the gray box saw %d failures and the black box %d", gray, black)
	}
}

func structureOf(parts ...[]plant) *structure {
	s := &structure{}
	for _, members := range parts {
		s.add(members)
	}
	return s
}

func TestOmittedPlantsStayAndDoubledOnesLandOnce(t *testing.T) {
	d := &distributor{installed: structureOf([]plant{0, 1, 2}, []plant{3, 4}, []plant{5})}
	if err := d.Distribute(structureOf([]plant{0, 3, 5}, []plant{5, 4})); err != nil {
		t.Fatal(err)
	}
	if want := structureOf([]plant{1, 2}, []plant{0, 3}, []plant{4, 5}); !slices.Equal(d.installed.members, want.members) || !slices.Equal(d.installed.ends, want.ends) {
		t.Errorf("installed %v", *d.installed)
	}
}

func TestMechanismsImproveTheirObjectives(t *testing.T) {
	swarm, clusters := commissioned(psoppName, 200), commissioned(psoppName, 200)
	swarm.PSOPP.Iterations = Range{3000, 3000}
	clusters.PSOPP.Iterations, clusters.PSOPP.Objective = Range{3000, 3000}, kMeans
	for _, test := range []struct {
		config Config
		share  float64
	}{{commissioned(spadaName, 200), 0.25}, {swarm, 0.4}, {clusters, 0.92}} {
		l := newLane(newRules(test.config, nil))
		l.begin(101)
		before := l.dissimilarity
		l.oracle.Run()
		if l.settle(); l.dissimilarity > test.share*before {
			t.Errorf("%s %s went from %v to %v", test.config.Mechanism, test.config.PSOPP.Objective, before, l.dissimilarity)
		}
	}
}

type asleep struct{}

func (asleep) Detect() bool                { return false }
func (asleep) Distribute(*structure) error { return nil }

func TestTheOracleCatchesStubsOfTheOtherPhases(t *testing.T) {
	l := newLane(newRules(commissioned(spadaName, 200), nil))
	l.begin(101)
	for kind, mechanism := range map[int]corridor.Mechanism[structure]{
		corridor.Detect:     {Detector: asleep{}},
		corridor.Distribute: {Detector: l.world, Computer: newSPADA(l.world), Distributor: asleep{}},
	} {
		if outcome := corridor.New(corridor.DefaultConfig(), &model{world: l.world}, mechanism).Run(); !outcome.Gray || outcome.Failure.Kind != kind {
			t.Errorf("want a failure of kind %d, got %+v", kind, outcome)
		}
	}
}

func TestContendersMeetTheSameGridAndWeather(t *testing.T) {
	var trusts [][]float64
	for _, mechanism := range []string{spadaName, psoppName} {
		l := newLane(newRules(configWith(func(c *Config) { c.Mechanism = mechanism }), nil))
		l.perform(101, 30, &corridor.Meter{})
		trusts = append(trusts, l.trust)
	}
	if !slices.Equal(trusts[0], trusts[1]) {
		t.Error("the plants' trust differs")
	}
}
