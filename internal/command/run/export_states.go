package run

import (
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/dataset"
)

// exampleStates samples at most count of a run's stored states, or else draws some. Masks and
// likelihoods are not stored, so they are drawn: every other mask allows all actions.
func exampleStates(dir string, spec *env.Spec, count int) (states []env.State, stored bool, err error) {
	const mostValues = 20_000_000
	count = min(count, mostValues/max(len(spec.Observation)+len(spec.Measurements)+len(spec.Actions.Names), 1))
	random := env.NewRandom(0, "export").Rand
	if states, err = sampleSteps(dir, spec, count, random); err != nil {
		return nil, false, err
	}
	if stored = len(states) > 0; !stored {
		states = env.NewStates(spec, count)
		for i := range states {
			states[i].Elapsed = random.IntN(max(spec.Horizon, 1))
			drawValues(states[i].Observation, spec.Observation, random)
			drawValues(states[i].Measurements, spec.Measurements, random)
		}
	}
	for i := range states {
		state, density, sure := &states[i], random.Float64(), random.IntN(max(len(spec.Actions.Names), 1))
		for action := range state.Mask {
			state.Mask[action] = i%2 == 0 || action == sure || random.Float64() < density
		}
		for action := range state.Probabilities {
			state.Probabilities[action] = random.Float64()
		}
		// An exported graph takes float32.
		for _, values := range [][]float64{state.Observation, state.Measurements, state.Probabilities} {
			for j, value := range values {
				values[j] = float64(float32(value))
			}
		}
	}
	return states, stored, nil
}

func drawValues(values []float64, fields []env.Field, random *rand.Rand) {
	for i, field := range fields {
		if values[i] = min(max(random.NormFloat64(), field.Min), field.Max); field.Bounded() {
			values[i] = field.Min + random.Float64()*(field.Max-field.Min)
		}
	}
}

// sampleSteps keeps a uniform reservoir of the states before the stored steps. A row has the
// measurements after its step, so the first of an episode has to make do with its own.
func sampleSteps(dir string, spec *env.Spec, count int, random *rand.Rand) (states []env.State, err error) {
	seen := 0
	err = dataset.Scan(dir, "steps", func(part *dataset.Part) error {
		observations, measurements := part.Vectors("observation"), part.Vectors("measurements")
		episodes, steps := part.Wholes("episode"), part.Wholes("episode_step")
		for row := range part.Rows {
			place, before := seen, row
			if seen++; place < count {
				states = append(states, env.NewStates(spec, 1)...)
			} else if place = random.IntN(seen); place >= count {
				continue
			}
			if row > 0 && episodes.Value(row-1) == episodes.Value(row) {
				before--
			}
			state := &states[place]
			if len(observations.Value(row)) != len(state.Observation) || len(measurements.Value(before)) != len(state.Measurements) {
				return errors.New("its steps are not of the policy's system")
			}
			state.Observation, state.Measurements = slices.Clone(observations.Value(row)), slices.Clone(measurements.Value(before))
			state.Elapsed = int(steps.Value(row)) - 1
		}
		return nil
	})
	return states, err
}
