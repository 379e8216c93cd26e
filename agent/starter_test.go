package agent_test

import (
	"testing"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/policy"
)

func TestAStarterInheritsTheFavouritesThatItAllows(t *testing.T) {
	starts := &policy.Starts{Ranges: []env.StartField{{Name: "x", Max: 1000, Controllable: true}}}
	starter := agent.NewLearningStarter(agent.Setup{Spec: &env.Spec{}, Lanes: 1, Starts: starts})
	starter.Inherit(&policy.Starts{Favourites: []map[string]float64{{"x": 2000}, {"y": 1}, {"x": 700}}})
	if kept := starter.Frozen().Favourites; len(kept) != 1 || kept[0]["x"] != 700 {
		t.Fatalf("it keeps %v", kept)
	}
	near := 0
	for seed := range int64(100) {
		if x := starter.Draw(0, seed)["x"]; 680 < x && x < 720 {
			near++
		}
	}
	if near < 20 {
		t.Errorf("%d of 100 starts are near the favourite", near)
	}
}
