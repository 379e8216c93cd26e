package suites

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"sync"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/suite/evolve"
	"github.com/gauntlet/gauntlet/suite/mutation"
)

// Evolving says how to evolve a suite. A number that is zero has its default.
type Evolving struct {
	Method      evolve.Method
	Aggregation evolve.Aggregation
	evolve.Settings
	// Steps bounds the whole suite.
	Steps int
	// Study runs every method under both aggregations, for so many Seeds.
	Study     bool
	Seeds     int
	Overrides []setup.Override
	Out       string
	// Progress is told the share of the work that is done, by one caller at a time.
	Progress func(done float64)
}

// evolution names one search by its seed's distance from the first.
type evolution struct {
	method      evolve.Method
	aggregation evolve.Aggregation
	seed        int
}

// Evolve searches for the suite that kills most of the mutants of a config's system.
func Evolve(ctx context.Context, source string, e Evolving) (*evolve.Result, error) {
	if err := cmp.Or(e.settle(), folder.RefuseUsed(e.Out), setup.RefuseInapplicable("suite evolve", e.Overrides, []string{"system", "seed"})); err != nil {
		return nil, err
	}
	job, err := setup.Load(source, e.Overrides...)
	if err != nil {
		return nil, err
	}
	if err := job.RefuseStarts("suite evolve"); err != nil {
		return nil, err
	}
	// Each lane remembers a few hundred megabytes of steps.
	const mostLanes = 8
	lanes := min(runtime.GOMAXPROCS(0), mostLanes)
	if job.IsOutside() {
		lanes = job.System.Lanes
	}
	system, err := job.StartSystem(ctx, min(e.Seeds, lanes))
	if err != nil {
		return nil, err
	}
	defer system.Close()
	game, err := job.Judged(system)
	if err != nil {
		return nil, err
	}
	spec := game.Spec()
	if len(spec.Mutants) == 0 {
		return nil, blameScoring(mutation.ErrNoMutants)
	}
	outcomes, err := e.search(ctx, game, job.Seed)
	if errors.Is(err, evolve.ErrNoKills) {
		return nil, input.Errorf("%w; try a larger --length or more --generations", err)
	} else if err != nil {
		return nil, err
	}
	found := outcomes[evolution{e.Method, e.Aggregation, 0}]
	result := &evolve.Result{
		System: spec.Name, Mutants: len(spec.Mutants), Method: e.Method, Aggregation: e.Aggregation, Seed: job.Seed, Settings: e.Settings,
		Score: e.Aggregation.Of(found.Score), Cases: found.Score.Cases, Steps: found.Score.Steps, Killed: found.Score.Killed,
		Evaluations: found.Evaluations, Budget: e.Budget(), Curve: found.Curve,
	}
	if e.Study {
		result.Study = studyOf(outcomes, e.Seeds)
	}
	for i := range found.Suite {
		found.Suite[i].Name = "evolved-" + Numbered(i, len(found.Suite))
	}
	entries, err := Record(ctx, job, game, found.Suite)
	if err != nil {
		return nil, err
	}
	return result, Write(e.Out, entries, "evolve", source, result)
}

// settle checks the options and fills in the defaults.
func (e *Evolving) settle() error {
	usual := evolve.DefaultSettings()
	switch {
	case e.Seeds > 0 && !e.Study:
		return input.Errorf("--seeds needs --compare; --seed N chooses the seed of a single search")
	case e.Steps == 0:
	case e.Size > 0 && e.Length > 0:
		return input.Errorf("--size and --length already fix the steps; give at most two of --size, --length and --steps")
	case e.Steps < max(e.Size, e.Length):
		return input.Errorf("--steps is %d, which is less than --size or --length", e.Steps)
	case e.Length > 0:
		e.Size = e.Steps / e.Length
	default:
		e.Size = cmp.Or(e.Size, (e.Steps-1)/usual.Length+1)
		e.Length = e.Steps / e.Size
	}
	e.Settings = evolve.Settings{
		Size: cmp.Or(e.Size, usual.Size), Length: cmp.Or(e.Length, usual.Length),
		Population: cmp.Or(e.Population, usual.Population), Generations: cmp.Or(e.Generations, usual.Generations),
	}
	if e.Seeds = cmp.Or(e.Seeds, 10); !e.Study {
		e.Seeds = 1
	}
	return cmp.Or(
		input.OneOf("--method", e.Method, evolve.Methods...), input.OneOf("--aggregate", e.Aggregation, evolve.Aggregations...),
		input.AtMost("the number of cases", e.Size, 200), input.AtMost("a case's length", e.Length, 1000), input.AtMost("--seeds", e.Seeds, 1000),
		input.AtMost("--population", e.Population, 10_000), input.AtMost("--generations", e.Generations, 100_000),
		input.AtMost("--population times --generations", e.Population*e.Generations, 5_000_000),
	)
}

// search gives each lane a share of the seeds.
func (e *Evolving) search(ctx context.Context, game env.Game, firstSeed int64) (map[evolution]*evolve.Outcome, error) {
	methods, aggregations := []evolve.Method{e.Method}, []evolve.Aggregation{e.Aggregation}
	if e.Study {
		methods, aggregations = evolve.Methods, evolve.Aggregations
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var mutex sync.Mutex
	outcomes, spent, total := map[evolution]*evolve.Outcome{}, 0, 0
	for _, method := range methods {
		total += e.Expected(method) * len(aggregations) * e.Seeds
	}
	spend := func(evaluations int) {
		mutex.Lock()
		defer mutex.Unlock()
		spent += evaluations
		e.Progress(min(float64(spent)/float64(total), 1))
	}
	var working sync.WaitGroup
	for lane := range game.Lanes() {
		working.Go(func() {
			scorer := mutation.NewScorer(game, lane)
			for seed := lane; seed < e.Seeds; seed += game.Lanes() {
				space := evolve.NewSpace(scorer, game.Spec(), e.Settings, firstSeed+int64(seed))
				for _, aggregation := range aggregations {
					for _, method := range methods {
						outcome, err := space.Search(ctx, method, aggregation, spend)
						if err != nil {
							stop(err)
							return
						}
						mutex.Lock()
						outcomes[evolution{method, aggregation, seed}] = outcome
						mutex.Unlock()
					}
				}
			}
		})
	}
	working.Wait()
	return outcomes, context.Cause(ctx)
}
