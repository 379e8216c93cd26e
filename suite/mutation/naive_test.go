package mutation_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/cell"
	"github.com/gauntlet/gauntlet/suite/mutation"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newCell(lanes, robots int, mechanism string, change func(*cell.Config)) env.Game {
	config := cell.DefaultConfig()
	if config.Mechanism = mechanism; robots > 0 {
		config.Generate = &cell.Generator{Robots: robots, Seed: 1}
	}
	if change != nil {
		change(&config)
	}
	return must(cell.New(config, lanes))
}

// play runs a whole sequence from a reset, and leaves the mutation points out of its states.
func play(game env.Game, sequence mutation.Sequence, mutants ...string) (states []env.State) {
	must(0, game.Configure(0, env.Configuration{Mutants: mutants}))
	solo, spec := env.NewSolo(game, 0), game.Spec()
	state := must(solo.Reset(sequence.Start))
	for _, action := range sequence.Actions {
		if state.End != env.Running || !state.Allows(action) {
			break
		}
		state = must(solo.Step(action))
		var kept env.State
		kept.CopyFrom(state)
		kept.Labels = slices.DeleteFunc(kept.Labels, func(label int) bool { return slices.Contains(spec.Mutants, spec.Labels[label]) })
		states = append(states, kept)
	}
	return states
}

func naiveKill(spec *env.Spec, original, mutant []env.State) mutation.Kill {
	adaptation := slices.Index(spec.Labels, spec.Adaptation)
	for i, want := range original {
		got := mutant[i]
		if got.End == want.End && slices.Equal(got.Observation, want.Observation) && slices.Equal(got.Measurements, want.Measurements) &&
			slices.Equal(got.Mask, want.Mask) && slices.Equal(got.Failures, want.Failures) && slices.Equal(got.Labels, want.Labels) {
			continue
		}
		switch did, does := slices.Contains(want.Labels, adaptation), slices.Contains(got.Labels, adaptation); {
		case did && !does:
			return mutation.NewKill(i+1, 2)
		case does && !did:
			return mutation.NewKill(i+1, 3)
		}
		return mutation.NewKill(i+1, 1)
	}
	return 0
}

// redeclared is a game that declares less than it can do.
type redeclared struct {
	env.Game
	spec env.Spec
}

func (r *redeclared) Spec() *env.Spec { return &r.spec }

func TestTheShortcutsAgreeWithRunningEverything(t *testing.T) {
	blackBox := func(c *cell.Config) { c.View = "black" }
	plain := &redeclared{Game: newCell(2, 0, "coalition", blackBox)}
	plain.spec = *plain.Game.Spec()
	plain.spec.Snapshots = false
	for name, c := range map[string]struct {
		game  env.Game
		walks int
	}{
		"central":      {newCell(1, 0, "central", nil), 30},
		"black box":    {newCell(3, 0, "central", blackBox), 30},
		"coalition":    {newCell(2, 0, "coalition", blackBox), 30},
		"bugs":         {newCell(2, 0, "central", func(c *cell.Config) { c.Bugs = []string{"F2", "F6"} }), 10},
		"12 robots":    {newCell(2, 12, "coalition", blackBox), 2},
		"pills":        {must(cell.NewPills(cell.DefaultPillsConfig(), 2)), 4},
		"no snapshots": {plain, 10},
	} {
		if testing.Short() {
			c.walks = min(c.walks, 3)
		}
		walks := must(mutation.Walks(t.Context(), c.game, c.walks, 15, 101))
		m, killed := must(mutation.Build(t.Context(), c.game, walks, 2)), 0
		for i, walk := range walks {
			original := play(c.game, walk)
			for j, mutant := range m.Mutants {
				want := naiveKill(c.game.Spec(), original, play(c.game, walk, strings.Split(mutant, " + ")...))
				if got := m.Row(i)[j]; got != want {
					t.Fatalf("%s, %s, %s: got step %d severity %d, want %d and %d", name, walk.Name, mutant, got.Step(), got.Severity(), want.Step(), want.Severity())
				}
				killed += min(int(want), 1)
			}
		}
		if killed == 0 || killed == len(m.Kills) {
			t.Errorf("%s: %d of %d entries are kills", name, killed, len(m.Kills))
		}
	}
}

func TestSwitchingAMutantOnIsTheSameAsConfiguringIt(t *testing.T) {
	game := newCell(1, 0, "central", nil)
	walks := must(mutation.Walks(t.Context(), game, 10, 15, 102))
	for _, name := range game.Spec().Mutants {
		configured := newCell(1, 0, "central", func(c *cell.Config) { c.Mutants = []string{name} })
		for _, walk := range walks {
			if kill := naiveKill(game.Spec(), play(configured, walk), play(game, walk, name)); kill != 0 {
				t.Fatalf("%s differs at step %d of %s", name, kill.Step(), walk.Name)
			}
		}
		// Here the mutant is the original.
		m := must(mutation.Build(t.Context(), configured, must(mutation.Walks(t.Context(), configured, 5, 15, 103)), 1))
		if fate := m.Summarize().Singles[slices.Index(m.Mutants, name)]; fate.Cases > 0 {
			t.Errorf("compared with itself, %+v", fate)
		}
	}
}

func BenchmarkKills(b *testing.B) {
	for name, robots := range map[string]int{"layout1": 0, "12robots": 12} {
		game := newCell(1, robots, "central", nil)
		walks := must(mutation.Walks(b.Context(), game, 2000, 15, 101))
		b.Run(name+"/unseen", func(b *testing.B) {
			var scorer *mutation.Scorer
			var row []mutation.Kill
			for i := 0; b.Loop(); i++ {
				if i%len(walks) == 0 {
					scorer = mutation.NewScorer(game, 0)
				}
				row = must(scorer.Kills(walks[i%len(walks)], row))
			}
		})
		b.Run(name+"/naive", func(b *testing.B) {
			solo := env.NewSolo(game, 0)
			for i := 0; b.Loop(); i++ {
				for m := range game.Spec().Mutants {
					must(0, game.Configure(0, env.Configuration{Mutants: game.Spec().Mutants[m : m+1]}))
					walk := walks[i%len(walks)]
					state := must(solo.Reset(walk.Start))
					for step := 0; step < len(walk.Actions) && state.End == env.Running; step++ {
						state = must(solo.Step(walk.Actions[step]))
					}
				}
			}
		})
		b.Run(name+"/pairs of 500", func(b *testing.B) {
			for b.Loop() {
				must(mutation.Build(b.Context(), game, walks[:500], 2))
			}
		})
	}
}
