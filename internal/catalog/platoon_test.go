package catalog

import (
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/platoon"
	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/nn/cpu"
	"github.com/gauntlet/gauntlet/train"
)

var (
	firstSeed = flag.Int64("first-seed", 1, "the first seed of the platoon's benchmarks")
	seedCount = flag.Int64("seeds", 10, "how many seeds the platoon's benchmarks use")
)

// watched notes the labels of a game of one lane.
type watched struct {
	env.Game
	seen []bool
}

func watchPlatoon(b *testing.B, starts string, horizon int, seed int64) *watched {
	options := platoon.DefaultConfig()
	options.Starts, options.Horizon, options.SampleSeed = starts, horizon, seed
	game, err := platoon.New(b.Context(), options, 1)
	if err != nil {
		b.Fatal(err)
	}
	return &watched{game, make([]bool, len(game.Spec().Labels))}
}

func (w *watched) Step(lanes []int, actions []env.Action, out []env.State) error {
	err := w.Game.Step(lanes, actions, out)
	for _, label := range out[0].Labels {
		w.seen[label] = true
	}
	return err
}

func platoonCoverage(seen []bool) (rules, properties float64) {
	counts := new(platoonOptions).Coverage(func(label int) bool { return seen[label] })
	percent := func(c Coverage) float64 { return 100 * float64(c.Covered) / float64(c.Declared) }
	return percent(counts[0]), percent(counts[1])
}

// BenchmarkPlatoonStarts repeats the paper's experiment: one nominal run from each of ten samples, 170 times.
func BenchmarkPlatoonStarts(b *testing.B) {
	const repeats, samples = 17, 10
	for _, starts := range []string{"distant", "close"} {
		b.Run(starts, func(b *testing.B) {
			sums, bySeed := map[string]float64{}, []int{}
			for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
				game, random, before := watchPlatoon(b, starts, platoon.DefaultConfig().Horizon, seed), env.NewRandom(seed, "drivers"), sums["%rules/run"]
				solo, action := env.NewSolo(game, 0), env.Action{}
				for range repeats {
					together := make([]bool, len(game.seen))
					for sample := range samples {
						clear(game.seen)
						state, err := solo.Reset(env.Start{Values: map[string]float64{"sample": float64(sample + 1)}})
						for ; err == nil && state.End == env.Running; state, err = solo.Step(action) {
							game.Spec().Actions.SampleNominal(state, random.Rand, &action)
						}
						if err != nil || len(state.Failures) > 0 {
							b.Fatal(err, state)
						}
						rules, properties := platoonCoverage(game.seen)
						sums["%rules/run"] += rules / samples
						sums["%properties/run"] += properties / samples
						for label, seen := range game.seen {
							together[label] = together[label] || seen
						}
					}
					rules, properties := platoonCoverage(together)
					sums["%rules/ten"] += rules
					sums["%properties/ten"] += properties
				}
				bySeed = append(bySeed, int((sums["%rules/run"]-before)/repeats+0.5))
			}
			b.Log("rules in one run, by seed:", bySeed)
			for unit, sum := range sums {
				b.ReportMetric(sum/float64(repeats**seedCount), unit)
			}
		})
	}
}

// coveringLearner returns the horizon and the tester of bench/platoon.yaml.
func coveringLearner(b *testing.B) (int, any) {
	document, err := config.Load(filepath.Join("..", "..", "bench", "platoon.yaml"))
	if err != nil {
		b.Fatal(err)
	}
	var preset struct {
		System struct {
			Kind    string `yaml:"kind"`
			Horizon int    `yaml:"horizon"`
		} `yaml:"system"`
		Tester struct {
			Kind            string `yaml:"kind"`
			agent.DFPConfig `yaml:",inline"`
		} `yaml:"tester"`
	}
	preset.Tester.DFPConfig = agent.DefaultDFPConfig()
	if err := document.Decode(&preset, nil); err != nil {
		b.Fatal(err)
	}
	return preset.System.Horizon, &preset.Tester.DFPConfig
}

// BenchmarkPlatoonRules counts the steps, learning included, until all rules are covered.
// The nominal drivers also play the learner's short episodes, to tell their gain from that of learning.
func BenchmarkPlatoonRules(b *testing.B) {
	const budget = 30_000
	full := platoon.DefaultConfig().Horizon
	short, learner := coveringLearner(b)
	for _, row := range []struct {
		kind, starts string
		horizon      int
	}{
		{"profile", "distant", full}, {"profile", "close", full}, {"random", "distant", full}, {"fuzzer", "distant", full},
		{"frontier", "distant", full}, {"frontier", "close", full}, {"dfp", "distant", short}, {"profile", "distant", short}, {"profile", "close", short},
	} {
		b.Run(fmt.Sprintf("%s/%s/%d", row.kind, row.starts, row.horizon), func(b *testing.B) {
			var steps []int64
			for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
				game := watchPlatoon(b, row.starts, row.horizon, seed)
				backend, err := cpu.New(cpu.Options{})
				if err != nil {
					b.Fatal(err)
				}
				options := Testers[slices.IndexFunc(Testers, func(t Tester) bool { return t.Name == row.kind })].Defaults()
				if row.kind == "dfp" {
					options = learner
				}
				tester, err := NewTester(config.Choice{Kind: row.kind, Options: options}, agent.Setup{Spec: game.Spec(), Lanes: 1, Seed: seed, Backend: backend})
				if err != nil {
					b.Fatal(err)
				}
				loop := train.NewLoop(game, tester, train.Options{Seed: seed, Steps: budget})
				for !loop.Done() && slices.Contains(game.seen[:platoon.Rules], false) {
					if err := loop.Round(b.Context()); err != nil {
						b.Fatal(err)
					}
				}
				steps = append(steps, loop.Tally().Steps)
			}
			b.Log("by seed:", steps)
			slices.Sort(steps)
			b.ReportMetric(float64(steps[len(steps)/2]+steps[(len(steps)-1)/2])/2, "median-steps")
		})
	}
}
