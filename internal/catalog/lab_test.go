package catalog

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/process"
	"github.com/gauntlet/gauntlet/internal/peertest"
)

// Odometry has no time to drift in one move, so the lab must then agree with the vacuum.
func TestTheLabBeginsLikeTheVacuum(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	config := process.DefaultConfig()
	config.Command = []string{peertest.Python(t), filepath.Join(peertest.Root(), "python", "examples", "lab", "lab.py")}
	lab, err := process.Open(t.Context(), config, 1)
	must(err)
	defer lab.Close()
	simulation, err := openVacuum(t.Context(), defaultVacuum(), 1)
	must(err)
	must(simulation.Spec().Fits(lab.Spec()))

	lanes, random := []int{0}, rand.New(rand.NewPCG(1, 2))
	got, want := env.NewStates(lab.Spec(), 1), env.NewStates(simulation.Spec(), 1)
	for seed := range int64(200) {
		must(lab.Reset(lanes, []env.Start{{Seed: seed}}, got))
		start := env.Start{Values: map[string]float64{}}
		for i, field := range lab.Spec().Observation {
			start.Values[field.Name] = got[0].Observation[i]
		}
		must(simulation.Reset(lanes, []env.Start{start}, want))
		actions := env.NewActions(lab.Spec(), 1)
		lab.Spec().Actions.Sample(got[0].Mask, random, &actions[0])
		must(lab.Step(lanes, actions, got))
		must(simulation.Step(lanes, actions, want))
		g, w := &got[0], &want[0]
		if g.SystemAction != w.SystemAction || g.End != w.End || !slices.Equal(g.Failures, w.Failures) ||
			!slices.Equal(g.Measurements, w.Measurements) || !slices.Equal(g.Mask, w.Mask) {
			t.Fatalf("from %v with action %d the lab gave %+v, and the vacuum %+v", start.Values, actions[0].Index, g, w)
		}
	}
}
