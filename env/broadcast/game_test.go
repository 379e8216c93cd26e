package broadcast_test

import (
	"slices"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/broadcast"
	"github.com/gauntlet/gauntlet/env/envtest"
	"github.com/gauntlet/gauntlet/model/automata"
)

func open(lanes int) (env.Game, error) {
	config := automata.DefaultConfig()
	config.Components = []automata.Component{
		{Name: "switch", States: []string{"off", "on"}, Transitions: []automata.Transition{{From: "off", Send: "on", To: "on"}, {From: "on", Send: "off", To: "off"}}},
		{Name: "lamp", States: []string{"dark", "lit"}, Transitions: []automata.Transition{{From: "dark", Receive: "on", To: "lit"}, {From: "lit", Receive: "off", To: "dark"}}},
	}
	config.Scores = []automata.Score{{Name: "waste", When: map[string]string{"switch": "off", "lamp": "lit"}, Score: -2}}
	return broadcast.New(config, lanes)
}

func TestKeepsTheContract(t *testing.T) {
	envtest.Conform(t, open)
	envtest.NoAllocation(t, open)
}

func TestFaultsAsActionsAndAsMutants(t *testing.T) {
	for name, test := range map[string]struct {
		mutants, actions []string
		fails            bool
	}{
		"specified":  {nil, []string{"switch sends on", "switch sends off"}, false},
		"lost":       {nil, []string{"switch sends on", "switch sends off (lost)"}, true},
		"wrong":      {nil, []string{"switch sends on", "switch sends off; lamp receives off as on"}, true},
		"overtaken":  {nil, []string{"switch sends on (delayed)", "switch sends off"}, true},
		"waited for": {nil, []string{"switch sends on (delayed)", "wait", "switch sends off"}, false},
		"mutant":     {[]string{"lamp receives off (lost)"}, []string{"switch sends on", "switch sends off"}, true},
	} {
		game, err := open(1)
		if err != nil {
			t.Fatal(err)
		}
		if err := game.Configure(0, env.Configuration{Mutants: test.mutants}); err != nil {
			t.Fatal(err)
		}
		solo := env.NewSolo(game, 0)
		state, err := solo.Reset(env.Start{})
		for i := 0; i < len(test.actions) && err == nil; i++ {
			state, err = solo.Step(env.Action{Index: slices.Index(game.Spec().Actions.Names, test.actions[i])})
		}
		if err != nil || len(state.Failures) > 0 != test.fails {
			t.Errorf("%s: %+v, %v", name, state, err)
		}
	}
}
