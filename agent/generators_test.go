package agent_test

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/envtest"
	"github.com/gauntlet/gauntlet/policy"
	"github.com/gauntlet/gauntlet/train"
)

// drilling is the thesis's worked example: only robot 0 drills, and it can also insert and tighten.
var drilling = envtest.Workshop{
	Faults: []env.Fault{{Action: "r0"}, {Action: "r1-insert"}, {Action: "r1-tighten"}, {Action: "r2-tighten"}},
	Needs: []env.Need{
		{Name: "drill", Providers: [][]string{{"r0"}}},
		{Name: "insert", Providers: [][]string{{"r0"}, {"r1-insert"}}},
		{Name: "tighten", Providers: [][]string{{"r0"}, {"r1-tighten"}, {"r2-tighten"}}},
	},
}

// randomWorkshop has four robots with two tools each, for three needs. Fault 3r is robot r.
func randomWorkshop(seed int64) envtest.Workshop {
	random, w := env.NewRandom(seed, "workshop"), envtest.Workshop{Needs: []env.Need{{Name: "a"}, {Name: "b"}, {Name: "c"}}}
	for robot := range 4 {
		name := fmt.Sprint("r", robot)
		tools := []string{name + "-left", name + "-right"}
		w.Faults = append(w.Faults, env.Fault{Action: name, Subsumes: tools}, env.Fault{Action: tools[0]}, env.Fault{Action: tools[1]})
		for i, need := range []int{robot % 3, random.IntN(3)} {
			w.Needs[need].Providers = append(w.Needs[need].Providers, []string{name, tools[i]})
		}
	}
	return w
}

func solvable(w envtest.Workshop, active uint64) bool {
	isActive := func(name string) bool {
		return active>>slices.IndexFunc(w.Faults, func(f env.Fault) bool { return f.Action == name })&1 != 0
	}
	return !slices.ContainsFunc(w.Needs, func(need env.Need) bool {
		return !slices.ContainsFunc(need.Providers, func(faults []string) bool { return !slices.ContainsFunc(faults, isActive) })
	})
}

func boundary(change func(*agent.BoundaryConfig)) builder {
	return changed(agent.DefaultBoundaryConfig(), change, agent.NewBoundary)
}

func depthFirst(change func(*agent.SearchConfig)) builder {
	return changed(agent.DefaultSearchConfig(), change, agent.NewDepthFirst)
}

var (
	plainBoundary = boundary(func(c *agent.BoundaryConfig) { c.Subsumption, c.MinimalRedundancy = false, false })
	fullBoundary  = boundary(func(*agent.BoundaryConfig) {})
	plainDepth    = depthFirst(func(*agent.SearchConfig) {})
)

func soloLoop(open opener, build builder, steps int64) (*train.Loop, agent.Exhaustive) {
	game := must(open(1))
	search := must(build(agent.Setup{Spec: game.Spec(), Lanes: 1, Seed: 1})).(agent.Exhaustive)
	return train.NewLoop(game, search, train.Options{Seed: 1, Steps: steps}), search
}

// exhaust returns a complete search, its tally and the sets that its steps led to.
func exhaust(t *testing.T, w envtest.Workshop, build builder) (search agent.Exhaustive, tally train.Tally, visited []uint64) {
	t.Helper()
	w.Visit = func(active uint64) { visited = append(visited, active) }
	loop, search := soloLoop(w.Open, build, 1_000_000)
	if err := loop.Run(t.Context()); err != nil || !search.Complete() {
		t.Fatalf("the search got to %+v: %v", search.Searched(), err)
	}
	return search, loop.Tally(), visited
}

func TestTheWorkshopConforms(t *testing.T) { envtest.Conform(t, randomWorkshop(1).Open) }

func TestProfileRenormalisesWhatGuardsAllow(t *testing.T) {
	weights, names := []float64{0.5, 0.3, 0.2}, []string{"a", "b", "c"}
	for _, actions := range []env.Actions{{Names: names, Probabilities: weights}, {Names: names, Probabilities: []float64{0, 0, 1}, Markov: true}} {
		spec := &env.Spec{Name: "s", Observation: []env.Field{{Name: "x"}}, Rewarded: true, Actions: actions}
		profile := must(policy.Unmarshal(must(policy.Marshal(agent.NewNominal(agent.Setup{Spec: spec}).Policy())), nil))
		state, random := &env.State{Mask: []bool{false, true, true}, Probabilities: weights}, env.NewRandom(1, "")
		const draws = 200_000
		var shares [3]float64
		var action env.Action
		for range draws {
			profile.Act(state, random.Rand, &action)
			shares[action.Index] += 1.0 / draws
		}
		if shares[0] != 0 || math.Abs(shares[1]-0.6) > 0.004 {
			t.Errorf("markov %v: the shares are %v", actions.Markov, shares)
		}
	}
}

