package agent_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/envtest"
	"github.com/gauntlet/gauntlet/policy"
)

const discount = 0.8

// valued is a policy that can say what it thinks actions are worth.
type valued interface {
	Of(state *env.State) []float32
}

func valueLearners(nStep int) map[string]builder {
	deep := func(head string, extensions bool) builder {
		return dqn(func(c *agent.DQNConfig) {
			c.Head, c.Discount, c.NStep, c.MarginWeight, c.TargetEvery, c.Double = head, new(discount), nStep, 0, 100, extensions
			c.Exploration.To, c.LearningRate = 1, 5e-4
			if !extensions {
				c.Priority, c.Dueling = 0, new(false)
			}
		})
	}
	return map[string]builder{
		"qtable":         qtable(func(c *agent.QTableConfig) { c.Discount, c.Exploration.To = discount, 1 }),
		"plain":          deep("per_action", false),
		"extended":       deep("per_action", true),
		"plain features": deep("features", false),
		"features":       deep("features", true),
	}
}

func TestValuesMatchTheCorridor(t *testing.T) {
	worth := func(cell int) float64 {
		return math.Pow(discount, float64(envtest.CorridorCells-1-min(max(cell, 0), envtest.CorridorCells-1)))
	}
	for name, build := range valueLearners(1) {
		t.Run(name, func(t *testing.T) {
			values := trained(t, envtest.Corridor, build, 8000).Policy().(valued)
			for cell := range envtest.CorridorCells {
				want := []float64{discount * worth(cell-1), discount * worth(cell+1)}
				if cell == envtest.CorridorCells-1 {
					want = append(want, 1)
				}
				got := values.Of(must(env.NewSolo(must(envtest.Corridor(1)), 0).Reset(env.Start{Seed: int64(cell)})))
				for action := range want {
					if math.Abs(float64(got[action])-want[action]) > 0.02 {
						t.Errorf("cell %d, action %d is worth %.3f, want %.3f", cell, action, got[action], want[action])
					}
				}
			}
		})
	}
}

// Taking truncation for termination would give 2.5 with one step and 2.2 with five,
// and a window that crossed episodes would mix up the discounts.
func TestValuesLookPastTruncation(t *testing.T) {
	for _, nStep := range []int{1, 3, 5} {
		for _, name := range []string{"qtable", "plain", "extended"} {
			t.Run(fmt.Sprint(name, nStep), func(t *testing.T) {
				learned := trained(t, envtest.Treadmill, valueLearners(nStep)[name], 5000).Policy()
				got := learned.(valued).Of(&env.NewStates(learned.Spec(), 1)[0])[0]
				if want := 1 / (1 - discount); math.Abs(float64(got)-want) > 0.05 {
					t.Errorf("walking is worth %.3f, want %.3f", got, want)
				}
			})
		}
	}
}

func TestGoalChangesWithoutRetraining(t *testing.T) {
	tester := trained(t, envtest.Corridor, dfp(func(c *agent.DFPConfig) { c.Offsets = []int{1} }), 3000).(*agent.DFP)
	middle := must(env.NewSolo(must(envtest.Corridor(1)), 0).Reset(env.Start{Seed: 2}))
	for _, test := range []struct {
		goal policy.Goal
		want int
	}{
		{nil, envtest.Forward},
		{policy.Goal{{Measurement: "gap", Weight: 1}}, envtest.Back},
		{policy.Goal{{Inside: map[string][]string{"gap": {"4", "4"}}, Slack: 0.5, Weight: 1}}, envtest.Back},
		{policy.Goal{{Inside: map[string][]string{"gap": {"0", "cell"}}, Slack: 0.5, Weight: 1}}, envtest.Forward},
	} {
		if err := tester.SetGoal(test.goal); err != nil {
			t.Fatal(err)
		}
		var action env.Action
		if tester.Policy().Act(middle, nil, &action); action.Index != test.want {
			t.Errorf("goal %v takes action %d, want %d", test.goal, action.Index, test.want)
		}
	}
}

// The treadmill pays 1 a step for four steps, so the typical change over three steps
// shows what was made of the windows that its end cut short.
func TestFuturesStopAtTheEpisodesEnd(t *testing.T) {
	for repeat, want := range map[bool]float64{false: 3, true: math.Sqrt((9 + 9 + 4 + 1) / 4.0)} {
		build := dfp(func(c *agent.DFPConfig) { c.Offsets, c.RepeatTruncated = []int{1, 3}, repeat })
		units := trained(t, envtest.Treadmill, build, 80).Policy().(*policy.Futures).Units
		if units[0] != 1 || math.Abs(float64(units[1])-want) > 1e-6 {
			t.Errorf("repeating %v: typical changes are %v, want 1 and %v", repeat, units, want)
		}
	}
}
