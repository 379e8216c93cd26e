package reduce

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env/cell"
	"github.com/gauntlet/gauntlet/suite/mutation"
)

var study = flag.Bool("study", false, "print the table of docs/reduce.md")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// walked is a pool of walks on layout 1, or on a generated cell if robots is not zero.
func walked(t testing.TB, robots, count int, seed int64, order int) *Pool {
	config := cell.DefaultConfig()
	if robots > 0 {
		config.Generate = &cell.Generator{Robots: robots, Seed: seed}
	}
	game := must(cell.New(config, 1))
	walks, scorer := must(mutation.Walks(t.Context(), game, count, mutation.WalkLength, seed)), mutation.NewScorer(game, 0)
	names, all := make([]string, count), make([]*cases.Case, count)
	for i, walk := range walks {
		names[i], all[i] = walk.Name, must(scorer.Case(walk))
		all[i].Trace = nil
	}
	pool := PoolOf(names, all)
	if order > 0 {
		pool.Matrix = must(mutation.Build(t.Context(), game, walks, order))
	}
	return pool
}

func reduced(t testing.TB, pool *Pool, o Options) Outcome {
	return pool.outcome(o.Method, must(pool.Choose(t.Context(), o)))
}

func TestStudy(t *testing.T) {
	if !*study {
		return
	}
	budgets := []Budget{{Steps: 30}, {Steps: 100}, {Steps: 250}, {Size: 1}, {Size: 4}, {Size: 16}}
	for _, robots := range []int{0, 12} {
		shares := map[Method]map[Budget][]float64{}
		for seed := int64(1); seed <= 10; seed++ {
			pool := walked(t, robots, 500, seed, 2)
			for _, method := range Methods {
				if shares[method] == nil {
					shares[method] = map[Budget][]float64{}
				}
				for _, budget := range budgets {
					o := reduced(t, pool, Options{Method: method, Budget: budget, Seed: seed})
					shares[method][budget] = append(shares[method][budget], 100*o.Mutants.Killed.Ratio())
					if best := shares[Kills][budget][seed-1]; 100*o.Mutants.Killed.Ratio() > best {
						t.Errorf("%d robots, seed %d, %+v: %s beats the default", robots, seed, budget, method)
					}
					if method == Kills && budget.Steps == 250 {
						fmt.Printf("seed %d: %d steps, %v, %+v\n", seed, o.Steps.Kept, o.Mutants.Killed, o.Mutants.InPool)
					}
				}
			}
		}
		for _, method := range Methods {
			fmt.Printf("| `%s` |", method)
			for _, budget := range budgets {
				mean := 0.0
				for _, share := range shares[method][budget] {
					mean += share / 10
				}
				if fmt.Printf(" %.1f", mean); budget.Steps == 250 {
					fmt.Printf(" (%.1f)", slices.Min(shares[method][budget]))
				}
				fmt.Print(" |")
			}
			fmt.Println()
		}
	}
}

func BenchmarkReduce(b *testing.B) {
	for _, count := range []int{500, 5000} {
		b.Run(fmt.Sprint("walks=", count), func(b *testing.B) {
			pool := walked(b, 12, count, 1, 2)
			for _, method := range Methods {
				b.Run(string(method), func(b *testing.B) {
					b.ReportAllocs()
					for b.Loop() {
						if c := must(pool.Choose(b.Context(), Options{Method: method, Budget: Budget{Steps: 250}, Seed: 1})).Clustering; c != nil {
							b.ReportMetric(float64(c.Rounds), "rounds")
						}
					}
				})
			}
		})
	}
}