func TestBoundaryFollowsTheWorkedExample(t *testing.T) {
	plain, _, visited := exhaust(t, drilling, plainBoundary)
	var firsts []uint64
	for _, set := range visited {
		if !slices.Contains(firsts, set) {
			firsts = append(firsts, set)
		}
	}
	if want := []uint64{0b1, 0b10, 0b100, 0b1000, 0b110, 0b1010, 0b1100, 0b1110}; !slices.Equal(firsts, want) {
		t.Errorf("without heuristics it tries %b", firsts)
	}
	guided, _, visited := exhaust(t, drilling, fullBoundary)
	if want := (agent.Searched{Complete: true, Tests: 3, Unsolvable: 1, Proposed: 1, Tolerated: 1}); guided.Searched() != want || !slices.Equal(visited[2:], []uint64{0b1110, 0b1}) {
		t.Errorf("with heuristics it tries %b: %+v", visited, guided.Searched())
	}
	for _, search := range []agent.Exhaustive{plain, guided} {
		if sets, _ := search.(agent.Boundary).CriticalSets(); !reflect.DeepEqual(sets, [][]int{{0}}) {
			t.Errorf("the critical sets are %v", sets)
		}
	}
}

func TestBoundaryFindsTheCriticalSetsOfBruteForce(t *testing.T) {
	for seed := range int64(24) {
		w := randomWorkshop(seed)
		w.Replays, w.Guarded = seed&8 != 0, []string{"", "", "r1-left"}[seed%3]
		var want, got []uint64
		for set := range uint64(1) << len(w.Faults) {
			if !solvable(w, set) && !slices.ContainsFunc(want, func(smaller uint64) bool { return smaller&^set == 0 }) {
				want = append(want, set)
			}
		}
		search, _, _ := exhaust(t, w, boundary(func(c *agent.BoundaryConfig) {
			c.Subsumption, c.MinimalRedundancy, c.Shuffle = seed&1 != 0, seed&2 != 0, seed&4 != 0
		}))
		sets, _ := search.(agent.Boundary).CriticalSets()
		for i, set := range sets {
			got = append(got, 0)
			for _, fault := range set {
				got[i] |= 1 << fault
			}
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("seed %d: got %b, want %b", seed, got, want)
		}
	}
}

func TestSearchesMissNoSolvableSet(t *testing.T) {
	w := randomWorkshop(1)
	w.Guarded = "r2"
	for i := range w.Faults {
		w.Faults[i].Subsumes = nil
	}
	for name, build := range map[string]builder{"depth-first": plainDepth, "boundary": plainBoundary} {
		search, _, visited := exhaust(t, w, build)
		slices.Sort(visited)
		for set := uint64(1); set < 1<<len(w.Faults); set++ {
			if _, tried := slices.BinarySearch(visited, set); solvable(w, set) && !tried {
				t.Fatalf("%s misses %b", name, set)
			}
		}
		if counts := search.Searched(); counts.Waits == 0 || counts.DeadEnds > 0 {
			t.Errorf("%s: %+v", name, counts)
		}
	}
}

func TestSnapshotsAndHeuristicsSaveSteps(t *testing.T) {
	w, replayed := randomWorkshop(1), randomWorkshop(1)
	replayed.Replays = true
	steps := func(w envtest.Workshop, build builder) int64 {
		_, tally, visited := exhaust(t, w, build)
		if tally.Steps != int64(len(visited))+tally.Abandoned+tally.Restored {
			t.Errorf("%d steps were taken, and %+v counted", len(visited), tally)
		}
		return tally.Steps
	}
	plain := steps(w, plainBoundary)
	for name, pair := range map[string][2]int64{
		"snapshots in boundary":    {plain, steps(replayed, plainBoundary)},
		"snapshots in depth-first": {steps(w, plainDepth), steps(replayed, plainDepth)},
		"subsumption":              {steps(w, boundary(func(c *agent.BoundaryConfig) { c.MinimalRedundancy = false })), plain},
		"minimal redundancy":       {steps(w, boundary(func(c *agent.BoundaryConfig) { c.Subsumption = false })), plain},
	} {
		if pair[0] >= pair[1] {
			t.Errorf("%s: %d steps with, %d without", name, pair[0], pair[1])
		}
	}
}

func TestDepthBoundsTheSetsAndRoundsRepeatThem(t *testing.T) {
	search, _, visited := exhaust(t, drilling, depthFirst(func(c *agent.SearchConfig) { c.Depth, c.Rounds = 1, 3 }))
	if len(visited) != 12 || slices.ContainsFunc(visited, func(set uint64) bool { return bits.OnesCount64(set) > 1 }) || slices.Equal(visited[:4], visited[4:8]) {
		t.Errorf("it tries %b", visited)
	}
	if tests := math.Pow(10, search.Extent()); math.Round(tests) != 15 || search.Searched().Tests != 15 {
		t.Errorf("it foresees %v tests, and makes %d", tests, search.Searched().Tests)
	}
}

