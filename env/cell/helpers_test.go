package cell

import (
	"slices"
	"testing"

	"github.com/gauntlet/gauntlet/env"
)

var mechanisms = []string{"central", "coalition"}

func cellWith(change func(*Config)) *Config {
	config := DefaultConfig()
	change(&config)
	return &config
}

func pillsWith(change func(*PillsConfig)) *PillsConfig {
	config := DefaultPillsConfig()
	change(&config)
	return &config
}

// bench is one lane under direct control.
type bench struct {
	*lane
	t     testing.TB
	spec  *env.Spec
	state *env.State
}

func newBench(t testing.TB, config configurable) *bench {
	t.Helper()
	r, err := config.rules()
	if err != nil {
		t.Fatal(err)
	}
	b := &bench{lane: newLane(r), t: t, spec: r.spec()}
	b.state = &env.NewStates(b.spec, 1)[0]
	b.reset()
	return b
}

func (b *bench) reset() {
	b.state.Clear()
	_ = b.Reset(env.Start{}, b.state)
}

func (b *bench) step(action int) {
	b.state.Clear()
	if err := b.Step(env.Action{Index: action}, b.state); err != nil {
		b.t.Fatal(err)
	}
}

// play takes named actions, of which only the last may end the episode, and returns its verdict.
func (b *bench) play(actions ...string) string {
	b.t.Helper()
	for _, name := range actions {
		if b.state.End != env.Running {
			b.t.Fatalf("the episode ended before %q: %s", name, b.verdict())
		}
		b.step(slices.Index(b.spec.Actions.Names, name))
	}
	return b.verdict()
}

func (b *bench) verdict() string {
	for _, failure := range b.state.Failures {
		return b.spec.Failures[failure.Kind].Name + ": " + failure.Signature
	}
	if b.passed(env.Unsolvable) {
		return env.Unsolvable
	}
	return ""
}

func (b *bench) passed(label string) bool {
	return slices.Contains(b.state.Labels, slices.Index(b.spec.Labels, label))
}

// wander takes random actions over many episodes, waiting for so many steps after each.
func (b *bench) wander(seed int64, steps, waits int, after func()) {
	random := env.NewRandom(seed, "test")
	for step := range steps {
		if b.state.End != env.Running {
			b.reset()
		}
		var action env.Action
		if step%(waits+1) == 0 {
			b.spec.Actions.Sample(b.state.Mask, random.Rand, &action)
		}
		b.step(action.Index)
		after()
	}
}

func waits(count int) []string { return slices.Repeat([]string{"wait"}, count) }
