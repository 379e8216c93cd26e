package distances

import (
	"context"
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/distance"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/dataset"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
)

// gathering collects the transitions of one system from runs and configs.
type gathering struct{ *distance.Transitions }

// admit returns an error unless the system is like those before it.
func (g *gathering) admit(spec *env.Spec) (err error) {
	if g.Transitions == nil {
		g.Transitions, err = distance.NewTransitions(spec)
		return err
	}
	if err := distance.Fits(g.Spec(), spec); err != nil {
		return fmt.Errorf("it does not fit what came before it: %w", err)
	}
	return nil
}

// record plays random actions on a config's system, with the config's randomisation.
func (g *gathering) record(ctx context.Context, name string, overrides []setup.Override, steps int, seed int64) error {
	job, err := setup.Load(name, overrides...)
	if err != nil {
		return err
	}
	if err := job.RefuseStarts("model distance"); err != nil {
		return err
	}
	system, err := job.OpenGame(ctx)
	if err != nil {
		return err
	}
	defer system.Close()
	if err := g.admit(system.Spec()); err != nil {
		return input.Errorf("%s: %w", name, err)
	}
	if steps > g.Room() {
		return input.Errorf("%s: %d more steps fit within the limit of 1 GiB; lower --steps", name, g.Room())
	}
	game, err := env.WithRandomization(system, job.Randomize)
	if err != nil {
		return job.Blame("randomize", err)
	}
	return g.Record(ctx, game, steps, seed)
}

// read takes the steps of a run, simulated or real.
func (g *gathering) read(dir string) error {
	rows := 0
	err := dataset.Scan(dir, "steps", func(part *dataset.Part) error {
		rows += part.Rows
		return g.readPart(part)
	})
	if err != nil {
		return input.Blame(err)
	}
	if rows == 0 {
		return input.Errorf("%s has no recorded steps in steps/; name a run's folder or a config", dir)
	}
	return nil
}

func (g *gathering) readPart(part *dataset.Part) error {
	spec, err := part.Spec()
	if err != nil {
		return err
	}
	recorded := len(spec.Observation)
	if spec.Budgeted {
		spec.Observation, spec.Budgeted = spec.Observation[:recorded-1], false
	}
	if err := g.admit(spec); err != nil {
		return err
	}
	before, after, vectors := part.Vectors("observation"), part.Vectors("next_observation"), part.Vectors("action_vector")
	actions, answers, failures, ends := part.Wholes("action"), part.Wholes("system_action"), part.Texts("failure"), part.Texts("end")
	fields, kinds := len(spec.Observation), spec.FailureNames()
	var state env.State
	for row := 0; row < part.Rows && err == nil; row++ {
		if ends.Value(row) == env.Lost.String() || len(before.Value(row)) != recorded || len(after.Value(row)) != recorded {
			continue
		}
		state.Clear()
		state.Observation = after.Value(row)[:fields]
		if answers.IsValid(row) {
			state.SystemAction = int(answers.Value(row))
		}
		if ends.Value(row) == env.Terminated.String() {
			state.End = env.Terminated
		}
		if kind := slices.Index(kinds, failures.Value(row)); failures.IsValid(row) && kind >= 0 {
			state.Fail(kind, "")
		}
		err = g.Add(before.Value(row)[:fields], env.Action{Index: int(actions.Value(row)), Vector: vectors.Value(row)}, &state)
	}
	return err
}