func TestDepthFirstTriesSequencesWhereThereAreNoFaults(t *testing.T) {
	loop, search := soloLoop(envtest.Corridor, depthFirst(func(c *agent.SearchConfig) { c.Dwell = new(0) }), 100_000)
	if err := loop.Run(t.Context()); err != nil || !search.Complete() || loop.Tally().Failures == 0 {
		t.Fatalf("%+v, %+v: %v", search.Searched(), loop.Tally(), err)
	}
	shortest := envtest.CorridorCells - int(env.EpisodeSeed(1, env.Training, 1)%envtest.CorridorCells)
	if trace := search.Policy().(*policy.Sequence).Trace; len(trace) != shortest {
		t.Errorf("the policy is %v, but %d steps would do", trace, shortest)
	}
}

func TestSearchesResumeExactly(t *testing.T) {
	again := func(c *agent.SearchConfig) { c.Rounds, c.Dwell = 50, new(2) }
	for name, build := range map[string]builder{
		"depth-first": plainDepth, "dwelling": depthFirst(again), "plain": plainBoundary,
		"boundary": boundary(func(c *agent.BoundaryConfig) { c.Rounds = 50 }),
	} {
		var visited [2][]uint64
		var counts [2]agent.Searched
		for i, sitting := range []int64{2000, 97} {
			w, path := randomWorkshop(2), filepath.Join(t.TempDir(), "state")
			w.Guarded, w.Visit = "r1-left", func(active uint64) { visited[i] = append(visited[i], active) }
			for stop, done := sitting, false; !done; stop += sitting {
				loop, search := soloLoop(w.Open, build, 2000)
				var err error
				if stop > sitting {
					err = errors.Join(train.ReadCheckpoint(path, loop), loop.Rejoin(0))
				}
				for err == nil && !loop.Done() && loop.Tally().Steps < stop {
					err = loop.Round(t.Context())
				}
				if err := errors.Join(err, train.WriteCheckpoint(path, loop)); err != nil {
					t.Fatal(err)
				}
				done, counts[i] = loop.Done(), search.Searched()
			}
		}
		if !slices.Equal(visited[0], visited[1]) || counts[0] != counts[1] || len(visited[0]) < 200 {
			t.Errorf("%s: straight %+v, resumed %+v", name, counts[0], counts[1])
		}
	}
}

func TestSearchesRefuseWhatTheyCannotPlay(t *testing.T) {
	for _, c := range []struct {
		open  opener
		build builder
		lanes int
		want  string
	}{
		{envtest.Dial, plainDepth, 1, "real-valued"}, {envtest.Corridor, fullBoundary, 1, "declares none"}, {drilling.Open, fullBoundary, 2, "lanes: 1"},
	} {
		if _, err := c.build(agent.Setup{Spec: must(c.open(1)).Spec(), Lanes: c.lanes}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

// crashing loses the episode whenever its second action is taken.
type crashing struct{ env.Game }

func (c crashing) Step(lanes []int, actions []env.Action, out []env.State) error {
	err := c.Game.Step(lanes, actions, out)
	if len(lanes) > 0 && actions[0].Index == 1 {
		out[0].End = env.Lost
	}
	return err
}

func TestALostTestIsTriedOnceMoreAndThenLeftOut(t *testing.T) {
	loop, search := soloLoop(func(lanes int) (env.Game, error) { return crashing{must(drilling.Open(lanes))}, nil }, plainDepth, 1000)
	if err := loop.Run(t.Context()); err != nil || loop.Tally().LostEpisodes != 2 ||
		search.Searched() != (agent.Searched{Complete: true, Tests: 6, Unsolvable: 1, DeadEnds: 1}) {
		t.Errorf("%+v, %+v: %v", search.Searched(), loop.Tally(), err)
	}
}

func TestSearchesDoNotAllocateAStep(t *testing.T) {
	w := randomWorkshop(1)
	w.Replays = true
	for name, build := range map[string]builder{"depth-first": plainDepth, "boundary": plainBoundary} {
		loop, search := soloLoop(w.Open, build, 0)
		// Only a longer path or a new critical set takes memory.
		allocations := testing.AllocsPerRun(1, func() {
			for range 1000 {
				_ = loop.Round(t.Context())
			}
		})
		if allocations > 50 || search.Complete() {
			t.Errorf("%s: %v allocations; %+v", name, allocations, search.Searched())
		}
	}
}
