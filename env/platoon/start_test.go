package platoon

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/configs"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/numeric"
	"github.com/gauntlet/gauntlet/model/component"
)

func TestEveryConfigurationIsAStart(t *testing.T) {
	game, err := New(t.Context(), DefaultConfig(), 1)
	p := playerOf(t, game, err)
	model, err := component.Load(DefaultConfig().Model)
	if err != nil {
		t.Fatal(err)
	}
	all, err := model.Enumerate(t.Context(), 101, component.DefaultLimit)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range all.Configurations {
		if err := p.Reset([]int{0}, []env.Start{{Values: model.Start(c)}}, p.states); err != nil {
			t.Fatal(err)
		}
		platoons, parked, vehicles := 0, 0, 0
		for _, row := range groups(p.state.Observation) {
			vehicles += len(row)
			first := c.Components[c.OfType("Vehicle")[row[0].number-1]]
			if row[0].distance != first.Parameters["distance"] || len(row) > 1 && c.Components[c.Delegate(first.Parent, "leader")].Name != first.Name {
				t.Errorf("%v is first in\n%s", row[0], c)
			}
			platoons, parked = platoons+min(len(row)-1, 1), parked+int(numeric.Truth(row[0].usage == docked))
		}
		if vehicles != len(c.OfType("Vehicle")) || platoons != len(c.OfType("Platoon")) || parked != strings.Count(c.String(), "docks") {
			t.Errorf("%d vehicles, %d platoons and %d docked for\n%s", vehicles, platoons, parked, c)
		}
	}
	for _, values := range []map[string]float64{{"sample": 1, "vehicle_count": 1}, {"vehicle_count": 1, "platoon_count": 2}, {"lorry": 1}} {
		if err := p.Reset([]int{0}, []env.Start{{Values: values}}, p.states); !errors.Is(err, env.ErrBadStart) {
			t.Errorf("%v: %v", values, err)
		}
	}
}

func TestModelsThatTheGameCannotDrive(t *testing.T) {
	for _, c := range [][3]string{
		{"count: [1, 5]", "count: [1, 9]", "at most 8"},
		{"battery:", "fuel:", "needs the parameters battery"},
		{"[20, 100]", "[20, 200]", "within 0 to 100"},
		{"leader", "head", "must delegate its interface leader"},
		{"count: [1, 5]", "count: 1", "samples: cannot sample 10"},
	} {
		config := DefaultConfig()
		config.Model = filepath.Join(t.TempDir(), "model.yaml")
		if err := os.WriteFile(config.Model, []byte(strings.ReplaceAll(string(configs.ComponentModels()[0].Text), c[0], c[1])), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := New(t.Context(), config, 1); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %q: %v", c[1], err)
		}
	}
}
