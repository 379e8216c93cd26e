package env

import (
	"cmp"
	"slices"

	"github.com/gauntlet/gauntlet/internal/setting"
)

// Span is the lowest and the highest of a real number.
type Span = setting.Span

// Range is the lowest and the highest of a whole number.
type Range = setting.Range

// Randomization puts an unreliable channel between the tester and the system. Each
// episode draws its strengths uniformly from the ranges.
type Randomization struct {
	Noise       Span               `yaml:"noise" min:"0" max:"1000" help:"the standard deviation of what is added to each reading, as a share of its field's range"`
	NoiseScale  map[string]float64 `yaml:"noise_scale" above:"0" max:"1e20" help:"only these fields are noisy, and noise is a share of these sizes, as in {x: 1}"`
	NoiseWhole  bool               `yaml:"noise_whole" help:"round the noise, so that whole numbers such as tiles stay whole"`
	Slip        Span               `yaml:"slip" min:"0" max:"1" help:"the chance that a neighbouring or weaker action is carried out"`
	Delay       Range              `yaml:"delay" min:"0" max:"100" help:"the steps by which readings reach the tester late"`
	ActionDelay Range              `yaml:"action_delay" min:"0" max:"100" help:"the steps by which actions reach the system late"`
}

// Active reports whether any episode is disturbed.
func (r Randomization) Active() bool { return r.Noise[1] > 0 || r.Delay[1] > 0 || r.altersActions() }

func (r Randomization) altersActions() bool { return r.Slip[1] > 0 || r.ActionDelay[1] > 0 }

func (r Randomization) validate() error {
	err := cmp.Or(
		setting.Check(r), setting.Ordered("noise", r.Noise), setting.Ordered("slip", r.Slip),
		setting.Ordered("delay", r.Delay), setting.Ordered("action_delay", r.ActionDelay),
	)
	if err == nil && r.Noise[1] == 0 && (len(r.NoiseScale) > 0 || r.NoiseWhole) {
		return setting.Errorf("noise", "must be above 0 for noise_scale and noise_whole to have any effect")
	}
	return err
}

// reading is one number that the channel may disturb.
type reading struct {
	Field
	// index counts through the observation and on into the measurements.
	index int
	// scale is 0 for a reading without noise.
	scale float64
}

// readings leaves out the margin, robustness and the budget, which no sensor reports.
func (r Randomization) readings(spec *Spec) (readings []reading, err error) {
	var names []string
	for index, field := range slices.Concat(spec.Observation, spec.Measurements) {
		measurement := index - len(spec.Observation)
		if measurement == -1 && spec.Budgeted || measurement >= 0 && field.Name == spec.Margin || measurement >= len(spec.Measurements)-spec.Derived {
			continue
		}
		scale := r.NoiseScale[field.Name]
		if r.Noise[1] > 0 && len(r.NoiseScale) == 0 {
			if !field.Bounded() {
				return nil, setting.Errorf("noise", "is a share of each field's range, but %q has none; give sizes in noise_scale", field.Name)
			}
			scale = field.Max - field.Min
		}
		readings, names = append(readings, reading{field, index, scale}), append(names, field.Name)
	}
	return readings, assign("noise_scale", "reading", r.NoiseScale, names, func(int, float64) {})
}

// WithRandomization returns the game as seen and played through noise, slip and delay. Masks,
// failures, the margin and the ends of episodes stay true. Its states tell in [State.Actual]
// what the system did, so that a case needs nothing of the channel to be replayed.
func WithRandomization(game Game, settings Randomization) (Game, error) {
	if err := settings.validate(); err != nil || !settings.Active() {
		return game, err
	}
	spec := game.Spec()
	readings, err := settings.readings(spec)
	if err != nil {
		return nil, err
	}
	r := &randomized{Game: game, settings: settings, actions: &spec.Actions, readings: readings, carried: NewActions(spec, game.Lanes())}
	for range game.Lanes() {
		r.channels = append(r.channels, r.newChannel())
	}
	return r, nil
}
