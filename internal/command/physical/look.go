package physical

import (
	"context"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/robot"
	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/command/run"
	"github.com/gauntlet/gauntlet/internal/setup"
)

// connect returns an unarmed guard, which the caller must close.
func connect(ctx context.Context, s *setup.Site) (*robot.Guard, error) {
	link, err := catalog.OpenLink(ctx, s.System.Choice)
	if err != nil {
		return nil, s.Blame("system", err)
	}
	guard, err := robot.NewGuard(ctx, link, s.Safety)
	if err != nil {
		_ = link.Close()
	}
	return guard, s.Blame(setup.SafetyKey, err)
}

// Looked is what can be learned of a physical system without moving it.
type Looked struct {
	OK            bool   `json:"ok"`
	System        string `json:"system"`
	SystemVersion string `json:"system_version"`
	// Observation is nil if the system reports only when it is moved.
	Observation map[string]float64 `json:"observation"`
	// Described has the observation in the system's order.
	Described string `json:"-"`
}

func newLooked(spec *env.Spec, state *env.State) *Looked {
	looked := &Looked{OK: true, System: spec.Name, SystemVersion: spec.Version}
	if state != nil {
		looked.Observation, looked.Described = map[string]float64{}, env.DescribeValues(spec.Observation, state.Observation)
		for i, field := range spec.Observation {
			looked.Observation[field.Name] = state.Observation[i]
		}
	}
	return looked
}

// Check validates a config, greets its system and observes it.
func Check(ctx context.Context, site *setup.Site) (*Looked, error) {
	guard, err := connect(ctx, site)
	if err != nil {
		return nil, err
	}
	defer guard.Close()
	s, err := run.NewLaneSession(ctx, site.Job(), guard.Spec(), guard, nil)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if _, err := s.AllowedStarts(guard.Spec()); err != nil {
		return nil, err
	}
	state, err := guard.Look()
	if err != nil {
		return nil, site.Blame(setup.SafetyKey, err)
	}
	return newLooked(guard.Spec(), state), nil
}
